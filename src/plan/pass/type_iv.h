/* A DCT-IV or DST-IV of n reals as a complex FFT of n/2, on a GPU. Unlike two-for-one it mixes no
 * lines, so it also serves the members of a batch.
 *
 * The formula's DFT of n has inputs z[p] = x[p] exp(-i pi p / n), where x is weighted and permuted.
 * Its even outputs are the DFT of z[p] + z[p + n/2], which is x[p] - i x[p + n/2] times the same
 * phase. After its own phase, output k holds result k in its real part, and result n - 1 - k in its
 * imaginary part. So the odd outputs are never needed. */
#ifndef WEFFT_PLAN_PASS_TYPE_IV_H
#define WEFFT_PLAN_PASS_TYPE_IV_H

#include "plan/pass/desc.h"

/* Gives the pass BODY_TYPE_IV if it is a plain FFT that does the whole of such a formula. */
void type_iv_adopt(struct pass_desc *desc);

#endif
