/* The sums and maxima that the work-groups of an operator's pointwise pass leave behind, brought
 * together.
 */
#ifndef WEFFT_DEVICE_REDUCER_H
#define WEFFT_DEVICE_REDUCER_H

#include "device/launch.h"

struct reducer {
    struct kernel *kernel; /* the device's */
    struct memory *folded;
};

/* Does nothing if the function reports nothing. Free it even if this fails. */
wefft_status reducer_prepare(struct device *device, const struct spec *spec,
                             struct reducer *reducer);
void reducer_free(struct runtime *runtime, struct reducer *reducer);

/* Waits for the queue, and takes a launch's sums, and then its maxima, into `totals`. */
wefft_status reducer_collect(const struct reducer *reducer, const struct launch *launch,
                             double *totals);

#endif
