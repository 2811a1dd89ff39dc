/* wefft under CUDA, on plain cudaMalloc arrays. Each case has a context of its own. */
#include "cuda_arrays.h"

struct state {
    struct cuda_arrays arrays;
    wefft_context *context;
    wefft_plan *plan;
};

static bool plan(struct entry *entry)
{
    struct state *state = entry->state;
    if (!entry_check_wefft(
            entry, wefft_context_create_on(MPI_COMM_WORLD, WEFFT_CUDA, NULL, &state->context)) ||
        !entry_check_wefft(entry, wefft_plan_create(state->context, &entry->problem, &state->plan)))
        return false;
    wefft_plan_box(state->plan, WEFFT_INPUT, &entry->box[WEFFT_INPUT]);
    wefft_plan_box(state->plan, WEFFT_OUTPUT, &entry->box[WEFFT_OUTPUT]);
    return cuda_arrays_allocate(entry);
}

static bool start(struct entry *entry)
{
    const struct state *state = entry->state;
    return entry_check_wefft(entry, wefft_execute_device(state->plan, WEFFT_FORWARD,
                                                         state->arrays.at[0], state->arrays.at[1]));
}

static void release(struct entry *entry)
{
    wefft_context_destroy(((struct state *)entry->state)->context);
    cuda_arrays_free(entry);
}

const struct peer peer_wefft_cuda = {.name = "wefft-CUDA",
                                     .device = CL_DEVICE_TYPE_GPU,
                                     .distributed = true,
                                     .state_bytes = sizeof(struct state),
                                     .plan = plan,
                                     .start = start,
                                     .release = release,
                                     .wait = cuda_arrays_wait,
                                     .put = cuda_arrays_put,
                                     .get = cuda_arrays_get};
