/* Running one step of a schedule. */
#ifndef WEFFT_EXECUTE_STEPS_H
#define WEFFT_EXECUTE_STEPS_H

#include "execute/execution.h"

/* One execution under way. Once `status` holds a failure, the rank leaves its device alone, but
 * still takes part in all that is collective. */
struct run {
    const wefft_plan *plan;
    const struct execution *execution;
    const struct executable *executable;
    struct transport *transport;
    struct runtime *runtime;
    struct shift shift; /* while a series of steps is repeated */
    struct pipeline pipeline;

    /* The first start of the latest exchange, and where the direct peers want its pieces. */
    const struct prepared_step *opener;
    struct place peers[MAX_DIRECT];
    struct event *vacated; /* after this, peers may store into the next receive buffer */
    size_t barriers;       /* that have been captured */
    wefft_status status;
};

/* ---- local_steps.c ---- */

struct place run_place(const struct run *run, const struct step *step, enum operand operand);
struct kernel_args run_args(const struct run *run, const struct step *step);
wefft_status run_passes(const struct run *run, const struct prepared_step *prepared,
                        const struct kernel_args *args);
void run_local(struct run *run, struct prepared_step *prepared);
void run_shuffle(struct run *run, struct prepared_step *prepared);

/* ---- exchange_steps.c ---- */

void run_mark_vacated(struct run *run);

/* Collective. Enqueues all that the device must do to send. */
void run_start(struct run *run, struct prepared_step *prepared);

/* Collective. Completes the oldest start that is under way. */
void run_wait(struct run *run, struct prepared_step *wait);

/* Frees the events of all starts, after the last wait. */
void run_drop_events(struct run *run);

#endif
