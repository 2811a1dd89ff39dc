#include "judge.h"

#include <math.h>

#include "verify/definition.h"

_Static_assert(SWEEP_BATCH == WEFFT_MAX_DIMS, "a sweep must hold any problem");

static int64_t transform_of(const wefft_problem *problem)
{
    if (problem->kind == WEFFT_R2R) return SWEEP_DCT;
    return problem->kind == WEFFT_R2C ? SWEEP_R2C : problem->twiddle ? SWEEP_TWIDDLE : SWEEP_C2C;
}

static void add_box(const struct entry *entry, enum array array, struct sweep *sweep)
{
    const wefft_box *box = &entry->box[array];
    sweep->elements = entry_fields(entry, array);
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
    sweep->box[box->ndim].count = entry_fields(entry, array);
    sweep->box[box->ndim].step = 1;
    sweep->box[box->ndim].stride = box->batch_stride;
}

static struct sweep sweep_of(const struct entry *entry, enum array array, int64_t task, int probe)
{
    /* Near no simple fraction, which would give many mirrored pairs the same phase. */
    static const double chirps[PROBES] = {0.381966, 0.207107};
    const wefft_problem *problem = &entry->problem;
    const wefft_side side = side_of(entry, array);
    const wefft_r2r_kind type = problem->r2r[0];
    struct sweep sweep = {.task = task,
                          .transform = transform_of(problem),
                          .single = problem->precision == WEFFT_F32,
                          .real = side_is_real(problem, side),
                          .output = side == WEFFT_OUTPUT,
                          .scale = problem_gain(problem),
                          .ndim = problem->ndim,
                          .staggered = {type == WEFFT_DCT2 || type == WEFFT_DCT4,
                                        type == WEFFT_DCT3 || type == WEFFT_DCT4}};
    for (int axis = 0; axis < problem->ndim; axis++) {
        const int64_t n = problem->n[axis];
        const int64_t period = problem->kind != WEFFT_R2R ? n : 2 * (n - (type == WEFFT_DCT1));
        sweep.n[axis] = n;
        sweep.stored[axis] = axis_held(problem, side, axis);
        sweep.kept[axis] = axis_held(entry->kept, side, axis);
        sweep.period[axis] = period;
        sweep.chirp[axis] = period % 2 + 2 * (int64_t)((double)period * chirps[probe]);
    }
    add_box(entry, array, &sweep);
    return sweep;
}

static bool add_up(struct entry *entry, enum array array, int64_t task, int probe,
                   long double totals[SUMS])
{
    static struct sums parts[GPU_GROUPS * GPU_GROUP_ITEMS];
    const struct sweep sweep = sweep_of(entry, array, task, probe);
    const size_t count = entry->peer->memory->sweep(entry, &sweep, entry->array[array], parts);
    totals[RE] = totals[IM] = totals[SQUARES] = 0;
    for (size_t i = 0; i < count; i++) {
        totals[RE] += parts[i].re;
        totals[IM] += parts[i].im;
        totals[SQUARES] += parts[i].squares;
    }
    MPI_Allreduce(MPI_IN_PLACE, totals, SUMS, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return entry_agree(entry, count > 0);
}

bool judge_apply(struct entry *entry, enum array array, int64_t task)
{
    long double unused[SUMS];
    return add_up(entry, array, task, 0, unused);
}

/* Fresh memory may still hold another library's right answer, so all arrays are filled. The input
 * comes last, as the others may lie in it. */
bool judge_deal(struct entry *entry)
{
    bool well = true;
    for (enum array array = OUTPUT; array < ARRAYS && well; array++)
        if (entry_has(entry, array))
            well = judge_apply(entry, array, array == TABLE ? SWEEP_TABLE : SWEEP_WIPE);
    return well && judge_apply(entry, INPUT, SWEEP_FILL);
}

bool judge_weigh(struct entry *entry, enum array array, struct checksum *checksum)
{
    bool well = true;
    for (int probe = 0; probe < PROBES && well; probe++)
        well = add_up(entry, array, SWEEP_WEIGH, probe, checksum->probe[probe]);
    return well;
}

double checksum_error(const struct checksum *got, double scale, const struct checksum *wanted)
{
    long double difference = 0, typical = 0;
    for (int probe = 0; probe < PROBES; probe++) {
        for (int part = RE; part <= IM; part++)
            difference += powl(got->probe[probe][part] / scale - wanted->probe[probe][part], 2);
        typical += wanted->probe[probe][SQUARES];
    }
    return difference == 0 ? 0 : (double)sqrtl(difference / typical);
}

static double scale_of(const wefft_problem *problem)
{
    return (problem->forward_scale != 0 ? problem->forward_scale : 1) *
           (problem->backward_scale != 0 ? problem->backward_scale : 1);
}

bool judge_error(struct entry *entry, enum array array, const struct checksum *wanted,
                 double *error)
{
    const wefft_problem *problem = &entry->problem;
    struct checksum input, got;
    if (wanted) {
        if (!judge_weigh(entry, array, &got)) return false;
        *error = checksum_error(&got, scale_of(problem), &wanted[array]);
    } else if (array == RETURNED || problem->kind == WEFFT_TRANSPOSE) {
        long double totals[SUMS];
        if (!add_up(entry, array, SWEEP_MATCH, 0, totals)) return false;
        *error = (double)sqrtl(totals[RE] / totals[SQUARES]);
    } else {
        if (!judge_weigh(entry, INPUT, &input) || !judge_weigh(entry, array, &got)) return false;
        *error = checksum_error(&got, sqrt(problem_gain(problem)), &input);
    }
    return true;
}

/* The bounds of plain cases tell wrong from right in any library, and no more: one wrong element
 * among 2^28 exceeds them. Those against a reference are a few times the usual rounding error. */
double judge_bound(const struct entry *entry)
{
    const unsigned features = entry->substituted ? 0 : case_features(entry->asked);
    const bool single = entry->problem.precision == WEFFT_F32;
    if (features & OPERATOR) return single ? 2e-6 : 4e-15;
    if (features & PRUNED) return single ? 1e-6 : 2e-15;
    return single ? 2e-5 : 1e-13;
}
