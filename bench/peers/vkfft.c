/* VkFFT, with its OpenCL back end. An application is bound to its buffers, so each direction has
 * one. */
#include "../peer.h"

#define VKFFT_BACKEND 3
#include <vkFFT.h>

/* VkFFT keeps pointers to all of these. */
struct state {
    VkFFTApplication applications[2];
    bool initialised[2];
    struct opencl cl;
    cl_platform_id platform;
    cl_mem buffers[ARRAYS];
    uint64_t bytes;
};

static bool initialise(struct entry *entry, enum array from)
{
    struct state *state = entry->state;
    const wefft_problem *problem = &entry->problem;
    VkFFTConfiguration configuration = {.FFTdim = (uint64_t)problem->ndim,
                                        .platform = &state->platform,
                                        .device = &state->cl.device,
                                        .context = &state->cl.context,
                                        .doublePrecision = problem->precision == WEFFT_F64,
                                        .makeForwardPlanOnly = from == INPUT,
                                        .makeInversePlanOnly = from == OUTPUT,
                                        .isInputFormatted = 1,
                                        .inputBuffer = &state->buffers[from],
                                        .inputBufferSize = &state->bytes,
                                        .buffer = &state->buffers[from + 1],
                                        .bufferSize = &state->bytes};
    for (int axis = 0; axis < problem->ndim; axis++)
        configuration.size[axis] = (uint64_t)problem->n[problem->ndim - 1 - axis];
    state->initialised[from] = CHECKED(initializeVkFFT, &state->applications[from], configuration);
    return state->initialised[from];
}

static bool plan(struct entry *entry)
{
    struct state *state = entry->state;
    if (entry->problem.ndim > 3) return entry_decline(entry, "more than three axes");
    if (!entry_allocate(entry)) return false;
    state->cl = opencl_of(entry->context);
    state->bytes = entry->box[INPUT].bytes;
    for (enum array array = INPUT; array < ARRAYS; array++)
        state->buffers[array] = entry->array[array];
    clGetDeviceInfo(state->cl.device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &state->platform,
                    NULL);
    return initialise(entry, INPUT) && initialise(entry, OUTPUT);
}

static bool start(struct entry *entry, enum array from)
{
    struct state *state = entry->state;
    VkFFTLaunchParams launch = {.commandQueue = &state->cl.queue};
    return CHECKED(VkFFTAppend, &state->applications[from], from == INPUT ? -1 : 1, &launch);
}

static void release(struct entry *entry)
{
    struct state *state = entry->state;
    for (enum array from = INPUT; from <= OUTPUT; from++)
        if (state->initialised[from]) deleteVkFFT(&state->applications[from]);
}

const struct peer peer_vkfft = {.name = "VkFFT",
                                .device = CL_DEVICE_TYPE_GPU,
                                .memory = &memory_opencl,
                                .state_bytes = sizeof(struct state),
                                .plan = plan,
                                .start = start,
                                .release = release};
