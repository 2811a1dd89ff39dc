#include "execute/run.h"

#include <string.h>

#include "base/clock.h"
#include "exchange/direct/direct.h"
#include "exchange/peer_buffers.h"

/* One execution under way. Once `status` holds a failure, the rank leaves its device alone, but
 * still takes part in all that is collective. */
struct run {
    const wefft_plan *plan;
    const struct execution *execution;
    const struct executable *executable;
    struct transport *transport;
    struct runtime *runtime;
    struct shift shift; /* while a series of steps is repeated */
    struct pipeline pipeline;

    /* The first start of the latest exchange, and where the direct peers want its pieces. */
    const struct prepared_step *opener;
    struct place peers[MAX_DIRECT];
    wefft_status status;
};

wefft_status plan_find_kernels(wefft_plan *plan, const struct execution *execution)
{
    struct executable *executable = &plan->executables[execution->task - plan->spec.task];
    EACH (const struct prepared_step, prepared, executable->steps) {
        const bool unaligned = step_is_unaligned(plan, execution, prepared->step);
        for (size_t i = 0; i < prepared->step->passes.count; i++)
            TRY(launch_find_kernel(&prepared->launches[i], unaligned));
        if (step_is_shuffle(prepared->step))
            TRY(shuffler_find_kernels(&executable->shuffler, unaligned));
    }
    return WEFFT_OK;
}

/* ---- Local steps ---- */

static struct place place_of(const struct run *run, const struct step *step, enum operand operand)
{
    struct place place = operand_place(run->plan, run->execution, step, operand);
    const int64_t shift = operand <= OPERAND_TO && step->buffer[operand] == BUFFER_RESULT
                              ? run->shift.bytes[operand]
                              : 0;
    place.offset += shift;
    place.imag_offset += shift;
    return place;
}

static struct kernel_args args_of(const struct run *run, const struct step *step)
{
    return (struct kernel_args){
        .in = place_of(run, step, OPERAND_FROM),
        .out = place_of(run, step, step->kind == STEP_START ? OPERAND_SCRATCH : OPERAND_TO),
        .blocks = place_of(run, step, OPERAND_SCRATCH),
        .given = &run->execution->given,
        .unaligned = step_is_unaligned(run->plan, run->execution, step)};
}

static wefft_status run_passes(const struct run *run, const struct prepared_step *prepared,
                               const struct kernel_args *args)
{
    const bool watched = prepared->step->alltoall.sends.count > 0;
    const struct overlap *overlaps = run->execution->overlaps;
    for (const struct overlap *overlap = overlaps; overlap < overlaps + 2; overlap++)
        if (overlap->step == prepared->step)
            return overlap_run(overlap, prepared->launches, args,
                               watched ? &prepared->events[1] : NULL);
    for (size_t i = 0; i < prepared->step->passes.count; i++) {
        TRY(launch_enqueue(&prepared->launches[i], args,
                           watched ? &prepared->events[1 + i] : NULL));

        /* Some drivers complete events only a flushed batch at a time. */
        if (watched) TRY(run->runtime->flush(run->runtime, run->runtime->queue));
    }
    return WEFFT_OK;
}

static void run_local(struct run *run, struct prepared_step *prepared)
{
    const struct kernel_args args = args_of(run, prepared->step);
    THEN(run->status, run_passes(run, prepared, &args));
}

static void run_shuffle(struct run *run, struct prepared_step *prepared)
{
    const struct kernel_args args = args_of(run, prepared->step);
    THEN(run->status, shuffler_enqueue(&run->executable->shuffler, prepared->step, args.in,
                                       args.blocks, args.unaligned));
}

/* ---- Exchanges ---- */

static char *address_of(const struct run *run, struct place place)
{
    const struct transport *transport = run->transport;
    const bool copies = transport->copies && plan_overlaps(run->plan);
    return transport->rank_context.by_address || copies ? peer_buffer_address(transport, place)
                                                        : NULL;
}

static void copy_buffer(struct run *run, struct place from, struct place to, size_t buffer)
{
    const int64_t bytes = plan_buffer(run->plan, run->execution->task, buffer)->bytes;
    THEN(run->status, device_copy(run->transport->device, from, to, bytes));
}

/* Peers cannot reach an ordinary buffer of the caller's, and their kernels expect an aligned one.
 */
