/* The time of each of wefft's steps, in copies of the input array. wefft waits after a step that it
 * times, so the copy is timed with a wait too. Each time is the least of several on rank 0. */
#include <math.h>
#include <stdlib.h>

#include "peer.h"

enum { RUNS = 7 };

static bool time_copy(struct entry *entry, double *least)
{
    const struct memory_ops *memory = entry->peer->memory;
    const size_t bytes = entry->box[INPUT].bytes;
    bool well =
        (entry_has(entry, RETURNED) || memory->allocate(entry, bytes, &entry->array[RETURNED])) &&
        memory->wait(entry);
    *least = INFINITY;
    for (int run = 0; run < RUNS && well; run++) {
        const double start = MPI_Wtime();
        well = memory->copy(entry, entry->array[INPUT], entry->array[RETURNED], bytes) &&
               memory->wait(entry);
        *least = fmin(*least, MPI_Wtime() - start);
    }
    return well;
}

static bool show_direction(struct entry *entry, enum array from, double copy, bool speaks)
{
    wefft_plan *plan = *(wefft_plan **)entry->state;
    const wefft_direction direction = from == INPUT ? WEFFT_FORWARD : WEFFT_BACKWARD;
    const size_t steps = wefft_plan_step_count(plan, direction);
    double *least = calloc(2 * steps + 1, sizeof *least), total = 0;
    if (!least) exit(EXIT_FAILURE);
    bool well = true;
    for (int run = 0; run < RUNS && well; run++) {
        well = entry_execute_wefft(entry, from, least + steps);
        for (size_t step = 0; step < steps; step++)
            if (run == 0 || least[steps + step] < least[step]) least[step] = least[steps + step];
    }
    for (size_t step = 0; step < steps; step++)
        total += least[step];
    if (well && speaks) {
        printf("  %-8s %.2f copies of %.4g ms", from == INPUT ? "forward" : "backward",
               total / copy, 1e3 * copy);
        for (size_t step = 0; step < steps; step++)
            printf(" | %s: %.2f", wefft_plan_step_name(plan, direction, step), least[step] / copy);
        putchar('\n');
    }
    free(least);
    return well;
}

void steps_show(struct entry *entry)
{
    int rank = 0;
    double copy = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const bool well =
        entry_agree(entry, time_copy(entry, &copy)) &&
        show_direction(entry, INPUT, copy, rank == 0) &&
        (!entry_has(entry, RETURNED) || show_direction(entry, OUTPUT, copy, rank == 0));
    if (!well && rank == 0) printf("  no steps: %s\n", entry->note);
    fflush(stdout);
}
