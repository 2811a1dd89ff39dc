/* What stands behind a wefft_plan, and the first half of making one: the ranks agree on the
 * problem, and each finds its schedules. */
#ifndef WEFFT_EXECUTE_PLAN_H
#define WEFFT_EXECUTE_PLAN_H

#include "device/reducer.h"
#include "execute/context.h"
#include "execute/executable.h"
#include "execute/profile.h"
#include "problem/public_box.h"

struct table {
    struct chirp chirp;
    struct peer_buffer memory;
};

enum { CALLERS_TEXTS = 7 };

/* A plan that only counts its memory need not fit the device. */
enum plan_use { PLAN_TO_RUN, PLAN_TO_COUNT };

struct wefft_plan {
    wefft_context *context;
    wefft_plan *next;
    enum plan_use use;
    struct spec spec; /* the boxes in its problem are only tested, once the plan is made */
    char *texts[CALLERS_TEXTS]; /* the plan's copies, to which its spec points */
    struct box *given[2];       /* the caller's boxes of all ranks, by wefft_side */
    struct kernel_config config;
    const char *tuned_by; /* in words */
    size_t box_bytes[2];  /* kept, as every execution asks for them */

    struct schedule schedules[MOST_TASKS]; /* one of each for each of the spec's tasks */
    struct executable executables[MOST_TASKS];
    LIST(struct table) tables;            /* the spectra of all their chirps */
    struct peer_buffer work[ALLOCATIONS]; /* from ALLOCATION_WORK on */
    struct peer_buffer staging[2];        /* for host arrays, by wefft_side; made on first use */
    struct reducer reducer;
    struct profile profile;
    bool has_run;  /* and its latest execution has not failed */
    bool excludes; /* the execution that has been agreed on needs exclusion_lock */

    /* A small plan has two workspaces, and alternates between them. Peers can then store for the
     * next execution while a rank still reads what has come for this one. A graph always takes the
     * same, so a capture ends that. */
    int workspaces, next_workspace;
    bool alternates;
};

/* Collective. A plan with no kernel and no memory yet, with these settings on top of the device's
 * tuning. Destroy it even if this fails. */
wefft_status plan_schedule(wefft_context *context, const struct spec *spec, const char *settings,
                           enum plan_use use, wefft_plan **plan);

/* Accepts NULL. */
void plan_destroy(wefft_plan *plan);

/* NULL if it has none for that chirp. */
struct table *plan_table(const wefft_plan *plan, const struct chirp *chirp);

/* All that it keeps on the device beside its workspace. */
int64_t plan_table_bytes(const wefft_plan *plan);

static inline int64_t plan_workspace_bytes(const wefft_plan *plan)
{
    return plan->workspaces * schedule_workspace_bytes(plan->schedules);
}

static inline bool plan_overlaps(const wefft_plan *plan)
{
    return plan->schedules->overlaps;
}

/* Whether copy engines push some of its chunks, on any rank, when it only enqueues work. */
static inline bool plan_pushes(const wefft_plan *plan)
{
    const struct transport *transport = &plan->context->transport;
    return transport->on_queue && transport->rank_context.near_slots && plan_overlaps(plan);
}

static inline const struct communicator *plan_communicator(const wefft_plan *plan)
{
    return &plan->context->transport.all;
}

static inline struct runtime *plan_runtime(const wefft_plan *plan)
{
    return plan->context->device.runtime;
}

static inline size_t plan_box_bytes(const wefft_plan *plan, wefft_side side)
{
    return plan->box_bytes[side];
}

/* For these three, the task must be one of the plan's own spec. */
static inline const struct schedule *plan_schedule_of(const wefft_plan *plan,
                                                      const struct task *task)
{
    return &plan->schedules[task - plan->spec.task];
}

static inline const struct buffer *plan_buffer(const wefft_plan *plan, const struct task *task,
                                               size_t number)
{
    return &plan_schedule_of(plan, task)->buffers.at[number];
}

static inline const struct executable *plan_executable(const wefft_plan *plan,
                                                       const struct task *task)
{
    return &plan->executables[task - plan->spec.task];
}

#endif
