/* cuFFT, on CUDA's first device. A real transform has a plan for each direction, and they share one
 * workspace. */
#include <cuda_runtime_api.h>
#include <cufft.h>

#include "../peer.h"

struct state {
    cufftHandle plans[2];
    int created;
    void *workspace;
};

/* Without embeddings, cuFFT takes the members of a batch as dense arrays, one after another. */
static bool add_plan(struct entry *entry, cufftType type, size_t *most_workspace)
{
    struct state *state = entry->state;
    const wefft_problem *problem = &entry->problem;
    long long n[WEFFT_MAX_DIMS];
    size_t workspace = 0;
    for (int axis = 0; axis < problem->ndim; axis++)
        n[axis] = problem->n[axis];
    if (!CHECKED(cufftCreate, &state->plans[state->created])) return false;
    const cufftHandle handle = state->plans[state->created++];
    const bool well = CHECKED(cufftSetAutoAllocation, handle, 0) &&
                      CHECKED(cufftMakePlanMany64, handle, problem->ndim, n, NULL, 1, 0, NULL, 1, 0,
                              type, problem->batch, &workspace);
    if (workspace > *most_workspace) *most_workspace = workspace;
    return well;
}

static bool plan(struct entry *entry)
{
    struct state *state = entry->state;
    const bool single = entry->problem.precision == WEFFT_F32;
    size_t workspace = 1;
    if (entry->problem.ndim > 3) return entry_decline(entry, "more than three axes");
    bool well = entry->problem.kind == WEFFT_C2C
                    ? add_plan(entry, single ? CUFFT_C2C : CUFFT_Z2Z, &workspace)
                    : add_plan(entry, single ? CUFFT_R2C : CUFFT_D2Z, &workspace) &&
                          add_plan(entry, single ? CUFFT_C2R : CUFFT_Z2D, &workspace);
    well = well && entry_allocate(entry) && CHECKED(cudaMalloc, &state->workspace, workspace);
    for (int i = 0; i < state->created && well; i++)
        well = CHECKED(cufftSetWorkArea, state->plans[i], state->workspace);
    return well;
}

static bool start(struct entry *entry, enum array from)
{
    const cufftHandle *plans = ((const struct state *)entry->state)->plans;
    const bool single = entry->problem.precision == WEFFT_F32;
    const int direction = from == INPUT ? CUFFT_FORWARD : CUFFT_INVERSE;
    void *src = entry->array[from], *dst = entry->array[from + 1];
    if (entry->problem.kind == WEFFT_C2C)
        return single ? CHECKED(cufftExecC2C, plans[0], src, dst, direction)
                      : CHECKED(cufftExecZ2Z, plans[0], src, dst, direction);
    if (from == INPUT)
        return single ? CHECKED(cufftExecR2C, plans[0], src, dst)
                      : CHECKED(cufftExecD2Z, plans[0], src, dst);
    return single ? CHECKED(cufftExecC2R, plans[1], src, dst)
                  : CHECKED(cufftExecZ2D, plans[1], src, dst);
}

static void release(struct entry *entry)
{
    const struct state *state = entry->state;
    for (int i = 0; i < state->created; i++)
        cufftDestroy(state->plans[i]);
    cudaFree(state->workspace);
}

const struct peer peer_cufft = {.name = "cuFFT",
                                .device = CL_DEVICE_TYPE_GPU,
                                .memory = &memory_cuda,
                                .lacks_dct = true,
                                .state_bytes = sizeof(struct state),
                                .plan = plan,
                                .start = start,
                                .release = release};
