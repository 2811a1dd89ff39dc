/* The calls that execute a plan: their checks, and host arrays. */
#include "api/handles.h"
#include "api/sized.h"

static size_t box_bytes(const wefft_plan *plan, wefft_side side)
{
    return spec_box(&plan->spec, side, plan->context->fabric.all.rank).bytes;
}

/* Collective. Fails if `status` does on any rank, or if the ranks do not ask for the same. */
static wefft_status agree_to_start(const wefft_plan *plan, wefft_direction direction,
                                   wefft_status status)
{
    const struct team *team = &plan->context->fabric.all;
    if (direction != WEFFT_FORWARD && direction != WEFFT_BACKWARD)
        THEN(status, FAIL(WEFFT_INVALID, "direction is %d, which is not a wefft_direction",
                          (int)direction));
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

/* Where a caller's array lies: in which allocation, and at which bytes of it. */
struct span {
    const void *whole;
    size_t first, bytes;
};

static wefft_status check_placement(const wefft_plan *plan, struct span src, struct span dst)
{
    if (plan->spec.problem.in_place) {
        if (src.whole == dst.whole && src.first == dst.first) return WEFFT_OK;
        return FAIL(WEFFT_INVALID, "the plan is in place, but src is not dst");
    }
    if (src.whole != dst.whole || src.first + src.bytes <= dst.first ||
        dst.first + dst.bytes <= src.first)
        return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "the plan is out of place, but src and dst overlap");
}

static wefft_status check_buffer(const wefft_plan *plan, const char *name, cl_mem memory,
                                 size_t needed, cl_mem_flags barred, struct span *span)
{
    size_t size = 0, first = 0;
    cl_context context = NULL;
    cl_mem parent = NULL;
    cl_mem_flags flags = 0;
    if (!memory) return FAIL(WEFFT_INVALID, "%s is NULL", name);
    if (clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, NULL) ||
        clGetMemObjectInfo(memory, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL) ||
        clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof flags, &flags, NULL) ||
        clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL) ||
        clGetMemObjectInfo(memory, CL_MEM_OFFSET, sizeof first, &first, NULL))
        return FAIL(WEFFT_INVALID, "%s is not a valid OpenCL buffer", name);
    if (context != plan->context->device.context)
        return FAIL(WEFFT_INVALID, "%s belongs to another OpenCL context", name);
    if (size < needed)
        return FAIL(WEFFT_INVALID, "%s has %zu bytes, but its box needs %zu", name, size, needed);
    if (flags & barred)
        return FAIL(WEFFT_INVALID, "%s was created with flags that bar the access that it needs",
                    name);
    *span = (struct span){parent ? parent : memory, first, needed};
    return WEFFT_OK;
}

static wefft_status check_buffers(const wefft_plan *plan, const wefft_execution *execution)
{
    const cl_mem_flags bar_scratch = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY |
                                     CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
    const cl_mem_flags bar_src = plan->spec.problem.destroy_input ? bar_scratch : CL_MEM_WRITE_ONLY;
    struct span src, dst;
    TRY(check_buffer(plan, "src", execution->src,
                     box_bytes(plan, source_side(execution->direction)), bar_src, &src));
    TRY(check_buffer(plan, "dst", execution->dst,
                     box_bytes(plan, result_side(execution->direction)), bar_scratch, &dst));
    return check_placement(plan, src, dst);
}

/* Collective. */
static wefft_status run(wefft_plan *plan, const wefft_execution *execution)
{
    struct place places[BUFFER_COUNT] = {
        [BUFFER_SRC] = {execution->src, 0}, [BUFFER_DST] = {execution->dst, 0}};
    for (enum buffer buffer = BUFFER_WORK; buffer < BUFFER_COUNT; buffer++)
        places[buffer].memory = plan->work[buffer].own;
    return course_run(plan->context, plan_course(plan, execution->direction), places,
                      execution->step_seconds);
}

wefft_status wefft_execute_with_sized(wefft_plan *plan, const wefft_execution *execution,
                                      size_t execution_size)
{
    wefft_execution ours = {0};
    if (!plan) return FAIL(WEFFT_INVALID, "plan is NULL");
    wefft_status status = sized_read("execution", execution, execution_size, &ours, sizeof ours);
    THEN(status, check_buffers(plan, &ours));
    TRY(agree_to_start(plan, ours.direction, status));
    return run(plan, &ours);
}

wefft_status wefft_execute(wefft_plan *plan, wefft_direction direction, cl_mem src, cl_mem dst)
{
    const wefft_execution execution = {.direction = direction, .src = src, .dst = dst};
    return wefft_execute_with(plan, &execution);
}

/* ---- Host arrays ---- */

static wefft_status check_arrays(const wefft_plan *plan, wefft_direction direction, const void *src,
                                 const void *dst)
{
    if (!src || !dst) return FAIL(WEFFT_INVALID, "%s is NULL", src ? "dst" : "src");
    return check_placement(
        plan, (struct span){NULL, (uintptr_t)src, box_bytes(plan, source_side(direction))},
        (struct span){NULL, (uintptr_t)dst, box_bytes(plan, result_side(direction))});
}

/* Collective. */
static wefft_status staging_buffer(wefft_plan *plan, wefft_side side, cl_mem *memory)
{
    struct reachable *buffer = &plan->staging[plan->spec.problem.in_place ? WEFFT_INPUT : side];
    if (!buffer->own)
        TRY(direct_allocate(&plan->context->fabric, (int64_t)box_bytes(plan, side), buffer));
    *memory = buffer->own;
    return WEFFT_OK;
}

/* Waits until the elements of one side have moved to or from the device. */
static wefft_status transfer(const wefft_plan *plan, wefft_side side, cl_mem memory,
                             const void *from, void *to)
{
    cl_command_queue queue = plan->context->device.queue;
    const size_t bytes = (size_t)spec_used_bytes(&plan->spec, side, plan->context->fabric.all.rank);
    if (bytes == 0) return WEFFT_OK;
    return opencl_status(
        from ? clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, bytes, from, 0, NULL, NULL)
             : clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes, to, 0, NULL, NULL),
        from ? "uploading src" : "downloading dst");
}

wefft_status wefft_execute_host(wefft_plan *plan, wefft_direction direction, const void *src,
                                void *dst)
{
    if (!plan) return FAIL(WEFFT_INVALID, "plan is NULL");
    const struct team *team = &plan->context->fabric.all;
    wefft_execution execution = {.direction = direction};
    TRY(agree_to_start(plan, direction, check_arrays(plan, direction, src, dst)));
    TRY(staging_buffer(plan, source_side(direction), &execution.src));
    TRY(staging_buffer(plan, result_side(direction), &execution.dst));
    TRY(team_agree(team, transfer(plan, source_side(direction), execution.src, src, NULL)));
    TRY(run(plan, &execution));
    return team_agree(team, transfer(plan, result_side(direction), execution.dst, NULL, dst));
}
