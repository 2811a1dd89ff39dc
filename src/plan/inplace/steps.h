/* What all in-place steps are planned in: the caller's buffer, and a little scratch. */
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
    bool named;      /* whether `name` is still to be given to a step */
    char name[STEP_NAME_CAPACITY];
};

/* Names the next step, apart from what is fused into it. Those after it continue it, until another
 * is named. */
void in_place_announce(struct in_place *in_place, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds a step from the schedule's home to the same, to be filled in through LAST. */
wefft_status in_place_add_step(struct in_place *in_place, enum step_kind kind, int plane);

/* Adds the step of a description. Its addresses, like those of a move, may lie in the scratch. */
wefft_status in_place_add_pass(struct in_place *in_place, struct pass_desc desc);

/* Lets the last step pair with a neighbour. It must be this pass, over the whole array. */
wefft_status in_place_offer_for_pair(struct in_place *in_place, const struct pass_desc *desc);

/* Makes the steps from `first_step` on a series, for the groups from `first_offset` on. */
void in_place_repeat(struct in_place *in_place, size_t first_step, size_t first_offset);

/* Copies the first elements of one buffer to another. */
wefft_status in_place_copy(struct in_place *in_place, enum buffer from, enum buffer to,
                           enum format format, int64_t count);

/* Notes that the values below `end` are in use, if that is an address in the scratch. */
void in_place_occupy(struct in_place *in_place, int64_t end);

/* Adds a run to the last step, a STEP_MOVES. No run of a step may overlap another's source. */
wefft_status in_place_move(struct in_place *in_place, int64_t from, int64_t to, int64_t width);

/* Shares out the last step's moves to work-groups, or drops the step if it has none. */
void in_place_close_moves(struct in_place *in_place);

/* The work-groups that a run or a line of this width takes. */
int64_t in_place_slices(const struct in_place *in_place, int64_t width);

#endif
