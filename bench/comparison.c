#include "comparison.h"

#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "helpers.h"
#include "judge.h"

struct lane {
    struct entry entry;
    bool well, planned;
    int burst, runs;
    double plan_seconds, times[MOST_RUNS];
};

static sigjmp_buf rescue;

static void on_crash(int number)
{
    siglongjmp(rescue, number);
}

/* A library that crashes in its planner has failed this case, and the others go on. */
static bool plan_guarded(struct entry *entry, bool *returned)
{
    static const int crashes[] = {SIGSEGV, SIGFPE, SIGABRT};
    enum { CRASHES = sizeof crashes / sizeof *crashes };
    const struct sigaction guard = {.sa_handler = on_crash};
    static struct sigaction before[CRASHES];
    volatile bool well = false;
    for (int i = 0; i < CRASHES; i++)
        sigaction(crashes[i], entry->peer->distributed ? NULL : &guard, &before[i]);
    if (sigsetjmp(rescue, 1) == 0) {
        well = entry->peer->plan(entry);
        *returned = true;
    }
    for (int i = 0; i < CRASHES; i++)
        sigaction(crashes[i], &before[i], NULL);
    return well || entry_fail(entry, "its planner crashed");
}

/* Collective. */
static bool all_well(struct lane *lane, bool well)
{
    lane->well = entry_agree(&lane->entry, well);
    return lane->well;
}

static bool admit(struct entry *entry)
{
    int ranks = 1;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    wefft_problem *problem = &entry->problem;
    if (!entry->peer->distributed && (ranks > 1 || problem->order != WEFFT_NATURAL))
        return entry_decline(entry, "it takes one rank and natural order");
    if (entry->peer->plain_only && (problem->kind != WEFFT_C2C || problem->batch > 1))
        return entry_decline(entry, "it runs only plain complex cases here");
    if (entry->peer->lacks_dct && problem->kind == WEFFT_R2R) problem->kind = WEFFT_R2C;
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++)
        entry_set_slab(entry, side, 0, 0, side_length(problem, side, 0));
    return entry->state || entry_fail(entry, "out of memory");
}

/* Collective. The time of one round trip on the slowest rank. */
static double time_burst(struct lane *lane)
{
    struct entry *entry = &lane->entry;
    const struct peer *peer = entry->peer;
    bool well = all_well(lane, peer->memory->wait(entry));
    const double start = MPI_Wtime();
    for (int i = 0; i < lane->burst && well; i++)
        well = peer->start(entry, INPUT) && peer->start(entry, OUTPUT);
    well = well && peer->memory->wait(entry);
    double seconds = (MPI_Wtime() - start) / lane->burst;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    all_well(lane, well);
    return seconds;
}

/* Short round trips are timed in bursts, so that the wait for the device is not what is measured.
 * That wait also inflates the first estimate of their time, so a second one follows. */
static void warm_up(struct lane *lane)
{
    const double burst_seconds = 0.008, longest_burst = 4096;
    lane->burst = 1;
    time_burst(lane);
    for (int estimate = 0; estimate < 2 && lane->well; estimate++) {
        lane->burst = (int)fmin(longest_burst, ceil(burst_seconds / time_burst(lane)));
        if (lane->burst == 1) break;
    }
}

static void enter(const struct comparison *comparison, const struct contender *contender,
                  struct lane *lane)
{
    struct entry *entry = &lane->entry;
    *entry = (struct entry){.peer = contender->peer,
                            .problem = comparison->problem,
                            .context = contender->context,
                            .state = calloc(1, contender->peer->state_bytes)};
    entry->problem.measure = contender->measure;
    if (!all_well(lane, admit(entry))) return;
    const double start = MPI_Wtime();
    if (!all_well(lane, plan_guarded(entry, &lane->planned))) return;
    lane->plan_seconds = MPI_Wtime() - start;
    if (all_well(lane, judge_deal(entry))) warm_up(lane);
}

/* The last timed round trip is the one that is checked. It may have destroyed its output, which one
 * more forward transform restores. The bounds tell wrong from right, and no more: one wrong element
 * among 2^28 exceeds them. */
static enum outcome verify(struct lane *lane, double *error)
{
    struct entry *entry = &lane->entry;
    const double bound = entry->problem.precision == WEFFT_F32 ? 2e-5 : 1e-13;
    double forward = 0, back = 0;
    if (!lane->well) return entry->declined ? DECLINED : FAILED;
    if (!all_well(lane, judge_returned(entry, &back)) ||
        !all_well(lane, entry->peer->start(entry, INPUT) && entry->peer->memory->wait(entry)) ||
        !all_well(lane, judge_output(entry, &forward)))
        return FAILED;
    *error = isnan(back) || back > forward ? back : forward;
    lane->well = (forward <= bound || entry_fail(entry, "WRONG forward transform")) &&
                 (back <= bound || entry_fail(entry, "WRONG round trip"));
    return lane->well ? TIMED : WRONG;
}

static void conclude(const struct comparison *comparison, struct lane *lane, struct record *record)
{
    record->outcome = verify(lane, &record->error);
    memcpy(record->note, lane->entry.note, NOTE_SIZE);
    if (!lane->well) return;
    if (lane->entry.problem.kind != comparison->problem.kind) record->outcome = SUBSTITUTED;
    record->median = median(lane->times, (size_t)lane->runs);
    record->least = lane->times[0];
    record->most = lane->times[lane->runs - 1];
}

static void announce(const struct lane *lane, const struct record *record)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank != 0) return;
    printf("%-26s %-10s ", record->name, record->contender);
    if (lane->well)
        printf("%#9.4g ms (%#.4g to %#.4g)%s, planned in %.1f s", 1e3 * record->median,
               1e3 * record->least, 1e3 * record->most,
               record->outcome == SUBSTITUTED ? " for the real FFT" : "", lane->plan_seconds);
    else
        printf("%s", record->note);
    printf(record->error != 0 ? ", error %.0e\n" : "\n", record->error);
    fflush(stdout);
}

static void leave(struct lane *lane)
{
    struct entry *entry = &lane->entry;
    if (lane->planned) entry->peer->release(entry);
    for (enum array array = INPUT; array < ARRAYS; array++)
        entry->peer->memory->free(entry, entry->array[array]);
    free(entry->state);
}

void comparison_run(const struct comparison *comparison, struct record *records)
{
    static struct lane lanes[MOST_CONTENDERS];
    struct lane *const end = lanes + comparison->count;
    memset(lanes, 0, comparison->count * sizeof *lanes);
    for (size_t i = 0; i < comparison->count; i++)
        enter(comparison, &comparison->contenders[i], &lanes[i]);
    for (int run = 0; run < comparison->runs; run++)
        for (struct lane *lane = lanes; lane < end; lane++)
            if (lane->well) lane->times[lane->runs++] = time_burst(lane);
    for (struct lane *lane = lanes; lane < end; lane++, records++) {
        conclude(comparison, lane, records);
        announce(lane, records);
        if (lane->well && comparison->show_steps && peer_is_wefft(lane->entry.peer))
            steps_show(&lane->entry);
        leave(lane);
    }
}
