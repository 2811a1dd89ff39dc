/* wefft, under both runtimes. The state is the plan. */
#include "../peer.h"

#include "tool/arrays.h"

static wefft_plan *plan_of(const struct entry *entry)
{
    return *(wefft_plan **)entry->state;
}

bool entry_plan_wefft(struct entry *entry)
{
    const wefft_pointwise *pointwise = &entry->asked->pointwise;
    return entry_check_wefft(
        entry, pointwise->function
                   ? wefft_operator_create(entry->context, &entry->problem, pointwise, entry->state)
                   : wefft_plan_create(entry->context, &entry->problem, entry->state));
}

static bool plan(struct entry *entry)
{
    if (!entry_plan_wefft(entry)) return false;
    wefft_plan_box(plan_of(entry), WEFFT_INPUT, &entry->box[INPUT]);
    wefft_plan_box(plan_of(entry), WEFFT_OUTPUT, &entry->box[OUTPUT]);
    /* The table's entries have the type of the modes, so the box's `bytes` holds for it. */
    if (entry_has(entry, TABLE)) wefft_operator_box(plan_of(entry), &entry->box[TABLE]);
    entry->workspace_bytes = wefft_plan_workspace_bytes(plan_of(entry));
    return entry_allocate(entry);
}

bool entry_execute_wefft(struct entry *entry, enum array from, double *step_seconds)
{
    wefft_execution execution = {.direction = from == INPUT ? WEFFT_FORWARD : WEFFT_BACKWARD};
    execution.step_seconds = step_seconds;
    arrays_assign(entry->context, entry->array[from], entry->array[from + 1], &execution);
    arrays_assign_table(entry->context, entry->array[TABLE], &execution);
    return entry_check_wefft(entry, wefft_execute_with(plan_of(entry), &execution));
}

static bool start(struct entry *entry, enum array from)
{
    return entry_execute_wefft(entry, from, NULL);
}

static void release(struct entry *entry)
{
    wefft_plan_destroy(plan_of(entry));
}

bool peer_is_wefft(const struct peer *peer)
{
    return peer->plan == plan;
}

const struct peer peer_wefft = {.name = "wefft",
                                .device = CL_DEVICE_TYPE_ALL,
                                .memory = &memory_opencl,
                                .distributed = true,
                                .features = ALL_FEATURES,
                                .state_bytes = sizeof(wefft_plan *),
                                .plan = plan,
                                .start = start,
                                .release = release};

const struct peer peer_wefft_cuda = {.name = "wefft-CUDA",
                                     .device = CL_DEVICE_TYPE_GPU,
                                     .memory = &memory_cuda,
                                     .distributed = true,
                                     .features = ALL_FEATURES,
                                     .state_bytes = sizeof(wefft_plan *),
                                     .plan = plan,
                                     .start = start,
                                     .release = release};
