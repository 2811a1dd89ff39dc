#include "translate.h"

#include "blocks.h"

static const unsigned transposed_flag[2] = {FFTW_MPI_TRANSPOSED_IN, FFTW_MPI_TRANSPOSED_OUT};

static bool is_real_side(const struct request *request, wefft_side side)
{
    if (request->kind != WEFFT_R2C) return request->kind != WEFFT_C2C;
    return (side == WEFFT_INPUT) == (request->sign == FFTW_FORWARD);
}

static const char *check_sizes(const struct request *request)
{
    if (request->ndim < 1) return "the rank is below 1";
    if (request->howmany < 0) return "howmany is negative";
    if (request->block[0] < 0 || request->block[1] < 0) return "a block size is negative";

    /* Leaves room for padding and for the bytes of a value. */
    ptrdiff_t room = PTRDIFF_MAX / 64 / (request->howmany ? request->howmany : 1);
    for (int axis = 0; axis < request->ndim; axis++) {
        if (request->n[axis] < 1) return "a length is below 1";
        room /= request->n[axis];
    }
    return room ? NULL : "the array is too large to address";
}

static const char *check_flags(const struct request *request, struct process process)
{
    const unsigned scrambled = request->flags & SCRAMBLED_FLAGS;
    if (request->ndim == 1 && request->kind == WEFFT_R2C) return "real data needs two axes";
    if (request->ndim == 1 && request->flags & TRANSPOSED_FLAGS)
        return "transposing needs two axes";
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++)
        if (request->kind == WEFFT_R2C && is_real_side(request, side) &&
            request->flags & transposed_flag[side])
            return "only the complex side can be transposed";
    if (scrambled == SCRAMBLED_FLAGS) return "only one side can be scrambled";
    if (scrambled && (request->ndim > 1 || !line_of(request, process).factored))
        return "scrambling needs a complex 1D transform of composite length on several ranks";
    return NULL;
}

/* How one side lies in the caller's array. */
struct slab {
    int cut; /* the axis that is shared out, */
    ptrdiff_t block;
    bool swapped; /* and whether axis 1 is slower than axis 0 */
};

/* On a transform, a TRANSPOSED flag moves the cut as well. A transpose always cuts its input along
 * axis 0 and its output along axis 1, and the flag only undoes the usual order within the slab. */
static struct slab slab_of(const struct request *request, wefft_side side, struct process process)
{
    if (request->ndim == 1) return (struct slab){.block = line_of(request, process).block[side]};
    const bool flagged = request->flags & transposed_flag[side];
    const bool transpose = request->kind == WEFFT_TRANSPOSE;
    const int cut = transpose ? side == WEFFT_OUTPUT : flagged;
    return (struct slab){cut, request->block[side], transpose ? cut != flagged : flagged};
}

static const char *lay_out(const struct request *request, wefft_side side, struct process process,
                           struct translation *translation)
{
    const struct slab slab = slab_of(request, side, process);
    const int last = request->ndim - 1;
    const bool half = request->kind == WEFFT_R2C, real = is_real_side(request, side);
    wefft_box *box = &translation->box[side];
    box->ndim = request->ndim;
    for (int axis = 0; axis <= last; axis++)
        box->count[axis] = request->n[axis];
    if (half && !real) box->count[last] = request->n[last] / 2 + 1;

    const ptrdiff_t length = box->count[slab.cut];
    const ptrdiff_t block = block_or_default(slab.block, length, process.ranks);
    if (block < block_or_default(0, length, process.ranks)) return "the blocks outnumber the ranks";
    const struct share share = block_share(length, block, process.rank);
    box->start[slab.cut] = share.start;
    box->count[slab.cut] = share.count;

