#include "../peer.h"

#include <clFFT.h>

#define CALL(function, ...) entry_check(entry, function(__VA_ARGS__), #function)

static bool plan(struct entry *entry)
{
    clfftPlanHandle *handle = entry->state;
    const wefft_problem *problem = &entry->problem;
    struct opencl cl = opencl_of(entry->context);
    size_t lengths[3] = {0};
    if (problem->ndim > 3) return entry_refuse(entry, "more than three axes");
    for (int axis = 0; axis < problem->ndim; axis++)
        lengths[axis] = (size_t)problem->n[problem->ndim - 1 - axis];
    return entry_allocate(entry) && CALL(clfftSetup, NULL) &&
           CALL(clfftCreateDefaultPlan, handle, cl.context, (clfftDim)problem->ndim, lengths) &&
           CALL(clfftSetPlanPrecision, *handle,
                problem->precision == WEFFT_F64 ? CLFFT_DOUBLE : CLFFT_SINGLE) &&
           CALL(clfftSetResultLocation, *handle, CLFFT_OUTOFPLACE) &&
           CALL(clfftBakePlan, *handle, 1, &cl.queue, NULL, NULL);
}

static bool start(struct entry *entry)
{
    cl_command_queue queue = wefft_context_queue(entry->context);
    return CALL(clfftEnqueueTransform, *(clfftPlanHandle *)entry->state, CLFFT_FORWARD, 1, &queue,
                0, NULL, NULL, &entry->buffer[WEFFT_INPUT], &entry->buffer[WEFFT_OUTPUT], NULL);
}

static void release(struct entry *entry)
{
    if (*(clfftPlanHandle *)entry->state) clfftDestroyPlan(entry->state);
    clfftTeardown();
}

const struct peer peer_clfft = {.name = "clFFT",
                                .device = CL_DEVICE_TYPE_GPU,
                                .state_bytes = sizeof(clfftPlanHandle),
                                .plan = plan,
                                .start = start,
                                .release = release};
