/* What stands behind the public handles. */
#ifndef WEFFT_API_HANDLES_H
#define WEFFT_API_HANDLES_H

#include "exchange/direct.h"
#include "exchange/pipeline.h"
#include "plan/spec.h"
#include "wefft.h"

struct wefft_context {
    struct device device;
    struct fabric fabric;
    wefft_plan *plans; /* those alive, linked through `next` */
    bool verbose;
};

/* A step, made ready for the device and for the routes. */
struct ready_step {
    const struct step *step;
    struct launch *launches; /* one for each pass, */
    cl_event *passed;        /* and room for their events */
    struct itinerary itinerary;
};

/* One direction of a plan. */
struct course {
    struct schedule schedule;
    struct ready_step *steps;
};

struct wefft_plan {
    wefft_context *context;
    wefft_plan *next;
    struct spec spec;
    struct engine engine;
    struct course forward, backward;
    struct reachable work[BUFFER_COUNT]; /* from BUFFER_WORK on */
    struct reachable staging[2];         /* for host arrays, by wefft_side; made on first use */
};

/* Free the course even if this fails. */
wefft_status course_prepare(wefft_plan *plan, wefft_direction direction, struct course *course);
void course_free(struct course *course);

/* Collective. `places` has an entry for each enum buffer, and `seconds` may be NULL. */
wefft_status course_run(wefft_context *context, const struct course *course,
                        const struct place *places, double *seconds);

static inline const struct course *plan_course(const wefft_plan *plan, wefft_direction direction)
{
    return direction == WEFFT_FORWARD ? &plan->forward : &plan->backward;
}

int64_t plan_work_bytes(const wefft_plan *plan, enum buffer buffer);

#endif
