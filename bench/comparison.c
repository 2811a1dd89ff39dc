#include "comparison.h"

#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "helpers.h"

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

static bool admit(struct entry *entry, const struct reference *reference)
{
    int ranks = 1;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (!entry->peer->distributed && (ranks > 1 || entry->problem.order != WEFFT_NATURAL))
        return entry_decline(entry, "it takes one rank and natural order");
    if (case_features(entry->asked) & ~entry->peer->features)
        return entry_decline(entry, "it runs no such case here");
    if (reference && !reference->well)
        return (reference->declined ? entry_decline : entry_fail)(entry, reference->note);
    return entry_fits(entry);
}

static bool is_operator(const struct entry *entry)
{
    return entry->asked->pointwise.function != NULL;
}

/* Collective. The time of one round trip, or execution, on the slowest rank. An operator in place
 * has overwritten its input, and gets it again before the clock starts. */
static double time_burst(struct lane *lane)
{
    struct entry *entry = &lane->entry;
    const struct peer *peer = entry->peer;
    const bool returns = entry_has(entry, RETURNED),
               refills = is_operator(entry) && entry->problem.in_place;
    bool well = (!refills || judge_apply(entry, INPUT, SWEEP_FILL)) &&
                all_well(lane, peer->memory->wait(entry));
    const double start = MPI_Wtime();
    for (int i = 0; i < lane->burst && well; i++)
        well = peer->start(entry, INPUT) && (!returns || peer->start(entry, OUTPUT));
    well = well && peer->memory->wait(entry);
    double seconds = (MPI_Wtime() - start) / lane->burst;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    all_well(lane, well);
    return seconds;
}

/* Short round trips are timed in bursts, so that the wait for the device is not what is measured.
 * That wait also inflates the first estimate of their time, so a second one follows. Operators
 * are timed one by one. */
static void warm_up(struct lane *lane)
{
    const double burst_seconds = 0.008, longest_burst = 4096;
    lane->burst = 1;
    time_burst(lane);
    for (int estimate = 0; estimate < 2 && lane->well && !is_operator(&lane->entry); estimate++) {
        lane->burst = (int)fmin(longest_burst, ceil(burst_seconds / time_burst(lane)));
        if (lane->burst == 1) break;
    }
}

static void enter(const struct comparison *comparison, const struct contender *contender,
                  struct lane *lane)
{
    struct entry *entry = &lane->entry;
    wefft_context *context = contender_open(contender, comparison->asked->tuning);
    if (!entry_open(entry, contender->peer, context, comparison->asked)) return;
    entry->problem.measure = contender->measure;
    if (!all_well(lane, admit(entry, comparison->reference))) return;
    const double start = MPI_Wtime();
    if (!all_well(lane, plan_guarded(entry, &lane->planned))) return;
    lane->plan_seconds = MPI_Wtime() - start;
    if (all_well(lane, judge_deal(entry))) warm_up(lane);
}

/* The last timed run is the one that is checked. A round trip may have destroyed its output, and
 * runs in place their input, so these take one more execution. */
static enum outcome verify(struct lane *lane, const struct reference *reference, double *error)
{
    struct entry *entry = &lane->entry;
    if (!lane->well) return entry->declined ? DECLINED : FAILED;
    const struct checksum *wanted = reference && !entry->substituted ? reference->checksums : NULL;
    const bool returns = entry_has(entry, RETURNED), in_place = entry->problem.in_place;
    const double bound = judge_bound(entry);
    double forward = 0, back = 0;
    if (!all_well(lane, !returns || judge_error(entry, RETURNED, wanted, &back)) ||
        !all_well(lane, !in_place || judge_deal(entry)) ||
        !all_well(lane, !(returns || in_place) || (entry->peer->start(entry, INPUT) &&
                                                   entry->peer->memory->wait(entry))) ||
        !all_well(lane, judge_error(entry, OUTPUT, wanted, &forward)))
        return FAILED;
    *error = isnan(back) || back > forward ? back : forward;
    lane->well = (forward <= bound || entry_fail(entry, "WRONG output")) &&
                 (back <= bound || entry_fail(entry, "WRONG round trip"));
    return lane->well ? TIMED : WRONG;
}

static void conclude(const struct comparison *comparison, struct lane *lane, struct record *record)
{
    record->outcome = verify(lane, comparison->reference, &record->error);
    memcpy(record->note, lane->entry.note, NOTE_SIZE);
    if (!lane->well) return;
    if (lane->entry.substituted) record->outcome = SUBSTITUTED;
    if (peer_is_wefft(lane->entry.peer))
        snprintf(record->note, NOTE_SIZE, "workspace %.1f MiB",
                 (double)lane->entry.workspace_bytes * 0x1p-20);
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
        printf("%#9.4g ms (%#.4g to %#.4g)%s, planned in %.1f s%s", 1e3 * record->median,
               1e3 * record->least, 1e3 * record->most,
               record->outcome == SUBSTITUTED ? " for the plain FFT" : "", lane->plan_seconds,
               *record->note ? ", " : "");
    printf("%s", record->note);
    printf(record->error != 0 ? ", error %.0e\n" : "\n", record->error);
    fflush(stdout);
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
        entry_close(&lane->entry, lane->planned);
        contender_close(&comparison->contenders[lane - lanes], lane->entry.context);
    }
}
