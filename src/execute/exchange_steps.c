/* The starts of exchanges, and the waits for them. */
#include <string.h>

#include "base/clock.h"
#include "exchange/direct/flags.h"
#include "exchange/enqueue.h"
#include "exchange/peer_buffers.h"
#include "execute/steps.h"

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
            !peer_buffer_find(run->transport, run_place(run, step, OPERAND_TO).memory));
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

void run_mark_vacated(struct run *run)
{
    runtime_drop_event(run->runtime, &run->vacated);
    THEN(run->status, run->runtime->mark(run->runtime, run->runtime->queue, &run->vacated));
}

static void enqueue_barrier(struct run *run)
{
    size_t *count = run->execution->captured ? &run->barriers : &run->transport->barriers;
    if (run->transport->node_stores)
        THEN(run->status,
             flags_enqueue_barrier(run->transport, run->execution->captured, (*count)++));
}

/* Collective over the node. At the first start of an exchange. */
static void open_exchange(struct run *run, struct place receive_buffer)
{
    const struct receive_buffers *buffers = &run->opener->receive_buffers[run->execution->copy];
    if (run->execution->on_queue) {
        ALSO(run->status, direct_find(run->transport, receive_buffer, buffers, run->peers));
        if (!buffers->idle) enqueue_barrier(run);
        return;
    }
    run->peers[run->transport->node.rank % MAX_DIRECT] = receive_buffer;
    if (!buffers->stores) return;

    /* Messages must go on while the rank waits for its device. */
    if (!buffers->idle && !pipeline_is_idle(&run->pipeline)) pipeline_await_device(&run->pipeline);
    if (!buffers->idle) THEN(run->status, run->runtime->flush(run->runtime, run->runtime->queue));
    direct_begin(run->transport, receive_buffer, run->vacated, buffers, run->peers, &run->status);
}

static void pack(struct run *run, const struct prepared_step *prepared,
                 const struct kernel_args *args, struct place send_buffer)
{
    THEN(run->status, run_passes(run, prepared, args));
    EACH (const struct peer_copy, copy, prepared->step->alltoall.copies) {
        struct place from = send_buffer, to = args->peer[copy->slot - 1];
        from.offset += copy->offset;
        to.offset += copy->target;
        THEN(run->status, device_copy(run->transport->device, from, to, copy->bytes));
    }
    THEN(run->status, run->runtime->flush(run->runtime, run->runtime->queue));
}

void run_start(struct run *run, struct prepared_step *prepared)
{
    struct runtime *runtime = run->runtime;
    const struct step *step = prepared->step;
    const struct place receive_buffer =
        run_place(run, step, bounces(run, step) ? OPERAND_BOUNCE : OPERAND_TO);
    struct kernel_args args = run_args(run, step);
    if (!step->resumes) {
        run->opener = prepared;
        open_exchange(run, receive_buffer);
    }
    memcpy(args.peer, run->peers, sizeof run->peers);
    const struct place send_buffer = send_buffer_of(run, step, &args);
    const bool messages = run->transport->rank_context.messages || plan_overlaps(run->plan);

    /* Nothing is enqueued between the blocks that were held back, so they share one event. */
    struct exchange_state *state = &run->pipeline.states[run->pipeline.started++];
    const bool follows_block = step->resumes && step->continues;
    if (messages && !follows_block)
        THEN(run->status, runtime->mark(runtime, runtime->queue, prepared->events));
    *state = (struct exchange_state){send_buffer,
                                     receive_buffer,
                                     address_of(run, send_buffer),
                                     address_of(run, receive_buffer),
                                     follows_block ? state[-1].events : prepared->events,
                                     .writable = run->opener->events[0]};
    if (!follows_block) pack(run, prepared, &args, send_buffer);
    if (run->execution->on_queue) {
        THEN(run->status, enqueue_transfers(&run->pipeline, run->peers));
    } else if (!follows_block) {
        /* After a failure there may be no event to say that earlier passes are done with the
         * buffers. */
        if (messages && run->status != WEFFT_OK) device_drain(run->transport->device);
        if (plan_overlaps(run->plan)) pipeline_poll(&run->pipeline);
    }
}

/* Collective over the node. The peers' stores are over once all have finished their queues. Waiting
 * for that in the driver would stall any messages, and hide the time from the stopwatch. */
static void meet_direct_peers(struct run *run)
{
    struct pipeline *pipeline = &run->pipeline;
    if (pipeline->stopwatch || !pipeline_is_idle(pipeline)) pipeline_await_device(pipeline);
    direct_end(run->transport, &run->status);
    if (pipeline->stopwatch) pipeline->stopwatch->latest = clock_seconds();
}

static void wait_on_host(struct run *run, const struct step *step)
{
    if (step->resumes && !step->continues)
        THEN(run->status, run->runtime->flush(run->runtime, run->runtime->queue));
    pipeline_complete(&run->pipeline);
    if (!step->resumes && run->opener->receive_buffers->stores) meet_direct_peers(run);
}

/* One barrier covers the stores of a whole exchange, but pushed chunks need one for each virtual
 * rank that waits. */
static void wait_on_queue(struct run *run, const struct step *step)
{
    enqueue_join(&run->pipeline);
    if (plan_pushes(run->plan) ? !step->awaits_more : !step->resumes) enqueue_barrier(run);
}

void run_wait(struct run *run, struct prepared_step *wait)
{
    const struct step *step = wait->step;
    const struct exchange_state *state = &run->pipeline.states[run->pipeline.completed];
    (run->execution->on_queue ? wait_on_queue : wait_on_host)(run, step);
    if (bounces(run, step))
        copy_buffer(run, state->receive_buffer, run_place(run, step, OPERAND_TO),
                    step->buffer[OPERAND_BOUNCE]);
}

void run_drop_events(struct run *run)
{
    runtime_drop_event(run->runtime, &run->vacated);
    EACH (const struct prepared_step, prepared, run->executable->steps)
        for (size_t i = 0; prepared->step->kind == STEP_START && i <= step_launches(prepared->step);
             i++)
            runtime_drop_event(run->runtime, &prepared->events[i]);
}
