#include "execute/receive_buffers.h"

#include "exchange/direct/pushes.h"
#include "execute/execution.h"

/* The number of steps that must be over before peers may store for this start. If that ends within
 * a series, it includes the whole series. */
static size_t steps_before_stores(const struct schedule *schedule, const struct step *start)
{
    const size_t to = start->after[OPERAND_TO], bounce = start->after[OPERAND_BOUNCE];
    const size_t after = to > bounce ? to : bounce;
    for (size_t i = 0; i < after; i++) {
        const struct repeat *repeat = &schedule->steps.at[i].repeat;
        if (repeat->count > 0 && i + repeat->steps > after) return i + repeat->steps;
    }
    return after;
}

/* Collective. Direct peers need not ask before they store into a buffer that no step has used since
 * the last exchange, which in a plan that alternates may be that of the execution before. The copy
 * out of a bounce buffer comes after the ranks have met, so such an exchange counts as a use. */
static wefft_status survey_task(wefft_plan *plan, int task, int copy)
{
    const struct execution execution = {.task = &plan->spec.task[task], .copy = copy};
    const struct schedule *schedule = &plan->schedules[task];
    struct prepared_step *first = plan->executables[task].steps.at;
    size_t over = 0; /* steps that all ranks of the node have finished */
    EACH (struct prepared_step, prepared, plan->executables[task].steps) {
        const struct step *step = prepared->step;
        if (step->resumes) continue;
        if (step->kind == STEP_WAIT) over = (size_t)(prepared - first) + 1;
        if (step->kind == STEP_WAIT && step->buffer[OPERAND_BOUNCE] != BUFFER_NONE) over -= 2;
        if (step->kind != STEP_START) continue;
        const size_t after = steps_before_stores(schedule, step);
        const struct place place = operand_place(plan, &execution, step, OPERAND_TO);
        const bool met = over > 0 || (plan->alternates && place.memory);
        struct receive_buffers *buffers = &prepared->receive_buffers[copy];
        TRY(direct_survey(&plan->context->transport, plan_overlaps(plan), place,
                          met && after <= over, buffers));
        first[after].finds_vacated |= buffers->stores && !buffers->idle;
    }
    return WEFFT_OK;
}

/* Collective. A block that has been held back names only its own part of the receive buffer. */
static wefft_status find_targets(wefft_plan *plan, int task)
{
    const struct schedule *schedule = &plan->schedules[task];
    struct traffic *traffic = &plan->executables[task].traffic;
    const struct lane *lane = &traffic->lanes[LANE_IN_NODE][LANE_IN];
    size_t starts = 0, next = 0;
    int64_t origin = 0;
    EACH (const struct step, step, schedule->steps) {
        if (step->kind != STEP_START) continue;
        const int64_t offset = schedule->buffers.at[step->buffer[OPERAND_TO]].offset;
        if (!step->resumes) origin = offset;
        for (; next < lane->segments.count && lane->segments.at[next].start == starts; next++) {
            struct chunk *chunk = &lane->chunks.at[lane->segments.at[next].first];
            chunk->target = offset - origin + chunk->offset;
        }
        starts++;
    }
    return pushes_learn_targets(&plan->context->transport, traffic);
}

wefft_status receive_buffers_survey(wefft_plan *plan)
{
    for (int task = 0; task < plan->spec.tasks; task++) {
        for (int copy = 0; copy < plan->workspaces; copy++)
            TRY(survey_task(plan, task, copy));
        if (plan_pushes(plan)) TRY(find_targets(plan, task));
    }
    return WEFFT_OK;
}
