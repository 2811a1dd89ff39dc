/* What stands behind the public handles. */
#ifndef WEFFT_API_HANDLES_H
#define WEFFT_API_HANDLES_H

#include "device/shuffler.h"
#include "exchange/direct.h"
#include "exchange/ferry.h"
#include "exchange/pipeline.h"
#include "plan/boxes.h"
#include "plan/slices.h"
#include "plan/wisdom.h"
#include "wefft.h"

struct wefft_context {
    struct device device;
    struct fabric fabric;
    wefft_plan *plans; /* those alive, linked through `next` */
    bool verbose;
    struct wisdom wisdom; /* empty except on rank 0 */
    struct ferry ferry;   /* opened on first use */
};

/* Host arrays that travel while the one pass of a step runs. Either may be NULL. */
struct overlap {
    const struct ferry *ferry;
    struct slices slices;
    char *src, *dst;
};

/* Stands in for launch_enqueue. */
wefft_status overlap_run(const struct overlap *overlap, const struct device *device,
                         const struct launch *launch, const struct ports *ports, cl_event *event);

/* A step, made ready for the device and for the routes. */
struct ready_step {
    const struct step *step;
    struct launch *launches; /* one for each pass, */
    cl_event *passed;        /* and room for their events */
    struct itinerary itinerary;
    struct overlap overlap; /* only within wefft_execute_host */
};

/* One direction of a plan. */
struct course {
    struct schedule schedule;
    struct ready_step *steps;
    struct shuffler shuffler;
    cl_mem *tables; /* one for each of the schedule's chirps; the plan owns them */
};

struct table {
    struct chirp chirp;
    struct reachable memory;
};

enum { CALLBACK_TEXTS = 5 };

struct wefft_plan {
    wefft_context *context;
    wefft_plan *next;
    struct spec spec; /* the boxes in its problem are only tested, once the plan is made */
    char *callback_texts[CALLBACK_TEXTS]; /* the plan's copies, to which its problem points */
    struct patch *given[2];               /* the caller's boxes of all ranks, by wefft_side */
    LIST(struct table) tables;
    struct engine engine;
    const char *tuned_by; /* in words */
    struct course forward, backward;
    struct reachable work[BUFFER_COUNT]; /* from BUFFER_WORK on */
    struct reachable staging[2];         /* for host arrays, by wefft_side; made on first use */
};

/* Plans the schedule; and once its tables are set, makes the steps ready. Free the course even if
 * these fail. */
wefft_status course_plan(const wefft_plan *plan, wefft_direction direction, struct course *course);
wefft_status course_prepare(wefft_plan *plan, struct course *course);
void course_free(struct course *course);

/* Builds the kernels that only some executions need, if this is one of them. */
wefft_status plan_find_kernels(wefft_plan *plan, const wefft_execution *execution);

/* Collective. Runs an execution that has been checked. */
wefft_status plan_run(wefft_plan *plan, const wefft_execution *execution);

/* Collective. Fails if `status` does on any rank, or if the ranks do not ask for the same. */
wefft_status plan_agree_to_start(const wefft_plan *plan, wefft_direction direction,
                                 wefft_status status);

/* Where a caller's array lies: in which allocation, and at which bytes of it. */
struct span {
    const void *whole;
    size_t first, bytes;
};

/* In place the two must coincide, and out of place they must not meet. */
wefft_status plan_check_placement(const wefft_plan *plan, struct span src, struct span dst);

/* Where one of the caller's arrays lies in an execution. */
struct place plan_place(const wefft_plan *plan, const wefft_execution *execution,
                        enum buffer buffer);

/* Collective. A plan for a checked spec, with no kernel and no memory yet. Destroy it even if this
 * fails. Each of the caller's boxes, if the spec has any, takes `box_size` bytes. */
wefft_status plan_survey(wefft_context *context, const struct spec *spec, size_t box_size,
                         wefft_plan **plan);

/* Collective. Gives a surveyed plan its tables, kernels and workspace. */
wefft_status plan_equip(wefft_plan *plan);

/* Imports the file that WEFFT_WISDOM names, if any. */
wefft_status recall_from_environment(wefft_context *context);

/* Both collective. They carry a spec's tuning from the wisdom, and to it. */
wefft_status recall_tuning(const wefft_context *context, struct spec *spec, bool *known);
wefft_status recall_keep(wefft_context *context, const struct spec *spec);

/* Collective. Sets the tuning of a spec that has passed plan_survey to the fastest that it finds.
 */
wefft_status measure_tuning(wefft_context *context, struct spec *spec, size_t box_size);

/* The tables are listed by plan_survey, and made, collectively, by plan_equip. */
wefft_status plan_list_tables(wefft_plan *plan);
int64_t plan_table_bytes(const wefft_plan *plan);
wefft_status plan_make_tables(wefft_plan *plan);

static inline bool is_direction(wefft_direction direction)
{
    return direction == WEFFT_FORWARD || direction == WEFFT_BACKWARD;
}

static inline const struct course *plan_course(const wefft_plan *plan, wefft_direction direction)
{
    return direction == WEFFT_FORWARD ? &plan->forward : &plan->backward;
}

static inline int plan_rank(const wefft_plan *plan)
{
    return plan->context->fabric.all.rank;
}

static inline size_t plan_box_bytes(const wefft_plan *plan, wefft_side side)
{
    return spec_box(&plan->spec, side, plan_rank(plan)).bytes;
}

enum { WORK_ALIGNMENT = 256 };

/* A multiple of WORK_ALIGNMENT. */
int64_t plan_work_bytes(const wefft_plan *plan, enum buffer buffer);

#endif
