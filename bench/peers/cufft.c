/* cuFFT, which transforms only whole grids and has no DCT. A real transform has a plan for each
 * direction, and they share one workspace. */
#include <cuda_runtime_api.h>
#include <string.h>

#include "../peer.h"
#include "cufft_operator.h"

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

static bool add_cube_plan(struct entry *entry, cufftType type)
{
    struct state *state = entry->state;
    const int n = (int)entry->problem.n[0];
    if (!CHECKED(cufftPlan3d, &state->plans[state->created], n, n, n, type)) return false;
    state->created++;
    return true;
}

/* The workspace holds the fields between the transforms. */
static bool plan_operator(struct entry *entry)
{
    struct state *state = entry->state;
    wefft_problem *problem = &entry->problem;
    const bool single = problem->precision == WEFFT_F32,
               cross = entry->asked->standard == OPERATOR_CROSS;
    const int64_t n = problem->n[0];
    if (problem->ndim != 3 || problem->n[1] != n || problem->n[2] != n || n % 2 || n > 1024)
        return entry_decline(entry, "its operators take cubes with an even side up to 1024");
    problem->in_place = cross;
    problem->forward_scale = problem->backward_scale = 1;
    entry->kept = &entry->asked->problem;
    entry->workspace_bytes =
        (size_t)(n * n * (cross ? 6 * n : n + 2)) * (single ? sizeof(float) : sizeof(double));
    return entry_allocate(entry) &&
           CHECKED(cudaMalloc, &state->workspace, entry->workspace_bytes) &&
           add_cube_plan(entry, single ? CUFFT_R2C : CUFFT_D2Z) &&
           add_cube_plan(entry, single ? CUFFT_C2R : CUFFT_Z2D);
}

static bool plan_transform(struct entry *entry)
{
    struct state *state = entry->state;
    const bool single = entry->problem.precision == WEFFT_F32;
    size_t workspace = 1;
    if (entry->problem.ndim > 3) return entry_decline(entry, "more than three axes");
    bool well = entry->problem.kind == WEFFT_C2C
                    ? add_plan(entry, single ? CUFFT_C2C : CUFFT_Z2Z, &workspace)
                    : add_plan(entry, single ? CUFFT_R2C : CUFFT_D2Z, &workspace) &&
                          add_plan(entry, single ? CUFFT_C2R : CUFFT_Z2D, &workspace);
    entry->workspace_bytes = workspace;
    well = well && entry_allocate(entry) && CHECKED(cudaMalloc, &state->workspace, workspace);
    for (int i = 0; i < state->created && well; i++)
        well = CHECKED(cufftSetWorkArea, state->plans[i], state->workspace);
    return well;
}

static bool plan(struct entry *entry)
{
    const unsigned features = case_features(entry->asked);
    wefft_problem *problem = &entry->problem;
    if (features & DCT) problem->kind = WEFFT_R2C;
    memset(problem->r2r, 0, sizeof problem->r2r);
    memset(problem->modes, 0, sizeof problem->modes);
    memset(problem->points, 0, sizeof problem->points);
    entry_reset_boxes(entry);
    if (features & OPERATOR) return plan_operator(entry);
    entry->substituted = features & (DCT | PRUNED);
    return plan_transform(entry);
}

static bool start_operator(struct entry *entry)
{
    const struct state *state = entry->state;
    const struct cufft_operator job = {.forward = state->plans[0],
                                       .backward = state->plans[1],
                                       .n = (int)entry->problem.n[0],
                                       .single = entry->problem.precision == WEFFT_F32,
                                       .cross = entry->asked->standard == OPERATOR_CROSS,
                                       .middle = state->workspace,
                                       .table = entry->array[TABLE]};
    return cufft_operator_start(&job, entry->array[INPUT], entry->array[OUTPUT]) ||
           entry_fail(entry, "a transform of the operator did not start");
}

static bool start(struct entry *entry, enum array from)
{
    const cufftHandle *plans = ((const struct state *)entry->state)->plans;
    const bool single = entry->problem.precision == WEFFT_F32;
    const int direction = from == INPUT ? CUFFT_FORWARD : CUFFT_INVERSE;
    void *src = entry->array[from], *dst = entry->array[from + 1];
    if (entry->asked->pointwise.function) return start_operator(entry);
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
                                .features = ALL_FEATURES & ~TRANSPOSE,
                                .state_bytes = sizeof(struct state),
                                .plan = plan,
                                .start = start,
                                .release = release};