static bool bounces(const struct run *run, const struct step *step)
{
    return step->buffer[OPERAND_BOUNCE] != BUFFER_NONE &&
           (step_is_unaligned(run->plan, run->execution, step) ||
            !peer_buffer_find(run->transport, place_of(run, step, OPERAND_TO).memory));
}

/* Messages can only leave memory of wefft's, or of a kind that MPI has been tried on. */
static struct place send_buffer_of(struct run *run, const struct step *step,
                                   const struct kernel_args *args)
{
    if (!step->alltoall.from_source) return args->out;
    if (address_of(run, args->in) || peer_buffer_find(run->transport, args->in.memory))
        return args->in;
    copy_buffer(run, args->in, args->out, step->buffer[OPERAND_SCRATCH]);
    return args->out;
}

/* Collective. Enqueues all that the device must do to send. */
static void run_start(struct run *run, struct prepared_step *prepared)
{
    struct runtime *runtime = run->runtime;
    const struct step *step = prepared->step;
    const struct place receive_buffer =
        place_of(run, step, bounces(run, step) ? OPERAND_BOUNCE : OPERAND_TO);
    struct kernel_args args = args_of(run, step);
    if (!step->resumes) {
        run->opener = prepared;
        direct_begin(run->transport, receive_buffer, &prepared->receive_buffers, run->peers,
                     &run->status);
    }
    memcpy(args.peer, run->peers, sizeof run->peers);
    const struct place send_buffer = send_buffer_of(run, step, &args);
    const bool messages = run->transport->rank_context.messages || plan_overlaps(run->plan);
    if (messages) THEN(run->status, runtime->mark(runtime, prepared->events));
    run->pipeline.states[run->pipeline.started++] =
        (struct exchange_state){send_buffer,
                                receive_buffer,
                                address_of(run, send_buffer),
                                address_of(run, receive_buffer),
                                prepared->events,
                                .writable = run->opener->events[0]};
    THEN(run->status, run_passes(run, prepared, &args));
    EACH (const struct peer_copy, copy, step->alltoall.copies) {
        struct place from = send_buffer, to = args.peer[copy->slot - 1];
        from.offset += copy->offset;
        to.offset += copy->target;
        THEN(run->status, device_copy(run->transport->device, from, to, copy->bytes));
    }
    THEN(run->status, runtime->flush(runtime, runtime->queue));

    /* After a failure there may be no event to say that earlier passes are done with the buffers.
     */
    if (messages && run->status != WEFFT_OK) device_drain(run->transport->device);
}

/* Collective over the node. The peers' stores are over once all have finished their queues. Waiting
 * for that in the driver would stall any messages, and hide the time from the stopwatch. */
static void meet_direct_peers(struct run *run)
{
    struct pipeline *pipeline = &run->pipeline;
    if (pipeline->stopwatch || !pipeline_is_idle(pipeline)) pipeline_await_device(pipeline);
    direct_end(run->transport, run->peers, &run->status);
    if (pipeline->stopwatch) pipeline->stopwatch->latest = clock_seconds();
}

/* Collective. Completes the oldest start that is under way. */
static void run_wait(struct run *run, struct prepared_step *wait)
{
    const struct step *step = wait->step;
    const struct exchange_state *state = &run->pipeline.states[run->pipeline.completed];
    pipeline_complete(&run->pipeline);
    if (!step->resumes && run->opener->receive_buffers.stores) meet_direct_peers(run);
    if (bounces(run, step))
        copy_buffer(run, state->receive_buffer, place_of(run, step, OPERAND_TO),
                    step->buffer[OPERAND_BOUNCE]);
}

static void drop_events(const struct run *run)
{
    EACH (const struct prepared_step, prepared, run->executable->steps)
        for (size_t i = 0; prepared->step->kind == STEP_START && i <= prepared->step->passes.count;
             i++)
            runtime_drop_event(run->runtime, &prepared->events[i]);
}

/* ---- All steps ---- */

static void run_step(struct run *run, struct prepared_step *prepared)
{
    static void (*const runners[])(struct run *,
                                   struct prepared_step *) = {[STEP_PASSES] = run_local,
                                                              [STEP_START] = run_start,
                                                              [STEP_WAIT] = run_wait,
                                                              [STEP_MOVES] = run_shuffle,
                                                              [STEP_LINES] = run_shuffle};
    runners[prepared->step->kind](run, prepared);
}

