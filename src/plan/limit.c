#include "plan/limit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "plan/overlap.h"
#include "plan/parts/operator.h"
#include "plan/parts/partition.h"
#include "plan/schedule/tables.h"

struct search {
    const struct spec *spec;
    const struct rank_context *context;
    struct poll poll;
    struct schedule *schedules;
    struct budget budget; /* without `low_memory`, its allowance is unlimited */
    int64_t limit;

    struct attempt last;
    int64_t needs[NEEDS]; /* of that attempt */
    bool done;            /* the schedules fit, or some rank has failed */
    int64_t least;        /* workspace, of the attempts that keep to the bound of `low_memory` */
    int64_t least_budget; /* of the other attempts */
    char reason[256];     /* why working in place has not met the bound */

    /* The best sample, and its workspace; its other parts may need more. A later sample has more
     * parts and is slower to plan in full, so it must save a tenth. */
    struct attempt sample;
    int64_t estimate;
};

/* ---- One attempt ---- */

/* Only rank 0 is asked, so that a plan on paper makes the same choice as a job. */
static wefft_status predict(const struct search *search, const struct rank_context *context,
                            int64_t needs[NEEDS])
{
    double total = 0, link = 0;
    if (context->rank != 0 || context->rates.link == 0) return WEFFT_OK;
    for (int i = 0; i < search->spec->tasks; i++)
        TRY(overlap_predict(context, &search->schedules[i], &total, &link));
    needs[NEED_NANOSECONDS] = (int64_t)fmin(1e9 * total, 1e18);
    needs[NEED_LINK_NANOSECONDS] = (int64_t)fmin(1e9 * link, 1e18);
    return WEFFT_OK;
}

/* Raises the needs to those of one rank's schedules, which stay in the search. */
static wefft_status add_needs(struct search *search, const struct rank_context *context,
                              struct attempt attempt)
{
    const struct spec *spec = search->spec;
    struct schedule *schedules = search->schedules;
    int64_t own[NEEDS] = {0};
    planner_free_all(schedules);
    wefft_status status = planner_schedule(spec, context, attempt, schedules);
    THEN(status, predict(search, context, own));
    const bool unsupported = status == WEFFT_UNSUPPORTED && (attempt.in_place || attempt.split > 1);
    for (int i = 0; i < spec->tasks; i++) {
        own[NEED_ARRAYS] = max64(own[NEED_ARRAYS], schedules[i].array_bytes);
        EACH (const struct step, step, schedules[i].steps)
            own[NEED_EXCHANGES] += step->kind == STEP_START;
    }
    own[NEED_NEGATED_EXCHANGES] = -own[NEED_EXCHANGES];
    own[NEED_WORKSPACE] = schedule_workspace_bytes(schedules);
    if (spec->problem.low_memory && status == WEFFT_OK)
        own[NEED_BUDGET] = own[NEED_WORKSPACE] +
                           budget_buffer_excess(&search->budget, context->rank) +
                           tables_bytes(spec, context->rank, schedules, true);
    own[NEED_FAILURE] = status == WEFFT_OK ? 0 : unsupported ? 1 : 2;
    if (unsupported && attempt.in_place)
        snprintf(search->reason, sizeof search->reason, "%s", error_text());
    for (int i = 0; i < NEEDS; i++)
        search->needs[i] = max64(search->needs[i], own[i]);
    return unsupported ? WEFFT_OK : status;
}

/* A sample that fits is planned again in full. */
static wefft_status try_attempt(struct search *search, struct attempt attempt)
{
    int64_t *needs = search->needs;
    search->last = attempt;
    memset(needs, 0, sizeof search->needs);
    needs[NEED_NEGATED_EXCHANGES] = INT64_MIN;
    if (search->poll.peer) TRY(add_needs(search, search->poll.peer, attempt));
    const wefft_status status = add_needs(search, search->context, attempt);
    if (search->poll.reduce) TRY(search->poll.reduce(search->poll.state, needs));
    TRY(status);
    if (!needs[NEED_FAILURE] && needs[NEED_EXCHANGES] != -needs[NEED_NEGATED_EXCHANGES])
        return FAIL(WEFFT_UNSUPPORTED,
                    "a fault in wefft: the ranks have planned different exchanges");
    const bool fits = !needs[NEED_FAILURE] && needs[NEED_WORKSPACE] <= search->limit &&
                      needs[NEED_BUDGET] <= search->budget.allowance;
    search->done = fits || needs[NEED_FAILURE] == 2;
    if (!attempt.sample || !fits) return WEFFT_OK;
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
    if (needs[NEED_BUDGET] > search->budget.allowance) {
        search->least_budget = min64(search->least_budget, needs[NEED_BUDGET]);
    } else if (!search->last.sample) {
        search->least = min64(search->least, needs[NEED_WORKSPACE]);
    } else if (needs[NEED_WORKSPACE] < search->estimate - search->estimate / 10) {
        search->sample = attempt;
        search->estimate = needs[NEED_WORKSPACE];
    }
    return WEFFT_OK;
}

/* ---- The search ---- */

