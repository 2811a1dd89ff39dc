#include "plan/tile.h"

#include <math.h>

#include "base/integer.h"

enum {
    BANK_BYTES = 128,  /* one row of the banks of a GPU's local memory */
    GROUP_ITEMS = 256, /* no tile is widened for its size alone beyond this many work-items */
    LONGEST_LINE = 1 << 15
};

/* The butterflies of butterfly.cl, largest first. The CPU kernel holds all of its own at once. */
static const int64_t gpu_radices[] = {32, 25, 20, 16, 15, 14, 13, 12, 11, 10,
                                      9,  8,  7,  6,  5,  4,  3,  2,  0};
static const int64_t cpu_radices[] = {16, 13, 11, 8, 7, 5, 4, 3, 2, 0};

int64_t format_bytes(enum format format, wefft_precision precision)
{
    const int64_t real = precision == WEFFT_F32 ? 4 : 8;
    switch (format) {
    case FORMAT_COMPLEX:
    case FORMAT_PLANAR: return 2 * real;
    case FORMAT_NARROW: return 8;
    case FORMAT_REAL: return real;
    case FORMAT_NARROW_REAL: return 4;
    case FORMAT_BYTE: return 1;
    case FORMAT_ONES: break;
    }
    return 0;
}

static int64_t cell_bytes(const struct engine *engine)
{
    return format_bytes(FORMAT_COMPLEX, engine->precision);
}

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

/* Returns the number of stages, or 0 if there is no way. */
static int choose_radices(const struct tuning *tuning, int64_t length, int64_t radix[MAX_STAGES])
{
    const int64_t *menu = tuning->vectors ? cpu_radices : gpu_radices;
    while (*menu > tuning->max_radix)
        menu++;
    for (int stages = 1; stages <= MAX_STAGES; stages++)
        if (split_evenly(length, stages, menu, radix)) return stages;
    return 0;
}

int64_t tile_local_bytes(const struct engine *engine, const struct shape *shape)
{
    const int64_t cell = cell_bytes(engine);
    if (engine->tuning.vectors) /* the tile, and a table of its cells */
        return shape->pitch * (shape->width * cell + (int64_t)sizeof(uint16_t));
    const int64_t held = ceil_div(shape->length / shape->radix0, shape->items) * shape->radix0;
    const int64_t pointers = 2L * BANK_BYTES;
    return shape->width * (shape->pitch + (shape->twiddled ? held : 0)) * cell + pointers;
}

/* Spaces the lines so that neighbouring work-items meet different banks, whether they take
 * neighbouring lines or neighbouring butterflies of one line. */
static void pad_for_banks(const struct engine *engine, struct shape *shape)
{
    const int64_t banks = BANK_BYTES / cell_bytes(engine);
    const bool strided = shape->radix0 % 2 == 0 && (shape->load_along || shape->width < banks);
    shape->gap = strided ? max64(banks, floor_pow2(shape->radix0)) : 0;
    shape->pitch = shape->length + (strided ? (shape->length - 1) / shape->gap : 0);
    const int64_t skew = max64(1, banks / shape->width);
    while (shape->width > 1 && shape->pitch % (2 * skew) != skew)
        shape->pitch++;
}

static bool fit_width(const struct engine *engine, struct shape *shape)
{
    const struct tuning *tuning = &engine->tuning;
    const int64_t cell = cell_bytes(engine);
    const int64_t least = tuning->vectors ? 2 * VECTOR_BYTES / cell : 1;
    const bool along = shape->load_along && shape->store_along;
    const int64_t for_runs = along ? 1 : tuning->run_bytes / cell;
    const int64_t for_size =
        min64(tuning->tile_bytes / (shape->length * cell),
              tuning->vectors ? MOST_BANDS * least : GROUP_ITEMS / shape->items);

    shape->width = floor_pow2(max64(least, max64(for_runs, for_size)));
    if (tuning->vectors) shape->width = min64(shape->width, (along ? 1 : MOST_BANDS) * least);
    for (; shape->width >= least; shape->width /= 2) {
        if (tuning->vectors)
            shape->pitch = shape->length + 1;
        else
            pad_for_banks(engine, shape);
        const int64_t items = tuning->vectors ? 1 : shape->width * shape->items;
        if (tile_local_bytes(engine, shape) + items * engine->scratch_bytes <=
                tuning->local_bytes &&
            items <= tuning->max_items)
            return true;
    }
    return false;
}

bool tile_fit(const struct engine *engine, bool transform, struct shape *shape)
{
    const struct tuning *tuning = &engine->tuning;
    int64_t radix[MAX_STAGES] = {1, shape->load_along != shape->store_along};
    if (shape->length > LONGEST_LINE) return false;
    if (transform) {
        const int stages = choose_radices(tuning, shape->length, radix);
        if (stages == 0) return false;
        for (int stage = stages; stage < MAX_STAGES; stage++)
            radix[stage] = 0;
    }
#define ADDRESS_OF(name) &shape->name
    nest_int *const field[MAX_STAGES] = SHAPE_RADICES(ADDRESS_OF);
    for (int stage = 0; stage < MAX_STAGES; stage++)
        *field[stage] = radix[stage];

    const int64_t wanted = transform ? tuning->elements : ceil_div(tuning->elements, 2);
    const int64_t butterflies = max64(1, wanted / radix[0]);
    shape->items = tuning->vectors ? 1 : ceil_div(shape->length / radix[0], butterflies);
    if (!transform) shape->items = min64(shape->items, tuning->max_items);
    return fit_width(engine, shape);
}

double tile_cost(const struct engine *engine, int64_t length, bool along)
{
    struct shape shape = {
        .length = length, .load_along = along, .store_along = along, .twiddled = 1};
    if (!tile_fit(engine, true, &shape)) return INFINITY;

    /* Short runs waste bandwidth, and large tiles leave too few work-groups to hide latency. */
    const double run = (double)(shape.width * cell_bytes(engine));
    const double shortfall = along ? 1 : fmax(1, (double)engine->tuning.run_bytes / run);
    const double bulk = run * (double)length / (double)engine->tuning.tile_bytes;
    return 1 + (shortfall - 1) / 3 + 0.1 * fmax(0, bulk - 1) + 1e-6 * (double)length;
}
