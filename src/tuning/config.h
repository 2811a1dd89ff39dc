/* The precision and the tuning, and the sizes that follow from them. */
#ifndef WEFFT_TUNING_CONFIG_H
#define WEFFT_TUNING_CONFIG_H

#include <float.h>
#include <math.h>

#include "kernels/abi/nest.h"
#include "tuning/tuning.h"

/* What a plan's kernels are made for, on one rank. */
struct kernel_config {
    wefft_precision precision;
    struct tuning tuning;
    int64_t scratch_bytes; /* of local memory that callbacks want for each work-item */
    bool pairs_unaligned;  /* pair passes over unaligned rows too: slower, but it saves memory */
};

static inline bool config_fuses(const struct kernel_config *config)
{
    return config->tuning.fuses && !config->tuning.vectors;
}

static inline bool config_pairs(const struct kernel_config *config)
{
    return config->tuning.pair_bytes > 0 && !config->tuning.vectors;
}

/* Of a CPU's vectors. */
static inline int64_t config_lanes(const struct kernel_config *config)
{
    return config->tuning.vectors / (config->precision == WEFFT_F32 ? 4 : 8);
}

static inline bool format_is_real(int64_t format)
{
    return format == FORMAT_REAL || format == FORMAT_NARROW_REAL;
}

static inline int64_t format_bytes(enum format format, wefft_precision precision)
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

/* The complex values in `run_bytes`. */
static inline int64_t config_run_length(const struct kernel_config *config)
{
    return config->tuning.run_bytes / format_bytes(FORMAT_COMPLEX, config->precision);
}

/* A float cannot hold every scale that its data may need, but two can. */
static inline int scale_exponent(double scale, wefft_precision precision)
{
    if (precision != WEFFT_F32) return 0;
    return fabs(scale) > FLT_MAX ? SCALE_EXPONENT : fabs(scale) < FLT_MIN ? -SCALE_EXPONENT : 0;
}

#endif
