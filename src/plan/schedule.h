/* A schedule: the steps that one rank takes to turn `src` into `dst`. */
#ifndef WEFFT_PLAN_SCHEDULE_H
#define WEFFT_PLAN_SCHEDULE_H

#include "base/list.h"
#include "plan/inplace/move.h"
#include "plan/layout.h"
#include "plan/nest.h"

enum buffer { BUFFER_NONE, BUFFER_SRC, BUFFER_DST, BUFFER_WORK, BUFFER_COUNT = BUFFER_WORK + 3 };

/* One kernel launch. */
struct pass {
    struct nest nest;
    int sign; /* of the exponents */
    double scale;
    bool mirrored;   /* it transposes squares in place; see plan/inplace/mirror.c */
    bool conjugates; /* the result, at the very end */
    size_t table;    /* of the schedule's, for RIDE_TABLE */
    size_t first_target, target_count; /* of its step's targets, if it scatters */
};

/* A piece that leaves through the host. It lies packed in the outbox, where passes from
 * `first_pass` on each complete another `pass_bytes` of it. */
struct send {
    int peer;
    int64_t offset, bytes;
    size_t first_pass;
    int64_t pass_bytes;
};

/* A piece that arrives through the host. Pieces between two ranks are listed in the same order
 * by both. */
struct receive {
    int peer;
    int64_t bytes;
    struct region region;
};

/* Bytes of the scratch that are copied to the scratch of the direct peer in `slot`. */
struct handover {
    int slot;
    int64_t offset, landing, bytes;
};

enum step_kind {
    STEP_LOCAL,
    STEP_EXCHANGE,

    /* In place, on one plane of `dst` and of the scratch, which is BUFFER_WORK. */
    STEP_MOVES,
    STEP_LINES, /* follows tracks */
    STEP_SWAP   /* one round of an exchange, from scratch to scratch; every rank takes it */
};

enum { STEP_NAME_ROOM = 96 };

/* A step reads the whole array from one buffer and leaves it in another, or in the same.
 * The passes of an exchange scatter: into this rank's and its direct peers' `to`, and into the
 * outbox for all others. Every rank takes every exchange, even with nothing to give or get. */
struct step {
    enum step_kind kind;
    enum buffer from, to, outbox;
    enum buffer spare; /* stands in for a `to` that peers cannot reach, and is copied there */
    int64_t bytes, outbox_bytes; /* that `to` and the outbox must hold */
    bool may_overwrite;          /* whether `to` may be `from` */
    LIST(struct pass) passes;
    LIST(struct target) targets;
    LIST(struct send) sends;
    LIST(struct receive) receives;
    int64_t direct_bytes; /* stored into other ranks' buffers */
    char name[STEP_NAME_ROOM];

    /* In place, many steps each take a part of the array. A user sees them as one. */
    bool continues; /* the step before it */
    int plane;
    struct shuffle shuffle;
    int64_t moved_bytes;
    LIST(struct handover) handovers;
};

/* The spectrum of Bluestein's chirp, for a transform of `length` points from `inputs` values to
 * `outputs`, as a convolution of `padded` points. The ranks share it out if it is `distributed`. */
struct chirp {
    int64_t length, inputs, outputs, padded, distributed;
};

struct schedule {
    LIST(struct chirp) chirps; /* the tables that its passes need; the same on all ranks */
    LIST(struct step) steps;
    LIST(struct move) moves; /* the tables of all shuffles, */
    LIST(int64_t) stops;
    int64_t value_bytes;              /* and the size of what they count */
    int64_t work_bytes[BUFFER_COUNT]; /* of the buffers from BUFFER_WORK on */
};

/* Adds an empty step, to be filled in through LAST(schedule->steps). */
wefft_status schedule_add_step(struct schedule *schedule, enum step_kind kind, int64_t bytes);

void schedule_drop_step(struct schedule *schedule); /* the last */

/* Completes the names with what the passes do. */
void schedule_name_steps(struct schedule *schedule);

/* Steps as a user counts them, with those that continue another left out. NULL past the last. */
size_t schedule_named_steps(const struct schedule *schedule);
const struct step *schedule_named_step(const struct schedule *schedule, size_t number);

void schedule_free(struct schedule *schedule);

#endif
