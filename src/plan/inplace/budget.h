/* What `low_memory` allows a rank beside the largest box of any rank. */
#ifndef WEFFT_PLAN_INPLACE_BUDGET_H
#define WEFFT_PLAN_INPLACE_BUDGET_H

#include "plan/schedule/schedule.h"
#include "tuning/tuning.h"

struct budget {
    const struct spec *spec;
    int64_t share, allowance; /* in bytes: the largest box, and what may be added to it */
};

struct budget budget_of(const struct spec *spec);

/* Why the problem cannot be done in place, or NULL. */
const char *budget_obstacle(const struct spec *spec);

/* Whether the boxes must keep their `bytes`, even if they cannot hold the intermediate layouts. */
bool budget_freezes_boxes(const struct spec *spec);

/* If so, the workspace in which a rank works instead; and else 0. */
int64_t budget_home_bytes(const struct spec *spec, int rank);

/* Equal runs of reals in the caller's buffer. */
struct gaps {
    int64_t first, width, count, pitch;
};

/* What a rank must save of the padding between the real rows of a caller's box: all that lies past
 * the output box. That may end within the padding of the first of those rows. */
struct row_padding {
    struct gaps first_row, later_rows;
    int64_t bytes;
};

struct row_padding budget_row_padding(const struct spec *spec, int rank);

/* Refuses a problem whose intermediate layouts leave some rank too little for its scratch. */
wefft_status budget_check_padding(const struct budget *budget);

/* The values of each plane that a rank's scratch should hold at most. */
int64_t budget_scratch(const struct budget *budget, const struct tuning *tuning, int rank);

/* Refuses a plan with `low_memory` if its schedules, one for each task, take more than that. */
wefft_status budget_check(const struct spec *spec, int rank, const struct schedule *schedules);

#endif
