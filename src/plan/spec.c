#include "plan/spec.h"

#include "base/integer.h"
#include "plan/boxes.h"
#include "plan/buffers.h"
#include "plan/inplace/budget.h"
#include "plan/problem.h"

/* The first that applies is taken; the last always does. */
static const struct strategy *const strategies[] = {&strategy_transpose, &strategy_cyclic,
                                                    &strategy_real_line, &strategy_three_step,
                                                    &strategy_by_axes};

static enum format side_format(const wefft_problem *problem, wefft_side side)
{
    static const enum format formats[] = {FORMAT_COMPLEX, FORMAT_PLANAR, FORMAT_REAL, FORMAT_BYTE};
    return formats[side == WEFFT_INPUT ? problem->input_format : problem->output_format];
}

wefft_status spec_create(const wefft_problem *problem, int ranks, struct spec *spec)
{
    *spec = (struct spec){.problem = *problem, .ranks = ranks};
    TRY(problem_check(&spec->problem, ranks));
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++)
        spec->format[side] = side_format(&spec->problem, side);
    const struct strategy *const *strategy = strategies;
    while (!(*strategy)->applies(&spec->problem, ranks))
        strategy++;
    spec->strategy = *strategy;
    TRY(spec->strategy->lay_out(spec));
    return budget_survey(spec);
}

struct layout spec_whole_side(const struct spec *spec, wefft_side side)
{
    const wefft_problem *problem = &spec->problem;
    struct layout layout = layout_whole(problem, problem->ndim, problem->n);
    int64_t *last = &layout.n[problem->ndim - 1];
    if (problem->kind == WEFFT_R2C && side == WEFFT_OUTPUT) *last = *last / 2 + 1;
    return layout;
}

int64_t spec_period(const struct spec *spec, int axis)
{
    const wefft_problem *problem = &spec->problem;
    return axis < problem->ndim && problem->kind != WEFFT_R2R ? problem->n[axis] : 0;
}

const char *spec_callback(const struct spec *spec, wefft_direction direction, wefft_side side)
{
    const wefft_problem *problem = &spec->problem;
    if (direction == WEFFT_FORWARD)
        return side == WEFFT_INPUT ? problem->forward_load : problem->forward_store;
    return side == WEFFT_INPUT ? problem->backward_store : problem->backward_load;
}

struct terminal spec_terminal(const struct spec *spec, wefft_direction direction, wefft_side side)
{
    struct terminal terminal = {spec->side[side], {.format = spec->format[side]}};
    if (!spec_callback(spec, direction, side)) return terminal;
    terminal.access.callback = direction == WEFFT_FORWARD ? CALLBACK_FORWARD : CALLBACK_BACKWARD;

    /* All batch axes count as one, and the tuple comes last. */
    const struct layout whole = spec_whole_side(spec, side);
    const struct axis_form form = layout_numbering(&whole);
    for (int place = 0; place < NUMBERED_AXES; place++) {
        const int axis = place <= BATCH_AXIS ? place : TUPLE_AXIS;
        terminal.access.numbering.weight[place] = form.weight[axis];
        terminal.access.numbering.length[place] = whole.n[axis];
        terminal.access.numbering.period[place] = spec_period(spec, axis);
    }
    return terminal;
}

wefft_status spec_build(const struct spec *spec, wefft_direction direction, struct builder *builder)
{
    const wefft_problem *problem = &spec->problem;
    const struct terminal start = spec_terminal(spec, direction, source_side(direction));
    builder->single_wire = problem->single_wire;
    builder->sign = problem->flip_sign ? -direction : direction;
    builder->end = spec_terminal(spec, direction, result_side(direction));
    builder_start(builder, &start);
    wefft_status status = spec->strategy->build(spec, direction, builder);
    THEN(status, builder_finish(builder, direction == WEFFT_FORWARD ? problem->forward_scale
                                                                    : problem->backward_scale));
    if (status != WEFFT_OK) schedule_free(builder->schedule);
    return status;
}

static bool has_direct_peers(const struct site *site)
{
    for (int peer = 0; peer < site->ranks; peer++)
        if (peer != site->rank && site->slots[peer]) return true;
    return false;
}

/* Whether a side's buffer is all wefft's to write: in one plane, and without a caller's gaps. The
 * one element for which an empty box asks is such a gap. */
static bool is_solid(const struct spec *spec, wefft_direction direction, wefft_side side, int rank)
{
    const struct patch patch = layout_patch(&spec->side[side], rank);
    return spec->format[side] != FORMAT_PLANAR && !spec_callback(spec, direction, side) &&
           (!spec->side[side].given || max64(1, patch_extent(&patch)) == patch_volume(&patch));
}

static int64_t scratch_bytes(const struct spec *spec, wefft_direction direction, wefft_side side,
                             int rank)
{
    const bool solid = spec->problem.in_place ? is_solid(spec, direction, WEFFT_INPUT, rank) &&
                                                    is_solid(spec, direction, WEFFT_OUTPUT, rank)
                                              : is_solid(spec, direction, side, rank);
    return solid ? (int64_t)spec_box(spec, side, rank).bytes : -1;
}

wefft_status spec_schedule(const struct spec *spec, wefft_direction direction,
                           const struct site *site, struct schedule *schedule)
{
    const wefft_problem *problem = &spec->problem;
    *schedule = (struct schedule){0};
    bool done = false;
    TRY(budget_schedule(spec, direction, site, schedule, &done));
    if (done) return WEFFT_OK;

    TRY(spec_build(spec, direction, &(struct builder){.site = site, .schedule = schedule}));
    if (problem->in_place && schedule->steps.count == 1 && !schedule->steps.at->may_overwrite) {
        schedule_free(schedule);
        TRY(spec_build(spec, direction,
                       &(struct builder){.site = site, .schedule = schedule, .detour = true}));
    }
    const struct buffer_rules rules = {
        .in_place = problem->in_place,
        .direct_peers = has_direct_peers(site),
        .src_scratch = problem->destroy_input && !problem->in_place
                           ? scratch_bytes(spec, direction, source_side(direction), site->rank)
                           : -1,
        .dst_scratch = scratch_bytes(spec, direction, result_side(direction), site->rank)};
    buffers_assign(schedule, &rules);
    schedule_name_steps(schedule);
    return WEFFT_OK;
}
