/* Permuting lines of equal length in place, along the cycles of the permutation. */
#ifndef WEFFT_PLAN_INPLACE_LINES_H
#define WEFFT_PLAN_INPLACE_LINES_H

#include "plan/inplace/steps.h"

/* Slots for lines. The first `spares` lie in the scratch, and the others in the buffer. */
struct slots {
    int64_t count, width;
    int64_t spares, spare_address, address; /* of the first of each kind */
};

static inline int64_t slot_address(const struct slots *slots, int64_t slot)
{
    return slot < slots->spares ? slots->spare_address + slot * slots->width
                                : slots->address + (slot - slots->spares) * slots->width;
}

enum { NO_SLOT = -1 };

struct line_swap {
    struct slots slots;
    int64_t *source;                  /* for each slot: whose line it gets, or NO_SLOT */
    int64_t repeats, stride;          /* of arrays that are permuted alike; these have no spares */
    int64_t free_address, free_count; /* values of the scratch that nothing else needs */
};

/* Sets `source` to NO_SLOT throughout. Free it, or call lines_finish. */
wefft_status lines_open(struct line_swap *swap);

wefft_status lines_add_steps(struct in_place *in_place, const struct line_swap *swap, int plane);

/* Adds the steps of every plane under a name of their own, and frees `source`. */
wefft_status lines_finish(struct in_place *in_place, const struct line_swap *swap);

/* Whether lines are long enough to move fast, and few enough for their table to be small. */
bool lines_are_suitable(const struct in_place *in_place, int64_t count, int64_t width);

#endif
