#include "execute/host.h"

#include "exchange/peer_buffers.h"
#include "exchange/revocation.h"

/* ---- Without copies ---- */

/* Free both buffers even if this fails. */
static wefft_status lend(const wefft_plan *plan, const struct task *task, char *src, char *dst,
                         struct memory **in, struct memory **out)
{
    struct runtime *runtime = plan_runtime(plan);
    const wefft_problem *problem = &plan->spec.problem;
    TRY(runtime->borrow(runtime, dst, plan_box_bytes(plan, task->result), true, out));
    if (spec_is_in_place(&plan->spec)) return WEFFT_OK;
    return runtime->borrow(runtime, src, plan_box_bytes(plan, task->source), problem->destroy_input,
                           in);
}

/* Collective. */
static wefft_status run_on_arrays(wefft_plan *plan, struct execution execution,
                                  const struct host_arrays *host, struct memory *in,
                                  struct memory *out)
{
    struct runtime *runtime = plan_runtime(plan);
    execution.src.memory = in ? in : out;
    execution.dst.memory = out;
    wefft_status status = plan_run(plan, &execution);
    THEN(status, runtime->reclaim(runtime, out, plan_box_bytes(plan, execution.task->result)));
    ALSO(status,
         runtime->finish(runtime)); /* even after a failure, nothing may still use the arrays */
    THEN(status, host_buffers_fetch(plan, host->buffers, &execution.given));
    return revocation_agree(&plan->context->transport, status);
}

/* ---- With copies ---- */

/* Collective. */
static wefft_status staging_buffer(wefft_plan *plan, wefft_side side, struct memory **memory)
{
    struct peer_buffer *buffer = &plan->staging[spec_is_in_place(&plan->spec) ? WEFFT_INPUT : side];
    if (!buffer->own)
        TRY(peer_buffer_create(&plan->context->transport, (int64_t)plan_box_bytes(plan, side),
                               buffer));
    *memory = buffer->own;
    return WEFFT_OK;
}

/* The elements of one side, or of its first plane, and none of its gaps. Only a halo works on
 * ghost cells. */
static struct region region_of(const wefft_plan *plan, wefft_side side)
{
    const struct box box = (plan->spec.is_halo ? layout_ghosted_box : layout_box)(
        &plan->spec.side[side], plan_communicator(plan)->rank);
    return box_span(&box, spec_value_bytes(&plan->spec, side));
}

static wefft_status transfer(const wefft_plan *plan, wefft_side side, struct memory *memory,
                             bool up, char *host)
{
    struct region region = region_of(plan, side);
    for (int plane = 0; plane < spec_planes(&plan->spec, side); plane++) {
        TRY(host_transfer_move(&plan->context->host_transfer, memory, &region, up, host));
        region.offset += (int64_t)plan_box_bytes(plan, side) / 2;
    }
    return WEFFT_OK;
}

/* Lets the transfer of a side overlap a step, if that is one pass that can be sliced. One that
 * starts within the array, as on the padding of rows, may move as many bytes but not the same. A
 * step that is both the first and the last takes both transfers only if they want the same slices.
 */
static bool join(const wefft_plan *plan, wefft_side side, enum form_name form,
                 const struct step *step, struct overlap *overlap)
{
    const struct pass *pass = step->passes.at;
    if (step->passes.count != 1 || pass_body(pass) == BODY_POINTWISE ||
        pass_body(pass) == BODY_SQUARES || step->repeat.count > 0 || pass->nest.origin[form] != 0)
        return false;
    const struct region region = region_of(plan, side);
    const struct slices slices =
        slices_choose(&plan->config, &pass->nest, form, region_bytes(&region));
    const struct slices *other = &overlap->slices;
    if (slices.count == 0 || (other->count > 0 && (other->loop != slices.loop ||
                                                   other->iterations != slices.iterations)))
        return false;
    overlap->step = step;
    overlap->transfer = &plan->context->host_transfer;
    overlap->slices = slices;
    return true;
}

/* Collective. */
static wefft_status run_on_copies(wefft_plan *plan, struct execution execution,
                                  const struct host_arrays *host)
{
    const struct task *task = execution.task;
    char *src = host->src, *dst = host->dst;
    struct runtime *runtime = plan_runtime(plan);
    const struct executable *executable = plan_executable(plan, task);
    const size_t steps = executable->steps.count;
    struct overlap *first = &execution.overlaps[0], *last = &execution.overlaps[steps > 1];
    TRY(staging_buffer(plan, task->source, &execution.src.memory));
    TRY(staging_buffer(plan, task->result, &execution.dst.memory));
    const bool early =
        steps > 0 && join(plan, task->source, FORM_LOAD, executable->steps.at->step, first);
    const bool late =
        steps > 0 && join(plan, task->result, FORM_STORE, LAST(executable->steps)->step, last);
    if (early) first->src = src;
    if (late) last->dst = dst;

    /* A store callback may read `dst`, or leave some of it alone. */
    wefft_status status = host_transfer_open(runtime, &plan->context->host_transfer);
    THEN(status, runtime->finish(runtime));
    if (!early) THEN(status, transfer(plan, task->source, execution.src.memory, true, src));
    if (task->store_callback)
        THEN(status, transfer(plan, task->result, execution.dst.memory, true, dst));
    TRY(communicator_agree(plan_communicator(plan), status));

    status = plan_run(plan, &execution);
    THEN(status, runtime->finish(runtime));
    if (!late) THEN(status, transfer(plan, task->result, execution.dst.memory, false, dst));
    THEN(status, host_buffers_fetch(plan, host->buffers, &execution.given));
    return revocation_agree(&plan->context->transport, status);
}

wefft_status plan_run_on_host(wefft_plan *plan, struct execution execution,
                              const struct host_arrays *host, wefft_status status)
{
    struct runtime *runtime = plan_runtime(plan);
    struct memory *in = NULL, *out = NULL;
    const bool checked = status == WEFFT_OK;
    struct terms terms = {.on_host = true,
                          .lent = checked && host_can_lend(plan, host->src) &&
                                  host_can_lend(plan, host->dst)};
    if (terms.lent) status = lend(plan, execution.task, host->src, host->dst, &in, &out);
    THEN(status, host_buffers_open(plan, host->buffers, &execution.given));
    status = plan_agree_to_start(plan, execution.task, status, &terms);
    if (terms.lent) THEN(status, run_on_arrays(plan, execution, host, in, out));
    runtime->free_memory(runtime, in);
    runtime->free_memory(runtime, out);
    if (!terms.lent) THEN(status, run_on_copies(plan, execution, host));
    plan->has_run = status == WEFFT_OK;
    if (checked) host_buffers_close(plan, host->buffers, &execution.given);
    return status;
}
