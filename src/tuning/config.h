/* The precision and the tuning, and the sizes that follow from them. */
#ifndef WEFFT_TUNING_CONFIG_H
#define WEFFT_TUNING_CONFIG_H

#include "kernels/abi/nest.h"
#include "tuning/tuning.h"

/* What a plan's kernels are made for, on one rank. */
struct kernel_config {
    wefft_precision precision;
    struct tuning tuning;
    int64_t scratch_bytes; /* of local memory that callbacks want for each work-item */
};

static inline bool config_fuses(const struct kernel_config *config)
{
    return config->tuning.fuses && !config->tuning.vectors;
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

#endif
