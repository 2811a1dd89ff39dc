#include "plan/inplace/budget.h"

#include "base/integer.h"
#include "base/text.h"
#include "plan/boxes.h"
#include "plan/factor.h"
#include "plan/inplace/frugal.h"

enum { LEAST_ALLOWANCE = 32 << 20, ALLOWED_PERCENT = 3 };

static int planes_of(const struct spec *spec, wefft_side side)
{
    return spec->format[side] == FORMAT_PLANAR ? 2 : 1;
}

static int64_t larger_box_bytes(const struct spec *spec, int rank)
{
    return max64(spec_used_bytes(spec, WEFFT_INPUT, rank) * planes_of(spec, WEFFT_INPUT),
                 spec_used_bytes(spec, WEFFT_OUTPUT, rank) * planes_of(spec, WEFFT_OUTPUT));
}

static int64_t allowance(const struct spec *spec, int rank)
{
    return max64(LEAST_ALLOWANCE, larger_box_bytes(spec, rank) / 100 * ALLOWED_PERCENT);
}

static int64_t element_bytes(const struct spec *spec)
{
    return format_bytes(spec->format[WEFFT_INPUT], spec->problem.precision);
}

int64_t budget_station_volume(const struct spec *spec, int rank)
{
    int64_t volume = 0;
    for (int i = 0; i < spec->stations.count; i++)
        volume = max64(volume, layout_volume(&spec->stations.layout[i], rank));
    return volume;
}

static int64_t padding(const struct spec *spec, int rank)
{
    const int64_t bytes = budget_station_volume(spec, rank) * element_bytes(spec);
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
    for (int rank = 0; rank < spec->ranks && spec->side[side].given; rank++) {
        const struct patch patch = layout_patch(&spec->side[side], rank);
        if (patch_extent(&patch) != patch_volume(&patch)) return true;
    }
    return false;
}

static const char gaps_obstacle[] = "elements must change places in a box with gaps";

/* Why the problem cannot be done in place, or NULL. One rank may get by with gaps. */
static const char *obstacle(const struct spec *spec)
{
    const wefft_problem *problem = &spec->problem;
    if (problem->kind != WEFFT_C2C && problem->kind != WEFFT_TRANSPOSE)
        return "it is a real transform";
    for (int axis = 0; axis < problem->ndim && problem->kind == WEFFT_C2C; axis++)
        if (!factor_is_smooth(problem->n[axis])) return "a length has a prime factor above 13";
    if (spec->format[WEFFT_INPUT] != spec->format[WEFFT_OUTPUT])
        return "its input and output have different formats";
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        if (spec_value_bytes(spec, side) * planes_of(spec, side) != element_bytes(spec))
            return "callbacks keep its values in another size";
        if (spec->ranks > 1 && has_gaps(spec, side)) return gaps_obstacle;
    }
    return problem->single_wire && spec->ranks > 1 ? "single_wire is set" : NULL;
}

wefft_status budget_survey(struct spec *spec)
{
    struct stations stations = {0};
    struct frugal frugal = {.spec = spec, .survey = &stations};
    const struct site site = {.ranks = spec->ranks};
    struct schedule schedule = {0};
    spec->stations = stations;
    if (!spec->problem.low_memory || obstacle(spec)) return WEFFT_OK;
    TRY(spec_build(spec, WEFFT_FORWARD,
                   &(struct builder){.site = &site, .schedule = &schedule, .frugal = &frugal}));
    TRY(spec_build(spec, WEFFT_BACKWARD,
                   &(struct builder){.site = &site, .schedule = &schedule, .frugal = &frugal}));
    spec->stations = stations;
    return WEFFT_OK;
}

/* Whether the steps are no slower than a transpose into a workspace and a copy back. */
static bool is_fast(const struct schedule *schedule)
{
    int named = 0;
    EACH (const struct step, step, schedule->steps) {
        if (step->kind == STEP_MOVES || step->from != step->to) return false;
        named += !step->continues;
    }
    return named <= 2;
}

static wefft_status refuse(const struct spec *spec, int rank, int64_t bytes, const char *reason)
{
    return FAIL(WEFFT_UNSUPPORTED,
                "low_memory allows rank %d %s beside its %s of data, but it needs %s, because %s",
                rank, text_of_size(allowance(spec, rank)).text,
                text_of_size(larger_box_bytes(spec, rank)).text, text_of_size(bytes).text, reason);
}

/* Without `low_memory`, callbacks may reach beyond their own element, so they keep a workspace. */
static bool may_be_faster(const struct spec *spec)
{
    const wefft_problem *problem = &spec->problem;
    return problem->in_place && problem->kind == WEFFT_TRANSPOSE && spec->ranks == 1 &&
           !problem->callback_source;
}

#define PADDING_OBSTACLE "its share between two exchanges is that much larger than its boxes"

wefft_status budget_schedule(const struct spec *spec, wefft_direction direction,
                             const struct site *site, struct schedule *schedule, bool *done)
{
    const bool low_memory = spec->problem.low_memory;
    *done = false;
    if (!(low_memory || may_be_faster(spec)) || obstacle(spec)) return WEFFT_OK;
    for (int rank = 0; rank < spec->ranks; rank++)
        if (padding(spec, rank) > allowance(spec, rank) / 4 * 3)
            return refuse(spec, rank, padding(spec, rank) + allowance(spec, rank) / 4,
                          spec->problem.grid[1] > 1 ? PADDING_OBSTACLE "; another grid may do"
                                                    : PADDING_OBSTACLE);

    const int planes = planes_of(spec, WEFFT_INPUT);
    struct frugal frugal = {
        .spec = spec,
        .room = {.engine = &site->engine,
                 .schedule = schedule,
                 .value_bytes = element_bytes(spec) / planes,
                 .planes = planes,
                 .scratch = budget_scratch(spec, &site->engine.tuning, site->rank)}};
    const wefft_status status = spec_build(
        spec, direction, &(struct builder){.site = site, .schedule = schedule, .frugal = &frugal});
    *done = status == WEFFT_OK && (low_memory || is_fast(schedule));
    schedule->value_bytes = frugal.room.value_bytes;
    schedule_name_steps(schedule);
    if (!*done) schedule_free(schedule);
    return status == WEFFT_UNSUPPORTED && spec->ranks == 1 ? WEFFT_OK : status;
}

static int64_t table_bytes(const struct schedule *schedule)
{
    size_t bytes =
        schedule->moves.count * sizeof(struct move) + schedule->stops.count * sizeof(int64_t);
    EACH (const struct step, step, schedule->steps)
        bytes += step->passes.count * sizeof(struct nest);
    return (int64_t)bytes;
}

wefft_status budget_check(const struct spec *spec, int rank, const struct schedule *forward,
                          const struct schedule *backward, int64_t chirp_bytes)
{
    if (!spec->problem.low_memory) return WEFFT_OK;
    int64_t bytes =
        padding(spec, rank) + chirp_bytes + table_bytes(forward) + table_bytes(backward);
    for (enum buffer buffer = BUFFER_WORK; buffer < BUFFER_COUNT; buffer++)
        bytes += max64(forward->work_bytes[buffer], backward->work_bytes[buffer]);
    if (bytes <= allowance(spec, rank)) return WEFFT_OK;
    const char *reason = obstacle(spec);
    if (!reason && (has_gaps(spec, WEFFT_INPUT) || has_gaps(spec, WEFFT_OUTPUT)))
        reason = gaps_obstacle;
    return refuse(spec, rank, bytes, reason ? reason : "its pieces are too many for their size");
}
