/* No formula gives the checksums of a pruned transform or of an operator. So these are done once
 * more the long way: with plain transforms of the whole grid, which the formula does check, and
 * with a sweep between them. */
#ifndef WEFFT_BENCH_REFERENCE_H
#define WEFFT_BENCH_REFERENCE_H

#include "judge.h"

struct reference {
    struct checksum checksums[ARRAYS]; /* of the unscaled results */
    bool well, declined;
    char note[NOTE_SIZE];
};

/* The transform that the long way takes. */
struct bench_case reference_case(const struct bench_case *asked);

/* Collective. Leaves nothing on the device. */
void reference_compute(wefft_context *context, const struct bench_case *asked,
                       struct reference *reference);

#endif
