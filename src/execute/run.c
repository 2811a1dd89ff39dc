#include "execute/run.h"

#include "base/clock.h"
#include "exchange/exclusion.h"
#include "exchange/revocation.h"
#include "execute/receive_buffers.h"
#include "execute/steps.h"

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

    /* The others' queues may be waiting for what this rank will now leave out. */
    if (run->status != WEFFT_OK && run->execution->on_queue && run->executable->traffic.starts > 0)
        revocation_raise(run->transport, run->status);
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
        if (prepared->finds_vacated && !run->execution->on_queue) run_mark_vacated(run);
        prepared = run_series(run, prepared);
        if (!seconds || (prepared < LAST(executable->steps) && prepared[1].step->continues))
            continue;
        THEN(run->status, run->runtime->finish(run->runtime));
        *seconds = clock_seconds() - start;
        start += *seconds++;
    }
}

/* ---- The whole ---- */

/* Collective. */
static wefft_status explain_other_call(const struct communicator *communicator, int64_t call)
{
    int64_t first = call;
    wefft_status status = WEFFT_OK;
    TRY_MPI(MPI_Bcast(&first, 1, MPI_INT64_T, 0, communicator->comm));
    if (call != first)
        status = FAIL(WEFFT_INVALID, "the %s differs from rank 0's",
                      call == -first          ? "direction"
                      : call / 2 == first / 2 ? "choice of host or device arrays"
                                              : "plan");
    return communicator_agree(communicator, status);
}

wefft_status plan_agree_to_start(wefft_plan *plan, const struct task *task, wefft_status status,
                                 struct terms *terms)
{
    enum { FAILS, CALL, MINUS_CALL, NOT_LENT, WAITS, CAPTURED, LIVE, EXCLUDES, QUESTIONS };
    struct transport *transport = &plan->context->transport;
    const struct communicator *communicator = &transport->all;
    if (communicator->size == 1) return status;

    /* The first workspace's number tells the plans of a context apart. */
    const int64_t call =
        task ? (2 * plan->work[ALLOCATION_WORK].number + !terms->on_host) * task->direction : 0;
    int64_t most[QUESTIONS] = {[FAILS] = status != WEFFT_OK || transport->revocation->revoked,
                               [CALL] = call,
                               [MINUS_CALL] = -call,
                               [NOT_LENT] = !terms->lent,
                               [WAITS] = terms->waits,
                               [CAPTURED] = terms->captured,
                               [LIVE] = !terms->captured,
                               [EXCLUDES] =
                                   transport->revocation->watching && exclusion_is_needed()};
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, most, QUESTIONS, MPI_INT64_T, MPI_MAX, communicator->comm));
    terms->lent = !most[NOT_LENT];
    terms->waits = most[WAITS];
    plan->excludes = most[EXCLUDES];
    if (most[FAILS]) TRY(revocation_agree(transport, status));
    if (most[CALL] != -most[MINUS_CALL]) return explain_other_call(communicator, call);
    if (!most[CAPTURED] || !most[LIVE]) return status;
    if (terms->captured)
        status = FAIL(WEFFT_UNSUPPORTED, "the stream is being captured, but another rank's is not; "
                                         "all ranks must capture an execution together");
    return communicator_agree(communicator, status);
}

wefft_status plan_run(wefft_plan *plan, struct execution *execution)
{
    const struct executable *executable = plan_executable(plan, execution->task);
    struct transport *transport = &plan->context->transport;
    struct runtime *runtime = plan_runtime(plan);
    if (plan->excludes) TRY(exclusion_lock(&transport->all));
    execution->copy = plan->next_workspace;
    if (plan->alternates && executable->traffic.starts > 0) plan->next_workspace ^= 1;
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
    if (plan->excludes) exclusion_unlock();
    if (run.pipeline.stopwatch) {
        pipeline_await_device(&run.pipeline);
        ALSO(run.status, profile_stop(&plan->profile, &transport->all,
                                      plan_schedule_of(plan, execution->task)));
    }
    run_drop_events(&run);
    if (execution->done) THEN(run.status, runtime->mark(runtime, runtime->queue, execution->done));
    THEN(run.status, runtime->flush(runtime, runtime->queue));
    return run.status;
}

wefft_status plan_execute(wefft_plan *plan, struct execution *execution, wefft_status status)
{
    struct transport *transport = &plan->context->transport;
    struct runtime *runtime = plan_runtime(plan);
    struct terms terms = {0};
    if (transport->on_queue) QUIETLY(terms.captured = runtime->check_live(runtime) != WEFFT_OK);
    terms.waits = execution->step_seconds || (plan->profile.wanted && !terms.captured);
    plan->has_run = false;
    TRY(plan_agree_to_start(plan, execution->task, status, &terms));
    execution->on_queue = transport->on_queue && !terms.waits;
    execution->captured = terms.captured;
    if (terms.captured && plan->alternates) {
        plan->alternates = false;
        TRY(receive_buffers_survey(plan));
    }
    status = revocation_agree(transport, plan_run(plan, execution));
    if (status == WEFFT_OK && terms.captured && transport->nccl_queue)
        transport->revocation->captured = true;
    plan->has_run = status == WEFFT_OK;
    if (status != WEFFT_OK && execution->done)
        runtime_drop_event(plan_runtime(plan), execution->done);
    return status;
}
