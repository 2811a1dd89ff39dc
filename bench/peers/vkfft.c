/* VkFFT, with its OpenCL back end. */
#include "../peer.h"

#define VKFFT_BACKEND 3
#include <vkFFT.h>

/* VkFFT keeps pointers to all of these. */
struct state {
    VkFFTApplication application;
    bool initialised;
    struct opencl cl;
    cl_platform_id platform;
    uint64_t bytes;
};

static bool plan(struct entry *entry)
{
    struct state *state = entry->state;
    const wefft_problem *problem = &entry->problem;
    if (problem->ndim > 3) return entry_refuse(entry, "more than three axes");
    if (!entry_allocate(entry)) return false;
    state->cl = opencl_of(entry->context);
    state->bytes = entry->box[WEFFT_INPUT].bytes;
    clGetDeviceInfo(state->cl.device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &state->platform,
                    NULL);
    VkFFTConfiguration configuration = {.FFTdim = (uint64_t)problem->ndim,
                                        .platform = &state->platform,
                                        .device = &state->cl.device,
                                        .context = &state->cl.context,
                                        .doublePrecision = problem->precision == WEFFT_F64,
                                        .makeForwardPlanOnly = 1,
                                        .isInputFormatted = 1,
                                        .inputBuffer = &entry->buffer[WEFFT_INPUT],
                                        .inputBufferSize = &state->bytes,
                                        .buffer = &entry->buffer[WEFFT_OUTPUT],
                                        .bufferSize = &state->bytes};
    for (int axis = 0; axis < problem->ndim; axis++)
        configuration.size[axis] = (uint64_t)problem->n[problem->ndim - 1 - axis];
    state->initialised = entry_check(
        entry, (int)initializeVkFFT(&state->application, configuration), "initializeVkFFT");
    return state->initialised;
}

static bool start(struct entry *entry)
{
    struct state *state = entry->state;
    VkFFTLaunchParams launch = {.commandQueue = &state->cl.queue};
    return entry_check(entry, (int)VkFFTAppend(&state->application, -1, &launch), "VkFFTAppend");
}

static void release(struct entry *entry)
{
    struct state *state = entry->state;
    if (state->initialised) deleteVkFFT(&state->application);
}

const struct peer peer_vkfft = {.name = "VkFFT",
                                .device = CL_DEVICE_TYPE_GPU,
                                .state_bytes = sizeof(struct state),
                                .plan = plan,
                                .start = start,
                                .release = release};