    /* A real row is padded to the size of its spectrum, even out of place. */
    int64_t elements = 1;
    for (int place = last; place >= 0; place--) {
        const int axis = slab.swapped && place < 2 ? 1 - place : place;
        const bool padded = half && real && axis == last;
        box->stride[axis] = elements ? elements : 1;
        elements *= padded ? 2 * (box->count[axis] / 2 + 1) : box->count[axis];
    }
    translation->bytes[side] = (size_t)(elements * request->howmany) * (real ? 1 : 2) *
                               (request->precision == WEFFT_F32 ? sizeof(float) : sizeof(double));
    return NULL;
}

/* Whether wefft's own box on that side is a gapless run of n / ranks elements on every rank. */
static bool splits_evenly(const wefft_problem *problem, wefft_side side, int ranks)
{
    for (int rank = 0; rank < ranks; rank++) {
        wefft_box box;
        if (wefft_problem_box(problem, ranks, rank, side, &box) != WEFFT_OK) return false;
        int64_t count = 1, extent = 1;
        for (int axis = 0; axis < box.ndim; axis++) {
            count *= box.count[axis];
            extent += (box.count[axis] - 1) * box.stride[axis];
        }
        if (count != extent || count != problem->n[0] / ranks) return false;
    }
    return true;
}

/* A scrambled side may hold its values in any order, so long as the inverse takes the same. Where
 * all ranks have equal shares, that is wefft's transposed order, which saves an exchange; elsewhere
 * it stays the natural one. The choice rests on n and the number of ranks alone. */
static void try_scrambling(const struct request *request, int ranks,
                           struct translation *translation)
{
    wefft_problem problem = translation->problem;
    problem.order = WEFFT_TRANSPOSED;
    problem.input_box = problem.output_box = NULL;
    if (request->n[0] % ((ptrdiff_t)ranks * ranks) != 0 ||
        !splits_evenly(&problem, WEFFT_INPUT, ranks) ||
        !splits_evenly(&problem, WEFFT_OUTPUT, ranks))
        return;
    const wefft_direction wanted = translation->direction;
    translation->direction =
        request->flags & FFTW_MPI_SCRAMBLED_OUT ? WEFFT_FORWARD : WEFFT_BACKWARD;
    problem.flip_sign = translation->direction != wanted;
    translation->problem = problem;
}

const char *translate(const struct request *request, struct translation *translation)
{
    const struct process process = process_in(request->comm);
    const bool backward = request->sign != FFTW_FORWARD;
    const wefft_format format = request->kind == WEFFT_TRANSPOSE ? WEFFT_REALS : WEFFT_INTERLEAVED;
    const unsigned flags = request->flags;
    *translation = (struct translation){
        .problem = {.kind = request->kind,
                    .precision = request->precision,
                    .ndim = request->ndim,
                    .tuple = request->howmany,
                    .input_format = format,
                    .output_format = format,
                    .input_box = &translation->box[backward],
                    .output_box = &translation->box[!backward],
                    .measure = !(flags & (FFTW_ESTIMATE | FFTW_WISDOM_ONLY)) &&
                               flags & (FFTW_PATIENT | FFTW_EXHAUSTIVE),
                    .destroy_input =
                        !(flags & FFTW_PRESERVE_INPUT) &&
                        (flags & FFTW_DESTROY_INPUT || (request->kind == WEFFT_R2C && backward))},
        .direction = backward ? WEFFT_BACKWARD : WEFFT_FORWARD};

    const char *obstacle = check_sizes(request);
    if (!obstacle) obstacle = check_flags(request, process);
    if (!obstacle) obstacle = lay_out(request, WEFFT_INPUT, process, translation);
    if (!obstacle) obstacle = lay_out(request, WEFFT_OUTPUT, process, translation);
    if (obstacle) return obstacle;

    for (int axis = 0; axis < request->ndim; axis++) {
        translation->problem.n[axis] = request->n[axis];
        if (request->r2r) translation->problem.r2r[axis] = (wefft_r2r_kind)request->r2r[axis];
    }
    if (flags & SCRAMBLED_FLAGS) try_scrambling(request, process.ranks, translation);
    return NULL;
}