/* Runs a step, or all of the series that it starts. Returns the last step that it has run. */
static struct prepared_step *run_series(struct run *run, struct prepared_step *first)
{
    const struct repeat *repeat = &first->step->repeat;
    if (repeat->count == 0) {
        run_step(run, first);
        return first;
    }
    const struct shift *shifts = plan_schedule_of(run->plan, run->execution->task)->shifts.at;
    for (size_t part = 0; part < repeat->count; part++) {
        run->shift = shifts[repeat->first + part];
        for (size_t i = 0; i < repeat->steps; i++)
            run_step(run, first + i);
    }
    run->shift = (struct shift){{0, 0}};
    return first + repeat->steps - 1;
}

static void run_steps(struct run *run)
{
    const struct executable *executable = run->executable;
    double *seconds = run->execution->step_seconds;
    if (seconds) THEN(run->status, run->runtime->finish(run->runtime));
    double start = clock_seconds();
    EACH (struct prepared_step, prepared, executable->steps) {
        prepared = run_series(run, prepared);
        if (!seconds || (prepared < LAST(executable->steps) && prepared[1].step->continues))
            continue;
        THEN(run->status, run->runtime->finish(run->runtime));
        *seconds = clock_seconds() - start;
        start += *seconds++;
    }
}

/* ---- The whole ---- */

wefft_status plan_agree_to_start(wefft_plan *plan, const struct task *task, wefft_status status,
                                 bool *lent)
{
    const struct communicator *communicator = plan_communicator(plan);
    struct runtime *runtime = plan_runtime(plan);
    if (communicator->size == 1) return status;
    if (status == WEFFT_OK && plan->last_execution) {
        status = runtime->wait(runtime, plan->last_execution);
        if (status != WEFFT_OK) device_drain(&plan->context->device);
        runtime_drop_event(runtime, &plan->last_execution);
    }

    /* The first workspace's number tells the plans of a context apart. */
    const int64_t call =
        task ? (2 * plan->work[ALLOCATION_WORK].number + !lent) * task->direction : 0;
    int64_t most[4] = {status != WEFFT_OK, call, -call, lent && !*lent}, first = call;
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, most, 4, MPI_INT64_T, MPI_MAX, communicator->comm));
    if (lent) *lent = !most[3];
    if (most[0]) return communicator_agree(communicator, status);
    if (most[1] == -most[2]) return status;
    TRY_MPI(MPI_Bcast(&first, 1, MPI_INT64_T, 0, communicator->comm));
    if (call != first)
        status = FAIL(WEFFT_INVALID, "the %s differs from rank 0's",
                      call == -first          ? "direction"
                      : call / 2 == first / 2 ? "choice of host or device arrays"
                                              : "plan");
    return communicator_agree(communicator, status);
}

wefft_status plan_run(wefft_plan *plan, const struct execution *execution)
{
    const struct executable *executable = plan_executable(plan, execution->task);
    struct transport *transport = &plan->context->transport;
    struct runtime *runtime = plan_runtime(plan);
    struct run run = {plan, execution, executable, transport, runtime, .status = WEFFT_OK};
    run.pipeline = (struct pipeline){transport,
                                     &executable->traffic,
                                     executable->states,
                                     .status = &run.status,
                                     .stopwatch = profile_start(&plan->profile, runtime),
                                     plan_overlaps(plan)};
    if (execution->wait_count > 0)
        run.status = runtime->enqueue_wait(runtime, runtime->queue, execution->wait_list,
                                           execution->wait_count);
    run_steps(&run);
    if (run.pipeline.stopwatch) {
        pipeline_await_device(&run.pipeline);
        ALSO(run.status, profile_stop(&plan->profile, &transport->all,
                                      plan_schedule_of(plan, execution->task)));
    }
    drop_events(&run);
    if (execution->done) THEN(run.status, runtime->mark(runtime, execution->done));
    if (plan->has_fixed_receive_buffers)
        THEN(run.status, runtime->mark(runtime, &plan->last_execution));
    THEN(run.status, runtime->flush(runtime, runtime->queue));
    if (plan->has_fixed_receive_buffers && run.status != WEFFT_OK)
        device_drain(run.transport->device);
    return run.status;
}

wefft_status plan_execute(wefft_plan *plan, const struct execution *execution, wefft_status status)
{
    plan->has_run = false;
    TRY(plan_agree_to_start(plan, execution->task, status, NULL));
    status = communicator_agree(plan_communicator(plan), plan_run(plan, execution));
    plan->has_run = status == WEFFT_OK;
    if (status != WEFFT_OK && execution->done)
        runtime_drop_event(plan_runtime(plan), execution->done);
    return status;
}