/* Each try shrinks the room by as much as the last has missed. If the limit is only an `aim` and
 * stays out of reach, parts are kept only where they save a good deal. */
static wefft_status shrink(struct search *search, struct attempt attempt, bool aim)
{
    enum { TRIES = 5 };
    static const double margin = 0.95, worthwhile = 0.67;
    const int64_t *needs = search->needs, allowance = search->budget.allowance;
    struct attempt best = {.room = INFINITY};
    int64_t least = needs[NEED_WORKSPACE];
    attempt.room = margin * (double)min64(search->limit, allowance) / BUFFERS_OF_A_PART;
    attempt.sample = !attempt.in_place;
    for (int i = 0; i < TRIES && !search->done; i++) {
        const int64_t before = needs[NEED_WORKSPACE];
        TRY(try_attempt(search, attempt));
        const int64_t workspace = needs[NEED_WORKSPACE], arrays = needs[NEED_ARRAYS];
        if ((double)workspace < worthwhile * (double)least) {
            least = workspace;
            best.room = attempt.room;
        }
        const int64_t limit = min64(search->limit, workspace - needs[NEED_BUDGET] + allowance);
        const double fraction = (double)(limit - arrays) / (double)max64(1, workspace - arrays);
        if (i > 0 && workspace == before && fraction < 0.25) break;
        attempt.room *= margin * (fraction > 0 ? fmin(fraction, 0.9) : 0.5);
    }
    return aim && !search->done ? try_attempt(search, best) : WEFFT_OK;
}

static wefft_status search_in_place(struct search *search)
{
    const int64_t *needs = search->needs, allowance = search->budget.allowance;
    TRY(try_extreme(search, (struct attempt){INFINITY, .in_place = true}));
    const bool lines = !needs[NEED_FAILURE] && needs[NEED_WORKSPACE] > allowance / 4 * 3;
    if (!*search->reason)
        text_append(search->reason, sizeof search->reason, "%s",
                    lines ? BUDGET_LINES_OBSTACLE : BUDGET_PIECES_OBSTACLE);
    if (needs[NEED_FAILURE] || needs[NEED_BUDGET] > allowance) return WEFFT_OK;
    TRY(shrink(search, (struct attempt){.in_place = true}, false));
    return try_extreme(search, (struct attempt){0, .in_place = true});
}

static wefft_status refuse(const struct search *search)
{
    const wefft_problem *problem = &search->spec->problem;
    const char *hint =
        problem->in_place && !problem->low_memory ? "; low_memory may need less" : "";
    const char *obstacle = search->spec->in_place.obstacle;
    const int64_t least = min64(search->least, search->estimate);
    if (least < INT64_MAX)
        return FAIL(WEFFT_UNSUPPORTED,
                    "workspace_limit is %" PRId64 ", but the least that would do is %s%" PRId64
                    " (%s)%s",
                    search->limit, least < search->least ? "estimated at " : "", least,
                    text_of_size(least).text, hint);
    return FAIL(
        WEFFT_UNSUPPORTED,
        "low_memory allows %s beside the largest box of %s, but a rank needs %s, because %s",
        text_of_size(search->budget.allowance).text, text_of_size(search->budget.largest).text,
        text_of_size(search->least_budget).text, obstacle ? obstacle : search->reason);
}

/* Pairs are not worth an attempt of their own under a limit of less than one box, which they would
 * hardly ever meet. */
static bool may_pair_on_all_ranks(const struct search *search)
{
    const struct rank_context *context = search->context;
    return context->ranks > 1 && !context->mixed && config_pairs(&context->config) &&
           search->limit >= search->budget.largest;
}

/* For the fewest parts that fit. */
static wefft_status search_parts(struct search *search)
{
    enum { FEW_RANKS = 16, MANY_RANKS = 4096 };
    const struct spec *spec = search->spec;

    /* The search starts from the plain plan, unless that was the last attempt anyway. */
    const struct attempt last = search->last;
    if (isfinite(last.room) || last.split > 1 || last.together)
        TRY(try_extreme(search, (struct attempt){.room = INFINITY}));
    const bool strict = spec->problem.workspace_limit || spec->problem.low_memory;
    if (!strict && (spec_is_operator(spec) || spec->chirp.padded)) return WEFFT_OK;

    /* A pair needs no intermediate array, and even a slow one is better than more exchanges. */
    if (may_pair_on_all_ranks(search))
        TRY(try_extreme(search, (struct attempt){INFINITY, .pairs_unaligned = true}));
    if (!strict) return shrink(search, (struct attempt){.room = 0}, true);

    for (int many = 0; many < 2; many++) {
        const struct attempt smallest = {0, .many_parts = many, .sample = spec->ranks > FEW_RANKS};
        TRY(shrink(search, smallest, false));
        TRY(try_extreme(search, smallest));
    }

    /* Planning every part takes long, so only the best sample is planned in full. On very many
     * ranks even that would take seconds, and a refusal only gives the estimate. */
    if (search->estimate < search->least && spec->ranks <= MANY_RANKS) {
        search->sample.sample = false;
        search->estimate = INT64_MAX;
        TRY(try_extreme(search, search->sample));
    }
    return search->done ? WEFFT_OK : refuse(search);
}

