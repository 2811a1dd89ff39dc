/* cuFFT, on CUDA's first device. */
#include <cuda_runtime_api.h>
#include <cufft.h>

#include "../peer.h"

struct state {
    cufftHandle plan;
    bool created;
    void *array[2];
};

#define CALL(function, ...) entry_check(entry, (int)function(__VA_ARGS__), #function)

static bool plan(struct entry *entry)
{
    struct state *state = entry->state;
    const wefft_problem *problem = &entry->problem;
    long long n[WEFFT_MAX_DIMS];
    size_t workspace = 0;
    for (int axis = 0; axis < problem->ndim; axis++)
        n[axis] = problem->n[axis];
    state->created = CALL(cufftCreate, &state->plan);
    return state->created && entry_allocate(entry) &&
           CALL(cudaMalloc, &state->array[0], entry->box[0].bytes) &&
           CALL(cudaMalloc, &state->array[1], entry->box[1].bytes) &&
           CALL(cufftMakePlanMany64, state->plan, problem->ndim, n, NULL, 1, 0, NULL, 1, 0,
                problem->precision == WEFFT_F64 ? CUFFT_Z2Z : CUFFT_C2C, 1, &workspace);
}

static bool start(struct entry *entry)
{
    const struct state *state = entry->state;
    return entry->problem.precision == WEFFT_F64
               ? CALL(cufftExecZ2Z, state->plan, state->array[0], state->array[1], CUFFT_FORWARD)
               : CALL(cufftExecC2C, state->plan, state->array[0], state->array[1], CUFFT_FORWARD);
}

static bool wait_for_device(struct entry *entry)
{
    return entry_check(entry, (int)cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

static char *array_of(const struct entry *entry, wefft_side side)
{
    return ((const struct state *)entry->state)->array[side];
}

static bool put(struct entry *entry, size_t offset, const void *input, size_t bytes)
{
    return CALL(cudaMemcpy, array_of(entry, WEFFT_INPUT) + offset, input, bytes,
                cudaMemcpyHostToDevice);
}

static bool get(struct entry *entry, size_t offset, void *output, size_t bytes)
{
    return CALL(cudaMemcpy, output, array_of(entry, WEFFT_OUTPUT) + offset, bytes,
                cudaMemcpyDeviceToHost);
}

static void release(struct entry *entry)
{
    const struct state *state = entry->state;
    if (state->created) cufftDestroy(state->plan);
    cudaFree(state->array[0]);
    cudaFree(state->array[1]);
}

const struct peer peer_cufft = {.name = "cuFFT",
                                .device = CL_DEVICE_TYPE_GPU,
                                .state_bytes = sizeof(struct state),
                                .plan = plan,
                                .start = start,
                                .release = release,
                                .wait = wait_for_device,
                                .put = put,
                                .get = get};
