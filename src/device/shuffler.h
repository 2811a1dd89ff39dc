/* A schedule's moves and tracks made ready for a device: their kernels and their tables. */
#ifndef WEFFT_DEVICE_SHUFFLER_H
#define WEFFT_DEVICE_SHUFFLER_H

#include "device/device.h"
#include "plan/schedule.h"

struct shuffler {
    struct kernel *do_moves, *follow_tracks;
    struct memory *moves, *stops;
    int64_t items;
};

/* Free the shuffler even if this fails. */
wefft_status shuffler_prepare(struct device *device, const struct kernel_config *config,
                              const struct schedule *schedule, struct shuffler *shuffler);
void shuffler_free(struct runtime *runtime, struct shuffler *shuffler);

/* For a STEP_MOVES or a STEP_LINES, with the places of its plane. */
wefft_status shuffler_enqueue(struct runtime *runtime, const struct shuffler *shuffler,
                              const struct step *step, struct place buffer, struct place scratch);

#endif
