/* Executing a plan on host arrays. A CPU works on them where they are. Other devices work on
 * copies, whose transfers overlap the first pass and the last. */
#include "api/handles.h"

static wefft_status check_arrays(const wefft_plan *plan, wefft_direction direction, const void *src,
                                 const void *dst)
{
    if (!src || !dst) return FAIL(WEFFT_INVALID, "%s is NULL", src ? "dst" : "src");
    if (plan->spec.problem.caller_workspace)
        return FAIL(WEFFT_INVALID, "a plan with caller_workspace needs wefft_execute_with");
    return plan_check_placement(
        plan, (struct span){NULL, (uintptr_t)src, plan_box_bytes(plan, source_side(direction))},
        (struct span){NULL, (uintptr_t)dst, plan_box_bytes(plan, result_side(direction))});
}

/* ---- Without copies ---- */

/* The kernels load whole elements at once, and need them aligned. */
static bool can_lend(const wefft_plan *plan, const void *src, const void *dst)
{
    return plan->context->device.cpu && plan->engine.tuning.vectors &&
           ((uintptr_t)src | (uintptr_t)dst) % sizeof(cl_double2) == 0;
}

static wefft_status lend(const wefft_plan *plan, wefft_side side, cl_mem_flags access, void *host,
                         cl_mem *memory)
{
    cl_int code = CL_SUCCESS;
    *memory = clCreateBuffer(plan->context->device.context, access | CL_MEM_USE_HOST_PTR,
                             plan_box_bytes(plan, side), host, &code);
    return opencl_status(code, "lending a host array to the device");
}

/* A driver may have worked on a copy after all, and only mapping brings that back. */
static wefft_status reclaim(const wefft_plan *plan, wefft_side side, cl_mem memory)
{
    cl_command_queue queue = plan->context->device.queue;
    cl_int code = CL_SUCCESS;
    void *mapped = clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ, 0,
                                      plan_box_bytes(plan, side), 0, NULL, NULL, &code);
    if (code == CL_SUCCESS) code = clEnqueueUnmapMemObject(queue, memory, mapped, 0, NULL, NULL);
    return opencl_status(code, "taking a host array back");
}

/* Collective. */
static wefft_status run_on_arrays(wefft_plan *plan, wefft_direction direction, char *src, char *dst)
{
    const struct team *team = &plan->context->fabric.all;
    const wefft_problem *problem = &plan->spec.problem;
    const cl_mem_flags access = problem->destroy_input ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    cl_mem in = NULL, out = NULL;
    wefft_status status = lend(plan, result_side(direction), CL_MEM_READ_WRITE, dst, &out);
    if (!problem->in_place) THEN(status, lend(plan, source_side(direction), access, src, &in));
    status = team_agree(team, status);
    if (status == WEFFT_OK) {
        const wefft_execution execution = {
            .direction = direction, .src = in ? in : out, .dst = out};
        status = plan_run(plan, &execution);
        const bool ran = status == WEFFT_OK;
        THEN(status, reclaim(plan, result_side(direction), out));

        /* Even after a failure, nothing may still use the arrays. */
        const cl_int code = clFinish(plan->context->device.queue);
        if (ran) status = team_agree(team, THEN(status, opencl_status(code, "the transform")));
    }
    opencl_drop_memory(&in);
    opencl_drop_memory(&out);
    return status;
}

/* ---- With copies ---- */

/* Collective. */
static wefft_status staging_buffer(wefft_plan *plan, wefft_side side, cl_mem *memory)
{
    struct reachable *buffer = &plan->staging[plan->spec.problem.in_place ? WEFFT_INPUT : side];
    if (!buffer->own)
        TRY(direct_allocate(&plan->context->fabric, (int64_t)plan_box_bytes(plan, side), buffer));
    *memory = buffer->own;
    return WEFFT_OK;
}

/* The elements of one side, or of its first plane, and none of its gaps. */
static struct region region_of(const wefft_plan *plan, wefft_side side)
{
    const struct patch patch = layout_patch(&plan->spec.side[side], plan_rank(plan));
    return patch_span(&patch, spec_value_bytes(&plan->spec, side));
}

static wefft_status transfer(const wefft_plan *plan, wefft_side side, cl_mem memory, bool up,
                             char *host)
{
    struct region region = region_of(plan, side);
    TRY(ferry_move(&plan->context->ferry, memory, &region, up, host));
    if (plan->spec.format[side] != FORMAT_PLANAR) return WEFFT_OK;
    region.offset += (int64_t)plan_box_bytes(plan, side) / 2;
    return ferry_move(&plan->context->ferry, memory, &region, up, host);
}

/* Lets the transfer of a side overlap a step, if that is one pass that can be sliced. A step that
 * is both the first and the last takes both transfers only if they want the same slices. */
static bool join(const wefft_plan *plan, wefft_side side, enum form_name form,
                 struct ready_step *ready)
{
    if (!ready->step || ready->step->passes.count != 1 || ready->step->passes.at->mirrored)
        return false;
    const struct region region = region_of(plan, side);
    const struct slices slices =
        slices_choose(&plan->engine, &ready->step->passes.at->nest, form, region_bytes(&region));
    const struct slices *other = &ready->overlap.slices;
    if (slices.count == 0 ||
        (other->count > 0 && (other->loop != slices.loop || other->turns != slices.turns)))
        return false;
    ready->overlap.ferry = &plan->context->ferry;
    ready->overlap.slices = slices;
    return true;
}

/* Collective. */
static wefft_status run_on_copies(wefft_plan *plan, wefft_direction direction, char *src, char *dst)
{
    wefft_context *context = plan->context;
    const struct team *team = &context->fabric.all;
    const wefft_side from = source_side(direction), to = result_side(direction);
    const struct course *course = plan_course(plan, direction);
    const size_t steps = course->schedule.steps.count;
    struct ready_step *first = course->steps, *last = first + (steps > 0 ? steps - 1 : 0);
    wefft_execution execution = {.direction = direction};
    TRY(staging_buffer(plan, from, &execution.src));
    TRY(staging_buffer(plan, to, &execution.dst));
    const bool early = join(plan, from, FORM_LOAD, first), late = join(plan, to, FORM_STORE, last);
    if (early) first->overlap.src = src;
    if (late) last->overlap.dst = dst;

    /* A store callback may read `dst`, or leave some of it alone. */
    wefft_status status = ferry_open(&context->device, &context->ferry);
    THEN(status, device_wait(&context->device));
    if (!early) THEN(status, transfer(plan, from, execution.src, true, src));
    if (spec_callback(&plan->spec, direction, to))
        THEN(status, transfer(plan, to, execution.dst, true, dst));
    status = team_agree(team, status);
    THEN(status, plan_run(plan, &execution));
    first->overlap = last->overlap = (struct overlap){0};
    TRY(status);

    status = device_wait(&context->device);
    if (!late) THEN(status, transfer(plan, to, execution.dst, false, dst));
    return team_agree(team, status);
}

wefft_status wefft_execute_host(wefft_plan *plan, wefft_direction direction, const void *src,
                                void *dst)
{
    if (!plan) return FAIL(WEFFT_INVALID, "plan is NULL");
    TRY(plan_agree_to_start(plan, direction, check_arrays(plan, direction, src, dst)));
    int lent = can_lend(plan, src, dst);
    TRY_MPI(
        MPI_Allreduce(MPI_IN_PLACE, &lent, 1, MPI_INT, MPI_LAND, plan->context->fabric.all.comm));
    return (lent ? run_on_arrays : run_on_copies)(plan, direction, (char *)src, dst);
}
