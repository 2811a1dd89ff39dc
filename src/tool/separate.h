/* A standard operator done the long way, to check it: ordinary transforms of one field at a time,
 * and the function on the host. */
#ifndef WEFFT_TOOL_SEPARATE_H
#define WEFFT_TOOL_SEPARATE_H

#include "data.h"
#include "operators.h"

/* Gives the table of a convolution entries that depend only on the global indices. */
void separate_fill_table(struct signal *table);

/* Collective. The relative L2 difference of `dst` from what the long way makes of `src`. Returns
 * false, and has said why, if that cannot be run. */
bool separate_difference(wefft_context *context, enum standard_operator which,
                         const struct signal *src, const struct signal *dst, double *difference);

#endif
