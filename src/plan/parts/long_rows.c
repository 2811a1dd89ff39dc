#include "plan/parts/long_rows.h"

#include "base/integer.h"
#include "plan/inplace/work.h"
#include "plan/strategy/formula.h"
#include "tuning/radices.h"

/* The kernels would take a copy's line for a whole row if it were just as long. */
bool long_rows_apply(const struct spec *spec, int axis)
{
    enum { LONGEST_COPIED_LINE = 2048 };
    if (axis != spec->real_axis || axis_is_pruned(&spec->axis[axis])) return false;
    const int64_t n = spec->axis[axis].n;
    return spec->problem.tuple == 1 && n % 2 == 0 && n / 2 > LONGEST_COPIED_LINE &&
           radices_suffice(n);
}

struct row {
    struct in_place *in_place;
    const struct task *task;
    const struct axis *axis;
};

static wefft_status transform_half_length(const struct row *row, double scale)
{
    const struct work work = {
        .axes = AXIS(0), .sign = row->task->sign, .load.format = FORMAT_COMPLEX, .scale = scale};
    struct box box = {0};
    for (int axis = 0; axis < AXES; axis++) {
        box.range[axis] = (struct range){0, axis == 0 ? row->axis->n / 2 : 1, 1};
        box.stride[axis] = 1;
    }
    return in_place_add_work(row->in_place, work, &box, &box);
}

/* Makes the modes from `first` up to `end`, and stores them from address `to` on. */
static wefft_status mix_run(const struct row *row, double scale, int64_t first, int64_t end,
                            int64_t to)
{
    const struct axis_op op = formula_split_or_join(row->axis, row->task);
    struct pass_desc copy = {
        .pass = {.sign = WEFFT_FORWARD, .scale = scale},
        .line = {.count = 1},
        .loop = {{end - first, {[FORM_LOAD] = 1, [FORM_LOAD_POSITION] = 1, [FORM_STORE] = 1}}},
        .loops = 1,
        .reach = op.data.edge + 1};
    struct nest *nest = &copy.pass.nest;
    nest->shape.load.format = nest->shape.store.format = FORMAT_COMPLEX;
    nest->shape.load.ops = op.ops;
    nest->load_op = op.data;
    nest->load_op.stride = 1;
    nest->origin[FORM_LOAD] = nest->origin[FORM_LOAD_POSITION] = first;
    nest->origin[FORM_STORE] = to;
    return first < end ? in_place_add_pass(row->in_place, copy, false) : WEFFT_OK;
}

/* Modes p and m - p need each other. The upper ones wait in the scratch while the lower ones are
 * made where they lie. */
static wefft_status mix_modes(const struct row *row, double scale)
{
    struct in_place *in_place = row->in_place;
    const int64_t m = row->axis->n / 2, lower = m / 2 + 1;
    const int64_t modes = row->task->direction == WEFFT_FORWARD ? m + 1 : m;
    TRY(in_place_renew_scratch(in_place));
    in_place_announce(in_place, "from both ends");
    for (int64_t first = 0; first < lower; first += in_place->scratch) {
        const int64_t end = min64(lower, first + in_place->scratch);
        const int64_t upper = max64(end, m + 1 - end), upper_end = min64(modes, m + 1 - first);
        TRY(mix_run(row, scale, upper, upper_end, SCRATCH));
        TRY(mix_run(row, scale, first, end, first));
        TRY(in_place_add_step(in_place, STEP_MOVES, 0));
        if (upper < upper_end) TRY(in_place_move(in_place, SCRATCH, upper, upper_end - upper));
        in_place_close_moves(in_place);
    }
    return WEFFT_OK;
}

wefft_status long_rows_add_steps(struct in_place *in_place, const struct task *task, double scale)
{
    const struct row row = {in_place, task, &in_place->spec->axis[in_place->spec->real_axis]};
    const bool forward = task->direction == WEFFT_FORWARD;
    TRY((forward ? transform_half_length : mix_modes)(&row, 1));
    return (forward ? mix_modes : transform_half_length)(&row, scale);
}
