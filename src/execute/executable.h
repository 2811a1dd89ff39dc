/* A schedule made ready for the device and for the routes. */
#ifndef WEFFT_EXECUTE_EXECUTABLE_H
#define WEFFT_EXECUTE_EXECUTABLE_H

#include "device/ghost_mover.h"
#include "device/launch.h"
#include "device/shuffler.h"
#include "exchange/direct/direct.h"
#include "exchange/pipeline.h"

struct prepared_step {
    const struct step *step;
    struct launch *launches; /* one for each pass */
    struct event **events;   /* room for one ahead of the passes, and one after each */
    struct receive_buffers receive_buffers[2]; /* of the first start of an exchange, by workspace */
    bool finds_vacated; /* the steps before it are done with the next exchange's receive buffer */
};

struct executable {
    LIST(struct prepared_step) steps;
    struct traffic traffic;
    struct exchange_state *states; /* one for each start */
    LIST(struct memory *) roots;
    struct shuffler shuffler;
    struct ghost_mover ghost_mover;
    unsigned buffers_used; /* a bit for each that is named by the caller's code on this rank */
};

/* `pattern` has the device, the config and the spec of all launches, and `tables` one for each
 * of the schedule's chirps. Free the executable even if this fails. */
wefft_status executable_prepare(const struct schedule *schedule, const struct network *network,
                                struct launch pattern, struct memory *const *tables,
                                struct executable *executable);
void executable_free(struct runtime *runtime, struct executable *executable);

#endif
