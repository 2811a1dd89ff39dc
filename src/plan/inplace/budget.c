#include "plan/inplace/budget.h"

#include "base/integer.h"
#include "tuning/radices.h"

enum { LEAST_ALLOWANCE = 32 << 20, ALLOWED_PERCENT = 3 };

/* ---- Sizes ---- */

static int64_t larger_box_bytes(const struct spec *spec, int rank)
{
    return max64(spec_used_bytes(spec, WEFFT_INPUT, rank) * spec_planes(spec, WEFFT_INPUT),
                 spec_used_bytes(spec, WEFFT_OUTPUT, rank) * spec_planes(spec, WEFFT_OUTPUT));
}

struct budget budget_of(const struct spec *spec)
{
    const bool given =
        spec->side[WEFFT_INPUT].distribution.given || spec->side[WEFFT_OUTPUT].distribution.given;
    int64_t largest = 0;
    for (int rank = 0; rank < (given ? spec->ranks : 1); rank++)
        largest = max64(largest, larger_box_bytes(spec, rank));
    return (struct budget){spec, largest, max64(LEAST_ALLOWANCE, largest / 100 * ALLOWED_PERCENT)};
}

static bool has_gaps_on(const struct layout *layout, int rank)
{
    if (!layout->distribution.given) return false;
    const struct box box = layout_box(layout, rank);
    return box_extent(&box) != box_volume(&box);
}

struct row_padding budget_row_padding(const struct spec *spec, int rank)
{
    const struct layout *reals = &spec->side[WEFFT_INPUT];
    const int row = spec->real_axis;
    if (!spec_has_real_rows(spec, WEFFT_INPUT) || !has_gaps_on(reals, rank))
        return (struct row_padding){0};
    const int64_t filled = reals->n[row] * reals->n[TUPLE_AXIS];
    const int64_t pitch = 2 * spec->axis[row].length[WEFFT_OUTPUT] * reals->n[TUPLE_AXIS];
    const int64_t covered = spec_used_bytes(spec, WEFFT_OUTPUT, rank) / spec_real_bytes(spec);
    const int64_t later = layout_volume(reals, rank) / filled - covered / pitch - 2;
    if (later < 0) return (struct row_padding){0}; /* the box ends with the last row's last real */
    const int64_t next = (covered / pitch + 1) * pitch;
    const int64_t width = min64(pitch - filled, next - covered);
    return (struct row_padding){{next - width, width, 1, pitch},
                                {next + filled, pitch - filled, later, pitch},
                                (width + later * (pitch - filled)) * spec_real_bytes(spec)};
}

int64_t budget_buffer_excess(const struct budget *budget, int rank)
{
    const struct spec *spec = budget->spec;
    return max64(larger_box_bytes(spec, rank), spec_intermediate_bytes(spec, rank)) -
           budget->largest;
}

/* What a rank takes of the allowance before it has any scratch. */
static int64_t padding(const struct budget *budget, int rank)
{
    return max64(0,
                 budget_buffer_excess(budget, rank) + budget_row_padding(budget->spec, rank).bytes);
}

/* Of what the padding leaves, a third is kept for tables, or half if many ranks make them long. */
int64_t budget_scratch(const struct budget *budget, const struct tuning *tuning, int rank)
{
    enum { FEW_RANKS = 8 };
    const int64_t left = budget->allowance - padding(budget, rank);
    const int64_t bytes = left - left / (budget->spec->ranks > FEW_RANKS ? 2 : 3);
    return max64(1, min64(tuning->room_bytes, bytes) / spec_element_bytes(budget->spec));
}

/* ---- What can be done in place ---- */

/* Whether a rank's reals lie as whole rows, `pitch` apart, with nothing else between them. */
static bool has_rows_at(const struct layout *reals, int row, int64_t pitch, int rank)
{
    const struct layout rows = layout_padded(
        layout_with_fastest(layout_packed(*reals, reals->storage.order), row), row, pitch);
    const struct box given = layout_box(reals, rank), wanted = layout_box(&rows, rank);
    for (int axis = 0; axis < AXES && box_volume(&given) > 0; axis++)
        if (given.range[axis].count > 1 && given.stride[axis] != wanted.stride[axis]) return false;
    return true;
}

/* Rows are either packed, or padded to the size of their modes. Only a transform saves padding. */
static bool has_regular_rows(const struct spec *spec, wefft_side side)
{
    const struct layout *reals = &spec->side[side];
    const int row = spec->real_axis;
    const int64_t padded = 2 * spec->axis[row].length[WEFFT_OUTPUT];
    bool regular = layout_whole_axes(reals) & AXIS(row) &&
                   (reals->distribution.given || reals->distribution.cut[row].ranks == 1);
    for (int rank = 0; rank < (reals->distribution.given ? spec->ranks : 1) && regular; rank++)
        regular = has_rows_at(reals, row, reals->n[row], rank) ||
                  (has_rows_at(reals, row, padded, rank) &&
                   !(spec_is_operator(spec) && reals->distribution.given));
    return regular;
}

static const char *obstacle_on(const struct spec *spec, wefft_side side)
{
    const int values = spec_has_real_rows(spec, side) ? 2 : spec_planes(spec, side);
    if (spec_value_bytes(spec, side) * values != spec_element_bytes(spec) &&
        spec_own_value_bytes(spec, side))
        return "callbacks keep its values in another size";
    if (spec_has_real_rows(spec, side))
        return has_regular_rows(spec, side) ? NULL : "its real rows are cut, or oddly padded";
    if (spec_format(spec, side) !=
        (spec->real_axis != NO_AXIS ? WEFFT_INTERLEAVED : spec_format(spec, WEFFT_INPUT)))
        return "its input and output have different formats";

    /* One rank may get by with gaps, if its elements can stay where they are. */
    for (int rank = 0; rank < spec->ranks && spec->ranks > 1; rank++)
        if (has_gaps_on(&spec->side[side], rank)) return BUDGET_GAPS_OBSTACLE;
    return NULL;
}

const char *budget_obstacle(const struct spec *spec)
{
    const struct axis *axis = spec->axis;
    const bool shared = spec->problem.ndim == 1 && axis->transform != TRANSFORM_NONE &&
                        (spec->ranks > 1 || spec->side[WEFFT_OUTPUT].view.kind == VIEW_DIGITS);
    if (shared &&
        (axis->transform != TRANSFORM_COMPLEX || axis_is_pruned(axis) || !radices_suffice(axis->n)))
        return "the ranks share one axis, which is real, is pruned or has a prime factor above 31";
    if (spec_is_operator(spec) && (spec->task->load_callback || spec->task->store_callback))
        return "its callbacks may reach other fields";
    if (layout_has_halo(&spec->side[WEFFT_INPUT])) return "it has ghost cells";
    if (spec->problem.single_wire && spec->ranks > 1) return "single_wire is set";
    const char *obstacle = obstacle_on(spec, WEFFT_INPUT);
    return obstacle ? obstacle : obstacle_on(spec, WEFFT_OUTPUT);
}

const char *budget_intermediates_obstacle(const struct spec *spec)
{
#define TOO_LARGE "the array on its way from input to output is far larger than any box"
    const struct budget budget = budget_of(spec);
    for (int rank = 0; rank < spec->ranks; rank++) {
        if (padding(&budget, rank) <= budget.allowance / 4 * 3) continue;
        if (2 * budget_row_padding(spec, rank).bytes > budget.allowance)
            return "it must save the padding of the real rows that lie past its output box";
        return spec->problem.grid[1] > 1 ? TOO_LARGE "; another grid may do" : TOO_LARGE;
    }
    return NULL;
}
