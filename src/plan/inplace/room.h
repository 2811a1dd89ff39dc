/* What all in-place steps are planned in: the caller's buffer, and a little scratch. */
#ifndef WEFFT_PLAN_INPLACE_ROOM_H
#define WEFFT_PLAN_INPLACE_ROOM_H

#include "plan/draft.h"

struct room {
    const struct engine *engine;
    struct schedule *schedule;
    int64_t value_bytes; /* in one plane */
    int planes;
    int64_t scratch; /* values of each plane that the scratch should not pass */
    bool named;      /* whether `name` is still to be given to a step */
    char name[STEP_NAME_ROOM];
};

/* Names the next step, apart from what rides on it. Those after it continue it, until another is
 * named. */
void room_announce(struct room *room, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds a step from the caller's buffer to the same, to be filled in through LAST. */
wefft_status room_add_step(struct room *room, enum step_kind kind, int plane);

/* Adds the step of a draft. Its addresses, like those of a move, may lie in the scratch. */
wefft_status room_add_pass(struct room *room, struct draft draft);

/* Notes that the values below `end` are in use, if that is an address in the scratch. */
void room_occupy(struct room *room, int64_t end);

/* Adds a run to the last step, a STEP_MOVES. No run of a step may overlap another's source. */
wefft_status room_move(struct room *room, int64_t from, int64_t to, int64_t width);

/* Shares out the last step's moves to work-groups, or drops the step if it has none. */
void room_close_moves(struct room *room);

/* The work-groups that a run or a line of this width takes. */
int64_t room_slices(const struct room *room, int64_t width);

#endif
