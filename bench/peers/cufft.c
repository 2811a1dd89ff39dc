/* cuFFT, on CUDA's first device. */
#include <cufft.h>

#include "cuda_arrays.h"

struct state {
    struct cuda_arrays arrays;
    cufftHandle plan;
    bool created;
};

static bool plan(struct entry *entry)
{
    struct state *state = entry->state;
    const wefft_problem *problem = &entry->problem;
    long long n[WEFFT_MAX_DIMS];
    size_t workspace = 0;
    for (int axis = 0; axis < problem->ndim; axis++)
        n[axis] = problem->n[axis];
    state->created = CALL(cufftCreate, &state->plan);
    return state->created && cuda_arrays_allocate(entry) &&
           CALL(cufftMakePlanMany64, state->plan, problem->ndim, n, NULL, 1, 0, NULL, 1, 0,
                problem->precision == WEFFT_F64 ? CUFFT_Z2Z : CUFFT_C2C, 1, &workspace);
}

static bool start(struct entry *entry)
{
    const struct state *state = entry->state;
    return entry->problem.precision == WEFFT_F64
               ? CALL(cufftExecZ2Z, state->plan, state->arrays.at[0], state->arrays.at[1],
                      CUFFT_FORWARD)
               : CALL(cufftExecC2C, state->plan, state->arrays.at[0], state->arrays.at[1],
                      CUFFT_FORWARD);
}

static void release(struct entry *entry)
{
    const struct state *state = entry->state;
    if (state->created) cufftDestroy(state->plan);
    cuda_arrays_free(entry);
}

const struct peer peer_cufft = {.name = "cuFFT",
                                .device = CL_DEVICE_TYPE_GPU,
                                .state_bytes = sizeof(struct state),
                                .plan = plan,
                                .start = start,
                                .release = release,
                                .wait = cuda_arrays_wait,
                                .put = cuda_arrays_put,
                                .get = cuda_arrays_get};
