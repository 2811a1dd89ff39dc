/* A problem in the form that all later code reads: checked, with its defaults filled in, an entry
 * for each axis, and the layouts of its two sides. */
#ifndef WEFFT_PROBLEM_SPEC_H
#define WEFFT_PROBLEM_SPEC_H

#include "base/error.h"
#include "problem/layout.h"

enum transform {
    TRANSFORM_NONE,
    TRANSFORM_COMPLEX,
    TRANSFORM_REAL, /* from reals to half a spectrum */
    TRANSFORM_R2R
};

struct axis {
    enum transform transform;
    wefft_r2r_kind r2r;
    int64_t n;         /* of the transform */
    int64_t modes;     /* as in the problem: of the whole spectrum, even if half is stored */
    int64_t length[2]; /* that is stored, by wefft_side */
    int64_t period[2]; /* indices past half of this stand for negative wavenumbers; or 0 */
    bool adjoint;      /* each direction is the transpose of the plain axis's other direction */
};

static inline bool axis_is_pruned(const struct axis *axis)
{
    return axis->modes < axis->n || axis->length[WEFFT_INPUT] < axis->n;
}

/* One thing that a plan can be asked to do. Each has a schedule of its own. */
struct task {
    wefft_direction direction;
    int sign; /* of the exponents */
    wefft_side source, result;
    bool load_callback, store_callback;
    double scale;
};

enum {
    MOST_TASKS = 2,
    MOST_SUBTRANSFORMS = WEFFT_MAX_DIMS + 1, /* of one task */
    MOST_INTERMEDIATES = MOST_SUBTRANSFORMS * MOST_TASKS,
    NO_AXIS = -1
};

/* What a plan needs to work within the caller's buffer, with next to no workspace. */
struct in_place_needs {
    const char *obstacle; /* why it cannot; or NULL */

    /* The array on its way from one side to the other. The buffer must have room for each. */
    struct layout intermediate[MOST_INTERMEDIATES];
    int count;
};

/* The spectrum of Bluestein's chirp, for a transform of `length` points from `inputs` values to
 * `outputs`, as a convolution of `padded` points. The ranks share it out if it is `distributed`. */
struct chirp {
    int64_t length, inputs, outputs, padded, distributed;
};

struct spec {
    wefft_problem problem;
    int ranks;
    struct axis axis[WEFFT_MAX_DIMS];
    int real_axis; /* the one with TRANSFORM_REAL, or NO_AXIS */
    struct task task[MOST_TASKS];
    int tasks;
    struct layout side[2]; /* by wefft_side */
    struct in_place_needs in_place;
    struct chirp chirp; /* all 0, unless the spec comes from spec_of_chirp */

    /* An operator has one task, and its two sides are `src` and `dst`. These are the transforms on
     * either side of its function, whose own sides are those of the axes. */
    wefft_pointwise pointwise;
    struct task there, back;

    /* The tasks then fill the ghost cells of the input, and add them to their owners. All else
     * stays that of the transform, so that both plans take the same array. */
    bool is_halo;
};

static inline bool spec_is_in_place(const struct spec *spec)
{
    return spec->problem.in_place || spec->is_halo;
}

static inline bool spec_is_operator(const struct spec *spec)
{
    return spec->pointwise.inputs > 0;
}

/* The side of the transform on which the array of one of the spec's sides lies. */
static inline wefft_side spec_domain(const struct spec *spec, wefft_side side)
{
    return spec_is_operator(spec) ? spec->there.source : side;
}

/* What callbacks keep a side in, or 0. */
static inline size_t spec_own_value_bytes(const struct spec *spec, wefft_side side)
{
    return spec_domain(spec, side) == WEFFT_INPUT ? spec->problem.input_value_bytes
                                                  : spec->problem.output_value_bytes;
}

/* Whether an operator's function takes reals. */
static inline bool spec_pointwise_is_real(const struct spec *spec)
{
    return spec->problem.kind == WEFFT_R2R ||
           (spec->problem.kind == WEFFT_R2C && spec->pointwise.side == WEFFT_INPUT);
}

/* The number of tables that an operator's function reads. */
static inline int spec_table_count(const struct spec *spec)
{
    int count = 0;
    while (count < WEFFT_MAX_TABLES && spec->pointwise.tables[count])
        count++;
    return count;
}

/* The sides are wefft's own, and `in_place` is empty: planner_specify fills it in. */
wefft_status spec_create(const wefft_problem *problem, int ranks, struct spec *spec);

/* Turns a transform's spec into that of its halo. `original` is the problem as the caller gave it.
 */
void spec_make_halo(const wefft_problem *original, struct spec *spec);

/* The problem whose one task makes the table of one of `user`'s chirps. It reads no `src`. */
struct spec spec_of_chirp(const struct spec *user, const struct chirp *chirp);

/* NULL if it has none in that direction. */
const struct task *spec_task(const struct spec *spec, wefft_direction direction);

static inline wefft_format spec_format(const struct spec *spec, wefft_side side)
{
    return spec_domain(spec, side) == WEFFT_INPUT ? spec->problem.input_format
                                                  : spec->problem.output_format;
}

static inline int spec_planes(const struct spec *spec, wefft_side side)
{
    return spec_format(spec, side) == WEFFT_PLANAR ? 2 : 1;
}

/* Whether a side's array holds the reals of a real-to-complex transform. */
static inline bool spec_has_real_rows(const struct spec *spec, wefft_side side)
{
    return spec->real_axis != NO_AXIS && spec_domain(spec, side) == WEFFT_INPUT;
}

static inline int64_t spec_real_bytes(const struct spec *spec)
{
    return spec->problem.precision == WEFFT_F32 ? 4 : 8;
}

/* Takes any of the planner's axes, and a side of the transform. */
static inline int64_t spec_period(const struct spec *spec, wefft_side side, int axis)
{
    return axis < spec->problem.ndim ? spec->axis[axis].period[side] : 0;
}

#endif
