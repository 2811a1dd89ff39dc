#include "plan/tile.h"

#include <math.h>

#include "plan/tile_class.h"

enum { LONGEST_LINE = 1 << 15 };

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

int64_t tile_cell_bytes(const struct engine *engine)
{
    return format_bytes(FORMAT_COMPLEX, engine->precision);
}

void tile_set_radices(struct shape *shape, const int64_t *radix, int stages)
{
#define ADDRESS_OF(name) &shape->name
    nest_int *const field[MAX_STAGES] = SHAPE_RADICES(ADDRESS_OF);
    for (int stage = 0; stage < MAX_STAGES; stage++)
        *field[stage] = stage < stages ? radix[stage] : 0;
}

static const struct tile_class *class_of(const struct engine *engine)
{
    return engine->tuning.vectors ? &tile_cpu : &tile_gpu;
}

int64_t tile_local_bytes(const struct engine *engine, const struct shape *shape)
{
    return class_of(engine)->local_bytes(engine, shape);
}

static double fit_transform(const struct engine *engine, struct shape *shape)
{
    return shape->length > LONGEST_LINE ? INFINITY : class_of(engine)->fit_transform(engine, shape);
}

bool tile_fit(const struct engine *engine, bool transform, struct shape *shape)
{
    static const int64_t ones[] = {1, 1};
    if (transform) return isfinite(fit_transform(engine, shape));
    tile_set_radices(shape, ones, shape->load_along == shape->store_along ? 1 : 2);
    return class_of(engine)->fit_copy(engine, shape);
}

/* Of two that cost the same, the shorter wins, which keeps digits even. */
double tile_cost(const struct engine *engine, int64_t length, bool along)
{
    struct shape shape = {
        .length = length, .load_along = along, .store_along = along, .twiddled = !along};
    return fit_transform(engine, &shape) + 1e-6 * (double)length;
}

double tile_joint_cost(const struct engine *engine, int64_t major, int64_t minor)
{
    struct shape shape = {.length = major * minor, .minor = minor, .twiddled = 1};
    return engine_fuses(engine) ? fit_transform(engine, &shape) : INFINITY;
}
