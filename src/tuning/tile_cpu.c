/* Tiles for pass_cpu.cl: bands of lines, with one line in each vector lane. */
#include <math.h>

#include "base/integer.h"
#include "tuning/radices.h"
#include "tuning/tile_class.h"

/* Contiguous lines need no neighbours. They only share a tile's fixed cost, while it fits L1. */
enum { L1_TILE_BYTES = 16 * 1024 };

/* Splits n into `stages` falling radices from `menu`, with the first as small as it can be. */
static bool split_evenly(int64_t n, int stages, const int64_t *menu, int64_t *radix)
{
    if (stages == 0) return n == 1;
    const int64_t *choice = menu;
    while (*choice)
        choice++;
    while (choice-- > menu) {
        radix[0] = *choice;
        if (n % *choice == 0 && split_evenly(n / *choice, stages - 1, choice, radix + 1))
            return true;
    }
    return false;
}

/* An operator's inputs and outputs each have bands of their own. */
static int64_t fields(const struct shape *shape)
{
    return max64(1, shape_inputs(shape) + shape_outputs(shape));
}

/* The tile, and a table of its cells. */
static int64_t local_bytes(const struct kernel_config *config, const struct shape *shape)
{
    return shape->pitch *
           (fields(shape) * shape->width * tile_cell_bytes(config) + (int64_t)sizeof(uint16_t));
}

static bool fit_width(const struct kernel_config *config, struct shape *shape)
{
    const struct tuning *tuning = &config->tuning;
    const int64_t cell = tile_cell_bytes(config), band = config_lanes(config);
    const int64_t wanted =
        max64(tuning->run_bytes, tuning->tile_bytes / (fields(shape) * shape->length)) / cell;
    const int64_t in_l1 = max64(1, L1_TILE_BYTES / (fields(shape) * shape->length * band * cell));
    const int64_t bands =
        shape->load.along && shape->store.along ? min64(in_l1, MOST_BANDS) : MOST_BANDS;
    shape->items = 1;
    shape->pitch = shape->length + 1;
    for (shape->width = band * floor_pow2(min64(bands, wanted / band)); shape->width >= band;
         shape->width /= 2)
        if (local_bytes(config, shape) + config->scratch_bytes <= tuning->local_bytes) return true;
    return false;
}

/* Short runs waste bandwidth, and large tiles spill from the cache. */
static double fit_transform(const struct kernel_config *config, int64_t lines, struct shape *shape)
{
    (void)lines;
    const struct tuning *tuning = &config->tuning;
    const struct radices menu = radices_of(tuning);
    int64_t radix[MAX_STAGES];
    int stages = 1;
    while (stages <= MAX_STAGES && !split_evenly(shape->length, stages, menu.at, radix))
        stages++;
    if (stages > MAX_STAGES || !fit_width(config, shape)) return INFINITY;
    tile_set_radices(shape, radix, stages);

    const bool along = shape->load.along && shape->store.along;
    const double run = (double)(shape->width * tile_cell_bytes(config));
    const double shortfall = along ? 1 : fmax(1, (double)tuning->run_bytes / run);
    const double bulk = run * (double)shape->length / (double)tuning->tile_bytes;
    return 1 + (shortfall - 1) / 3 + 0.1 * fmax(0, bulk - 1);
}

const struct tile_class tile_cpu = {fit_transform, fit_width, local_bytes};
