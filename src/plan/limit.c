#include "plan/limit.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/integer.h"
#include "base/text.h"

struct search {
    const struct spec *spec;
    const struct rank_context *context;
    limit_poll *poll; /* or NULL */
    const void *state;
    struct schedule *schedules;
    double room; /* of those */
    int64_t needs[NEEDS];
    const struct rank_context *peer; /* on paper, the rank that stands in for the poll; or NULL */
};

static int64_t collective_steps(const struct search *search)
{
    int64_t count = 0;
    for (int task = 0; task < search->spec->tasks; task++)
        EACH (const struct step, step, search->schedules[task].steps)
            count += step->kind == STEP_EXCHANGE || step->kind == STEP_SWAP;
    return count;
}

/* Raises the needs to those of the context's schedules, which stay in the search. */
static wefft_status add_needs(struct search *search, const struct rank_context *context)
{
    const struct spec *spec = search->spec;
    planner_free_all(search->schedules);
    const wefft_status status =
        planner_schedule_all(spec, context, search->room, search->schedules);
    const int64_t steps = collective_steps(search);
    int64_t own[NEEDS] = {
        [NEED_FAILED] = status != WEFFT_OK, [NEED_STEPS] = steps, [NEED_NEGATED_STEPS] = -steps};
    for (enum buffer buffer = BUFFER_WORK; buffer < BUFFER_COUNT; buffer++) {
        const int64_t bytes =
            round_up(schedules_work_bytes(search->schedules, spec->tasks, buffer), WORK_ALIGNMENT);
        own[NEED_ALL] += bytes;
        if (buffer == BUFFER_FIELDS || buffer == BUFFER_HOME) own[NEED_RESTS] += bytes;
    }
    for (int i = 0; i < NEEDS; i++)
        search->needs[i] = max64(search->needs[i], own[i]);
    return status;
}

static wefft_status try_room(struct search *search, double room)
{
    search->room = room;
    memset(search->needs, 0, sizeof search->needs);
    search->needs[NEED_NEGATED_STEPS] = INT64_MIN;
    if (search->peer) TRY(add_needs(search, search->peer));
    const wefft_status status = add_needs(search, search->context);
    if (search->poll) TRY(search->poll(search->state, search->needs));
    const int64_t most = search->needs[NEED_STEPS], fewest = -search->needs[NEED_NEGATED_STEPS];
    if (search->needs[NEED_FAILED] || most == fewest) return status;
    return FAIL(WEFFT_UNSUPPORTED,
                "a fault in wefft: some ranks have planned %" PRId64
                " exchanges, and others %" PRId64,
                most, fewest);
}

static int64_t limit_of(const struct spec *spec)
{
    enum { SHARES = 3, SLACK = 32 << 20 };
    int64_t largest = 0;
    if (spec->problem.workspace_limit) return spec->problem.workspace_limit;
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++)
        for (int rank = 0; rank < (spec->side[side].distribution.given ? spec->ranks : 1); rank++)
            largest = max64(largest, (int64_t)spec_box(spec, side, rank).bytes);
    return min64(saturating_mul(largest, SHARES), INT64_MAX - SLACK) + SLACK;
}

static bool can_shrink(const struct spec *spec)
{
    return !spec_is_operator(spec) && !spec->chirp.padded;
}

/* A subset may be in three buffers at once. Each try then shrinks the room by as much as the last
 * has missed. The default limit is only an aim: where it is out of reach, stages must save a good
 * part. */
static wefft_status search_rooms(struct search *search)
{
    enum { TRIES = 5 };
    static const double margin = 0.95, worthwhile = 0.67;
    const struct spec *spec = search->spec;
    const int64_t limit = limit_of(spec), *needs = search->needs;
    const bool strict = spec->problem.workspace_limit > 0;
    TRY(try_room(search, INFINITY));
    const int64_t unstaged = needs[NEED_ALL];
    int64_t least = unstaged;
    double room = margin * (double)limit / 3, best = INFINITY;
    for (int i = 0; i < TRIES && can_shrink(spec) && needs[NEED_ALL] > limit && !needs[NEED_FAILED];
         i++) {
        TRY(try_room(search, room));
        if ((double)needs[NEED_ALL] < worthwhile * (double)least) {
            least = needs[NEED_ALL];
            best = room;
        }
        const int64_t rests = needs[NEED_RESTS];
        const double share = (double)(limit - rests) / (double)max64(1, needs[NEED_ALL] - rests);
        room *= margin * (share > 0 ? fmin(share, 0.9) : 0.5);
    }
    if (needs[NEED_ALL] <= limit || needs[NEED_FAILED]) return WEFFT_OK;
    if (!strict) return best == search->room ? WEFFT_OK : try_room(search, best);

    /* What is named must be found again, whatever the limit. */
    if (can_shrink(spec)) TRY(try_room(search, 0));
    if (needs[NEED_ALL] <= limit || needs[NEED_FAILED]) return WEFFT_OK;
    least = min64(unstaged, needs[NEED_ALL]);
    return FAIL(WEFFT_UNSUPPORTED,
                "workspace_limit is %" PRId64 ", but the least that would do is %" PRId64 " (%s)%s",
                limit, least, text_of_size(least).text,
                spec->problem.in_place && !spec->problem.low_memory && can_shrink(spec)
                    ? "; low_memory may need less"
                    : "");
}

wefft_status limit_schedule_all(const struct spec *spec, const struct rank_context *context,
                                limit_poll *poll, const void *state,
                                struct schedule schedules[MOST_TASKS])
{
    memset(schedules, 0, MOST_TASKS * sizeof *schedules);
    return search_rooms(&(struct search){spec, context, poll, state, schedules, .room = INFINITY});
}

wefft_status limit_schedule_on_paper(const struct spec *spec, const struct machine *machine,
                                     struct schedule schedules[MOST_TASKS])
{
    struct machine first;
    wefft_machine given = machine->given;
    struct search search = {spec, &machine->context, .schedules = schedules,
                            .peer = given.rank ? &first.context : NULL};
    given.rank = 0;
    memset(schedules, 0, MOST_TASKS * sizeof *schedules);
    wefft_status status = machine_open(&given, &first);
    first.context.config = machine->context.config;
    first.context.longest_convolved = machine->context.longest_convolved;
    THEN(status, search_rooms(&search));
    machine_close(&first);
    return status;
}
