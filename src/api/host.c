/* Executing a plan on host arrays. */
#include "api/handles.h"
#include "device/region.h"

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

/* Collective. */
static wefft_status staging_buffer(wefft_plan *plan, wefft_side side, cl_mem *memory)
{
    struct reachable *buffer = &plan->staging[plan->spec.problem.in_place ? WEFFT_INPUT : side];
    if (!buffer->own)
        TRY(direct_allocate(&plan->context->fabric, (int64_t)plan_box_bytes(plan, side), buffer));
    *memory = buffer->own;
    return WEFFT_OK;
}

/* Waits until the elements of one side, and none of its gaps, have moved to or from the device. */
static wefft_status transfer(const wefft_plan *plan, wefft_side side, cl_mem memory, bool up,
                             void *host)
{
    const struct device *device = &plan->context->device;
    const struct patch patch = layout_patch(&plan->spec.side[side], plan_rank(plan));
    int order[AXES];
    for (int axis = 0; axis < AXES; axis++)
        order[axis] = axis;
    patch_sort_axes(&patch, order);
    struct region region = patch_region(&patch, order, spec_value_bytes(&plan->spec, side));
    wefft_status status = region_mirror(device->queue, memory, &region, up, host);
    region.offset = (int64_t)plan_box_bytes(plan, side) / 2;
    if (plan->spec.format[side] == FORMAT_PLANAR)
        THEN(status, region_mirror(device->queue, memory, &region, up, host));
    const cl_int code =
        clFinish(device->queue); /* even after a failure, nothing may still use `host` */
    return THEN(status, opencl_status(code, "a transfer to or from the host"));
}

wefft_status wefft_execute_host(wefft_plan *plan, wefft_direction direction, const void *src,
                                void *dst)
{
    if (!plan) return FAIL(WEFFT_INVALID, "plan is NULL");
    const struct team *team = &plan->context->fabric.all;
    const wefft_side from = source_side(direction), to = result_side(direction);
    wefft_execution execution = {.direction = direction};
    TRY(plan_agree_to_start(plan, direction, check_arrays(plan, direction, src, dst)));
    TRY(staging_buffer(plan, from, &execution.src));
    TRY(staging_buffer(plan, to, &execution.dst));

    /* A store callback may read `dst`, or leave some of it alone. */
    wefft_status status = transfer(plan, from, execution.src, true, (void *)src);
    if (spec_callback(&plan->spec, direction, to))
        THEN(status, transfer(plan, to, execution.dst, true, dst));
    TRY(team_agree(team, status));
    TRY(plan_run(plan, &execution));
    return team_agree(team, transfer(plan, to, execution.dst, false, dst));
}
