/* Sets of axes, and the order in which they may be transformed. Of the Fourier axes, the real one
 * must be the first going forward, and the last going backward. */
#ifndef WEFFT_PLAN_STRATEGY_AXES_H
#define WEFFT_PLAN_STRATEGY_AXES_H

#include "problem/spec.h"

axis_set axes_with(const struct spec *spec, enum transform transform);
axis_set axes_with_work(const struct spec *spec);
axis_set axes_whole(const struct spec *spec, struct layout layout);

/* The factor by which the transform along an axis enlarges the array. */
double axes_growth(const struct spec *spec, const struct task *task, int axis);

/* Gives the axes the lengths that they have once they are transformed. */
void axes_resize(const struct spec *spec, const struct task *task, axis_set axes,
                 struct layout *layout);

/* Whether the transform is a complex FFT with no ops, and with no prime factor above 31. */
bool axes_is_plain(const struct spec *spec, const struct task *task, int axis);

/* Those of `axes` that may be transformed before all the others, and after all the others. */
axis_set axes_may_come_first(const struct spec *spec, const struct task *task, axis_set axes);
axis_set axes_may_come_last(const struct spec *spec, const struct task *task, axis_set axes);

/* Of the `axes` that may end an operator's way there, the one that enlarges the array most, and of
 * those the fastest in memory. NO_AXIS if none enlarges it. */
int axes_growing_most(const struct spec *spec, axis_set axes, const struct layout *layout);

/* Those of the axes that are `left` which can be done in a layout. */
axis_set axes_ready(const struct spec *spec, const struct task *task, axis_set left,
                    const struct layout *layout);

/* The one that should come first, of axes that are ready in the layout. */
int axes_next(const struct spec *spec, const struct task *task, axis_set axes,
              const struct layout *layout);

#endif
