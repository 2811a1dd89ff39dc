/* What each class of device supplies to tile.c. */
#ifndef WEFFT_PLAN_TILE_CLASS_H
#define WEFFT_PLAN_TILE_CLASS_H

#include "plan/tile.h"

struct tile_class {
    /* Chooses the radices and the tile, and returns the cost; infinite if nothing fits. */
    double (*fit_transform)(const struct engine *engine, struct shape *shape);

    /* Chooses the tile; the radices are set. */
    bool (*fit_copy)(const struct engine *engine, struct shape *shape);

    int64_t (*local_bytes)(const struct engine *engine, const struct shape *shape);
};

extern const struct tile_class tile_gpu, tile_cpu;

/* The size of a complex number on the chip. */
int64_t tile_cell_bytes(const struct engine *engine);

void tile_set_radices(struct shape *shape, const int64_t *radix, int stages);

#endif
