#include "execute/build.h"

#include <stdlib.h>

#include "device/prefetch.h"
#include "exchange/direct/pushes.h"
#include "exchange/peer_buffers.h"
#include "execute/run.h"

static wefft_status prepare_task(wefft_plan *plan, int task, struct launch pattern)
{
    const struct schedule *schedule = &plan->schedules[task];
    struct memory **tables = calloc(schedule->chirps.count + 1, sizeof(struct memory *));
    if (!tables) return OUT_OF_HOST_MEMORY();
    for (size_t i = 0; i < schedule->chirps.count; i++)
        tables[i] = plan_table(plan, &schedule->chirps.at[i])->memory.own;
    const wefft_status status = executable_prepare(
        schedule, transport_network(&plan->context->transport, plan_overlaps(plan)), pattern,
        tables, &plan->executables[task]);
    free(tables);
    return status;
}

/* Collective. The spectrum of a chirp is the result of a plan of its own. */
static wefft_status make_table(const wefft_plan *plan, struct table *table)
{
    const struct spec spec = spec_of_chirp(&plan->spec, &table->chirp);
    wefft_plan *maker = NULL;
    wefft_status status = plan_schedule(plan->context, &spec, "", PLAN_TO_RUN, &maker);
    THEN(status, plan_build(maker));
    THEN(status, peer_buffer_create(&plan->context->transport,
                                    (int64_t)plan_box_bytes(maker, WEFFT_OUTPUT), &table->memory));
    struct execution execution = {.task = maker ? maker->spec.task : NULL,
                                  .dst.memory = table->memory.own};
    THEN(status, plan_execute(maker, &execution, status));
    THEN(status, context_finish(plan->context));
    plan_destroy(maker);
    return status;
}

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
 * the last exchange. The copy out of a bounce buffer comes after the ranks have met, so such an
 * exchange counts as a use. */
static wefft_status survey_receive_buffers(wefft_plan *plan, int task)
{
    const struct execution execution = {.task = &plan->spec.task[task]};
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
        struct receive_buffers *buffers = &prepared->receive_buffers;
        TRY(direct_survey(&plan->context->transport, plan_overlaps(plan),
                          operand_place(plan, &execution, step, OPERAND_TO),
                          over > 0 && after <= over, buffers));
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
    return communicator_agree(plan_communicator(plan),
                              pushes_learn_targets(&plan->context->transport, traffic));
}

wefft_status plan_build(wefft_plan *plan)
{
    const struct launch pattern = {
        .device = &plan->context->device, .config = &plan->config, .spec = &plan->spec};
    wefft_status status = WEFFT_OK;
    struct prefetch *prefetch = prefetch_start(&pattern, plan->schedules, plan->spec.tasks);
    EACH (struct table, table, plan->tables)
        THEN(status, make_table(plan, table));
    prefetch_finish(prefetch);
    TRY(status);
    for (int task = 0; task < plan->spec.tasks; task++)
        THEN(status, prepare_task(plan, task, pattern));
    /* An operator's fields may start at odd offsets, even in arrays that do not. */
    THEN(status, plan_find_kernels(plan, &(struct execution){.task = plan->spec.task}));
    THEN(status, reducer_prepare(pattern.device, &plan->spec, &plan->reducer));
    TRY(communicator_agree(plan_communicator(plan), status));
    for (enum allocation i = ALLOCATION_WORK; i < ALLOCATIONS; i++) {
        const int64_t bytes =
            plan->spec.problem.caller_workspace ? 0 : plan->schedules->work_bytes[i];
        TRY(peer_buffer_create(&plan->context->transport, bytes, &plan->work[i]));
    }
    for (int task = 0; task < plan->spec.tasks; task++) {
        THEN(status, survey_receive_buffers(plan, task));
        if (plan_pushes(plan)) THEN(status, find_targets(plan, task));
    }
    return status;
}
