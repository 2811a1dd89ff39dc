/* The executor: making a schedule ready, and running it. */
#include <stdlib.h>

#include "api/handles.h"
#include "base/clock.h"

wefft_status course_plan(const wefft_plan *plan, wefft_direction direction, struct course *course)
{
    const struct fabric *fabric = &plan->context->fabric;
    const struct site site = {fabric->all.rank, fabric->all.size, plan->engine, fabric->slots};
    TRY(spec_schedule(&plan->spec, direction, &site, &course->schedule));
    course->steps = calloc(course->schedule.steps.count + 1, sizeof *course->steps);
    course->tables = calloc(course->schedule.chirps.count + 1, sizeof(cl_mem));
    return course->steps && course->tables ? WEFFT_OK : OUT_OF_HOST_MEMORY();
}

static wefft_status prepare_step(const struct workshop *workshop, const struct team *team,
                                 const struct step *step, struct ready_step *ready)
{
    ready->step = step;
    ready->launches = calloc(step->passes.count + 1, sizeof *ready->launches);
    ready->passed = calloc(step->passes.count + 1, sizeof(cl_event));
    if (!ready->launches || !ready->passed) return OUT_OF_HOST_MEMORY();
    for (size_t i = 0; i < step->passes.count; i++)
        TRY(launch_prepare(workshop, step, &step->passes.at[i], &ready->launches[i]));
    return pipeline_prepare(team, step, &ready->itinerary);
}

wefft_status course_prepare(wefft_plan *plan, struct course *course)
{
    wefft_context *context = plan->context;
    const struct workshop workshop = {&context->device, &plan->engine, &plan->spec.problem,
                                      course->tables};
    for (size_t i = 0; i < course->schedule.steps.count; i++)
        TRY(prepare_step(&workshop, &context->fabric.all, &course->schedule.steps.at[i],
                         &course->steps[i]));
    return shuffler_prepare(&context->device, &plan->engine, &course->schedule, &course->shuffler);
}

/* A real transform takes arrays that are aligned as reals, but keeps complex elements in them. */
static bool is_unaligned(const wefft_plan *plan, const struct step *step,
                         const struct place *places)
{
    const int64_t complex = format_bytes(FORMAT_COMPLEX, plan->engine.precision);
    const wefft_kind kind = plan->spec.problem.kind;
    return (kind == WEFFT_R2C || kind == WEFFT_R2R) &&
           (places[step->from].offset | places[step->to].offset | places[step->outbox].offset) %
                   complex !=
               0;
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
    shuffler_free(&course->shuffler);
    free(course->steps);
    free(course->tables);
    schedule_free(&course->schedule);
}

