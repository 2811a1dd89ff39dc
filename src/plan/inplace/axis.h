/* Transforms in place along an axis whose passes cannot simply store where they load: one that is
 * real, or has a prime factor without a butterfly. */
#ifndef WEFFT_PLAN_INPLACE_AXIS_H
#define WEFFT_PLAN_INPLACE_AXIS_H

#include "plan/builder/builder.h"

/* As axis_transform, but `last` says that no other transform follows. A real axis must have the
 * shares of the reals. */
wefft_status in_place_transform_axis(const struct spec *spec, const struct task *task,
                                     struct builder *builder, int axis, bool last);

#endif
