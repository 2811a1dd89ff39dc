#include "plan/inplace/budget.h"

#include "base/integer.h"
#include "base/text.h"
#include "problem/boxes.h"
#include "problem/factor.h"

enum { LEAST_ALLOWANCE = 32 << 20, ALLOWED_PERCENT = 3 };

static int64_t larger_box_bytes(const struct spec *spec, int rank)
{
    return max64(spec_used_bytes(spec, WEFFT_INPUT, rank) * spec_planes(spec, WEFFT_INPUT),
                 spec_used_bytes(spec, WEFFT_OUTPUT, rank) * spec_planes(spec, WEFFT_OUTPUT));
}

static int64_t allowance(const struct spec *spec, int rank)
{
    return max64(LEAST_ALLOWANCE, larger_box_bytes(spec, rank) / 100 * ALLOWED_PERCENT);
}

/* In wefft's own format, over all planes. */
static int64_t element_bytes(const struct spec *spec)
{
    const wefft_format format = spec_format(spec, WEFFT_INPUT);
    return format == WEFFT_BYTES ? 1 : spec_real_bytes(spec) * (format == WEFFT_REALS ? 1 : 2);
}

static int64_t padding(const struct spec *spec, int rank)
{
    const int64_t bytes = spec_intermediate_volume(spec, rank) * element_bytes(spec);
    return max64(0, bytes - larger_box_bytes(spec, rank));
}

/* Of what the padding leaves, a third is kept for tables, or half if many ranks make them long. */
int64_t budget_scratch(const struct spec *spec, const struct tuning *tuning, int rank)
{
    enum { FEW_RANKS = 8 };
    const int64_t left = allowance(spec, rank) - padding(spec, rank);
    const int64_t bytes = left - left / (spec->ranks > FEW_RANKS ? 2 : 3);
    return max64(1, min64(tuning->room_bytes, bytes) / element_bytes(spec));
}

static bool has_gaps(const struct spec *spec, wefft_side side)
{
    for (int rank = 0; rank < spec->ranks && spec->side[side].distribution.given; rank++) {
        const struct patch patch = layout_patch(&spec->side[side], rank);
        if (patch_extent(&patch) != patch_volume(&patch)) return true;
    }
    return false;
}

static const char gaps_obstacle[] = "elements must change places in a box with gaps";

/* One rank may get by with gaps. The answer decides the bytes of released boxes. */
const char *budget_obstacle(const struct spec *spec)
{
    const wefft_problem *problem = &spec->problem;
    for (const struct axis *axis = spec->axis; axis < spec->axis + problem->ndim; axis++)
        if (axis->transform == TRANSFORM_REAL || axis->transform == TRANSFORM_R2R)
            return "it is a real transform";
    for (const struct axis *axis = spec->axis; axis < spec->axis + problem->ndim; axis++)
        if (axis->transform == TRANSFORM_COMPLEX && !factor_is_smooth(axis->n))
            return "a length has a prime factor above 13";
    for (const struct axis *axis = spec->axis; axis < spec->axis + problem->ndim; axis++)
        if (axis_is_pruned(axis)) return "modes or points is set";
    if (problem->input_format != problem->output_format)
        return "its input and output have different formats";
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        if (spec_value_bytes(spec, side) * spec_planes(spec, side) != element_bytes(spec))
            return "callbacks keep its values in another size";
        if (spec->ranks > 1 && has_gaps(spec, side)) return gaps_obstacle;
    }
    return problem->single_wire && spec->ranks > 1 ? "single_wire is set" : NULL;
}

static wefft_status refuse(const struct spec *spec, int rank, int64_t bytes, const char *reason)
{
    return FAIL(WEFFT_UNSUPPORTED,
                "low_memory allows rank %d %s beside its %s of data, but it needs %s, because %s",
                rank, text_of_size(allowance(spec, rank)).text,
                text_of_size(larger_box_bytes(spec, rank)).text, text_of_size(bytes).text, reason);
}

#define PADDING_OBSTACLE "its share between two exchanges is that much larger than its boxes"

wefft_status budget_check_padding(const struct spec *spec)
{
    for (int rank = 0; rank < spec->ranks; rank++)
        if (padding(spec, rank) > allowance(spec, rank) / 4 * 3)
            return refuse(spec, rank, padding(spec, rank) + allowance(spec, rank) / 4,
                          spec->problem.grid[1] > 1 ? PADDING_OBSTACLE "; another grid may do"
                                                    : PADDING_OBSTACLE);
    return WEFFT_OK;
}

static int64_t table_bytes(const struct schedule *schedule)
{
    size_t bytes =
        schedule->moves.count * sizeof(struct move) + schedule->stops.count * sizeof(int64_t);
    EACH (const struct step, step, schedule->steps)
        bytes += step_passes(step)->count * sizeof(struct nest);
    return (int64_t)bytes;
}

wefft_status budget_check(const struct spec *spec, int rank, const struct schedule *schedules,
                          int64_t chirp_bytes)
{
    if (!spec->problem.low_memory) return WEFFT_OK;
    int64_t bytes = padding(spec, rank) + chirp_bytes;
    for (int task = 0; task < spec->tasks; task++)
        bytes += table_bytes(&schedules[task]);
    for (enum buffer buffer = BUFFER_WORK; buffer < BUFFER_COUNT; buffer++)
        bytes += schedules_work_bytes(schedules, spec->tasks, buffer);
    if (bytes <= allowance(spec, rank)) return WEFFT_OK;
    const char *reason = budget_obstacle(spec);
    if (!reason && (has_gaps(spec, WEFFT_INPUT) || has_gaps(spec, WEFFT_OUTPUT)))
        reason = gaps_obstacle;
    return refuse(spec, rank, bytes, reason ? reason : "its pieces are too many for their size");
}
