#include "comparison.h"

#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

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
    return well || entry_refuse(entry, "its planner crashed");
}

/* Collective. */
static bool all_well(struct lane *lane, bool well)
{
    int all = well;
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    lane->well = all || entry_refuse(&lane->entry, "it failed on another rank");
    return lane->well;
}

static bool admit(struct entry *entry)
{
    int ranks = 1;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    entry_set_slab(entry, WEFFT_INPUT, 0, 0, entry->problem.n[0]);
    entry_set_slab(entry, WEFFT_OUTPUT, 0, 0, entry->problem.n[0]);
    if (!entry->peer->distributed && (ranks > 1 || entry->problem.order != WEFFT_NATURAL))
        return entry_refuse(entry, "it takes one rank and natural order");
    return entry->state || entry_refuse(entry, "out of memory");
}

static bool finish(struct entry *entry)
{
    if (entry->peer->wait) return entry->peer->wait(entry);
    return entry_check(entry, clFinish(wefft_context_queue(entry->context)), "clFinish");
}

/* Collective. The time of one transform on the slowest rank. */
static double time_burst(struct lane *lane)
{
    struct entry *entry = &lane->entry;
    all_well(lane, finish(entry));
    const double start = MPI_Wtime();
    bool well = lane->well;
    for (int i = 0; i < lane->burst && well; i++)
        well = entry->peer->start(entry);
    well = well && finish(entry);
    double seconds = (MPI_Wtime() - start) / lane->burst;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    all_well(lane, well);
    return seconds;
}

/* Short transforms are timed in bursts, so that the wait for the device is not what is measured.
 * The two transforms that find their length also warm up. */
static void enter(const struct comparison *comparison, const struct contender *contender,
                  struct lane *lane)
{
    const double burst_seconds = 0.01, longest_burst = 64;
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
    if (!all_well(lane, judge_deal(comparison->judge, entry))) return;
    lane->burst = 1;
    time_burst(lane);
    if (lane->well) lane->burst = (int)fmin(longest_burst, ceil(burst_seconds / time_burst(lane)));
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The result of the last timed transform is the one that is checked. The bounds tell wrong from
 * right, and no more: one wrong element among 2^28 exceeds them. */
static void conclude(const struct comparison *comparison, struct lane *lane, struct record *record)
{
    struct entry *entry = &lane->entry;
    const double bound = comparison->problem.precision == WEFFT_F32 ? 2e-5 : 1e-13;
    double error = 0;
    if (lane->well && all_well(lane, judge_error(comparison->judge, entry, &error))) {
        record->error = error;
        lane->well = error <= bound || entry_refuse(entry, "WRONG result");
    }
    snprintf(record->note, sizeof record->note, "%s", lane->well ? "ok" : entry->note);
    if (!lane->well) return;
    qsort(lane->times, (size_t)lane->runs, sizeof *lane->times, by_value);
    record->median = lane->times[lane->runs / 2];
    record->least = lane->times[0];
    record->most = lane->times[lane->runs - 1];
}

static void announce(const struct lane *lane, const struct record *record)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank != 0) return;
    printf("%-20s %-10s ", record->name, record->contender);
    if (lane->well)
        printf("%9.3f ms (%.3f to %.3f), planned in %.1f s", 1e3 * record->median,
               1e3 * record->least, 1e3 * record->most, lane->plan_seconds);
    else
        printf("%s", record->note);
    printf(record->error != 0 ? ", error %.0e\n" : "\n", record->error);
    fflush(stdout);
}

static void leave(struct lane *lane)
{
    struct entry *entry = &lane->entry;
    if (lane->planned) entry->peer->release(entry);
    wefft_buffer_destroy(entry->context, entry->buffer[WEFFT_INPUT]);
    wefft_buffer_destroy(entry->context, entry->buffer[WEFFT_OUTPUT]);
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
        if (lane->well && comparison->show_steps && lane->entry.peer->show_steps)
            lane->entry.peer->show_steps(&lane->entry);
        leave(lane);
    }
}
