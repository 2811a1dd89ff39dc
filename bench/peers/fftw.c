/* FFTW-MPI with FFTW_MEASURE. Its planning takes minutes, so its wisdom is kept in the working
 * directory. */
#include "../peer.h"

#include <fftw3-mpi.h>

struct state {
    void *plans[2];
};

/* A call of a function in the entry's precision. */
#define IS_DOUBLE (entry->problem.precision == WEFFT_F64)
#define CALL(name, ...) (IS_DOUBLE ? fftw_##name(__VA_ARGS__) : fftwf_##name(__VA_ARGS__))
#define PLAN(name, ...)                                    \
    (IS_DOUBLE ? (void *)fftw_mpi_plan_##name(__VA_ARGS__) \
               : (void *)fftwf_mpi_plan_##name(__VA_ARGS__))

static bool admit(struct entry *entry)
{
    const wefft_problem *problem = &entry->problem;
    bool one_point = true;
    for (int axis = 0; axis < problem->ndim; axis++)
        one_point &= problem->n[axis] == 1;
    if (one_point) return entry_decline(entry, "its planner aborts on one point");
    if (problem->ndim == 1 && problem->kind != WEFFT_C2C)
        return entry_decline(entry, "it takes no real data in one dimension");
    if (problem->order == WEFFT_CYCLIC || (problem->order != WEFFT_NATURAL && problem->ndim == 1))
        return entry_decline(entry, "no such order");
    return true;
}

/* FFTW-MPI pads the real rows to the size of the complex ones, even out of place. */
static void pad_rows(struct entry *entry)
{
    wefft_box *box = &entry->box[INPUT];
    const int last = box->ndim - 1;
    const int64_t row = 2 * side_length(&entry->problem, WEFFT_OUTPUT, last);
    for (int axis = 0; axis < last; axis++)
        box->stride[axis] = box->stride[axis] / box->count[last] * row;
}

static bool share(struct entry *entry)
{
    const wefft_problem *problem = &entry->problem;
    const bool transposed = problem->order == WEFFT_TRANSPOSED;
    ptrdiff_t n[WEFFT_MAX_DIMS] = {0}, start[2] = {0}, count[2] = {0}, elements = 0;
    for (int axis = 0; axis < problem->ndim; axis++)
        n[axis] = side_length(problem, WEFFT_OUTPUT, axis);
    if (problem->ndim == 1)
        elements = CALL(mpi_local_size_1d, n[0], MPI_COMM_WORLD, FFTW_FORWARD, FFTW_MEASURE,
                        &count[0], &start[0], &count[1], &start[1]);
    else
        elements = CALL(mpi_local_size_transposed, problem->ndim, n, MPI_COMM_WORLD, &count[0],
                        &start[0], &count[1], &start[1]);
    for (int side = 0; side < 2; side++) {
        const int cut = side && (transposed || problem->ndim == 1);
        entry_set_slab(entry, (enum array)side, side && transposed, start[cut], count[cut]);
        entry->box[side].bytes = (size_t)(elements + 1) * (problem->kind == WEFFT_R2R ? 1 : 2) *
                                 (IS_DOUBLE ? sizeof(double) : sizeof(float));
    }
    if (problem->kind == WEFFT_R2C) pad_rows(entry);
    return entry_allocate(entry);
}

static void *plan_from(const struct entry *entry, enum array from)
{
    const wefft_problem *problem = &entry->problem;
    const bool forward = from == INPUT;
    const unsigned transposed = forward ? FFTW_MPI_TRANSPOSED_OUT : FFTW_MPI_TRANSPOSED_IN;
    const unsigned flags = FFTW_MEASURE | (problem->order == WEFFT_TRANSPOSED ? transposed : 0);
    void *src = entry->array[from], *dst = entry->array[from + 1];
    if (problem->kind == WEFFT_C2C)
        return PLAN(dft, problem->ndim, problem->n, src, dst, MPI_COMM_WORLD,
                    forward ? FFTW_FORWARD : FFTW_BACKWARD, flags);
    if (problem->kind == WEFFT_R2C)
        return forward ? PLAN(dft_r2c, problem->ndim, problem->n, src, dst, MPI_COMM_WORLD, flags)
                       : PLAN(dft_c2r, problem->ndim, problem->n, src, dst, MPI_COMM_WORLD, flags);
    static const fftw_r2r_kind there_and_back[][2] = {[WEFFT_DCT1] = {FFTW_REDFT00, FFTW_REDFT00},
                                                      [WEFFT_DCT2] = {FFTW_REDFT10, FFTW_REDFT01},
                                                      [WEFFT_DCT3] = {FFTW_REDFT01, FFTW_REDFT10},
                                                      [WEFFT_DCT4] = {FFTW_REDFT11, FFTW_REDFT11}};
    fftw_r2r_kind kinds[WEFFT_MAX_DIMS];
    for (int axis = 0; axis < problem->ndim; axis++)
        kinds[axis] = there_and_back[problem->r2r[axis]][from];
    return PLAN(r2r, problem->ndim, problem->n, src, dst, MPI_COMM_WORLD, kinds, flags);
}

static bool plan(struct entry *entry)
{
    struct state *state = entry->state;
    const char *wisdom = IS_DOUBLE ? "fftw-double.wisdom" : "fftw-single.wisdom";
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CALL(mpi_init, );
    if (!admit(entry) || !share(entry)) return false;
    if (rank == 0) CALL(import_wisdom_from_filename, wisdom);
    CALL(mpi_broadcast_wisdom, MPI_COMM_WORLD);
    for (enum array from = INPUT; from <= OUTPUT; from++)
        state->plans[from] = plan_from(entry, from);
    CALL(mpi_gather_wisdom, MPI_COMM_WORLD);
    if (rank == 0) CALL(export_wisdom_to_filename, wisdom);
    return (state->plans[INPUT] && state->plans[OUTPUT]) || entry_fail(entry, "no plan");
}

static bool start(struct entry *entry, enum array from)
{
    CALL(execute, ((const struct state *)entry->state)->plans[from]);
    return true;
}

static void release(struct entry *entry)
{
    const struct state *state = entry->state;
    for (enum array from = INPUT; from <= OUTPUT; from++)
        if (state->plans[from]) CALL(destroy_plan, state->plans[from]);
}

const struct peer peer_fftw = {.name = "FFTW-MPI",
                               .device = CL_DEVICE_TYPE_CPU,
                               .memory = &memory_host,
                               .distributed = true,
                               .features = REAL | DCT, /* its batches are interleaved */
                               .state_bytes = sizeof(struct state),
                               .plan = plan,
                               .start = start,
                               .release = release};
