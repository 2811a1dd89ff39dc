#include "plan/planner.h"

#include <math.h>

#include "base/integer.h"
#include "plan/builder/array.h"
#include "plan/inplace/budget.h"
#include "plan/inplace/row_padding.h"
#include "plan/inplace/steps.h"
#include "plan/pairs.h"
#include "plan/parts/operator.h"
#include "plan/parts/sweeps.h"
#include "plan/schedule/buffers.h"
#include "plan/strategy/strategy.h"
#include "problem/operator.h"
#include "problem/own_boxes.h"
#include "problem/public_box.h"

static wefft_status build(const struct spec *spec, const struct task *task, struct build how)
{
    if (spec_is_operator(spec)) return operator_build(&how, spec);
    return builder_run(&how, spec, task, strategy_for(spec)->moves);
}

/* ---- Specs ---- */

static wefft_status find_intermediates(struct spec *spec)
{
    struct intermediates found = {0};
    const struct rank_context context = {.ranks = spec->ranks};
    struct schedule none = {0};
    for (int i = 0; i < spec->tasks && spec->problem.low_memory && !budget_obstacle(spec); i++)
        TRY(build(spec, &spec->task[i], (struct build){&context, &none, .intermediates = &found}));
    spec->intermediates = found;
    spec->intermediates.outside_boxes = found.count > 0 && budget_freezes_boxes(spec);
    return WEFFT_OK;
}

wefft_status planner_specify(const wefft_problem *problem, int ranks, struct spec *spec)
{
    TRY(spec_create(problem, ranks, spec));
    return find_intermediates(spec);
}

wefft_status planner_specify_either(const wefft_problem *problem, const wefft_pointwise *pointwise,
                                    int ranks, struct spec *spec)
{
    return pointwise ? spec_of_operator(problem, pointwise, ranks, spec)
                     : planner_specify(problem, ranks, spec);
}

wefft_status planner_adopt_boxes(struct spec *spec, wefft_side side, const struct box *boxes,
                                 int rank)
{
    TRY(own_boxes_adopt(spec, side, boxes, rank));
    return find_intermediates(spec);
}

/* ---- Within the caller's buffer ---- */

/* Without `low_memory`, callbacks may reach beyond their own element, so they keep a workspace. */
static bool may_be_faster_in_place(const struct spec *spec)
{
    const wefft_problem *problem = &spec->problem;
    return problem->in_place && problem->kind == WEFFT_TRANSPOSE && spec->ranks == 1 &&
           !problem->callback_source;
}

/* Whether the steps are no slower than a transpose into a workspace and a copy back. */
static bool is_fast(const struct schedule *schedule)
{
    EACH (const struct step, step, schedule->steps)
        if (step->kind == STEP_MOVES || step->from != step->to) return false;
    return schedule_named_steps(schedule) <= 2;
}

/* Between the caller's buffer and the home: all of one side, with the padding of its rows. */
static wefft_status copy_side(struct in_place *in_place, wefft_side side, enum buffer from,
                              enum buffer to)
{
    const int64_t bytes = spec_used_bytes(in_place->spec, side, in_place->context->rank);
    const bool reals = spec_format(in_place->spec, side) == WEFFT_REALS;
    if (from == to) return WEFFT_OK;
    return in_place_copy(in_place, from, to, reals ? FORMAT_REAL : in_place->format,
                         bytes / spec_value_bytes(in_place->spec, side));
}

/* A rank whose buffer cannot hold its intermediate shares works in a workspace that can. */
static wefft_status build_in_place(struct in_place *in_place, const struct task *task)
{
    struct schedule *schedule = in_place->schedule;
    struct rank_context swapping =
        *in_place->context; /* its own rounds see to it that messages are runs */
    swapping.messages = false;
    schedule->value_bytes = in_place->value_bytes;
    schedule->work_bytes[BUFFER_HOME] = budget_home_bytes(in_place->spec, swapping.rank);
    schedule->home = schedule->work_bytes[BUFFER_HOME] ? BUFFER_HOME : BUFFER_DST;
    TRY(row_padding_save(in_place));
    TRY(copy_side(in_place, task->source, BUFFER_DST, schedule->home));
    TRY(build(in_place->spec, task, (struct build){&swapping, schedule, .in_place = in_place}));
    TRY(copy_side(in_place, task->result, schedule->home, BUFFER_DST));
    TRY(row_padding_restore(in_place));
    return pairs_form_in_place(schedule, &swapping.config);
}

/* Plans in place if the problem has `low_memory` or if that is the faster way, and says whether it
 * has. All ranks say the same. */
static wefft_status try_in_place(const struct spec *spec, const struct task *task,
                                 const struct rank_context *context, struct schedule *schedule,
                                 bool *done)
{
    const bool low_memory = spec->problem.low_memory;
    if (!(low_memory || may_be_faster_in_place(spec)) || budget_obstacle(spec)) return WEFFT_OK;
    const struct budget budget = budget_of(spec);
    wefft_status status = budget_check_padding(&budget);
    if (status != WEFFT_OK) return spec->intermediates.outside_boxes ? WEFFT_OK : status;
    const struct array output =
        (task->result == WEFFT_OUTPUT ? endpoint_result : endpoint_source)(spec, task);
    struct in_place in_place = {
        .spec = spec,
        .context = context,
        .budget = budget,
        .format = output.access.format,
        .schedule = schedule,
        .value_bytes = spec_value_bytes(spec, WEFFT_OUTPUT),
        .planes = spec_planes(spec, WEFFT_OUTPUT),
        .scratch = budget_scratch(&budget, &context->config.tuning, context->rank)};
    status = build_in_place(&in_place, task);
    *done = status == WEFFT_OK && (low_memory || is_fast(schedule));
    if (!*done) schedule_free(schedule);
    return status == WEFFT_UNSUPPORTED && spec->ranks == 1 ? WEFFT_OK : status;
}

