#include "execute/run.h"

#include "base/clock.h"
#include "base/integer.h"
#include "exchange/direct/direct.h"
#include "exchange/peer_buffers.h"
#include "exchange/pipeline.h"

/* One execution under way. Once `status` holds a failure, the rank only plays its part in what is
 * collective. */
struct run {
    const wefft_plan *plan;
    const struct execution *execution;
    struct transport *transport;
    struct runtime *runtime;
    const struct schedule *schedule;
    struct place places[BUFFER_COUNT];
    int64_t group_offset; /* into the schedule's home */
    wefft_status status;
};

/* ---- Places ---- */

struct place plan_place(const wefft_plan *plan, const struct execution *execution,
                        enum buffer buffer)
{
    const wefft_side side =
        buffer == BUFFER_SRC ? execution->task->source : execution->task->result;
    struct place place = buffer == BUFFER_SRC ? execution->src : execution->dst;
    if (spec_planes(&plan->spec, side) == 2 && !place.imag) {
        place.imag = place.memory;
        place.imag_offset = (int64_t)((uint64_t)place.offset + plan_box_bytes(plan, side) / 2);
    }
    return place;
}

static struct run start_run(const wefft_plan *plan, const struct execution *execution)
{
    struct run run = {plan,
                      execution,
                      &plan->context->transport,
                      plan_runtime(plan),
                      &plan->schedules[execution->task - plan->spec.task],
                      .status = WEFFT_OK};
    struct place next = execution->workspace;
    run.places[BUFFER_SRC] = plan_place(plan, execution, BUFFER_SRC);
    run.places[BUFFER_DST] = plan_place(plan, execution, BUFFER_DST);
    for (enum buffer buffer = BUFFER_WORK; buffer < BUFFER_COUNT; buffer++) {
        struct place *place = &run.places[buffer];
        *place = plan->spec.problem.caller_workspace
                     ? next
                     : (struct place){.memory = plan->work[buffer].own};
        place->imag = place->memory; /* the scratch of a planar array is planar */
        place->imag_offset = place->offset + plan_work_bytes(plan, buffer) / 2;
        next.offset += plan_work_bytes(plan, buffer);
    }
    return run;
}

static struct place place_for(const struct run *run, const struct step *step, enum buffer buffer)
{
    struct place place = run->places[buffer];
    const int64_t offset =
        step->offset[buffer] + (buffer == run->schedule->home ? run->group_offset : 0);
    place.offset += offset;
    place.imag_offset += offset;
    return place;
}

static struct place plane_of(struct place place, int plane)
{
    return plane ? (struct place){.memory = place.imag, .offset = place.imag_offset} : place;
}

static bool is_shuffle(const struct step *step)
{
    return step->kind == STEP_MOVES || step->kind == STEP_LINES;
}

/* A real transform takes arrays that are aligned as reals, but keeps complex elements in them. A
 * group starts at a whole value, and a shuffle moves whole ones. */
static bool is_unaligned(const struct run *run, const struct step *step)
{
    const wefft_kind kind = run->plan->spec.problem.kind;
    const enum buffer buffers[] = {step->from, step->to,
                                   step->kind == STEP_EXCHANGE ? step->exchange.send_buffer
                                   : is_shuffle(step)          ? BUFFER_WORK
                                                               : BUFFER_NONE};
    int64_t offsets = 0;
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        offsets |= run->places[buffers[i]].offset + step->offset[buffers[i]];
    return (kind == WEFFT_R2C || (kind == WEFFT_R2R && !is_shuffle(step))) &&
           offsets % (2 * spec_real_bytes(&run->plan->spec)) != 0;
}

wefft_status plan_find_kernels(wefft_plan *plan, const struct execution *execution)
{
    const struct run run = start_run(plan, execution);
    struct executable *executable = &plan->executables[execution->task - plan->spec.task];
    EACH (const struct prepared_step, prepared, executable->steps) {
        const bool unaligned = is_unaligned(&run, prepared->step);
        for (size_t i = 0; i < step_passes(prepared->step)->count; i++)
            TRY(launch_find_kernel(&prepared->launches[i], unaligned));
        if (is_shuffle(prepared->step))
            TRY(shuffler_find_kernels(&executable->shuffler, unaligned));
    }
    return WEFFT_OK;
}

