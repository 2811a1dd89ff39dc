/* Which of several axes can be transformed in which layout, and in what order. */
#ifndef WEFFT_PLAN_STRATEGY_AXES_H
#define WEFFT_PLAN_STRATEGY_AXES_H

#include "plan/builder/builder.h"

axis_set axes_with(const struct spec *spec, enum transform transform);
axis_set axes_with_work(const struct spec *spec);

/* The factor by which the transform along an axis enlarges the array. */
double axes_growth(const struct spec *spec, const struct task *task, int axis);

axis_set axes_whole(const struct spec *spec, struct layout layout);

/* The axes of `left` that can be done in a layout. */
axis_set axes_ready(const struct spec *spec, const struct task *task, axis_set left,
                    const struct layout *layout);

/* The orientations of pencils, in the order in which a task tries them. */
struct layout axes_pencils(const struct spec *spec, const struct task *task, int step);

/* The shares of `layout`, for the array as it now is. */
struct layout axes_as_present(const struct builder *builder, struct layout layout);

/* They must be ready. `last` says that only the last move follows. */
wefft_status axes_transform(const struct spec *spec, const struct task *task,
                            struct builder *builder, axis_set axes, bool last);

#endif
