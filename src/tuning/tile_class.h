/* What each class of device supplies to tile.c. */
#ifndef WEFFT_TUNING_TILE_CLASS_H
#define WEFFT_TUNING_TILE_CLASS_H

#include "tuning/tile.h"

struct tile_class {
    /* Chooses the radices and the tile, and returns the cost; infinite if nothing fits. */
    double (*fit_transform)(const struct kernel_config *config, int64_t lines, struct shape *shape);

    /* Chooses the tile; the radices are set. */
    bool (*fit_copy)(const struct kernel_config *config, struct shape *shape);

    int64_t (*local_bytes)(const struct kernel_config *config, const struct shape *shape);
};

extern const struct tile_class tile_gpu, tile_cpu;

/* The size of a complex number on the chip. */
static inline int64_t tile_cell_bytes(const struct kernel_config *config)
{
    return format_bytes(FORMAT_COMPLEX, config->precision);
}

static inline void tile_set_radices(struct shape *shape, const int64_t *radix, int stages)
{
#define ADDRESS_OF(name) &shape->name
    nest_int *const field[MAX_STAGES] = SHAPE_RADICES(ADDRESS_OF);
    for (int stage = 0; stage < MAX_STAGES; stage++)
        *field[stage] = stage < stages ? radix[stage] : 0;
}

#endif