/* ---- Steps ---- */

static struct kernel_args args_of(const struct run *run, const struct step *step)
{
    return (struct kernel_args){.in = place_for(run, step, step->from),
                                .out = place_for(run, step, step->to),
                                .ring = run->places[BUFFER_RING],
                                .given = &run->execution->given,
                                .unaligned = is_unaligned(run, step)};
}

static wefft_status run_passes(const struct run *run, const struct prepared_step *prepared,
                               const struct kernel_args *args)
{
    const bool watched = step_alltoall(prepared->step)->sends.count > 0;
    const struct overlap *overlaps = run->execution->overlaps;
    for (const struct overlap *overlap = overlaps; overlap < overlaps + 2; overlap++)
        if (overlap->step == prepared->step)
            return overlap_run(overlap, prepared->launches, args,
                               watched ? &prepared->events[1] : NULL);
    for (size_t i = 0; i < step_passes(prepared->step)->count; i++) {
        TRY(launch_enqueue(&prepared->launches[i], args,
                           watched ? &prepared->events[1 + i] : NULL));

        /* Some drivers complete events only a flushed batch at a time. */
        if (watched) TRY(run->runtime->flush(run->runtime, run->runtime->queue));
    }
    return WEFFT_OK;
}

static void run_local(struct run *run, const struct prepared_step *prepared)
{
    const struct kernel_args args = args_of(run, prepared->step);
    THEN(run->status, run_passes(run, prepared, &args));
}

static char *address_of(const struct run *run, struct place place)
{
    return run->transport->rank_context.by_address ? peer_buffer_address(run->transport, place)
                                                   : NULL;
}

static struct exchange_state exchange_state_of(const struct run *run,
                                               const struct prepared_step *prepared,
                                               struct place send_buffer,
                                               struct place receive_buffer)
{
    return (struct exchange_state){&prepared->traffic,
                                   send_buffer,
                                   receive_buffer,
                                   address_of(run, send_buffer),
                                   address_of(run, receive_buffer),
                                   prepared->events,
                                   .deadline = 0};
}

/* Messages leave only memory of wefft's, or of a kind that MPI has been tried on. */
static void send_from_source(struct run *run, const struct step *step, struct exchange_state *state)
{
    const struct place from = place_for(run, step, step->from);
    char *address = address_of(run, from);
    if (address || peer_buffer_find(run->transport, from.memory)) {
        state->send_buffer = from;
        state->send_address = address;
    } else {
        THEN(run->status, device_copy(run->transport->device, from, state->send_buffer,
                                      step->exchange.send_bytes));
    }
}

static void drop_events(const struct run *run, const struct prepared_step *prepared)
{
    for (size_t i = 0; i <= step_passes(prepared->step)->count; i++)
        runtime_drop_event(run->runtime, &prepared->events[i]);
}

/* Collective. */
static void run_exchange(struct run *run, const struct prepared_step *prepared)
{
    struct runtime *runtime = run->runtime;
    const struct step *step = prepared->step;
    const struct exchange_step *exchange = &step->exchange;
    const struct place to = place_for(run, step, step->to);
    struct kernel_args args = args_of(run, step);
    args.out = place_for(run, step, exchange->send_buffer);

    /* Peers cannot reach an ordinary buffer, and their kernels expect an aligned one. */
    const bool detour =
        exchange->spare && (args.unaligned || !peer_buffer_find(run->transport, to.memory));
    struct exchange_state state =
        exchange_state_of(run, prepared, args.out, detour ? run->places[exchange->spare] : to);

    direct_begin(run->transport, state.receive_buffer, &prepared->receive_buffers, args.peer,
                 &run->status);
    if (exchange->from_source) send_from_source(run, step, &state);
    if (run->transport->rank_context.messages)
        THEN(run->status, runtime->mark(runtime, prepared->events));
    THEN(run->status, run_passes(run, prepared, &args));
    THEN(run->status, runtime->flush(runtime, runtime->queue));
    pipeline_run(run->transport, &state, &run->status);
    direct_end(run->transport, args.peer, &run->status);
    if (detour)
        THEN(run->status,
             device_copy(run->transport->device, state.receive_buffer, to, step->bytes));
    drop_events(run, prepared);
}

