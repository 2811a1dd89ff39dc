/* A schedule's moves and tracks made ready for a device: their kernels and their tables. */
#ifndef WEFFT_DEVICE_SHUFFLER_H
#define WEFFT_DEVICE_SHUFFLER_H

#include "device/device.h"
#include "plan/schedule/schedule.h"

struct shuffler {
    struct device *device;
    int64_t value_bytes, items;
    struct kernel *do_moves[2], *follow_tracks[2]; /* for aligned values, and for unaligned ones */
    struct memory *moves, *tracks, *sources;
};

/* Free the shuffler even if this fails. */
wefft_status shuffler_prepare(struct device *device, const struct kernel_config *config,
                              const struct schedule *schedule, struct shuffler *shuffler);
void shuffler_free(struct runtime *runtime, struct shuffler *shuffler);

/* shuffler_prepare finds only those for aligned values. The others take complex values that are
 * aligned as their parts are. */
wefft_status shuffler_find_kernels(struct shuffler *shuffler, bool unaligned);

/* For a STEP_MOVES or a STEP_LINES, with the places of its plane. */
wefft_status shuffler_enqueue(const struct shuffler *shuffler, const struct step *step,
                              struct place buffer, struct place scratch, bool unaligned);

#endif
