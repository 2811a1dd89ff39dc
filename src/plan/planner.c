#include "plan/planner.h"

#include <math.h>
#include <string.h>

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

/* Each part has steps for every peer, so a job of many ranks gets fewer. */
static int64_t most_parts(int ranks, struct attempt attempt)
{
    enum { FEWEST = 16, USUAL = 32, MANY = 256, MOST_PIECES = 1 << 16 };
    return min64(attempt.many_parts ? MANY : USUAL, max64(FEWEST, MOST_PIECES / ranks));
}

/* The outermost parts divide only the batch. Each is a problem of its own, with its own sweeps. */
static wefft_status add_parts(struct planning planning, const struct task *task, struct sweep batch)
{
    const struct spec *spec = planning.build.spec;
    const axis_set batch_axes = AXIS(TUPLE_AXIS) - AXIS(BATCH_AXIS + spec_is_operator(spec));
    if (planning.many_parts) partition_choose(&planning, &batch, 0, batch_axes);
    planning.most_parts /= partition_count(&batch);
    do {
        struct array from = batch.part.from, to = batch.part.to;
        from.layout = layout_subset(from.layout, &batch.part.subset);
        to.layout = layout_subset(to.layout, &batch.part.subset);
        TRY(spec_is_operator(spec) ? operator_add(&planning, &from, &to)
                                   : sweeps_add(&planning, task, &from, &to));
    } while (partition_next(&planning, &batch));
    return WEFFT_OK;
}

static wefft_status add_steps(const struct build *build, const struct task *task,
                              struct attempt attempt)
{
    const struct spec *spec = build->spec;
    const struct array source = array_of_caller(spec, task, build->context->rank, BUFFER_SOURCE),
                       result = array_of_caller(spec, task, build->context->rank, BUFFER_RESULT);
    const struct planning planning = {*build, attempt.room, most_parts(spec->ranks, attempt),
                                      attempt.many_parts, .sample = attempt.sample};
    const struct sweep all = {{source, result, .scale = 1},
                              spec_is_operator(spec) ? &spec->there : task,
                              .axes = axes_with_work(spec)};
    schedule_free(build->schedule);
    TRY(schedule_open(spec, task, build->context->rank, build->schedule));
    return attempt.in_place ? low_memory_add(build, task, &source, &result)
                            : add_parts(planning, task, all);
}

/* A transpose on one rank often has a way in place that is no slower than going through a
 * workspace. Without `low_memory`, callbacks may reach beyond their own element, so they rule that
 * out. */
static wefft_status try_without_workspace(const struct build *build, const struct task *task,
                                          struct attempt attempt, bool *done)
{
    const wefft_problem *problem = &build->spec->problem;
    if (!problem->in_place || problem->kind != WEFFT_TRANSPOSE || build->spec->ranks > 1 ||
        problem->callback_source || problem->low_memory || isfinite(attempt.room) ||
        budget_obstacle(build->spec))
        return WEFFT_OK;
    attempt.in_place = true;
    const wefft_status status = add_steps(build, task, attempt);
    *done = status == WEFFT_OK && schedule_named_steps(build->schedule) <= 2;
    return status == WEFFT_UNSUPPORTED ? WEFFT_OK : status;
}

/* ---- Memory ---- */

/* The bytes of a side's array that are wefft's to write, or 0 if it has two planes, a callback or
 * gaps. The one element for which an empty box asks is such a gap. */
static int64_t solid_bytes(const struct spec *spec, wefft_side side, bool callback, int rank)
{
    const struct box box = layout_box(&spec->side[side], rank);
    const bool gaps =
        spec->side[side].distribution.given && max64(1, box_extent(&box)) != box_volume(&box);
    return spec_planes(spec, side) > 1 || callback || gaps
               ? 0
               : (int64_t)spec_box(spec, side, rank).bytes;
}

/* In a sample the caller's arrays would seem to be free more often than they are. */
static wefft_status assign_buffers(const struct build *build, const struct task *task,
                                   struct attempt attempt)
{
    const wefft_problem *problem = &build->spec->problem;
    const int64_t src =
        solid_bytes(build->spec, task->source, task->load_callback, build->context->rank);
    const int64_t dst =
        solid_bytes(build->spec, task->result, task->store_callback, build->context->rank);
    int64_t callers[ALLOCATION_WORK] = {0};
    if (!attempt.in_place && !attempt.sample) {
        callers[ALLOCATION_SRC] = problem->destroy_input && !problem->in_place ? src : 0;
        callers[ALLOCATION_DST] = src || !problem->in_place ? dst : 0;
    }
    return buffers_assign(build->schedule, build->context, callers);
}

/* In place, one scratch may take the room of all buffers of a part; but a tiny one would make
 * countless rounds. Under a tight limit there are no pairs, whose blocks would take the memory that
 * the parts need. */
static struct tuning tuning_for(const struct spec *spec, struct tuning tuning,
                                struct attempt attempt)
{
    enum { MOST_SHRINKING = 16, LAGS = 16 };
    if (isinf(attempt.room)) return tuning;
    if (attempt.in_place)
        tuning.room_bytes =
            min64(tuning.room_bytes, max64((int64_t)(BUFFERS_OF_A_PART * attempt.room),
                                           budget_of(spec).allowance / MOST_SHRINKING));
    else if (attempt.room < LAGS * (double)tuning.lag_bytes)
        tuning.pair_bytes = 0;
    return tuning;
}

wefft_status planner_schedule(const struct spec *spec, const struct task *task,
                              const struct rank_context *context, struct attempt attempt,
                              const struct schedule *earlier, struct schedule *schedule)
{
    struct rank_context tuned = *context;
    const struct build build = {spec, &tuned, .schedule = schedule};
    bool done = false;
    tuned.config.tuning = tuning_for(spec, context->config.tuning, attempt);
    *schedule = (struct schedule){0};
    TRY(try_without_workspace(&build, task, attempt, &done));
    if (!done) TRY(add_steps(&build, task, attempt));
    TRY(pairs_form(schedule, &tuned.config));
    if (earlier) memcpy(schedule->work_bytes, earlier->work_bytes, sizeof schedule->work_bytes);
    TRY(assign_buffers(&build, task, attempt));
    schedule_name_steps(schedule);
    return tables_list_roots(schedule);
}

void planner_free_all(struct schedule schedules[MOST_TASKS])
{
    for (int i = 0; i < MOST_TASKS; i++)
        schedule_free(&schedules[i]);
}
