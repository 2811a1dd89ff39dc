/* The device memory that a plan keeps beside its workspace. */
#ifndef WEFFT_PLAN_SCHEDULE_TABLES_H
#define WEFFT_PLAN_SCHEDULE_TABLES_H

#include "plan/schedule/schedule.h"

enum {
    LEVELS_OF_ROOTS = 2,
    ROOTS_IN_LEVELS = (LEVELS_OF_ROOTS << TWIDDLE_BITS) + 1,
    FOLDED_ROWS = 2048 /* to which the device reduces an operator's partial sums */
};

/* A table of `count` roots of unity; device/roots.c says what each kind holds. Passes that need the
 * same table share it. */
enum roots_kind { ROOTS_NONE, ROOTS_FLAT, ROOTS_LEVELLED, ROOTS_FOR_STAGES, ROOTS_FOR_SQUARES };
struct roots {
    int64_t kind, count, order;
    int64_t radix[MAX_STAGES], minor, row, points; /* for stages, as in the shape */
    int64_t side, step;                            /* for squares */
};

/* Fills in the `roots` of the schedule and of its passes. */
wefft_status tables_list_roots(struct schedule *schedule);

/* The work-groups of a pass's launch. */
int64_t pass_groups(const struct pass *pass);

int64_t tables_counter_bytes(const struct pass *leader);
int64_t tables_target_bytes(const struct pass *pass); /* that scatters */
int64_t tables_partial_bytes(const struct spec *spec, const struct pass *pointwise);
int64_t tables_folded_bytes(const struct spec *spec);

/* Those of the steps in place. */
int64_t tables_shuffle_bytes(const struct schedule *schedule);

/* All tables of a rank's schedules. `nests` is false if the runtime passes those by value. */
int64_t tables_bytes(const struct spec *spec, int rank, const struct schedule *schedules,
                     bool nests);

#endif
