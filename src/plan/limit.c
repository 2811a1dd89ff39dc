#include "plan/limit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "plan/parts/partition.h"
#include "plan/schedule/tables.h"

struct search {
    const struct spec *spec;
    const struct rank_context *context;
    struct poll poll;
    struct schedule *schedules;
    struct budget budget; /* without `low_memory`, its allowance is unlimited */
    int64_t limit;

    int64_t needs[NEEDS]; /* of the last attempt */
    bool done;            /* the schedules fit, or some rank has failed */
    int64_t least,
        budget_least; /* the least workspace that keeps to the bound, and the least of all else */
    char reason[256]; /* why working in place has not met the bound */
};

/* ---- One attempt ---- */

/* Raises the needs to those of one rank's schedules, which stay in the search. */
static wefft_status add_needs(struct search *search, const struct rank_context *context,
                              struct attempt attempt)
{
    const struct spec *spec = search->spec;
    struct schedule *schedules = search->schedules;
    int64_t own[NEEDS] = {0};
    wefft_status status = WEFFT_OK;
    planner_free_all(schedules);
    for (int i = 0; i < spec->tasks; i++) {
        THEN(status, planner_schedule(spec, &spec->task[i], context, attempt, i ? schedules : NULL,
                                      &schedules[i]));
        own[NEED_ARRAYS] = max64(own[NEED_ARRAYS], schedules[i].array_bytes);
        EACH (const struct step, step, schedules[i].steps)
            own[NEED_EXCHANGES] += step->kind == STEP_START;
    }
    own[NEED_NEGATED_EXCHANGES] = -own[NEED_EXCHANGES];
    own[NEED_WORKSPACE] = schedules_workspace_bytes(schedules, spec->tasks);
    if (spec->problem.low_memory && status == WEFFT_OK)
        own[NEED_BUDGET] = own[NEED_WORKSPACE] +
                           budget_buffer_excess(&search->budget, context->rank) +
                           tables_bytes(spec, context->rank, schedules, true);
    own[NEED_FAILURE] = status == WEFFT_OK                                ? 0
                        : status == WEFFT_UNSUPPORTED && attempt.in_place ? 1
                                                                          : 2;
    if (own[NEED_FAILURE] == 1) snprintf(search->reason, sizeof search->reason, "%s", error_text());
    for (int i = 0; i < NEEDS; i++)
        search->needs[i] = max64(search->needs[i], own[i]);
    return own[NEED_FAILURE] == 1 ? WEFFT_OK : status;
}

static bool fits(const struct search *search)
{
    return !search->needs[NEED_FAILURE] && search->needs[NEED_WORKSPACE] <= search->limit &&
           search->needs[NEED_BUDGET] <= search->budget.allowance;
}

/* A sample that fits is planned again in full. */
static wefft_status try_attempt(struct search *search, struct attempt attempt)
{
    int64_t *needs = search->needs;
    memset(needs, 0, sizeof search->needs);
    needs[NEED_NEGATED_EXCHANGES] = INT64_MIN;
    if (search->poll.peer) TRY(add_needs(search, search->poll.peer, attempt));
    const wefft_status status = add_needs(search, search->context, attempt);
    if (search->poll.reduce) TRY(search->poll.reduce(search->poll.state, needs));
    TRY(status);
    if (!needs[NEED_FAILURE] && needs[NEED_EXCHANGES] != -needs[NEED_NEGATED_EXCHANGES])
        return FAIL(WEFFT_UNSUPPORTED,
                    "a fault in wefft: some ranks have planned %" PRId64
                    " exchanges, and others %" PRId64,
                    needs[NEED_EXCHANGES], -needs[NEED_NEGATED_EXCHANGES]);
    search->done = fits(search) || needs[NEED_FAILURE] == 2;
    if (!attempt.sample || !fits(search)) return WEFFT_OK;
    attempt.sample = false;
    return try_attempt(search, attempt);
}

/* An attempt that does not depend on the limit. A refusal may name its workspace, since a search
 * with that limit would make the same attempt. */
static wefft_status try_extreme(struct search *search, struct attempt attempt)
{
    const int64_t *needs = search->needs;
    if (search->done) return WEFFT_OK;
    TRY(try_attempt(search, attempt));
    if (needs[NEED_FAILURE]) return WEFFT_OK;
    if (needs[NEED_BUDGET] <= search->budget.allowance)
        search->least = min64(search->least, needs[NEED_WORKSPACE]);
    search->budget_least = min64(search->budget_least, needs[NEED_BUDGET]);
    return WEFFT_OK;
}

/* ---- The search ---- */

/* Each try shrinks the room by as much as the last has missed. Gives the room of the smallest
 * workspace, if that saves a good part of `workspace`; else infinity. */
