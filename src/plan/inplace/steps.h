/* Adding steps that work within BUFFER_RESULT and a small scratch. Addresses count values, and
 * those from SCRATCH on lie in the scratch. */
#ifndef WEFFT_PLAN_INPLACE_STEPS_H
#define WEFFT_PLAN_INPLACE_STEPS_H

#include "plan/inplace/budget.h"
#include "plan/pass/desc.h"
#include "plan/schedule/rank_context.h"

struct in_place {
    const struct spec *spec;
    const struct rank_context *context;
    struct budget budget;
    enum format format; /* of the values: of the modes, if it is a real transform */
    struct schedule *schedule;
    int64_t value_bytes; /* in one plane */
    int planes;
    int64_t scratch; /* values of each plane that the scratch should not pass */
    size_t scratch_buffer;
    bool named; /* whether `name` is still to be given to a step */
    char name[STEP_NAME_CAPACITY];
};

/* Starts a new scratch buffer, as later steps need nothing of what the old one holds. */
wefft_status in_place_renew_scratch(struct in_place *in_place);

/* Names the next step. Those after it continue it, until another is named. */
void in_place_announce(struct in_place *in_place, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The step is then filled in through LAST. */
wefft_status in_place_add_step(struct in_place *in_place, enum step_kind kind, int plane);

/* `whole` says that the pass takes the whole array, so that it may pair with a neighbour. */
wefft_status in_place_add_pass(struct in_place *in_place, struct pass_desc desc, bool whole);

/* Notes that the values below `end` are in use, if that is an address in the scratch. */
void in_place_occupy(struct in_place *in_place, int64_t end);

/* Adds a run to the last step, a STEP_MOVES. No run of a step may overlap another's source. */
wefft_status in_place_move(struct in_place *in_place, int64_t from, int64_t to, int64_t width);

/* Shares out the last step's moves to work-groups, or drops the step if it has none. */
void in_place_close_moves(struct in_place *in_place);

/* The work-groups that a run or a line of this width takes. */
int64_t in_place_slices(const struct in_place *in_place, int64_t width);

#endif
