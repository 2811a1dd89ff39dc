/* In a caller's own box, the padding of real rows must keep its values, but the modes need that
 * room. So the padding that lies past the output box is saved first and restored last. */
#ifndef WEFFT_PLAN_INPLACE_ROW_PADDING_H
#define WEFFT_PLAN_INPLACE_ROW_PADDING_H

#include "plan/inplace/steps.h"

/* Both take the same `saved`, a buffer that the first call adds. */
wefft_status row_padding_save(struct in_place *in_place, size_t *saved);
wefft_status row_padding_restore(struct in_place *in_place, size_t saved);

#endif
