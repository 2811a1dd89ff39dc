/* The kernels' source files, which the build embeds as text. */
#ifndef WEFFT_KERNELS_SOURCES_H
#define WEFFT_KERNELS_SOURCES_H

#include "wefft_types.h"

extern const char source_opencl[], source_cuda[];

/* The name of a value's type in the caller's code. */
static inline const char *source_value_type(bool real)
{
    return real ? "wefft_real" : "wefft_complex";
}

extern const char source_nest[], source_radices[], source_move[], source_ghosts[];

extern const char source_prelude[], source_constants[], source_butterfly[], source_element[],
    source_ops[], source_args[], source_access[], source_pointwise[], source_callbacks[],
    source_probe[], source_reduce[], source_move_ghosts[];

extern const char source_group[], source_threads[], source_cells[], source_stages[], source_ends[],
    source_whole_tile[], source_pass_gpu[], source_pair_gpu[], source_pointwise_gpu[];
extern const char source_bands[], source_band_stages[], source_tile[], source_band_ops[],
    source_tile_access[], source_pass_cpu[], source_pointwise_cpu[];
extern const char source_squares[], source_shuffle[];

/* Before and after the kernels, these keep their names out of the way of a caller's source. */
extern const char source_rename[], source_undefine[];

/* Renames the functions that depend on a shape, for the second pass of a pair. */
extern const char source_next[];

/* The installed header for callers' own kernels. */
extern const char source_wefft_cl[];

#endif
