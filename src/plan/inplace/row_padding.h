/* In a caller's box, the padding of real rows is a gap, which must keep its values. The modes need
 * that room, so whatever of it the output box does not cover is saved first and restored last. */
#ifndef WEFFT_PLAN_INPLACE_ROW_PADDING_H
#define WEFFT_PLAN_INPLACE_ROW_PADDING_H

#include "plan/inplace/steps.h"

wefft_status row_padding_save(struct in_place *in_place);
wefft_status row_padding_restore(struct in_place *in_place);

#endif
