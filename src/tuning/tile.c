#include "tuning/tile.h"

#include <math.h>

#include "tuning/tile_class.h"

enum { LONGEST_LINE = 1 << 15 };

static const struct tile_class *class_of(const struct kernel_config *config)
{
    return config->tuning.vectors ? &tile_cpu : &tile_gpu;
}

int64_t tile_local_bytes(const struct kernel_config *config, const struct shape *shape)
{
    return class_of(config)->local_bytes(config, shape);
}

static double fit_transform(const struct kernel_config *config, struct shape *shape)
{
    return shape->length > LONGEST_LINE ? INFINITY
                                        : class_of(config)->fit_transform(config, INT64_MAX, shape);
}

bool tile_fit(const struct kernel_config *config, bool transform, int64_t lines,
              struct shape *shape)
{
    static const int64_t ones[] = {1, 1};
    if (transform)
        return shape->length <= LONGEST_LINE &&
               isfinite(class_of(config)->fit_transform(config, lines, shape));
    tile_set_radices(shape, ones,
                     shape->load.along == shape->store.along && !shape_inputs(shape) ? 1 : 2);
    return class_of(config)->fit_copy(config, shape);
}

/* Of two that cost the same, the shorter wins, which keeps digits even. */
double tile_cost(const struct kernel_config *config, int64_t length, bool along)
{
    struct shape shape = {.body.kind = BODY_FFT,
                          .length = length,
                          .load.along = along,
                          .store.along = along,
                          .twiddled = !along};
    return fit_transform(config, &shape) + 1e-6 * (double)length;
}

double tile_joint_cost(const struct kernel_config *config, int64_t major, int64_t minor)
{
    struct shape shape = {
        .length = major * minor, .body = {BODY_PLANE, .of.axes.minor = minor}, .twiddled = 1};
    return config_fuses(config) ? fit_transform(config, &shape) : INFINITY;
}

double tile_fused_cost(const struct kernel_config *config, struct shape shape)
{
    return config->tuning.fuses || config->tuning.vectors ? fit_transform(config, &shape)
                                                          : INFINITY;
}

double tile_pair_gain(const struct kernel_config *config, int64_t block_bytes)
{
    const double share = (double)block_bytes / (double)config->tuning.pair_bytes;
    return config_pairs(config) && share <= 1 ? 0.5 - 0.3 * share : 0;
}

int64_t tile_longest_convolved(const struct kernel_config *config)
{
    enum { LONGEST = 1024, SHORTEST = 64 };
    for (int64_t n = LONGEST; n >= SHORTEST && !config->tuning.vectors; n /= 2) {
        struct shape padded = {
            .length = 2 * n, .twiddled = 1, .body = {BODY_BLUESTEIN, .of.points = n}};
        if (isfinite(fit_transform(config, &padded))) return n;
    }
    return 0;
}
