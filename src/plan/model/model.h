/* A model of the time that a step takes, from its bytes and its messages. */
#ifndef WEFFT_PLAN_MODEL_MODEL_H
#define WEFFT_PLAN_MODEL_MODEL_H

#include "plan/schedule.h"

/* Refuses what is out of range, and fills in the defaults. */
wefft_status model_check_machine(wefft_machine *machine);

struct step_cost {
    int64_t device_bytes, node_bytes, network_bytes, messages;
    double seconds;
};

struct step_cost model_step(const struct step *step, const wefft_machine *machine,
                            wefft_precision precision);

#endif
