/* The executor: making a schedule ready, and running it. */
#include <stdlib.h>

#include "api/handles.h"
#include "base/clock.h"

static wefft_status prepare_step(wefft_plan *plan, const struct step *step,
                                 struct ready_step *ready)
{
    wefft_context *context = plan->context;
    ready->step = step;
    ready->launches = calloc(step->passes.count + 1, sizeof *ready->launches);
    ready->passed = calloc(step->passes.count + 1, sizeof(cl_event));
    if (!ready->launches || !ready->passed) return OUT_OF_HOST_MEMORY();
    for (size_t i = 0; i < step->passes.count; i++)
        TRY(launch_prepare(&context->device, &plan->engine, step, &step->passes.at[i],
                           &ready->launches[i]));
    return pipeline_prepare(&context->fabric.all, step, &ready->itinerary);
}

wefft_status course_prepare(wefft_plan *plan, wefft_direction direction, struct course *course)
{
    const struct fabric *fabric = &plan->context->fabric;
    const struct site site = {fabric->all.rank, fabric->all.size, plan->engine, fabric->slots};
    TRY(spec_schedule(&plan->spec, direction, &site, &course->schedule));
    course->steps = calloc(course->schedule.steps.count + 1, sizeof *course->steps);
    if (!course->steps) return OUT_OF_HOST_MEMORY();
    for (size_t i = 0; i < course->schedule.steps.count; i++)
        TRY(prepare_step(plan, &course->schedule.steps.at[i], &course->steps[i]));
    return WEFFT_OK;
}

void course_free(struct course *course)
{
    for (struct ready_step *ready = course->steps; ready && ready->step; ready++) {
        for (size_t i = 0; ready->launches && i < ready->step->passes.count; i++)
            launch_free(&ready->launches[i]);
        free(ready->launches);
        free(ready->passed);
        pipeline_free(&ready->itinerary);
    }
    free(course->steps);
    schedule_free(&course->schedule);
}

static wefft_status run_passes(const struct device *device, const struct ready_step *ready,
                               const struct ports *ports)
{
    const bool watched = ready->step->sends.count > 0;
    for (size_t i = 0; i < ready->step->passes.count; i++)
        TRY(launch_enqueue(device, &ready->launches[i], ports, watched ? &ready->passed[i] : NULL));
    return WEFFT_OK;
}

static wefft_status copy(const struct device *device, struct place from, struct place to,
                         int64_t bytes)
{
    if (bytes == 0) return WEFFT_OK;
    return opencl_status(clEnqueueCopyBuffer(device->queue, from.memory, to.memory,
                                             (size_t)from.offset, (size_t)to.offset, (size_t)bytes,
                                             0, NULL, NULL),
                         "a copy");
}

/* Collective, whatever `status` holds. */
static void run_exchange(struct fabric *fabric, const struct ready_step *ready,
                         const struct place *places, wefft_status *status)
{
    const struct device *device = fabric->device;
    const struct step *step = ready->step;
    const bool detour = step->spare && !direct_find(fabric, places[step->to].memory);
    struct ports ports = {.in = places[step->from], .out = places[step->outbox]};
    struct shipment shipment = {.step = step,
                                .itinerary = &ready->itinerary,
                                .outbox = ports.out,
                                .landing = places[detour ? step->spare : step->to],
                                .passed = ready->passed};

    direct_begin(fabric, shipment.landing, ports.peer, status);
    if (step->receives.count > 0)
        THEN(*status,
             opencl_status(clEnqueueMarkerWithWaitList(device->queue, 0, NULL, &shipment.vacated),
                           "enqueueing a marker"));
    THEN(*status, run_passes(device, ready, &ports));
    THEN(*status, opencl_status(clFlush(device->queue), "starting the passes"));
    pipeline_run(fabric, &shipment, status);
    direct_end(fabric, ports.peer, status);
    if (detour) THEN(*status, copy(device, shipment.landing, places[step->to], step->bytes));

    opencl_drop_event(&shipment.vacated);
    for (size_t i = 0; i < step->passes.count; i++)
        opencl_drop_event(&ready->passed[i]);
}

wefft_status course_run(wefft_context *context, const struct course *course,
                        const struct place *places, double *seconds)
{
    const struct device *device = &context->device;
    wefft_status status = seconds ? device_wait(device) : WEFFT_OK;
    for (const struct ready_step *ready = course->steps; ready->step; ready++) {
        const double start = seconds ? clock_seconds() : 0;
        const struct ports ports = {.in = places[ready->step->from],
                                    .out = places[ready->step->to]};
        if (ready->step->kind == STEP_EXCHANGE)
            run_exchange(&context->fabric, ready, places, &status);
        else
            THEN(status, run_passes(device, ready, &ports));
        if (!seconds) continue;
        THEN(status, device_wait(device));
        *seconds++ = clock_seconds() - start;
    }
    THEN(status, opencl_status(clFlush(device->queue), "starting the passes"));
    return team_agree(&context->fabric.all, status);
}
