/* A schedule: the steps that one rank takes to turn `src` into `dst`. */
#ifndef WEFFT_PLAN_SCHEDULE_SCHEDULE_H
#define WEFFT_PLAN_SCHEDULE_SCHEDULE_H

#include "base/list.h"
#include "kernels/abi/move.h"
#include "kernels/abi/nest.h"
#include "problem/public_box.h"

/* The workspace is three buffers for intermediate arrays, one for the fields of an operator, and a
 * ring for the blocks of a pair. Between stages, an array rests in BUFFER_FIELDS or BUFFER_HOME. */
enum buffer {
    BUFFER_NONE,
    BUFFER_SRC,
    BUFFER_DST,
    BUFFER_WORK,
    BUFFER_FIELDS = BUFFER_WORK + 3, /* with `low_memory`, it saves the padding of rows */
    BUFFER_HOME, /* with `low_memory`, it may stand in for the caller's buffer */
    BUFFER_RING,
    BUFFER_COUNT
};

enum { WORK_ALIGNMENT = 256 }; /* of each of those */

/* A work-group that transposes squares takes two tiles of side x side x depth cells. */
struct square_tile {
    int64_t side, depth, items;
};

/* One kernel launch; but that of a leader also runs the follower, which is next in its list. */
struct pass {
    struct nest nest;
    struct pairing pairing;         /* of a leader */
    struct square_tile square_tile; /* for BODY_SQUARES, whose shape has no tile */
    int sign;                       /* of the exponents */
    double scale;
    bool conjugates; /* the result, at the very end */
    size_t table;    /* of the schedule's, for OP_TABLE */
    size_t first_target,
        target_count; /* in its step's targets, the first in words, if it scatters */
};

typedef LIST(struct pass) pass_list;

static inline int64_t pass_body(const struct pass *pass)
{
    return pass->nest.shape.body.kind;
}

static inline int64_t pass_role(const struct pass *pass)
{
    return pass->nest.shape.role;
}

/* A piece that travels in messages. It lies packed in the send buffer. Its first `pass_bytes` are
 * there after `passes` of its step's passes, and each further pass completes as many more. */
struct send {
    int peer;
    int64_t offset, bytes;
    size_t passes;
    int64_t pass_bytes;
};

/* Where such a piece lands. Pieces between two ranks are listed in the same order by both. */
struct receive {
    int peer;
    int64_t offset, bytes;
};

/* Bytes of the scratch that are copied to the scratch of the direct peer in `slot`. */
struct peer_copy {
    int slot;
    int64_t offset, target, bytes;
};

/* What a step sends and receives. Every rank takes each such step, even with nothing for either. */
struct alltoall {
    LIST(struct send) sends;
    LIST(struct receive) receives;
    int64_t direct_bytes; /* stored into other ranks' buffers */
};

/* Its passes scatter: into this rank's and its direct peers' `to`, and into the send buffer for all
 * others. */
struct exchange_step {
    pass_list passes;
    LIST(nest_int) targets; /* a table for each pass */
    struct alltoall alltoall;
    enum buffer send_buffer;
    enum buffer spare; /* stands in for a `to` that peers cannot reach, and is copied there */
    int64_t send_bytes;

    /* The sends lie ready in `from`, and the passes serve only the direct peers. The send buffer
     * takes a copy of a `from` that messages cannot leave. */
    bool from_source;
};

/* Moves values unchanged, within one plane of the array and of the scratch, which is BUFFER_WORK.
 */
struct shuffle_step {
    int plane;
    struct shuffle launch;
    int64_t moved_bytes;
};

/* One round of an exchange in place, from one plane of the scratch to the same on other ranks. */
struct swap_step {
    int plane;
    struct alltoall alltoall;
    LIST(struct peer_copy) copies;
};

/* A series of steps in place may run several times: on each of some groups of lines, which start at
 * these of the schedule's offsets into its home. */
struct groups {
    size_t first, count; /* 0 for a step that is in no series */
    size_t steps;        /* of the series, from this one on */
};

enum step_kind { STEP_LOCAL, STEP_EXCHANGE, STEP_MOVES, STEP_LINES, STEP_SWAP };

enum { STEP_NAME_CAPACITY = 96 };

/* A step reads the whole array from one buffer and leaves it in another, or in the same. In place,
 * many steps each take a part of the array instead, and a user sees them as one. */
struct step {
    enum step_kind kind;
    char name[STEP_NAME_CAPACITY];
    bool continues; /* the step before it */
    struct groups groups;
    enum buffer from, to;
    int64_t offset[BUFFER_COUNT]; /* in bytes, of the one field of each buffer that it works on */
    int64_t bytes;                /* that `to` must hold; 0 for a part */
    bool may_overwrite;           /* whether `to` may be `from` */
    struct pass_desc *desc;       /* of a local step that the next might be joined with, or NULL */
    union {
        pass_list local; /* STEP_LOCAL: one pass, unless it unpacks or is a pair */
        struct exchange_step exchange;
        struct shuffle_step shuffle; /* STEP_MOVES, and STEP_LINES, which follows tracks */
        struct swap_step swap;
    };
};

/* Of any step; empty for a kind that has none. */
const pass_list *step_passes(const struct step *step);
const struct alltoall *step_alltoall(const struct step *step);

/* What the passes with BODY_POINTWISE share. Their own sign and scale are those of the way back.
 */
struct pointwise_plan {
    struct pointwise_ops kernel;
    int sign;
    double scale;
    struct table_box table;
};

struct schedule {
    LIST(struct chirp) chirps; /* the tables that its passes need; the same on all ranks */
    LIST(struct step) steps;
    struct pointwise_plan pointwise;
    enum buffer home;            /* in which steps in place find the array */
    LIST(int64_t) group_offsets; /* in bytes */
    LIST(struct move) moves;     /* the tables of all shuffles, */
    LIST(struct track) tracks;
    LIST(slot_int) sources;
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

/* The size of a workspace buffer that serves all of these schedules. */
int64_t schedules_work_bytes(const struct schedule *schedules, int count, enum buffer buffer);
int64_t schedules_workspace_bytes(const struct schedule *schedules, int count); /* of all buffers */

void schedule_free(struct schedule *schedule);

#endif
