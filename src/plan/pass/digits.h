/* Cutting a length into digits, each short enough for one pass. */
#ifndef WEFFT_PLAN_PASS_DIGITS_H
#define WEFFT_PLAN_PASS_DIGITS_H

#include "tuning/tile.h"

struct digits {
    int count;
    int64_t length[MAX_LOOPS];
    double cost; /* in copies; infinite if there is no way */
};

/* The cheapest digits of a length that the radices suffice for. `along` says that the axis is
 * contiguous on both sides of its passes, which lets a single pass take much longer lines. */
struct digits digits_choose(const struct kernel_config *config, int64_t n, bool along);

/* The same for passes that store where they load. The cost includes reversing the digits. */
struct digits digits_choose_in_place(const struct kernel_config *config, int64_t n, bool along);

/* Two axes in three passes, of which the second takes the last digit of one and the first of the
 * other. Half of that pass's cost goes to each. */
void digits_choose_joint(const struct kernel_config *config, int64_t n0, int64_t n1,
                         struct digits joint[2]);

#endif
