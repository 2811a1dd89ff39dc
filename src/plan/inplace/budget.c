#include "plan/inplace/budget.h"

#include "base/integer.h"
#include "base/text.h"
#include "plan/schedule/tables.h"
#include "problem/factor.h"
#include "problem/public_box.h"
#include "tuning/radices.h"

enum { LEAST_ALLOWANCE = 32 << 20, ALLOWED_PERCENT = 3 };

/* ---- Sizes ---- */

static int64_t larger_box_bytes(const struct spec *spec, int rank)
{
    return max64(spec_used_bytes(spec, WEFFT_INPUT, rank) * spec_planes(spec, WEFFT_INPUT),
                 spec_used_bytes(spec, WEFFT_OUTPUT, rank) * spec_planes(spec, WEFFT_OUTPUT));
}

static int64_t allowance_for(int64_t share)
{
    return max64(LEAST_ALLOWANCE, share / 100 * ALLOWED_PERCENT);
}

struct budget budget_of(const struct spec *spec)
{
    int64_t share = 0;
    for (int rank = 0; rank < spec->ranks; rank++)
        share = max64(share, larger_box_bytes(spec, rank));
    return (struct budget){spec, share, allowance_for(share)};
}

/* In wefft's own format, over all planes. */
static int64_t element_bytes(const struct spec *spec, wefft_side side)
{
    const wefft_format format = spec_format(spec, side);
    return format == WEFFT_BYTES ? 1 : spec_real_bytes(spec) * (format == WEFFT_REALS ? 1 : 2);
}

/* A real transform exchanges only its modes. */
static int64_t intermediate_bytes(const struct spec *spec, int rank)
{
    return spec_intermediate_volume(spec, rank) * element_bytes(spec, WEFFT_OUTPUT);
}

int64_t budget_home_bytes(const struct spec *spec, int rank)
{
    const int64_t bytes = intermediate_bytes(spec, rank);
    return spec->intermediates.outside_boxes && bytes > larger_box_bytes(spec, rank) ? bytes : 0;
}

struct row_padding budget_row_padding(const struct spec *spec, int rank)
{
    const struct layout *reals = &spec->side[WEFFT_INPUT];
    const int row = spec->real_axis;
    if (row == NO_AXIS || !reals->distribution.given) return (struct row_padding){0};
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

/* Of the caller's buffer. */
static int64_t buffer_bytes(const struct spec *spec, int rank)
{
    return max64(larger_box_bytes(spec, rank),
                 spec->intermediates.outside_boxes ? 0 : intermediate_bytes(spec, rank));
}

/* What a rank takes of the allowance before it has any scratch. */
static int64_t padding(const struct budget *budget, int rank)
{
    const struct spec *spec = budget->spec;
    const int64_t beside = budget_home_bytes(spec, rank) + budget_row_padding(spec, rank).bytes;
    return max64(0, buffer_bytes(spec, rank) + beside - budget->share);
}

/* Of what the padding leaves, a third is kept for tables, or half if many ranks make them long. */
int64_t budget_scratch(const struct budget *budget, const struct tuning *tuning, int rank)
{
    enum { FEW_RANKS = 8 };
    const int64_t left = budget->allowance - padding(budget, rank);
    const int64_t bytes = left - left / (budget->spec->ranks > FEW_RANKS ? 2 : 3);
    return max64(1, min64(tuning->room_bytes, bytes) / element_bytes(budget->spec, WEFFT_OUTPUT));
}

/* ---- What can be done in place ---- */

/* Whether some axis is real, or has a length that `takes` does not. */
static bool has_axis_beyond(const struct spec *spec, bool (*takes)(int64_t n))
{
    for (const struct axis *axis = spec->axis; axis < spec->axis + spec->problem.ndim; axis++)
        if (axis->transform != TRANSFORM_NONE &&
            (axis->transform != TRANSFORM_COMPLEX || !takes(axis->n)))
            return true;
    return false;
}

/* Whether each row of reals lies just where its modes do, if those are packed in the same order. */
static bool has_padded_rows(const struct spec *spec)
{
    const struct layout *reals = &spec->side[WEFFT_INPUT];
    const int row = spec->real_axis;
    struct layout modes = layout_packed(*reals, reals->storage.order);
    if (!(layout_whole_axes(reals) & AXIS(row))) return false;
    modes.n[row] = spec->axis[row].length[WEFFT_OUTPUT];
    for (int rank = 0; rank < spec->ranks; rank++) {
        const struct box given = layout_box(reals, rank), packed = layout_box(&modes, rank);
        for (int axis = 0; axis < AXES && box_volume(&given) > 0; axis++) {
            const bool within = axis == row || axis == TUPLE_AXIS;
            const int64_t stride = packed.stride[axis];
            if (given.range[axis].count > 1 &&
                (given.stride[axis] != (within ? 1 : 2) * stride ||
                 (!within && stride < modes.n[row] * modes.n[TUPLE_AXIS])))
                return false;
        }
    }
    return true;
}

/* The padding of real rows does not count, as it can be saved. */
static bool has_gaps(const struct spec *spec, wefft_side side)
{
    if (side == WEFFT_INPUT && spec->real_axis != NO_AXIS) return false;
    for (int rank = 0; rank < spec->ranks && spec->side[side].distribution.given; rank++) {
        const struct box local = layout_box(&spec->side[side], rank);
        if (box_extent(&local) != box_volume(&local)) return true;
    }
    return false;
}

static const char gaps_obstacle[] = "elements must change places in a box with gaps";

/* One rank may get by with gaps. The answer decides the bytes of released boxes. */
const char *budget_obstacle(const struct spec *spec)
{
    const wefft_problem *problem = &spec->problem;
    const bool real = spec->real_axis != NO_AXIS;
    for (const struct axis *axis = spec->axis; axis < spec->axis + problem->ndim; axis++)
        if (axis_is_pruned(axis)) return "modes or points is set";
    if (problem->ndim == 1 && spec->ranks > 1 && has_axis_beyond(spec, radices_suffice))
        return "the ranks share one axis, which is real or has a prime factor above 31";
    if (real ? problem->output_format != WEFFT_INTERLEAVED
             : problem->input_format != problem->output_format)
        return "its input and output have different formats";
    if (real && !has_padded_rows(spec))
        return "its real rows are not whole, contiguous and padded to the size of their modes";
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        if (spec_value_bytes(spec, side) * spec_planes(spec, side) != element_bytes(spec, side))
            return "callbacks keep its values in another size";
        if (spec->ranks > 1 && has_gaps(spec, side)) return gaps_obstacle;
    }
    return problem->single_wire && spec->ranks > 1 ? "single_wire is set" : NULL;
}

