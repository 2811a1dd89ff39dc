/* Random problems in which any field may meet any other. A new field of wefft_problem is drawn
 * here, and one of wefft_execution in placement.c. */
#ifndef TESTS_PROBLEMS_H
#define TESTS_PROBLEMS_H

#include "trial.h"

struct drawn {
    wefft_problem problem; /* may point to the boxes, so this is not to be copied */
    wefft_box boxes[2];
    wefft_pointwise pointwise; /* only for an operator */
};

/* Draws `axis`, `modes` and `points`. A problem may lose its last Fourier axis, and with it its
 * complex side. */
void draw_axes(wefft_problem *problem);

/* Draws `halo` and `wall`. */
void draw_halo(wefft_problem *problem);

/* Each array has at most about `elements`. Only `with_axes` are `axis`, `modes` and `points` drawn.
 */
void draw_any_problem(int64_t elements, bool with_axes, struct drawn *drawn);

/* Collective. The least `workspace_limit` that the problem allows, as its refusal names it. The
 * `pointwise` is NULL unless it is an operator. */
int64_t least_limit(wefft_problem problem, const wefft_pointwise *pointwise);

/* Collective. Sets a limit from that up to what the plan would take freely, and requires that the
 * plan keeps to it. Returns whether the limit has made the workspace smaller. */
bool draw_limit(wefft_problem *problem, const wefft_pointwise *pointwise);

#endif
