/* A schedule: the steps that one rank takes to turn `src` into `dst`. */
#ifndef WEFFT_PLAN_SCHEDULE_SCHEDULE_H
#define WEFFT_PLAN_SCHEDULE_SCHEDULE_H

#include "base/list.h"
#include "kernels/abi/ghosts.h"
#include "kernels/abi/move.h"
#include "kernels/abi/nest.h"
#include "problem/public_box.h"

/* ---- Buffers ---- */

/* Real memory: the caller's two arrays, and the workspace. That is several allocations, because a
 * device may limit the size of one. */
enum allocation {
    ALLOCATION_NONE,
    ALLOCATION_SRC,
    ALLOCATION_DST,
    ALLOCATION_WORK,
    ALLOCATIONS = ALLOCATION_WORK + 6
};

enum { WORK_ALIGNMENT = 256 };

/* Steps name virtual buffers by their numbers. Every schedule starts with these three. */
enum { BUFFER_NONE, BUFFER_SOURCE, BUFFER_RESULT };

enum buffer_kind {
    BUFFER_TEMPORARY, /* within one part: one step writes it, and the next reads it */
    BUFFER_ROW,   /* the send buffer of a virtual rank, which lives on beside those of the others */
    BUFFER_ARRAY, /* several parts or steps use it */
    BUFFER_FIELDS /* the buffers that follow it in the list are its fields, and fill it */
};

struct buffer {
    enum buffer_kind kind;
    int64_t bytes;
    size_t parent;  /* the buffer within which it lies, or BUFFER_NONE */
    int64_t offset; /* within the parent; once it has memory, within the allocation */

    /* Set by buffers_assign, but known from the start within the caller's arrays. */
    enum allocation allocation;
    size_t first, last; /* the times of its first and last use, or 0 if it has none */
    bool reachable;     /* other ranks or MPI access it, so wefft must own its memory */
};

/* ---- Passes ---- */

/* A work-group that transposes squares takes two tiles of side x side x depth cells. */
struct square_tile {
    int64_t side, depth, items;
};

/* The tables of roots of unity that a pass may need. */
enum { ROOTS_STAGES, ROOTS_TWIDDLE, ROOTS_LOAD, ROOTS_STORE, ROOTS_THERE, ROOTS_BACK, ROOT_USES };

/* One kernel launch. A leader's launch also runs its follower, the next pass in the list. */
struct pass {
    struct nest nest;
    struct pairing pairing;         /* of a leader */
    struct square_tile square_tile; /* for BODY_SQUARES, whose shape has no tile */
    int sign;                       /* of the exponents */
    double scale;
    bool conjugates;         /* the result, at the very end */
    size_t table;            /* the number of its chirp, for OP_TABLE or BODY_FILTER */
    size_t roots[ROOT_USES]; /* numbers in the schedule's `roots` */

    /* If it scatters: the word at which its targets start in the step's table, and their number. */
    size_t first_target, target_count;
};

static inline int64_t pass_body(const struct pass *pass)
{
    return pass->nest.shape.body.kind;
}

static inline int64_t pass_role(const struct pass *pass)
{
    return pass->nest.shape.role;
}

/* The passes in the launch that starts with this one. */
static inline int passes_in_launch(const struct pass *pass)
{
    return pass_role(pass) == ROLE_LEADER ? 2 : 1;
}

/* The store with which that launch ends. */
static inline int64_t launch_store_kind(const struct pass *pass)
{
    return pass[passes_in_launch(pass) - 1].nest.shape.store.kind;
}

/* ---- Exchanges ---- */

/* A piece that travels in messages, from the send buffer. Its first `pass_bytes` are packed after
 * `passes` of the step's passes, and each further pass packs as many more. */
struct send {
    int peer;
    int64_t offset, bytes;
    size_t passes;
    int64_t pass_bytes;
};

/* Where such a piece arrives. Two ranks list the pieces between them in the same order. */
struct receive {
    int peer;
    int64_t offset, bytes;
};

/* A piece that is copied from the send buffer to the direct peer in `slot`. */
struct peer_copy {
    int slot;
    int64_t offset, target, bytes;
};

struct alltoall {
    LIST(struct send) sends;
    LIST(struct receive) receives;
    LIST(struct peer_copy) copies;
    LIST(nest_int) targets; /* a table for each pass that scatters */
    int64_t direct_bytes;   /* stored or copied into other ranks' buffers */

    /* The sends need no packing, and leave from where they lie in OPERAND_FROM. If messages cannot
     * leave that memory, it is first copied to the send buffer. */
    bool from_source;
};

/* ---- Steps ---- */

enum step_kind {
    STEP_PASSES, /* local: one pass, a pair, the passes that unpack, or a launch for ghost cells */
    STEP_START,  /* packs, and starts an all-to-all. Every rank takes it, even with nothing to send.
                  */
    STEP_WAIT,   /* for the oldest start that is under way. Its operands are in use until then. */
    STEP_MOVES,  /* in place: copies runs of values */
    STEP_LINES   /* in place: permutes lines along their cycles */
};

