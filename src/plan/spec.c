#include "plan/spec.h"

#include "base/integer.h"
#include "plan/buffers.h"
#include "plan/problem.h"

/* The first that applies is taken; the last always does. */
static const struct strategy *const strategies[] = {&strategy_transpose, &strategy_cyclic,
                                                    &strategy_three_step, &strategy_by_axes};

wefft_status spec_create(const wefft_problem *problem, int ranks, struct spec *spec)
{
    *spec = (struct spec){.problem = *problem, .ranks = ranks};
    TRY(problem_check(&spec->problem, ranks));
    const struct strategy *const *strategy = strategies;
    while (!(*strategy)->applies(&spec->problem, ranks))
        strategy++;
    spec->strategy = *strategy;
    return spec->strategy->lay_out(spec);
}

int64_t spec_used_bytes(const struct spec *spec, wefft_side side, int rank)
{
    const struct patch patch = layout_patch(&spec->side[side], rank);
    return patch_extent(&patch) * format_bytes(FORMAT_COMPLEX, spec->problem.precision);
}

wefft_box spec_box(const struct spec *spec, wefft_side side, int rank)
{
    const wefft_problem *problem = &spec->problem;
    const struct patch patch = layout_patch(&spec->side[side], rank);
    const bool two_factors =
        problem->ndim == 1 && problem->order == WEFFT_TRANSPOSED && side == WEFFT_OUTPUT;
    wefft_box box = {.ndim = problem->ndim + two_factors, .batch_stride = patch.stride[BATCH_AXIS]};
    for (int axis = 0; axis < box.ndim; axis++) {
        box.start[axis] = patch.range[axis].start;
        box.count[axis] = patch.range[axis].count;
        box.step[axis] = patch.range[axis].step;
        box.stride[axis] = patch.stride[axis];
    }
    if (two_factors) box.step[1] = spec->side[side].n[0];

    const wefft_side other = side == WEFFT_INPUT ? WEFFT_OUTPUT : WEFFT_INPUT;
    const int64_t bytes = max64(spec_used_bytes(spec, side, rank),
                                problem->in_place ? spec_used_bytes(spec, other, rank) : 0);
    box.bytes = (size_t)max64(bytes, format_bytes(FORMAT_COMPLEX, problem->precision));
    return box;
}

static wefft_status build(const struct spec *spec, wefft_direction direction,
                          const struct site *site, bool detour, struct schedule *schedule)
{
    const wefft_problem *problem = &spec->problem;
    struct builder builder = {
        .site = site,
        .schedule = schedule,
        .wire = problem->single_wire ? FORMAT_NARROW : FORMAT_COMPLEX,
        .detour = detour,
        .layout = spec->side[source_side(direction)],
        .work = {.sign = problem->flip_sign ? -direction : direction, .scale = 1}};
    struct layout end = spec->side[result_side(direction)];
    wefft_status status = spec->strategy->build(spec, direction, &builder, &end);
    THEN(status, builder_finish(&builder, &end,
                                direction == WEFFT_FORWARD ? problem->forward_scale
                                                           : problem->backward_scale));
    if (status != WEFFT_OK) schedule_free(schedule);
    return status;
}

static bool has_direct_peers(const struct site *site)
{
    for (int peer = 0; peer < site->ranks; peer++)
        if (peer != site->rank && site->slots[peer]) return true;
    return false;
}

wefft_status spec_schedule(const struct spec *spec, wefft_direction direction,
                           const struct site *site, struct schedule *schedule)
{
    const wefft_problem *problem = &spec->problem;
    *schedule = (struct schedule){0};
    TRY(build(spec, direction, site, false, schedule));
    if (problem->in_place && schedule->steps.count == 1 && !schedule->steps.at->may_overwrite) {
        schedule_free(schedule);
        TRY(build(spec, direction, site, true, schedule));
    }
    const wefft_box src = spec_box(spec, source_side(direction), site->rank);
    const wefft_box dst = spec_box(spec, result_side(direction), site->rank);
    const struct buffer_rules rules = {
        .in_place = problem->in_place,
        .direct_peers = has_direct_peers(site),
        .src_scratch = problem->destroy_input && !problem->in_place ? (int64_t)src.bytes : -1,
        .dst_scratch = (int64_t)dst.bytes};
    buffers_assign(schedule, &rules);
    schedule_name_steps(schedule);
    return WEFFT_OK;
}