/* A halo has only one schedule, and no default limit. */
static wefft_status try_halo(struct search *search)
{
    if (!search->spec->problem.workspace_limit) search->limit = INT64_MAX;
    search->budget.allowance = INT64_MAX / 2;
    TRY(try_extreme(search, (struct attempt){.room = INFINITY}));
    return search->done ? WEFFT_OK : refuse(search);
}

/* Pairing the pass that packs an exchange saves a trip through memory. But the pair's blocks may
 * take more workspace than it frees, so it has an attempt of its own. */
static wefft_status try_with_pairs_first(struct search *search, struct attempt attempt)
{
    struct attempt paired = attempt;
    paired.pairs_scatters = true;
    if (isinf(attempt.room) && may_pair_on_all_ranks(search)) TRY(try_extreme(search, paired));
    return try_extreme(search, attempt);
}

/* ---- Overlap ---- */

static void swap_schedules(struct schedule *one, struct schedule *other)
{
    for (int i = 0; i < MOST_TASKS; i++) {
        const struct schedule held = one[i];
        one[i] = other[i];
        other[i] = held;
    }
}

struct choice {
    struct split_counts counts;
    struct schedule best[MOST_TASKS];
    double least; /* of the times so far; infinite until some schedules have fitted */
};

/* Takes the schedules of the last attempt if they are now the best. Returns their time, which is
 * infinite if they do not fit. */
static double consider(struct search *search, struct choice *choice)
{
    if (!search->done || search->needs[NEED_FAILURE]) return INFINITY;
    const double time = (double)max64(1, search->needs[NEED_NANOSECONDS]);
    if (time > choice->counts.tolerance * choice->least) return time;
    swap_schedules(choice->best, search->schedules);
    choice->least = fmin(choice->least, time);
    return time;
}

/* More parts never shorten the link's time, and each doubling gains less than the last. Either can
 * end the search early. */
static wefft_status try_counts(struct search *search, struct attempt attempt, struct choice *choice)
{
    const struct split_counts counts = choice->counts;
    const int64_t *needs = search->needs;
    double with_half = INFINITY;
    attempt.overlaps = true;
    for (attempt.split = counts.fewest; attempt.split <= counts.most; attempt.split *= 2) {
        if (needs[NEED_FAILURE] == 2 ||
            (double)needs[NEED_LINK_NANOSECONDS] > counts.tolerance * choice->least)
            break;
        search->done = false;
        TRY(try_with_pairs_first(search, attempt));
        const double time = consider(search, choice);
        if (isfinite(time) && time > counts.tolerance * with_half) break;
        with_half = time;
    }
    return WEFFT_OK;
}

/* Splits the attempt into ever more parts, and leaves the search with the best schedules that fit.
 * Those that it has already compete too. */
static wefft_status try_to_overlap(struct search *search, struct attempt attempt)
{
    struct choice choice = {overlap_counts(search->spec, search->context, attempt),
                            .least = INFINITY};
    consider(search, &choice);
    const wefft_status status = try_counts(search, attempt, &choice);
    if (isfinite(choice.least)) {
        swap_schedules(choice.best, search->schedules);
        search->done = true;
    }
    planner_free_all(choice.best);
    return status;
}

wefft_status limit_schedule_all(const struct spec *spec, const struct rank_context *context,
                                struct poll poll, struct schedule schedules[MOST_TASKS])
{
    enum { BOXES = 3, SLACK = 32 << 20 };
    const wefft_problem *problem = &spec->problem;
    const bool is_operator = spec_is_operator(spec);
    struct search search = {spec, context, poll, schedules, .budget = budget_of(spec)};
    const int64_t box = max64(search.budget.largest, is_operator ? operator_grid_bytes(spec) : 0);
    search.least = search.least_budget = search.estimate = INT64_MAX;
    search.limit = problem->workspace_limit;
    if (!search.limit) search.limit = min64(box, INT64_MAX / 4) * BOXES + SLACK;
    if (!problem->low_memory) search.budget.allowance = INT64_MAX / 2;
    memset(schedules, 0, MOST_TASKS * sizeof *schedules);
    if (spec->is_halo) return try_halo(&search);
    if (problem->low_memory && !spec->in_place.obstacle) TRY(search_in_place(&search));
    if (search.done) return WEFFT_OK;

    /* On several ranks, the fastest plan has as few exchanges as can be, and overlaps them. */
    const struct attempt whole = {INFINITY, .together = is_operator && spec->ranks > 1};
    struct attempt first = overlap_first_attempt(spec, context, whole);
    TRY(try_with_pairs_first(&search, first));

    /* Another count leaves other gaps between the buffers. */
    first.split /= 2;
    if (first.split > 1) TRY(try_extreme(&search, first));
    if (!first.overlaps) TRY(try_to_overlap(&search, whole));
    if (search.done) return WEFFT_OK;

    /* The parts that fit may still do so if each is split. */
    TRY(search_parts(&search));
    const bool tried = isinf(search.last.room) && !is_operator;
    return search.done && !tried ? try_to_overlap(&search, search.last) : WEFFT_OK;
}