enum operand {
    OPERAND_FROM,
    OPERAND_TO,      /* of an exchange: the receive buffer */
    OPERAND_SCRATCH, /* the send buffer, or the scratch of work in place */
    OPERAND_BLOCKS,  /* between the two passes of a pair */
    OPERAND_BOUNCE,  /* receives in place of a caller's array, if peers cannot reach that */
    OPERANDS
};

/* A series of steps in place can run several times, on one part of BUFFER_RESULT after another. */
struct repeat {
    size_t first, count; /* in the schedule's `shifts`; a count of 0 if the step runs just once */
    size_t steps;        /* of the series, from this one on */
    int64_t shift_bits;  /* those that are set in any of its shifts, which gives their alignment */
};

/* Where such a part starts, in bytes: as OPERAND_FROM, and as OPERAND_TO. */
struct shift {
    int64_t bytes[2];
};

enum { STEP_NAME_CAPACITY = 96 };

struct step {
    enum step_kind kind;
    char name[STEP_NAME_CAPACITY];
    bool continues; /* users see it as one with the step before */
    int part;       /* its number, or 0 if the step takes the whole array */
    struct repeat repeat;

    /* A split exchange has several starts and waits. This is set on all but the first of each,
     * which are the ones at which direct peers meet. */
    bool resumes;
    bool awaits_more; /* the next step is a wait on behalf of the same virtual rank */

    size_t buffer[OPERANDS];
    bool may_overwrite; /* OPERAND_TO may be the same memory as OPERAND_FROM */
    int plane;          /* of a planar array, for steps in place that only move values */

    /* Its dependencies: the first after[i] steps must be over before it may touch operand i. */
    size_t after[OPERANDS];

    LIST(struct pass) passes;
    struct pass_desc *desc;     /* until pairs have formed, if its one pass could join another */
    struct alltoall alltoall;   /* of STEP_START */
    struct shuffle shuffle;     /* of STEP_MOVES and STEP_LINES, */
    struct ghost_launch ghosts; /* of a halo, in place of passes, if it has any pieces */
    int64_t moved_bytes;        /* by either of those */
};

static inline size_t step_launches(const struct step *step)
{
    return step->passes.count + (step->ghosts.count > 0);
}

/* Whether its one launch runs two passes. */
static inline bool step_is_pair(const struct step *step)
{
    return step->passes.count > 0 && pass_role(step->passes.at) == ROLE_LEADER;
}

static inline bool step_is_shuffle(const struct step *step)
{
    return step->kind == STEP_MOVES || step->kind == STEP_LINES;
}

/* ---- The whole ---- */

/* What the passes with BODY_POINTWISE share. Their own sign and scale are those of the way back. */
struct pointwise_plan {
    struct pointwise_ops kernel;
    int sign;
    double scale;
    struct table_box table;
};

struct schedule {
    LIST(struct step) steps;
    LIST(struct buffer) buffers;
    int part, parts; /* the one to which steps are being added, and their number so far */
    int split;       /* the virtual ranks of each real one, or 0 if no part has been split */
    bool overlaps;   /* its exchanges overlap its passes; see rank_context_overlapping */
    int64_t work_bytes[ALLOCATIONS]; /* from ALLOCATION_WORK on; alike for all tasks of a plan */
    int64_t array_bytes;             /* of the workspace, which smaller parts would not shrink */

    LIST(struct chirp) chirps; /* whose spectra its passes need; the same on all ranks */
    LIST(struct roots) roots;  /* see tables.h */
    struct pointwise_plan pointwise;

    /* The tables of the steps in place, which count values of `value_bytes`. */
    LIST(struct shift) shifts;
    LIST(struct move) moves;
    LIST(struct track) tracks;
    LIST(slot_int) sources;
    int64_t value_bytes;

    /* Of a halo. Its words are of `value_bytes` too. */
    LIST(struct ghost_piece) ghost_pieces;
    LIST(struct ghost_group) ghost_groups;
};

/* With no steps yet. Free it even if this fails. */
wefft_status schedule_open(const struct spec *spec, const struct task *task, int rank,
                           struct schedule *schedule);
void schedule_free(struct schedule *schedule);

/* These give the new buffer's number. The second makes a BUFFER_ARRAY that lies within another. */
wefft_status schedule_add_buffer(struct schedule *schedule, enum buffer_kind kind, int64_t bytes,
                                 size_t *number);
wefft_status schedule_add_within(struct schedule *schedule, size_t parent, int64_t offset,
                                 int64_t bytes, size_t *number);

/* Whether two buffers are bound to share memory: they lie in one buffer, or in `dst` in place. */
bool schedule_aliases(const struct schedule *schedule, size_t one, size_t other);

/* The step is then filled in through LAST(schedule->steps). */
wefft_status schedule_add_step(struct schedule *schedule, enum step_kind kind, size_t from,
                               size_t to);

/* Adds the STEP_WAIT for the last step, which is a STEP_START. */
wefft_status schedule_add_wait(struct schedule *schedule);

void step_free(struct step *step);

int64_t schedule_workspace_bytes(const struct schedule *schedule);

#endif
