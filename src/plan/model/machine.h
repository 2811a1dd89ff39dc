/* A machine on paper, on which every route passes its proof. */
#ifndef WEFFT_PLAN_MODEL_MACHINE_H
#define WEFFT_PLAN_MODEL_MACHINE_H

#include "plan/limit.h"
#include "plan/schedule/timeline.h"

struct machine {
    wefft_machine given;                 /* with the defaults filled in */
    struct network network, overlapping; /* as in a transport */
    struct rank_context context;
};

/* Refuses what is out of range. Close it even if this fails. */
wefft_status machine_open(const wefft_machine *given, struct machine *machine);
void machine_close(struct machine *machine);

/* The tuning of the machine's devices. Refuses limits that are out of range. */
wefft_status machine_tuning(const struct machine *machine, wefft_precision precision,
                            struct tuning *tuning);

/* With no steps yet. Every rank of a node is taken to send as much over the network as this one. */
struct timeline machine_timeline(const struct machine *machine);

/* As limit_schedule_all, with this config on all ranks. Of the other ranks it asks only the first,
 * which seldom needs less than they do. */
wefft_status machine_schedule(struct machine *machine, struct kernel_config config,
                              const struct spec *spec, struct schedule schedules[MOST_TASKS]);

#endif
