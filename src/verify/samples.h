/* Small problems that between them use each sort of kernel. */
#ifndef WEFFT_VERIFY_SAMPLES_H
#define WEFFT_VERIFY_SAMPLES_H

#include "wefft_types.h"

/* With `inputs` set it is an operator, whose function and source known_answer.c supplies. */
struct sample {
    const char *name;
    wefft_problem problem;
    wefft_pointwise pointwise;
};

/* Up to the first without a name. */
extern const struct sample samples[];

#endif
