/* FFTW-MPI with FFTW_MEASURE. Its planning takes minutes, so its wisdom is kept in the working
 * directory. */
#include "../peer.h"

#include <fftw3-mpi.h>
#include <string.h>

struct state {
    void *plan, *array[2];
};

/* A function, and a call of one, in the entry's precision. */
#define IS_DOUBLE (entry->problem.precision == WEFFT_F64)
#define CALL(name, ...) (IS_DOUBLE ? fftw_##name(__VA_ARGS__) : fftwf_##name(__VA_ARGS__))

static bool share(struct entry *entry)
{
    const wefft_problem *problem = &entry->problem;
    const bool transposed = problem->order == WEFFT_TRANSPOSED;
    ptrdiff_t start[2] = {0}, count[2] = {0}, elements = 0;
    if (problem->order != WEFFT_NATURAL && (problem->ndim == 1 || !transposed))
        return entry_refuse(entry, "no such order");
    bool one_point = true;
    for (int axis = 0; axis < problem->ndim; axis++)
        one_point &= problem->n[axis] == 1;
    if (one_point) return entry_refuse(entry, "its planner aborts on one point");
    CALL(mpi_init, );
    if (problem->ndim == 1)
        elements = CALL(mpi_local_size_1d, problem->n[0], MPI_COMM_WORLD, FFTW_FORWARD,
                        FFTW_MEASURE, &count[0], &start[0], &count[1], &start[1]);
    else
        elements = CALL(mpi_local_size_transposed, problem->ndim, problem->n, MPI_COMM_WORLD,
                        &count[0], &start[0], &count[1], &start[1]);
    for (int side = 0; side < 2; side++) {
        const int cut = side && (transposed || problem->ndim == 1);
        entry_set_slab(entry, (wefft_side)side, side && transposed, start[cut], count[cut]);
        entry->box[side].bytes =
            (size_t)(elements + 1) * (IS_DOUBLE ? sizeof(fftw_complex) : sizeof(fftwf_complex));
    }
    return entry_allocate(entry);
}

static bool plan(struct entry *entry)
{
    struct state *state = entry->state;
    const wefft_problem *problem = &entry->problem;
    const char *wisdom = IS_DOUBLE ? "fftw-double.wisdom" : "fftw-single.wisdom";
    const unsigned flags =
        FFTW_MEASURE | (problem->order == WEFFT_TRANSPOSED ? FFTW_MPI_TRANSPOSED_OUT : 0);
    int rank = 0, allocated = 1;
    if (!share(entry)) return false;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int side = 0; side < 2; side++) {
        state->array[side] = fftw_malloc(entry->box[side].bytes);
        allocated &= state->array[side] != NULL;
    }
    MPI_Allreduce(MPI_IN_PLACE, &allocated, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    if (!allocated) return entry_refuse(entry, "out of memory");

    if (rank == 0) CALL(import_wisdom_from_filename, wisdom);
    CALL(mpi_broadcast_wisdom, MPI_COMM_WORLD);
#define PLAN(prefix)                                                                           \
    (void *)prefix##_mpi_plan_dft(problem->ndim, problem->n, state->array[0], state->array[1], \
                                  MPI_COMM_WORLD, FFTW_FORWARD, flags)
    state->plan = IS_DOUBLE ? PLAN(fftw) : PLAN(fftwf);
    CALL(mpi_gather_wisdom, MPI_COMM_WORLD);
    if (rank == 0) CALL(export_wisdom_to_filename, wisdom);
    return state->plan || entry_refuse(entry, "no plan");
}

static bool start(struct entry *entry)
{
    CALL(execute, ((const struct state *)entry->state)->plan);
    return true;
}

static bool put(struct entry *entry, size_t offset, const void *input, size_t bytes)
{
    const struct state *state = entry->state;
    memcpy((char *)state->array[WEFFT_INPUT] + offset, input, bytes);
    return true;
}

static bool get(struct entry *entry, size_t offset, void *output, size_t bytes)
{
    const struct state *state = entry->state;
    memcpy(output, (const char *)state->array[WEFFT_OUTPUT] + offset, bytes);
    return true;
}

static void release(struct entry *entry)
{
    const struct state *state = entry->state;
    if (state->plan) CALL(destroy_plan, state->plan);
    fftw_free(state->array[0]);
    fftw_free(state->array[1]);
}

const struct peer peer_fftw = {.name = "FFTW-MPI",
                               .device = CL_DEVICE_TYPE_CPU,
                               .distributed = true,
                               .state_bytes = sizeof(struct state),
                               .plan = plan,
                               .start = start,
                               .release = release,
                               .put = put,
                               .get = get};