/* ---- From buffer to buffer ---- */

static bool has_direct_peers(const struct rank_context *context)
{
    for (int peer = 0; peer < context->ranks; peer++)
        if (peer != context->rank && context->slots[peer]) return true;
    return false;
}

/* Whether a side's buffer is all wefft's to write: in one plane, and without a caller's gaps. The
 * one element for which an empty box asks is such a gap. */
static bool is_solid(const struct spec *spec, wefft_side side, bool callback, int rank)
{
    const struct box box = layout_box(&spec->side[side], rank);
    return spec_planes(spec, side) == 1 && !callback &&
           (!spec->side[side].distribution.given || max64(1, box_extent(&box)) == box_volume(&box));
}

static struct buffer_rules rules_for(const struct spec *spec, const struct task *task,
                                     const struct rank_context *context)
{
    const bool in_place = spec->problem.in_place;
    const bool src = is_solid(spec, task->source, task->load_callback, context->rank);
    const bool dst = is_solid(spec, task->result, task->store_callback, context->rank);
    struct buffer_rules rules = {in_place, has_direct_peers(context), context->by_address, -1, -1,
                                 false};
    if (src && spec->problem.destroy_input && !in_place)
        rules.src_scratch = (int64_t)spec_box(spec, task->source, context->rank).bytes;
    if (dst && (src || !in_place))
        rules.dst_scratch = (int64_t)spec_box(spec, task->result, context->rank).bytes;
    return rules;
}

static wefft_status plan_with_workspace(const struct spec *spec, const struct task *task,
                                        const struct rank_context *context,
                                        struct schedule *schedule)
{
    const struct buffer_rules rules = rules_for(spec, task, context);
    bool done = false;
    if (spec_is_operator(spec))
        TRY(operator_schedule_by_field(spec, context, rules, schedule, &done));
    if (done) return WEFFT_OK;
    TRY(build(spec, task, (struct build){context, schedule, .detour = false}));
    TRY(pairs_form(schedule, 0, &context->config));

    /* In place, a lone step may need another to go round by the workspace. */
    for (int detour = 0; detour < 2 && spec->problem.in_place && schedule->steps.count == 1 &&
                         !schedule->steps.at->may_overwrite;
         detour++) {
        schedule_free(schedule);
        TRY(build(spec, task, (struct build){context, schedule, .detour = detour}));
    }
    buffers_assign(schedule, 0, &rules);
    return WEFFT_OK;
}

wefft_status planner_schedule(const struct spec *spec, const struct task *task,
                              const struct rank_context *context, struct schedule *schedule)
{
    bool done = false;
    *schedule = (struct schedule){0};
    TRY(try_in_place(spec, task, context, schedule, &done));
    const wefft_status status =
        done ? WEFFT_OK : plan_with_workspace(spec, task, context, schedule);
    if (status != WEFFT_OK) schedule_free(schedule);
    schedule_name_steps(schedule);
    return status;
}

/* The ring of a pair may not crowd out the subsets. */
static wefft_status schedule_in_stages(const struct spec *spec, const struct task *task,
                                       struct rank_context context, double room,
                                       struct schedule *schedule)
{
    enum { LAGS = 16 };
    if (room < LAGS * (double)context.config.tuning.lag_bytes) context.config.tuning.pair_bytes = 0;
    TRY(stages_schedule(
        &(struct staging){spec, task, &context, schedule, rules_for(spec, task, &context), room}));
    schedule_name_steps(schedule);
    return WEFFT_OK;
}

/* One scratch may take the room of three subsets. A very small one would make countless rounds. */
static wefft_status schedule_in_less_scratch(const struct spec *spec, const struct task *task,
                                             struct rank_context context, double room,
                                             struct schedule *schedule)
{
    enum { MOST_SHRINKING = 16 };
    const int64_t bytes = max64((int64_t)(3 * room), budget_of(spec).allowance / MOST_SHRINKING);
    context.config.tuning.room_bytes = min64(context.config.tuning.room_bytes, bytes);
    return planner_schedule(spec, task, &context, schedule);
}

wefft_status planner_schedule_all(const struct spec *spec, const struct rank_context *context,
                                  double room, struct schedule schedules[MOST_TASKS])
{
    for (int i = 0; i < MOST_TASKS; i++)
        schedules[i] = (struct schedule){0};
    for (int i = 0; i < spec->tasks; i++)
        TRY(isinf(room)
                ? planner_schedule(spec, &spec->task[i], context, &schedules[i])
                : (spec->problem.low_memory ? schedule_in_less_scratch : schedule_in_stages)(
                      spec, &spec->task[i], *context, room, &schedules[i]));
    return WEFFT_OK;
}

void planner_free_all(struct schedule schedules[MOST_TASKS])
{
    for (int i = 0; i < MOST_TASKS; i++)
        schedule_free(&schedules[i]);
}
