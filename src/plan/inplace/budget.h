/* What `low_memory` allows a rank beside the largest box of any rank. */
#ifndef WEFFT_PLAN_INPLACE_BUDGET_H
#define WEFFT_PLAN_INPLACE_BUDGET_H

#include "plan/schedule/schedule.h"
#include "tuning/tuning.h"

struct budget {
    const struct spec *spec;
    int64_t largest, allowance; /* in bytes: the largest box, and what may be added to it */
};

struct budget budget_of(const struct spec *spec);

#define BUDGET_PIECES_OBSTACLE "its pieces are too many for their size"
#define BUDGET_LINES_OBSTACLE \
    "it must hold a whole line of an axis that is real, is pruned or has a prime factor above 31"
#define BUDGET_GAPS_OBSTACLE "elements must change places in a box with gaps"

/* Why the problem cannot be done in place, or NULL. This looks at its boxes and formats. */
const char *budget_obstacle(const struct spec *spec);

/* The same for its intermediate arrays, which may leave some rank too little room for a scratch. */
const char *budget_intermediates_obstacle(const struct spec *spec);

/* Equal runs of reals in the caller's buffer. */
struct gaps {
    int64_t first, width, count, pitch;
};

/* The padding between the real rows of a caller's box that lies past the output box. That box may
 * end within the padding of a row, so the first row is listed apart. */
struct row_padding {
    struct gaps first_row, later_rows;
    int64_t bytes;
};

struct row_padding budget_row_padding(const struct spec *spec, int rank);

/* The values of each plane that a rank's scratch should hold at most. */
int64_t budget_scratch(const struct budget *budget, const struct tuning *tuning, int rank);

/* By how much a rank's buffer is larger than the largest box; less than 0 if it is smaller. */
int64_t budget_buffer_excess(const struct budget *budget, int rank);

#endif