static wefft_status shrink(struct search *search, struct attempt attempt, int64_t workspace,
                           double *best)
{
    enum { TRIES = 5 };
    static const double margin = 0.95, worthwhile = 0.67;
    const int64_t *needs = search->needs;
    attempt.room =
        margin * (double)min64(search->limit, search->budget.allowance) / BUFFERS_OF_A_PART;
    attempt.sample = !attempt.in_place;
    *best = INFINITY;
    for (int i = 0; i < TRIES && !search->done; i++) {
        const int64_t before = needs[NEED_WORKSPACE];
        TRY(try_attempt(search, attempt));
        if ((double)needs[NEED_WORKSPACE] < worthwhile * (double)workspace) {
            workspace = needs[NEED_WORKSPACE];
            *best = attempt.room;
        }
        const int64_t arrays = needs[NEED_ARRAYS],
                      spare = search->budget.allowance - needs[NEED_BUDGET];
        const int64_t limit = search->limit - needs[NEED_WORKSPACE] < spare
                                  ? search->limit
                                  : needs[NEED_WORKSPACE] + spare;
        const double share =
            (double)(limit - arrays) / (double)max64(1, needs[NEED_WORKSPACE] - arrays);
        if (i > 0 && needs[NEED_WORKSPACE] == before && share < 0.25) break;
        attempt.room *= margin * (share > 0 ? fmin(share, 0.9) : 0.5);
    }
    return WEFFT_OK;
}

static wefft_status search_in_place(struct search *search)
{
    const int64_t *needs = search->needs;
    double best = 0;
    TRY(try_extreme(search, (struct attempt){INFINITY, .in_place = true}));
    if (!*search->reason)
        strcpy(search->reason,
               !needs[NEED_FAILURE] && needs[NEED_WORKSPACE] > search->budget.allowance / 4 * 3
                   ? "it must hold a whole line of an axis that is real, is pruned or has a prime "
                     "factor above 31"
                   : BUDGET_PIECES_OBSTACLE);
    if (needs[NEED_FAILURE] || needs[NEED_BUDGET] > search->budget.allowance) return WEFFT_OK;
    TRY(shrink(search, (struct attempt){.in_place = true}, 0, &best));
    return try_extreme(search, (struct attempt){0, .in_place = true});
}

/* Planning every part on many ranks would take long, so there a refusal rests on samples. */
static wefft_status search_strictly(struct search *search)
{
    enum { FEW_RANKS = 16 };
    const bool sample = search->spec->ranks > FEW_RANKS;
    double best = 0;
    for (int many = 0; many < 2; many++) {
        TRY(shrink(search, (struct attempt){.many_parts = many}, 0, &best));
        TRY(try_extreme(search, (struct attempt){0, .many_parts = many, .sample = sample}));
    }
    return WEFFT_OK;
}

/* The default limit is only an aim. Where it is out of reach, parts must save a good deal. */
static wefft_status search_by_default(struct search *search)
{
    double best = 0;
    TRY(shrink(search, (struct attempt){.room = 0}, search->needs[NEED_WORKSPACE], &best));
    return search->done ? WEFFT_OK : try_attempt(search, (struct attempt){.room = best});
}

static wefft_status refuse(const struct search *search)
{
    const wefft_problem *problem = &search->spec->problem;
    const char *obstacle = search->spec->in_place.obstacle;
    if (search->least < INT64_MAX)
        return FAIL(WEFFT_UNSUPPORTED,
                    "workspace_limit is %" PRId64 ", but the least that would do is %" PRId64
                    " (%s)%s",
                    search->limit, search->least, text_of_size(search->least).text,
                    problem->in_place && !problem->low_memory ? "; low_memory may need less" : "");
    return FAIL(
        WEFFT_UNSUPPORTED,
        "low_memory allows %s beside the largest box of %s, but a rank needs %s, because %s",
        text_of_size(search->budget.allowance).text, text_of_size(search->budget.largest).text,
        text_of_size(search->budget_least).text, obstacle ? obstacle : search->reason);
}

static int64_t default_limit(const struct spec *spec)
{
    enum { BOXES = 3, SLACK = 32 << 20 };
    int64_t largest = 0;
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++)
        for (int rank = 0; rank < (spec->side[side].distribution.given ? spec->ranks : 1); rank++)
            largest = max64(largest, (int64_t)spec_box(spec, side, rank).bytes);
    return min64(saturating_mul(largest, BOXES), INT64_MAX - SLACK) + SLACK;
}

wefft_status limit_schedule_all(const struct spec *spec, const struct rank_context *context,
                                struct poll poll, struct schedule schedules[MOST_TASKS])
{
    const wefft_problem *problem = &spec->problem;
    const bool strict = problem->workspace_limit || problem->low_memory;
    struct search search = {spec,
                            context,
                            poll,
                            schedules,
                            budget_of(spec),
                            problem->workspace_limit ? problem->workspace_limit
                                                     : default_limit(spec),
                            .least = INT64_MAX,
                            .budget_least = INT64_MAX};
    memset(schedules, 0, MOST_TASKS * sizeof *schedules);
    if (!problem->low_memory) search.budget.allowance = INT64_MAX;
    if (problem->low_memory && !spec->in_place.obstacle) TRY(search_in_place(&search));
    TRY(try_extreme(&search, (struct attempt){.room = INFINITY}));
    if (search.done || (!strict && (spec_is_operator(spec) || spec->chirp.padded))) return WEFFT_OK;
    if (!strict) return search_by_default(&search);
    TRY(search_strictly(&search));
    return search.done ? WEFFT_OK : refuse(&search);
}
