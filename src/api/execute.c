/* Checking an execution before any rank starts on it. */
#include "api/handles.h"
#include "api/sized.h"

/* A side in a type of the caller's own can only be reached through a callback. */
static wefft_status check_value_types(const wefft_plan *plan, wefft_direction direction)
{
    const wefft_problem *problem = &plan->spec.problem;
    if ((problem->input_value_bytes && !spec_callback(&plan->spec, direction, WEFFT_INPUT)) ||
        (problem->output_value_bytes && !spec_callback(&plan->spec, direction, WEFFT_OUTPUT)))
        return FAIL(WEFFT_INVALID,
                    "a side has its value_bytes set, but no callback in this direction");
    return WEFFT_OK;
}

wefft_status plan_agree_to_start(const wefft_plan *plan, wefft_direction direction,
                                 wefft_status status)
{
    const struct team *team = &plan->context->fabric.all;
    if (!is_direction(direction))
        THEN(status, FAIL(WEFFT_INVALID, "direction is %d, which is not a wefft_direction",
                          (int)direction));
    THEN(status, check_value_types(plan, direction));
    if (team->size == 1) return status;

    /* The first workspace's number tells the plans of a context apart. */
    const int64_t call = plan->work[BUFFER_WORK].number * direction;
    int64_t most[3] = {status != WEFFT_OK, call, -call}, first = call;
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, most, 3, MPI_INT64_T, MPI_MAX, team->comm));
    if (most[0]) return team_agree(team, status);
    if (most[1] == -most[2]) return status;
    TRY_MPI(MPI_Bcast(&first, 1, MPI_INT64_T, 0, team->comm));
    if (call != first)
        status = FAIL(WEFFT_INVALID, "the %s differs from rank 0's",
                      call == -first ? "direction" : "plan");
    return team_agree(team, status);
}

static bool overlap(struct span a, struct span b)
{
    return a.whole == b.whole && a.bytes > 0 && b.bytes > 0 && a.first < b.first + b.bytes &&
           b.first < a.first + a.bytes;
}

wefft_status plan_check_placement(const wefft_plan *plan, struct span src, struct span dst)
{
    const bool in_place = plan->spec.problem.in_place;
    if (in_place && (src.whole != dst.whole || src.first != dst.first))
        return FAIL(WEFFT_INVALID, "the plan is in place, but src is not dst");
    if (!in_place && overlap(src, dst))
        return FAIL(WEFFT_INVALID, "the plan is out of place, but src and dst overlap");
    return WEFFT_OK;
}

/* What is asked of one of the caller's buffers. */
struct need {
    const char *name;
    size_t bytes, alignment;
    cl_mem_flags barred;
};

static const cl_mem_flags BARRED_FOR_SCRATCH = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY |
                                               CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY |
                                               CL_MEM_HOST_NO_ACCESS;

static wefft_status check_buffer(const wefft_plan *plan, struct need need, cl_mem memory,
                                 size_t offset, struct span *span)
{
    size_t size = 0, first = 0;
    cl_context context = NULL;
    cl_mem parent = NULL;
    cl_mem_flags flags = 0;
    if (!memory) return FAIL(WEFFT_INVALID, "%s is NULL", need.name);
    if (clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, NULL) ||
        clGetMemObjectInfo(memory, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL) ||
        clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof flags, &flags, NULL) ||
        clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL) ||
        clGetMemObjectInfo(memory, CL_MEM_OFFSET, sizeof first, &first, NULL))
        return FAIL(WEFFT_INVALID, "%s is not a valid OpenCL buffer", need.name);
    if (context != plan->context->device.context)
        return FAIL(WEFFT_INVALID,
                    "%s belongs to another OpenCL context than the plan's; each context that is "
                    "made with a NULL queue has one of its own",
                    need.name);
    if (offset > size || size - offset < need.bytes)
        return FAIL(WEFFT_INVALID, "%s has %zu bytes, but needs %zu from offset %zu on", need.name,
                    size, need.bytes, offset);
    if (offset % need.alignment != 0)
        return FAIL(WEFFT_INVALID, "the offset of %s is %zu, which is not a multiple of %zu",
                    need.name, offset, need.alignment);
    if (flags & need.barred)
        return FAIL(WEFFT_INVALID, "%s was created with flags that bar the access that it needs",
                    need.name);
    *span = (struct span){parent ? parent : memory, first + offset, need.bytes};
    return WEFFT_OK;
}

/* The two sides of a real transform may share an array, so both take any offset that suits a real.
 */
static size_t alignment_of(const struct spec *spec, wefft_side side)
{
    const wefft_problem *problem = &spec->problem;
    const size_t own =
        side == WEFFT_INPUT ? problem->input_value_bytes : problem->output_value_bytes;
    const size_t value =
        (size_t)(problem->kind == WEFFT_R2C && !own ? format_bytes(FORMAT_REAL, problem->precision)
                                                    : spec_value_bytes(spec, side));
    return value & -value;
}