static wefft_status run_passes(const struct device *device, const struct ready_step *ready,
                               const struct ports *ports)
{
    const bool watched = ready->step->sends.count > 0;
    if (ready->overlap.ferry)
        return overlap_run(&ready->overlap, device, ready->launches, ports,
                           watched ? ready->passed : NULL);
    for (size_t i = 0; i < ready->step->passes.count; i++) {
        TRY(launch_enqueue(device, &ready->launches[i], ports, watched ? &ready->passed[i] : NULL));

        /* Some drivers complete events only a flushed batch at a time. */
        if (watched) TRY_CL(clFlush(device->queue), "starting a pass");
    }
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

static wefft_status mark(const struct device *device, cl_event *event)
{
    return opencl_status(clEnqueueMarkerWithWaitList(device->queue, 0, NULL, event),
                         "enqueueing a marker");
}

/* Collective, whatever `status` holds. */
static void run_exchange(struct fabric *fabric, const struct ready_step *ready,
                         const struct place *places, struct ports *ports, wefft_status *status)
{
    const struct device *device = fabric->device;
    const struct step *step = ready->step;

    /* Peers cannot reach an ordinary buffer, and their kernels expect an aligned one. */
    const bool detour =
        step->spare && (ports->unaligned || !direct_find(fabric, places[step->to].memory));
    ports->out = places[step->outbox];
    struct shipment shipment = {.step = step,
                                .itinerary = &ready->itinerary,
                                .outbox = ports->out,
                                .landing = places[detour ? step->spare : step->to],
                                .passed = ready->passed};

    direct_begin(fabric, shipment.landing, ports->peer, status);
    if (step->receives.count > 0) THEN(*status, mark(device, &shipment.vacated));
    THEN(*status, run_passes(device, ready, ports));
    THEN(*status, opencl_status(clFlush(device->queue), "starting the passes"));
    pipeline_run(fabric, &shipment, status);
    direct_end(fabric, ports->peer, status);
    if (detour) THEN(*status, copy(device, shipment.landing, places[step->to], step->bytes));

    opencl_drop_event(&shipment.vacated);
    for (size_t i = 0; i < step->passes.count; i++)
        opencl_drop_event(&ready->passed[i]);
}

/* Collective, whatever `status` holds. The chunks are in the outbox once the queue gets here. */
static void run_swap(struct fabric *fabric, const struct ready_step *ready, struct place scratch,
                     wefft_status *status)
{
    const struct device *device = fabric->device;
    struct place peers[MAX_DIRECT] = {0};
    struct shipment shipment = {.step = ready->step,
                                .itinerary = &ready->itinerary,
                                .outbox = scratch,
                                .landing = scratch,
                                .passed = &shipment.vacated};
    direct_begin(fabric, scratch, peers, status);
    THEN(*status, mark(device, &shipment.vacated));
    EACH (const struct handover, handover, ready->step->handovers) {
        struct place from = scratch, to = peers[handover->slot - 1];
        from.offset += handover->offset;
        to.offset += handover->landing;
        THEN(*status, copy(device, from, to, handover->bytes));
    }
    THEN(*status, opencl_status(clFlush(device->queue), "starting a swap"));
    pipeline_run(fabric, &shipment, status);
    direct_end(fabric, peers, status);
    opencl_drop_event(&shipment.vacated);
}

static struct place plane_of(struct place place, int plane)
{
    return plane ? (struct place){.memory = place.imag, .offset = place.imag_offset} : place;
}

/* Collective if the step is. */
static void run_step(const wefft_plan *plan, const struct course *course,
                     const struct ready_step *ready, const struct place *places, cl_mem user,
                     wefft_status *status)
{
    struct fabric *fabric = &plan->context->fabric;
    const struct step *step = ready->step;
    const struct place scratch = plane_of(places[BUFFER_WORK], step->plane);
    struct ports ports = {.in = places[step->from],
                          .out = places[step->to],
                          .user = user,
                          .unaligned = is_unaligned(plan, step, places)};
    switch (step->kind) {
    case STEP_LOCAL: THEN(*status, run_passes(fabric->device, ready, &ports)); break;
    case STEP_EXCHANGE: run_exchange(fabric, ready, places, &ports, status); break;
    case STEP_SWAP: run_swap(fabric, ready, scratch, status); break;
    case STEP_MOVES:
    case STEP_LINES:
        THEN(*status, shuffler_enqueue(fabric->device, &course->shuffler, step,
                                       plane_of(ports.in, step->plane), scratch));
    }
}

struct place plan_place(const wefft_plan *plan, const wefft_execution *execution,
                        enum buffer buffer)
{
    const bool src = buffer == BUFFER_SRC;
    const wefft_side side = (src ? source_side : result_side)(execution->direction);
    struct place place = {src ? execution->src : execution->dst,
                          (int64_t)(src ? execution->src_offset : execution->dst_offset),
                          src ? execution->src_imag : execution->dst_imag,
                          (int64_t)(src ? execution->src_imag_offset : execution->dst_imag_offset)};
    if (plan->spec.format[side] == FORMAT_PLANAR && !place.imag) {
        place.imag = place.memory;
        place.imag_offset = (int64_t)((uint64_t)place.offset + plan_box_bytes(plan, side) / 2);
    }
    return place;
}

static void find_places(const wefft_plan *plan, const wefft_execution *execution,
                        struct place *places)
{
    int64_t offset = (int64_t)execution->workspace_offset;
    places[BUFFER_SRC] = plan_place(plan, execution, BUFFER_SRC);
    places[BUFFER_DST] = plan_place(plan, execution, BUFFER_DST);
    for (enum buffer buffer = BUFFER_WORK; buffer < BUFFER_COUNT; buffer++) {
        places[buffer] = plan->spec.problem.caller_workspace
                             ? (struct place){.memory = execution->workspace, .offset = offset}
                             : (struct place){.memory = plan->work[buffer].own};
        places[buffer].imag = places[buffer].memory; /* the scratch of a planar array is planar */
        places[buffer].imag_offset = places[buffer].offset + plan_work_bytes(plan, buffer) / 2;
        offset += plan_work_bytes(plan, buffer);
    }
}

wefft_status plan_find_kernels(wefft_plan *plan, const wefft_execution *execution)
{
    const struct course *course = plan_course(plan, execution->direction);
    const struct workshop workshop = {&plan->context->device, &plan->engine, &plan->spec.problem,
                                      course->tables};
    struct place places[BUFFER_COUNT] = {0};
    find_places(plan, execution, places);
    for (const struct ready_step *ready = course->steps; ready->step; ready++)
        for (size_t i = 0; i < ready->step->passes.count; i++)
            TRY(launch_find_kernel(&workshop, is_unaligned(plan, ready->step, places),
                                   &ready->launches[i]));
    return WEFFT_OK;
}

static void run_steps(wefft_plan *plan, const wefft_execution *execution, wefft_status *status)
{
    const struct device *device = &plan->context->device;
    struct place places[BUFFER_COUNT] = {0};
    double *seconds = execution->step_seconds;
    find_places(plan, execution, places);
    if (seconds) THEN(*status, device_wait(device));
    const struct course *course = plan_course(plan, execution->direction);
    double start = clock_seconds();
    for (const struct ready_step *ready = course->steps; ready->step; ready++) {
        run_step(plan, course, ready, places, execution->callback_data, status);
        if (!seconds || (ready[1].step && ready[1].step->continues)) continue;
        THEN(*status, device_wait(device));
        *seconds = clock_seconds() - start;
        start += *seconds++;
    }
}

wefft_status plan_run(wefft_plan *plan, const wefft_execution *execution)
{
    cl_command_queue queue = plan->context->device.queue;
    cl_event done = NULL;
    wefft_status status = WEFFT_OK;
    if (execution->wait_count > 0)
        status = opencl_status(clEnqueueBarrierWithWaitList(queue, (cl_uint)execution->wait_count,
                                                            execution->wait_list, NULL),
                               "waiting for the wait list");
    run_steps(plan, execution, &status);
    if (execution->done) THEN(status, mark(&plan->context->device, &done));
    THEN(status, opencl_status(clFlush(queue), "starting the passes"));
    status = team_agree(&plan->context->fabric.all, status);
    if (status != WEFFT_OK) opencl_drop_event(&done);
    if (execution->done) *execution->done = done;
    return status;
}
