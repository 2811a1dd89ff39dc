/* A model of the time that a step takes, from its bytes and its messages. */
#ifndef WEFFT_PLAN_MODEL_MODEL_H
#define WEFFT_PLAN_MODEL_MODEL_H

#include "plan/model/machine.h"

struct step_cost {
    int64_t node_bytes, network_bytes, messages;
    double seconds;
};

void model_add_step(const struct step *step, const struct machine *machine, struct step_cost *cost);

#endif
