#include "execute/build.h"

#include <stdlib.h>

#include "device/prefetch.h"
#include "exchange/peer_buffers.h"
#include "execute/receive_buffers.h"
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
        const int64_t bytes = plan->spec.problem.caller_workspace
                                  ? 0
                                  : plan->workspaces * plan->schedules->work_bytes[i];
        TRY(peer_buffer_create(&plan->context->transport, bytes, &plan->work[i]));
    }
    return receive_buffers_survey(plan);
}
