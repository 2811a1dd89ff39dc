/* The side that a caller names. */
#ifndef WEFFT_API_SIDES_H
#define WEFFT_API_SIDES_H

#include "problem/spec.h"

/* Both sides of a halo are the input of its problem. */
static inline wefft_status check_side(const struct spec *spec, wefft_side *side)
{
    if (*side != WEFFT_INPUT && *side != WEFFT_OUTPUT)
        return FAIL(WEFFT_INVALID, "side is %d, which is not a wefft_side", (int)*side);
    if (spec->is_halo) *side = WEFFT_INPUT;
    return WEFFT_OK;
}

#endif
