/* A pass that runs in slices, while the host array that it reads arrives or the one that it writes
 * leaves. */
#ifndef WEFFT_EXECUTE_OVERLAP_H
#define WEFFT_EXECUTE_OVERLAP_H

#include "device/launch.h"
#include "execute/host_transfer.h"
#include "plan/pass/slices.h"

struct overlap {
    const struct step *step; /* of one pass; NULL for none */
    const struct host_transfer *transfer;
    struct slices slices;
    char *src, *dst; /* either may be NULL */
};

/* Stands in for launch_enqueue. */
wefft_status overlap_run(const struct overlap *overlap, const struct launch *launch,
                         const struct kernel_args *args, struct event **done);

#endif