/* Version 0.1 gave real axes and primes above 13 an ordinary workspace, if that was within each
 * rank's own allowance, and added nothing to their boxes. So those may grow only if it was not. It
 * held any intermediate share that the box could not, and beside that an send buffer or a spare
 * box. */
bool budget_freezes_boxes(const struct spec *spec)
{
    if (!has_axis_beyond(spec, factor_is_smooth)) return false;
    for (int rank = 0; rank < spec->ranks; rank++) {
        const int64_t box = larger_box_bytes(spec, rank), share = intermediate_bytes(spec, rank);
        if (share > box && share + min64(box, share / 3) > allowance_for(box)) return false;
    }
    return true;
}

/* ---- Refusals ---- */

static wefft_status refuse(const struct budget *budget, int rank, int64_t bytes, const char *reason)
{
    return FAIL(WEFFT_UNSUPPORTED,
                "low_memory allows %s beside the largest share of %s, but rank %d needs %s, "
                "because %s",
                text_of_size(budget->allowance).text, text_of_size(budget->share).text, rank,
                text_of_size(bytes).text, reason);
}

#define PADDING_OBSTACLE "its share between two exchanges is that much larger than any box"

static const char *padding_obstacle(const struct spec *spec, int rank)
{
    if (2 * budget_row_padding(spec, rank).bytes > allowance_for(larger_box_bytes(spec, rank)))
        return "it must save the padding of the real rows that lie past its output box";
    return spec->problem.grid[1] > 1 ? PADDING_OBSTACLE "; another grid may do" : PADDING_OBSTACLE;
}

wefft_status budget_check_padding(const struct budget *budget)
{
    for (int rank = 0; rank < budget->spec->ranks; rank++)
        if (padding(budget, rank) > budget->allowance / 4 * 3)
            return refuse(budget, rank, padding(budget, rank) + budget->allowance / 4,
                          padding_obstacle(budget->spec, rank));
    return WEFFT_OK;
}

static const char *reason_for_excess(const struct spec *spec, int rank,
                                     const struct schedule *schedule)
{
    const char *obstacle = budget_obstacle(spec);
    if (obstacle) return obstacle;
    if (has_gaps(spec, WEFFT_INPUT) || has_gaps(spec, WEFFT_OUTPUT)) return gaps_obstacle;
    if (schedule->home == BUFFER_NONE && spec->ranks > 1) return padding_obstacle(spec, rank);
    if (has_axis_beyond(spec, radices_suffice) &&
        schedule->work_bytes[BUFFER_WORK] > (int64_t)LIST_BYTES(schedule->moves) * spec->tasks)
        return "it must hold a whole line of an axis that is real or has a prime factor above 31";
    return "its pieces are too many for their size";
}

wefft_status budget_check(const struct spec *spec, int rank, const struct schedule *schedules)
{
    if (!spec->problem.low_memory) return WEFFT_OK;
    const struct budget budget = budget_of(spec);
    const int64_t bytes = buffer_bytes(spec, rank) - budget.share +
                          tables_bytes(spec, rank, schedules, true) +
                          schedules_workspace_bytes(schedules, spec->tasks);
    if (bytes <= budget.allowance) return WEFFT_OK;
    return refuse(&budget, rank, bytes, reason_for_excess(spec, rank, schedules));
}
