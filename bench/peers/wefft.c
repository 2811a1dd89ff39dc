/* wefft, under both runtimes. The state is the plan. */
#include "../peer.h"

static wefft_plan *plan_of(const struct entry *entry)
{
    return *(wefft_plan **)entry->state;
}

static bool plan(struct entry *entry)
{
    if (!entry_check_wefft(entry, wefft_plan_create(entry->context, &entry->problem, entry->state)))
        return false;
    wefft_plan_box(plan_of(entry), WEFFT_INPUT, &entry->box[WEFFT_INPUT]);
    wefft_plan_box(plan_of(entry), WEFFT_OUTPUT, &entry->box[WEFFT_OUTPUT]);
    return entry_allocate(entry);
}

static bool start(struct entry *entry, enum array from)
{
    const wefft_direction direction = from == INPUT ? WEFFT_FORWARD : WEFFT_BACKWARD;
    void *src = entry->array[from], *dst = entry->array[from + 1];
    return entry_check_wefft(entry, entry->peer->memory->runtime == WEFFT_CUDA
                                        ? wefft_execute_device(plan_of(entry), direction, src, dst)
                                        : wefft_execute(plan_of(entry), direction, src, dst));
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
                                .state_bytes = sizeof(wefft_plan *),
                                .plan = plan,
                                .start = start,
                                .release = release};

#ifdef HAVE_CUDA_PEERS
const struct peer peer_wefft_cuda = {.name = "wefft-CUDA",
                                     .device = CL_DEVICE_TYPE_GPU,
                                     .memory = &memory_cuda,
                                     .distributed = true,
                                     .state_bytes = sizeof(wefft_plan *),
                                     .plan = plan,
                                     .start = start,
                                     .release = release};
#endif
