/* The device memory that a plan keeps beside its workspace. */
#ifndef WEFFT_PLAN_SCHEDULE_TABLES_H
#define WEFFT_PLAN_SCHEDULE_TABLES_H

#include "plan/schedule/schedule.h"

enum {
    LEVELS_OF_ROOTS = 2,
    ROOTS_IN_LEVELS = (LEVELS_OF_ROOTS << TWIDDLE_BITS) + 1,
    FOLDED_ROWS = 2048 /* to which the device reduces an operator's partial sums */
};

/* The work-groups of a pass's launch. */
int64_t pass_groups(const struct pass *pass);

/* A convolution on chip has its chirp and the chirp's spectrum after the roots of its stages. */
static inline int64_t tables_stage_roots(const struct shape *shape)
{
    return shape_points(shape) ? 3 * shape->length : shape->length;
}

int64_t tables_counter_bytes(const struct pass *leader);
int64_t tables_target_bytes(const struct pass *pass); /* that scatters */
int64_t tables_partial_bytes(const struct spec *spec, const struct pass *middle);
int64_t tables_folded_bytes(const struct spec *spec);

/* All of it, for a rank's schedules: one for each task. Some runtimes keep no `nests`, as they pass
 * them by value. */
int64_t tables_bytes(const struct spec *spec, int rank, const struct schedule *schedules,
                     bool nests);

#endif
