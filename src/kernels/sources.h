/* The kernels' source files, which the build embeds as text. */
#ifndef WEFFT_KERNELS_SOURCES_H
#define WEFFT_KERNELS_SOURCES_H

extern const char source_nest[], source_prelude[], source_circles[], source_butterfly[],
    source_access[], source_pass_gpu[], source_pass_cpu[], source_probe[];

#endif
