#include "exchange/datatypes.h"

#include <string.h>

#include "problem/public_box.h"

/* Frees `*type`, and puts `made` in its place unless MPI has failed. */
static wefft_status replace(int code, MPI_Datatype made, MPI_Datatype *type)
{
    if (*type != MPI_DATATYPE_NULL) MPI_Type_free(type);
    if (code == MPI_SUCCESS) *type = made;
    return mpi_status(code, "making a datatype");
}

/* Repeats a type, `stride` bytes apart. MPI counts in `int`, so a long series is some whole blocks
 * and a rest. */
static wefft_status repeat(int64_t count, int64_t stride, MPI_Datatype *type)
{
    enum { BLOCK = 1 << 27 };
    MPI_Datatype made = MPI_DATATYPE_NULL, parts[2] = {MPI_DATATYPE_NULL, MPI_DATATYPE_NULL};
    if (count <= BLOCK) {
        const int code = MPI_Type_create_hvector((int)count, 1, stride, *type, &made);
        return replace(code, made, type);
    }
    const int lengths[2] = {1, 1};
    const MPI_Aint starts[2] = {0, count / BLOCK * BLOCK * stride};
    wefft_status status = mpi_status(MPI_Type_dup(*type, &parts[0]), "MPI_Type_dup");
    THEN(status, mpi_status(MPI_Type_dup(*type, &parts[1]), "MPI_Type_dup"));
    THEN(status, repeat(BLOCK, stride, &parts[0]));
    THEN(status, repeat(count / BLOCK, BLOCK * stride, &parts[0]));
    THEN(status, repeat(count % BLOCK, stride, &parts[1]));
    if (status == WEFFT_OK) {
        const int code = MPI_Type_create_struct(2, lengths, starts, parts, &made);
        status = replace(code, made, type);
    }
    for (int i = 0; i < 2; i++)
        if (parts[i] != MPI_DATATYPE_NULL) MPI_Type_free(&parts[i]);
    return status;
}

/* The bytes of `region` in each plane, as values of `word`, within an array of `bytes`. */
static wefft_status describe(const struct region *region, int planes, int64_t bytes,
                             MPI_Datatype word, MPI_Datatype *type)
{
    MPI_Datatype made = MPI_DATATYPE_NULL;
    const MPI_Aint offset = region->offset;
    int size = 0;
    TRY_MPI(MPI_Type_size(word, &size));
    TRY_MPI(MPI_Type_dup(word, type));
    TRY(repeat(region->count[0] / size, size, type));
    for (int level = 1; level < region->levels; level++)
        TRY(repeat(region->count[level], region->stride[level], type));
    TRY(repeat(planes, bytes / planes, type));
    int code = MPI_Type_create_hindexed_block(1, 1, &offset, *type, &made);
    TRY(replace(code, made, type));
    code = MPI_Type_create_resized(*type, 0, bytes, &made);
    TRY(replace(code, made, type));
    TRY_MPI(MPI_Type_commit(type));
    return WEFFT_OK;
}

/* Where a rank's elements lie in the whole array. The slow digit of a transposed 1D spectrum is its
 * axis 1. */
static struct box box_in_file(const struct layout *layout, bool two_digits, const struct box *own,
                              int order[AXES], int64_t *elements)
{
    struct layout whole = layout_whole(&(wefft_problem){0}, 0, NULL);
    memcpy(whole.n, layout->n, sizeof whole.n);
    if (two_digits) whole = layout_swapped(whole, 0, 1);
    memcpy(order, whole.storage.order, sizeof whole.storage.order);
    struct box all = layout_box(&whole, 0);
    *elements = box_volume(&all);

    /* MPI refuses a view with no data, so an empty box shows the first value, and moves none. */
    struct box first = all;
    for (int axis = 0; axis < AXES; axis++)
        first.range[axis].count = 1;
    return box_volume(own) > 0 ? box_within(&all, own) : first;
}

wefft_status datatypes_create(const struct spec *spec, wefft_side side, int rank,
                              MPI_Datatype *memory, MPI_Datatype *file)
{
    const int64_t value = spec_value_bytes(spec, side);
    const int planes = spec_planes(spec, side);
    const bool opaque = spec_own_value_bytes(spec, side) || value == 1;
    MPI_Datatype word = opaque ? MPI_BYTE : spec_real_bytes(spec) == 4 ? MPI_FLOAT : MPI_DOUBLE;
    MPI_Datatype made[2] = {MPI_DATATYPE_NULL, MPI_DATATYPE_NULL};
    int order[AXES];
    int64_t elements = 0;
    const struct box own = layout_box(&spec->side[side], rank);
    const struct box far =
        box_in_file(&spec->side[side], spec_box_has_two_digits(spec, side), &own, order, &elements);
    const struct region regions[2] = {box_region(&own, order, value),
                                      box_region(&far, order, value)};
    wefft_status status =
        describe(&regions[0], planes, (int64_t)spec_box(spec, side, rank).bytes, word, &made[0]);
    THEN(status, describe(&regions[1], planes, planes * elements * value, word, &made[1]));
    for (int i = 0; i < 2 && status != WEFFT_OK; i++)
        if (made[i] != MPI_DATATYPE_NULL) MPI_Type_free(&made[i]);
    TRY(status);
    *memory = made[0];
    *file = made[1];
    return WEFFT_OK;
}
