#include "../peer.h"

#include <clFFT.h>

static bool plan(struct entry *entry)
{
    clfftPlanHandle *handle = entry->state;
    const wefft_problem *problem = &entry->problem;
    struct opencl cl = opencl_of(entry->context);
    size_t lengths[3] = {0};
    if (problem->ndim > 3) return entry_decline(entry, "more than three axes");
    for (int axis = 0; axis < problem->ndim; axis++)
        lengths[axis] = (size_t)problem->n[problem->ndim - 1 - axis];
    return entry_allocate(entry) && CHECKED(clfftSetup, NULL) &&
           CHECKED(clfftCreateDefaultPlan, handle, cl.context, (clfftDim)problem->ndim, lengths) &&
           CHECKED(clfftSetPlanPrecision, *handle,
                   problem->precision == WEFFT_F64 ? CLFFT_DOUBLE : CLFFT_SINGLE) &&
           CHECKED(clfftSetResultLocation, *handle, CLFFT_OUTOFPLACE) &&
           CHECKED(clfftSetPlanScale, *handle, CLFFT_BACKWARD, 1) &&
           CHECKED(clfftBakePlan, *handle, 1, &cl.queue, NULL, NULL);
}

static bool start(struct entry *entry, enum array from)
{
    cl_command_queue queue = wefft_context_queue(entry->context);
    cl_mem src = entry->array[from], dst = entry->array[from + 1];
    return CHECKED(clfftEnqueueTransform, *(clfftPlanHandle *)entry->state,
                   from == INPUT ? CLFFT_FORWARD : CLFFT_BACKWARD, 1, &queue, 0, NULL, NULL, &src,
                   &dst, NULL);
}

static void release(struct entry *entry)
{
    if (*(clfftPlanHandle *)entry->state) clfftDestroyPlan(entry->state);
    clfftTeardown();
}

const struct peer peer_clfft = {.name = "clFFT",
                                .device = CL_DEVICE_TYPE_GPU,
                                .memory = &memory_opencl,
                                .state_bytes = sizeof(clfftPlanHandle),
                                .plan = plan,
                                .start = start,
                                .release = release};
