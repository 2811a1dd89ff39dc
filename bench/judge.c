#include "judge.h"

#include <math.h>

_Static_assert(SWEEP_BATCH == WEFFT_MAX_DIMS, "a sweep must hold any problem");

/* Where one sum's weights let an error in a mirrored pair cancel, the other's do not. */
enum { PROBES = 2 };

static int64_t transform_of(const wefft_problem *problem)
{
    if (problem->kind != WEFFT_R2R) return problem->kind == WEFFT_R2C ? SWEEP_R2C : SWEEP_C2C;
    return problem->r2r[0] == WEFFT_DCT1 ? SWEEP_DCT1 : SWEEP_DCT2;
}

static void add_box(const struct entry *entry, const wefft_box *box, struct sweep *sweep)
{
    sweep->elements = entry->problem.batch;
    sweep->box_ndim = box->ndim + 1;
    for (int k = 0; k < box->ndim; k++) {
        int i = 0;
        for (int j = 0; j < box->ndim; j++)
            i += box->stride[j] < box->stride[k] || (box->stride[j] == box->stride[k] && j > k);
        sweep->box[i].axis = k < entry->problem.ndim ? k : 0;
        sweep->box[i].start = box->start[k];
        sweep->box[i].count = box->count[k];
        sweep->box[i].step = box->step[k];
        sweep->box[i].stride = box->stride[k];
        sweep->elements *= box->count[k];
    }
    sweep->box[box->ndim].axis = SWEEP_BATCH;
    sweep->box[box->ndim].count = entry->problem.batch;
    sweep->box[box->ndim].step = 1;
    sweep->box[box->ndim].stride = box->batch_stride;
}

static struct sweep sweep_of(const struct entry *entry, enum array array, int64_t task, int probe)
{
    /* Near no simple fraction, which would give many mirrored pairs the same phase. */
    static const double chirps[PROBES] = {0.381966, 0.207107};
    const wefft_problem *problem = &entry->problem;
    struct sweep sweep = {.task = task,
                          .transform = transform_of(problem),
                          .single = problem->precision == WEFFT_F32,
                          .real = side_is_real(problem, side_of(array)),
                          .output = array == OUTPUT,
                          .scale = 1,
                          .ndim = problem->ndim};
    for (int axis = 0; axis < problem->ndim; axis++) {
        const int64_t n = problem->n[axis];
        const int64_t period =
            problem->kind != WEFFT_R2R ? n : 2 * (n - (sweep.transform == SWEEP_DCT1));
        sweep.n[axis] = n;
        sweep.period[axis] = period;
        sweep.chirp[axis] = period % 2 + 2 * (int64_t)((double)period * chirps[probe]);
        sweep.scale *= (double)period;
    }
    add_box(entry, &entry->box[side_of(array)], &sweep);
    return sweep;
}

enum { RE, IM, SQUARES, SUMS };

/* Collective. */
static bool add_up(struct entry *entry, enum array array, const struct sweep *sweep,
                   long double totals[SUMS])
{
    static struct sums parts[GPU_GROUPS * GPU_GROUP_ITEMS];
    const size_t count = entry->peer->memory->sweep(entry, sweep, entry->array[array], parts);
    totals[RE] = totals[IM] = totals[SQUARES] = 0;
    for (size_t i = 0; i < count; i++) {
        totals[RE] += parts[i].re;
        totals[IM] += parts[i].im;
        totals[SQUARES] += parts[i].squares;
    }
    MPI_Allreduce(MPI_IN_PLACE, totals, SUMS, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return count > 0;
}

/* Fresh memory may still hold another library's right answer, so all arrays are filled. */
bool judge_deal(struct entry *entry)
{
    bool well = true;
    for (enum array array = INPUT; array < ARRAYS; array++) {
        const struct sweep sweep = sweep_of(entry, array, SWEEP_FILL, 0);
        long double unused[SUMS];
        well &= add_up(entry, array, &sweep, unused);
    }
    return well;
}

bool judge_output(struct entry *entry, double *error)
{
    long double difference = 0, typical = 0;
    bool well = true;
    for (int probe = 0; probe < PROBES; probe++) {
        const struct sweep input = sweep_of(entry, INPUT, SWEEP_WEIGH, probe),
                           output = sweep_of(entry, OUTPUT, SWEEP_WEIGH, probe);
        long double wanted[SUMS], got[SUMS];
        well &= add_up(entry, INPUT, &input, wanted);
        well &= add_up(entry, OUTPUT, &output, got);
        for (int part = RE; part <= IM; part++)
            difference += powl(got[part] / sqrtl(input.scale) - wanted[part], 2);
        typical += wanted[SQUARES];
    }
    *error = (double)sqrtl(difference / typical);
    return well;
}

bool judge_returned(struct entry *entry, double *error)
{
    const struct sweep sweep = sweep_of(entry, RETURNED, SWEEP_MATCH, 0);
    long double totals[SUMS];
    const bool well = add_up(entry, RETURNED, &sweep, totals);
    *error = (double)sqrtl(totals[RE] / totals[SQUARES]);
    return well;
}
