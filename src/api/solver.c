/* What a solver asks about a plan's arrays: for particles, for sums and for checkpoints. */
#include "api/sides.h"
#include "exchange/datatypes.h"
#include "execute/plan.h"
#include "wefft.h"

/* Gives the indices that the side's layout knows. Returns false if they lie outside the array. */
static bool find_element(const struct spec *spec, wefft_side side, const int64_t *given,
                         int64_t index[WEFFT_MAX_DIMS])
{
    const wefft_side domain = spec_domain(spec, side);
    for (int axis = 0; axis < spec->problem.ndim; axis++) {
        const int64_t n = spec->axis[axis].length[domain];
        const bool wraps = domain == WEFFT_INPUT && !spec->problem.wall[axis];
        index[axis] = wraps ? (given[axis] % n + n) % n : given[axis];
        if (index[axis] < 0 || index[axis] >= n) return false;
    }
    if (!spec_box_has_two_digits(spec, side)) return true;
    index[1] = index[0] / spec->side[side].n[0];
    index[0] %= spec->side[side].n[0];
    return true;
}

wefft_status wefft_plan_owners(const wefft_plan *plan, wefft_side side, size_t count,
                               const int64_t *indices, int *owners)
{
    if (!plan) return FAIL(WEFFT_INVALID, "plan is NULL");
    if (count > 0 && (!indices || !owners))
        return FAIL(WEFFT_INVALID, "%s is NULL", indices ? "owners" : "indices");
    const struct spec *spec = &plan->spec;
    int64_t index[WEFFT_MAX_DIMS] = {0};
    int latest = plan_communicator(plan)->rank;
    TRY(check_side(spec, &side));
    for (size_t i = 0; i < count; i++, indices += spec->problem.ndim) {
        const bool exists = find_element(spec, side, indices, index);
        if (exists) latest = layout_owner(&spec->side[side], spec->ranks, index, latest);
        owners[i] = exists ? latest : -1;
    }
    return WEFFT_OK;
}

double wefft_plan_weight(const wefft_plan *plan, const int64_t *index)
{
    const int halved = plan && index ? plan->spec.real_axis : NO_AXIS;
    if (halved == NO_AXIS) return 1;
    return index[halved] == 0 || index[halved] == plan->spec.axis[halved].n - index[halved] ? 1 : 2;
}

wefft_status wefft_plan_datatypes(const wefft_plan *plan, wefft_side side, MPI_Datatype *memory,
                                  MPI_Datatype *file)
{
    if (!plan || !memory || !file)
        return FAIL(WEFFT_INVALID, "%s is NULL", !plan ? "plan" : memory ? "file" : "memory");
    *memory = *file = MPI_DATATYPE_NULL;
    TRY(check_side(&plan->spec, &side));
    return datatypes_create(&plan->spec, side, plan_communicator(plan)->rank, memory, file);
}
