/* Transforms of any kind and length along an axis that each rank has whole. */
#ifndef WEFFT_PLAN_AXIS_H
#define WEFFT_PLAN_AXIS_H

#include "plan/formula.h"

wefft_status axis_apply(struct builder *builder, int axis, struct formula formula);

/* From `n` reals to half a spectrum, and back. `last` says that only builder_finish follows. */
wefft_status axis_real_to_complex(struct builder *builder, int axis, int64_t n);
wefft_status axis_complex_to_real(struct builder *builder, int axis, int64_t n, bool last);

#endif
