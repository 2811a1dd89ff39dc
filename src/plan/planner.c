#include "plan/planner.h"

#include <math.h>
#include <string.h>

#include "plan/halo.h"
#include "plan/pairs.h"
#include "plan/parts/low_memory.h"
#include "plan/parts/operator.h"
#include "plan/parts/sweeps.h"
#include "plan/schedule/buffers.h"
#include "plan/schedule/names.h"
#include "plan/schedule/tables.h"
#include "plan/strategy/axes.h"
#include "problem/operator.h"
#include "problem/own_boxes.h"

/* ---- Specs ---- */

wefft_status planner_specify(const wefft_problem *problem, const wefft_pointwise *pointwise,
                             int ranks, struct spec *spec)
{
    TRY(pointwise ? spec_of_operator(problem, pointwise, ranks, spec)
                  : spec_create(problem, ranks, spec));
    if (spec->problem.low_memory) low_memory_specify(spec);
    return WEFFT_OK;
}

wefft_status planner_adopt_boxes(struct spec *spec, wefft_side side, const struct box *boxes,
                                 int rank)
{
    TRY(own_boxes_adopt(spec, side, boxes, rank));
    if (spec->problem.low_memory) low_memory_specify(spec);
    return WEFFT_OK;
}

/* ---- Steps ---- */

/* With `many_parts`, the batch is divided first, and each of its parts has sweeps of its own. Every
 * part has pieces for every peer, so a job of many ranks gets fewer parts. */
static wefft_status add_steps(const struct build *build, const struct task *task,
                              struct attempt attempt)
{
    enum { FEWEST = 16, USUAL = 32, MANY = 256, MOST_PIECES = 1 << 16 };
    const struct spec *spec = build->spec;
    const int rank = build->context->rank;
    const bool is_operator = spec_is_operator(spec);
    const int64_t most =
        min64(attempt.many_parts ? MANY : USUAL, max64(FEWEST, MOST_PIECES / spec->ranks));
    struct planning planning = {*build, attempt, .most_parts = most};
    struct sweep batch = {.task = is_operator ? &spec->there : task, .axes = axes_with_work(spec)};
    batch.part.from = array_of_caller(spec, task, rank, BUFFER_SOURCE);
    batch.part.to = array_of_caller(spec, task, rank, BUFFER_RESULT);
    schedule_free(build->schedule);
    TRY(schedule_open(spec, task, rank, build->schedule));
    if (attempt.in_place) return low_memory_add(build, task, &batch.part.from, &batch.part.to);
    if (attempt.many_parts)
        partition_choose(&planning, &batch, 0, AXIS(TUPLE_AXIS) - AXIS(BATCH_AXIS + is_operator));
    planning.most_parts /= partition_count(&batch);
    do {
        const struct part part = part_narrowed(batch.part);
        TRY(is_operator ? operator_add(&planning, &part.from, &part.to)
                        : sweeps_add(&planning, task, &part.from, &part.to));
    } while (partition_next(&planning, &batch));
    return WEFFT_OK;
}

/* A transpose on one rank is often as fast in place as through a workspace. Callbacks rule that
 * out, since without `low_memory` they may reach beyond their own element. */
static wefft_status choose_steps(const struct build *build, const struct task *task,
                                 struct attempt attempt)
{
    const struct spec *spec = build->spec;
    const wefft_problem *problem = &spec->problem;
    if (spec->is_halo) return halo_add_steps(build, task);
    if (problem->in_place && problem->kind == WEFFT_TRANSPOSE && spec->ranks == 1 &&
        !problem->callback_source && !problem->low_memory && isinf(attempt.room) &&
        !budget_obstacle(spec)) {
        const wefft_status status =
            add_steps(build, task, (struct attempt){INFINITY, .in_place = true});
        if (status == WEFFT_OK ? schedule_named_steps(build->schedule) <= 2
                               : status != WEFFT_UNSUPPORTED)
            return status;
    }
    return add_steps(build, task, attempt);
}