/* Collective. The chunks are in the send buffer once the queue gets here. */
static void run_swap(struct run *run, const struct prepared_step *prepared)
{
    struct runtime *runtime = run->runtime;
    const struct swap_step *swap = &prepared->step->swap;
    const struct place scratch = plane_of(run->places[BUFFER_WORK], swap->plane);
    const struct exchange_state state = exchange_state_of(run, prepared, scratch, scratch);
    struct place peers[MAX_DIRECT] = {0};
    direct_begin(run->transport, scratch, &prepared->receive_buffers, peers, &run->status);
    THEN(run->status, runtime->mark(runtime, prepared->events));
    EACH (const struct peer_copy, copy, swap->copies) {
        struct place from = scratch, to = peers[copy->slot - 1];
        from.offset += copy->offset;
        to.offset += copy->target;
        THEN(run->status, device_copy(run->transport->device, from, to, copy->bytes));
    }
    THEN(run->status, runtime->flush(runtime, runtime->queue));
    pipeline_run(run->transport, &state, &run->status);
    direct_end(run->transport, peers, &run->status);
    drop_events(run, prepared);
}

static void run_shuffle(struct run *run, const struct prepared_step *prepared)
{
    const struct step *step = prepared->step;
    const struct executable *executable = plan_executable(run->plan, run->execution->task);
    const int plane = step->shuffle.plane;
    THEN(run->status,
         shuffler_enqueue(&executable->shuffler, step,
                          plane_of(place_for(run, step, step->from), plane),
                          plane_of(run->places[BUFFER_WORK], plane), is_unaligned(run, step)));
}

static void run_step(struct run *run, const struct prepared_step *prepared)
{
    static void (*const runners[])(struct run *,
                                   const struct prepared_step *) = {[STEP_LOCAL] = run_local,
                                                                    [STEP_EXCHANGE] = run_exchange,
                                                                    [STEP_MOVES] = run_shuffle,
                                                                    [STEP_LINES] = run_shuffle,
                                                                    [STEP_SWAP] = run_swap};
    runners[prepared->step->kind](run, prepared);
}

/* Runs a step, or all of the series that it starts. Returns the last step that it has run. */
static const struct prepared_step *run_series(struct run *run, const struct prepared_step *first)
{
    const struct groups *groups = &first->step->groups;
    if (groups->count == 0) {
        run_step(run, first);
        return first;
    }
    for (size_t group = 0; group < groups->count; group++) {
        run->group_offset = run->schedule->group_offsets.at[groups->first + group];
        for (size_t i = 0; i < groups->steps; i++)
            run_step(run, first + i);
    }
    run->group_offset = 0;
    return first + groups->steps - 1;
}

static void run_steps(struct run *run)
{
    const struct executable *executable = plan_executable(run->plan, run->execution->task);
    double *seconds = run->execution->step_seconds;
    if (seconds) THEN(run->status, run->runtime->finish(run->runtime));
    double start = clock_seconds();
    EACH (const struct prepared_step, prepared, executable->steps) {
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
    const int64_t call = task ? (2 * plan->work[BUFFER_WORK].number + !lent) * task->direction : 0;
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
    struct run run = start_run(plan, execution);
    struct runtime *runtime = run.runtime;
    if (execution->wait_count > 0)
        run.status = runtime->enqueue_wait(runtime, runtime->queue, execution->wait_list,
                                           execution->wait_count);
    run_steps(&run);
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
