/* From FFTW's request to wefft's problem. */
#ifndef WEFFT_FFTW_TRANSLATE_H
#define WEFFT_FFTW_TRANSLATE_H

#include "request.h"

struct translation {
    wefft_problem problem; /* may point to the boxes below */
    wefft_direction direction;
    wefft_box box[2]; /* the request's input and output, which a backward problem swaps */
    size_t bytes[2];  /* that they take up, padding included */
};

/* Returns NULL, or why no such plan can exist; the same request gets the same answer on all ranks.
 * Takes up to WEFFT_MAX_DIMS axes, and leaves `in_place` unset. */
const char *translate(const struct request *request, struct translation *translation);

#endif