/* ---- Memory ---- */

/* The bytes of one of the caller's arrays, if they may all serve as scratch: that takes one plane,
 * no callback and no gaps. The one element for which an empty box asks counts as a gap. */
static int64_t scratch_in(const struct build *build, wefft_side side, bool callback)
{
    const struct spec *spec = build->spec;
    const struct box box = layout_box(&spec->side[side], build->context->rank);
    const bool gaps = max64(1, box_extent(&box)) != box_volume(&box);
    if (spec_planes(spec, side) > 1 || callback || (gaps && layout_keeps_gaps(&spec->side[side])))
        return 0;
    return (int64_t)spec_box(spec, side, build->context->rank).bytes;
}

/* A sample does without the caller's arrays, which would seem free more often than they are. */
static wefft_status assign_buffers(const struct build *build, const struct task *task,
                                   struct attempt attempt)
{
    const wefft_problem *problem = &build->spec->problem;
    const int64_t src = scratch_in(build, task->source, task->load_callback);
    const int64_t dst = scratch_in(build, task->result, task->store_callback);
    int64_t callers[ALLOCATION_WORK] = {0};
    if (!attempt.in_place && !attempt.sample && !build->spec->is_halo) {
        callers[ALLOCATION_SRC] = problem->destroy_input && !problem->in_place ? src : 0;
        callers[ALLOCATION_DST] = src || !problem->in_place ? dst : 0;
    }
    return buffers_assign(build->schedule, build->context, callers);
}

/* In place, the room shrinks the scratch, but not so far as to make countless rounds. Under a tight
 * limit there are no pairs, as their blocks would take the memory that the parts need. */
static void tune(const struct spec *spec, struct attempt attempt, struct tuning *tuning)
{
    enum { MOST_SHRINKING = 16, LAGS = 16 };
    if (isinf(attempt.room)) return;
    const int64_t least = budget_of(spec).allowance / MOST_SHRINKING;
    const int64_t scratch = max64(least, (int64_t)(BUFFERS_OF_A_PART * attempt.room));
    if (attempt.in_place) tuning->room_bytes = min64(tuning->room_bytes, scratch);
    if (!attempt.in_place && attempt.room < LAGS * (double)tuning->lag_bytes)
        tuning->pair_bytes = 0;
}

wefft_status planner_schedule(const struct spec *spec, const struct rank_context *context,
                              struct attempt attempt, struct schedule schedules[MOST_TASKS])
{
    struct rank_context tuned = attempt.overlaps ? rank_context_overlapping(*context) : *context;
    tune(spec, attempt, &tuned.config.tuning);
    tuned.config.pairs_unaligned = attempt.pairs_unaligned;
    memset(schedules, 0, MOST_TASKS * sizeof *schedules);
    for (int i = 0; i < spec->tasks; i++) {
        const struct build build = {spec, &tuned, .schedule = &schedules[i]};
        TRY(choose_steps(&build, &spec->task[i], attempt));
        if (attempt.split > 1 && !schedules[i].split)
            return FAIL(WEFFT_UNSUPPORTED, "no part can be split");
        schedules[i].overlaps = attempt.overlaps;
        TRY(pairs_form(&schedules[i], &tuned.config, attempt.pairs_scatters));
        memmove(schedules[i].work_bytes, schedules->work_bytes, sizeof schedules->work_bytes);
        TRY(assign_buffers(&build, &spec->task[i], attempt));
        memmove(schedules->work_bytes, schedules[i].work_bytes, sizeof schedules->work_bytes);
        schedule_name_steps(&schedules[i]);
        TRY(tables_list_roots(&schedules[i]));
    }
    return WEFFT_OK;
}

void planner_free_all(struct schedule schedules[MOST_TASKS])
{
    for (int i = 0; i < MOST_TASKS; i++)
        schedule_free(&schedules[i]);
}
