/* A schedule's moves and tracks made ready for a device: their kernels and their tables. */
#ifndef WEFFT_DEVICE_SHUFFLER_H
#define WEFFT_DEVICE_SHUFFLER_H

#include "device/launch.h"

struct shuffler {
    cl_kernel do_moves, follow_tracks;
    cl_mem moves, stops;
    int64_t items;
};

/* Free the shuffler even if this fails. */
wefft_status shuffler_prepare(struct device *device, const struct engine *engine,
                              const struct schedule *schedule, struct shuffler *shuffler);
void shuffler_free(struct shuffler *shuffler);

/* For a STEP_MOVES or a STEP_LINES, with the places of its plane. */
wefft_status shuffler_enqueue(const struct device *device, const struct shuffler *shuffler,
                              const struct step *step, struct place buffer, struct place scratch);

#endif
