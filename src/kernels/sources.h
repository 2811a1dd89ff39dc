/* The kernels' source files, which the build embeds as text. */
#ifndef WEFFT_KERNELS_SOURCES_H
#define WEFFT_KERNELS_SOURCES_H

extern const char source_nest[], source_prelude[], source_circles[], source_butterfly[],
    source_element[], source_riders[], source_access[], source_bands[], source_band_stages[],
    source_callbacks[], source_pass_gpu[], source_pass_cpu[], source_probe[];

/* Around the kernels, these keep their names out of the way of a caller's source. */
extern const char source_prefix[], source_release[];

/* The installed header for callers' own kernels. */
extern const char source_wefft_cl[];

/* In place. */
extern const char source_mirror[], source_move[], source_shuffle[];

#endif
