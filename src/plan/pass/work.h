/* The local work between two exchanges. */
#ifndef WEFFT_PLAN_PASS_WORK_H
#define WEFFT_PLAN_PASS_WORK_H

#include "plan/pass/desc.h"
#include "problem/view.h"

/* Some ops, and the form of the global indices that gives their position. */
struct axis_op {
    unsigned ops;
    struct op_data data;
    struct axis_form position;
    int64_t closes; /* so many positions are missing in memory ahead of `resume` */
};

/* What happens at the first load or at the last store of some work. */
struct access {
    enum format format;
    unsigned ops; /* a set of enum op */
    struct op_data data;
    int64_t closes;
    int callback; /* ACCESS_PLAIN, or the kind of access that calls the callback */
    struct numbering numbering;
    bool folded; /* one of the caller's axes passes for a matrix */
};

/* Transforms along some whole axes, with what is fused into the first load and the last store. */
struct work {
    axis_set axes;
    axis_set mixed; /* as in struct pass_desc */
    int sign;
    int64_t length[AXES]; /* if not 0, what an op makes of an axis before the transforms */
    struct access load, store;
    size_t table;
    int64_t twiddle_order; /* 0 for no twiddle */
    double scale;
    bool stores_components; /* of complex elements, as reals */
    bool inward; /* the slowest axis goes first, as a pass along the fastest will follow */
    bool stays;  /* every transform stores where it loads, and a copy at the end reorders */
    struct axis_form form[FORM_COUNT]; /* all but the addresses */
    const struct pointwise *pointwise; /* if set, the work is that one pass */
};

#endif
