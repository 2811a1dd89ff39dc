/* Permuting lines of equal length in place, along the cycles of the permutation. */
#ifndef WEFFT_PLAN_INPLACE_LINES_H
#define WEFFT_PLAN_INPLACE_LINES_H

#include "plan/inplace/steps.h"

enum { NO_SLOT = -1, MOST_SLOTS = 1 << 29 };

struct line_swap {
    struct slots slots;
    struct source_rule rule; /* any list of sources must be in the schedule already */
    int64_t repeats, stride; /* of arrays that are permuted alike; these have no spares */
    int64_t free_count;      /* values of the scratch that are free for the cuts */
};

/* Adds the slowest digit to a rule. */
void lines_add_digit(struct source_rule *rule, int64_t radix, int64_t weight);

wefft_status lines_add_steps(struct in_place *in_place, const struct line_swap *swap, int plane);

/* Adds the steps of every plane under a name of their own. */
wefft_status lines_swap(struct in_place *in_place, const struct line_swap *swap);

/* Whether lines are long enough to move fast, and few enough to be traced quickly. */
bool lines_are_suitable(const struct in_place *in_place, int64_t count, int64_t width);

#endif
