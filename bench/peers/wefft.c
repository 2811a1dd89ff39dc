#include <stdlib.h>

#include "../peer.h"

static wefft_plan *plan_of(const struct entry *entry)
{
    return *(wefft_plan **)entry->state;
}

static bool plan(struct entry *entry)
{
    if (!entry_check_wefft(entry, wefft_plan_create(entry->context, &entry->problem, entry->state)))
        return false;
    wefft_plan_box(plan_of(entry), WEFFT_INPUT, &entry->box[WEFFT_INPUT]);
    wefft_plan_box(plan_of(entry), WEFFT_OUTPUT, &entry->box[WEFFT_OUTPUT]);
    return entry_allocate(entry);
}

static bool execute(struct entry *entry, double *step_seconds)
{
    wefft_execution execution = {.direction = WEFFT_FORWARD,
                                 .src = entry->buffer[WEFFT_INPUT],
                                 .dst = entry->buffer[WEFFT_OUTPUT]};
    execution.step_seconds = step_seconds;
    return entry_check_wefft(entry, wefft_execute_with(plan_of(entry), &execution));
}

static bool start(struct entry *entry)
{
    return execute(entry, NULL);
}

static void release(struct entry *entry)
{
    wefft_plan_destroy(plan_of(entry));
}

/* The least time of each step on rank 0, with a wait after each. */
static void show_steps(struct entry *entry)
{
    enum { RUNS = 5 };
    const size_t steps = wefft_plan_step_count(plan_of(entry), WEFFT_FORWARD);
    double *least = calloc(2 * steps + 1, sizeof *least), *seconds = least + steps;
    if (!least) exit(EXIT_FAILURE);
    for (int run = 0; run < RUNS && execute(entry, seconds); run++)
        for (size_t step = 0; step < steps; step++)
            if (run == 0 || seconds[step] < least[step]) least[step] = seconds[step];
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (size_t step = 0; step < steps && rank == 0; step++)
        printf("    %9.3f ms  %s\n", 1e3 * least[step],
               wefft_plan_step_name(plan_of(entry), WEFFT_FORWARD, step));
    free(least);
}

const struct peer peer_wefft = {.name = "wefft",
                                .device = CL_DEVICE_TYPE_ALL,
                                .distributed = true,
                                .state_bytes = sizeof(wefft_plan *),
                                .plan = plan,
                                .start = start,
                                .release = release,
                                .show_steps = show_steps};