static wefft_status check_array(const wefft_plan *plan, const wefft_execution *execution,
                                enum buffer buffer, struct span planes[2])
{
    const bool src = buffer == BUFFER_SRC;
    const wefft_side side = (src ? source_side : result_side)(execution->direction);
    const bool planar = plan->spec.format[side] == FORMAT_PLANAR;
    const struct place place = plan_place(plan, execution, buffer);
    struct need need = {src ? "src" : "dst", plan_box_bytes(plan, side) / (planar ? 2 : 1),
                        alignment_of(&plan->spec, side),
                        src && !plan->spec.problem.destroy_input ? CL_MEM_WRITE_ONLY
                                                                 : BARRED_FOR_SCRATCH};
    if (src ? execution->src_imag_offset && !execution->src_imag
            : execution->dst_imag_offset && !execution->dst_imag)
        return FAIL(WEFFT_INVALID, "%s_imag_offset is set, but %s_imag is NULL", need.name,
                    need.name);
    TRY(check_buffer(plan, need, place.memory, (size_t)place.offset, &planes[0]));
    if (!planar && place.imag)
        return FAIL(WEFFT_INVALID, "%s_imag is set, but that side is not WEFFT_PLANAR", need.name);
    if (!planar) return WEFFT_OK;
    need.name = src ? "the imaginary plane of src" : "the imaginary plane of dst";
    TRY(check_buffer(plan, need, place.imag, (size_t)place.imag_offset, &planes[1]));
    if (overlap(planes[0], planes[1]))
        return FAIL(WEFFT_INVALID, "%s overlaps the real one", need.name);
    return WEFFT_OK;
}

static wefft_status check_workspace(const wefft_plan *plan, const wefft_execution *execution,
                                    struct span *span)
{
    const struct fabric *fabric = &plan->context->fabric;
    const struct need need = {"workspace", wefft_plan_workspace_bytes(plan), WORK_ALIGNMENT,
                              BARRED_FOR_SCRATCH};
    if (!plan->spec.problem.caller_workspace)
        return execution->workspace
                   ? FAIL(WEFFT_INVALID, "workspace is set, but the plan has no caller_workspace")
                   : WEFFT_OK;
    if (need.bytes == 0) return WEFFT_OK;
    TRY(check_buffer(plan, need, execution->workspace, execution->workspace_offset, span));
    if (fabric->all.size > 1 && !direct_find(fabric, execution->workspace))
        return FAIL(WEFFT_INVALID, "on several ranks, workspace must come from wefft_buffer_create "
                                   "with the plan's own context; this buffer is an ordinary one, "
                                   "or that of another context");
    return WEFFT_OK;
}

static wefft_status check_events(const wefft_plan *plan, const wefft_execution *execution)
{
    if (execution->wait_count > CL_UINT_MAX || (execution->wait_count > 0 && !execution->wait_list))
        return FAIL(WEFFT_INVALID, "wait_count is %zu, but wait_list has no such events",
                    execution->wait_count);
    for (size_t i = 0; i < execution->wait_count; i++) {
        cl_context context = NULL;
        if (clGetEventInfo(execution->wait_list[i], CL_EVENT_CONTEXT, sizeof(cl_context), &context,
                           NULL) ||
            context != plan->context->device.context)
            return FAIL(WEFFT_INVALID,
                        "wait_list[%zu] is not an event of the queue's OpenCL context", i);
    }
    return WEFFT_OK;
}

static wefft_status check_execution(const wefft_plan *plan, const wefft_execution *execution)
{
    struct span src[2] = {0}, dst[2] = {0}, workspace = {0}, user = {0};
    TRY(check_array(plan, execution, BUFFER_SRC, src));
    TRY(check_array(plan, execution, BUFFER_DST, dst));
    TRY(check_workspace(plan, execution, &workspace));
    for (int plane = 0; plane < 2; plane++) {
        TRY(plan_check_placement(plan, src[plane], dst[plane]));
        if (!plan->spec.problem.in_place)
            TRY(plan_check_placement(plan, src[plane], dst[1 - plane]));
        if (overlap(workspace, src[plane]) || overlap(workspace, dst[plane]))
            return FAIL(WEFFT_INVALID, "workspace overlaps src or dst");
    }
    if (execution->callback_data)
        TRY(check_buffer(plan, (struct need){"callback_data", 0, 1, 0}, execution->callback_data, 0,
                         &user));
    return check_events(plan, execution);
}

wefft_status wefft_execute_with_sized(wefft_plan *plan, const wefft_execution *execution,
                                      size_t execution_size)
{
    wefft_execution ours = {0};
    if (!plan) return FAIL(WEFFT_INVALID, "plan is NULL");
    wefft_status status = sized_read("execution", execution, execution_size, &ours, sizeof ours);
    if (ours.done) *ours.done = NULL;
    THEN(status, check_execution(plan, &ours));
    THEN(status, plan_find_kernels(plan, &ours));
    TRY(plan_agree_to_start(plan, ours.direction, status));
    return plan_run(plan, &ours);
}

wefft_status wefft_execute(wefft_plan *plan, wefft_direction direction, cl_mem src, cl_mem dst)
{
    const wefft_execution execution = {.direction = direction, .src = src, .dst = dst};
    return wefft_execute_with(plan, &execution);
}
