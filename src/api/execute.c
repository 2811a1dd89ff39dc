/* The calls that execute a plan. */
#include <string.h>

#include "api/check_execution.h"
#include "api/handles.h"
#include "api/sized.h"
#include "execute/host.h"
#include "wefft.h"

_Static_assert(MOST_VALUES == WEFFT_MAX_VALUES && MOST_BUFFERS == WEFFT_MAX_BUFFERS,
               "kernels take all that an execution brings");

/* At most one of the two is set. */
static struct memory *either(cl_mem buffer, const void *pointer)
{
    return buffer ? (struct memory *)buffer : (struct memory *)pointer;
}

static wefft_status check_handles(const struct runtime *runtime, const wefft_execution *given)
{
    for (int i = 0; i < MOST_BUFFERS; i++) {
        if (given->buffers[i]) TRY(check_runtime(runtime, WEFFT_OPENCL));
        if (given->buffer_pointers[i]) TRY(check_runtime(runtime, WEFFT_CUDA));
    }
    for (int i = 0; i < WEFFT_MAX_TABLES; i++) {
        if (given->tables[i]) TRY(check_runtime(runtime, WEFFT_OPENCL));
        if (given->table_pointers[i]) TRY(check_runtime(runtime, WEFFT_CUDA));
    }
    if (given->src || given->dst || given->src_imag || given->dst_imag || given->callback_data ||
        given->workspace)
        TRY(check_runtime(runtime, WEFFT_OPENCL));
    if (given->src_pointer || given->dst_pointer || given->src_imag_pointer ||
        given->dst_imag_pointer || given->callback_pointer || given->workspace_pointer)
        TRY(check_runtime(runtime, WEFFT_CUDA));
    if ((given->wait_count > 0 || given->done) && runtime->info.kind == WEFFT_CUDA)
        return FAIL(WEFFT_INVALID,
                    "wait_list and done are OpenCL's events; under CUDA, use the stream");
    return WEFFT_OK;
}

static bool is_on_host(const wefft_execution *given)
{
    bool any = given->src_host || given->dst_host;
    for (int i = 0; i < MOST_BUFFERS; i++)
        any = any || given->host_buffers[i];
    for (int i = 0; i < WEFFT_MAX_TABLES; i++)
        any = any || given->host_tables[i];
    return any;
}

static bool is_empty(struct place place)
{
    return !place.memory && !place.offset && !place.imag && !place.imag_offset;
}

/* Collective. */
static wefft_status execute_on_host(wefft_plan *plan, const wefft_execution *given,
                                    struct execution *ours, wefft_status status)
{
    struct host_arrays host = {.src = (char *)given->src_host, .dst = given->dst_host};
    for (int i = 0; i < MOST_BUFFERS; i++)
        host.buffers[i] = (struct host_buffer){given->host_buffers[i], given->host_buffer_bytes[i],
                                               given->host_buffer_read_only[i]};
    for (int i = 0; i < WEFFT_MAX_TABLES; i++)
        host.buffers[FIRST_TABLE + i] =
            (struct host_buffer){(char *)given->host_tables[i], given->host_table_bytes[i], true};
    if (status == WEFFT_OK &&
        (!is_empty(ours->src) || !is_empty(ours->dst) || ours->wait_count > 0 || ours->done))
        status =
            FAIL(WEFFT_INVALID, "with anything on the host, src_host and dst_host stand for src "
                                "and dst, which take no offsets, planes or events");
    THEN(status, check_host_execution(plan, ours, &host));
    THEN(status, plan_find_kernels(plan, ours));
    return plan_run_on_host(plan, *ours, &host, status);
}

wefft_status wefft_execute_with_sized(wefft_plan *plan, const wefft_execution *execution,
                                      size_t execution_size)
{
    wefft_execution given = {0};
    TRY(check_handle(plan, "plan"));
    wefft_status status = sized_read("execution", execution, execution_size, &given, sizeof given);
    struct event *done = NULL;
    struct execution ours = {
        .src = {either(given.src, given.src_pointer), (int64_t)given.src_offset,
                either(given.src_imag, given.src_imag_pointer), (int64_t)given.src_imag_offset},
        .dst = {either(given.dst, given.dst_pointer), (int64_t)given.dst_offset,
                either(given.dst_imag, given.dst_imag_pointer), (int64_t)given.dst_imag_offset},
        .workspace = {.memory = either(given.workspace, given.workspace_pointer),
                      .offset = (int64_t)given.workspace_offset},
        .given.user = either(given.callback_data, given.callback_pointer),
        .step_seconds = given.step_seconds,
        .wait_list = (struct event *const *)given.wait_list,
        .wait_count = given.wait_count,
        .done = given.done ? &done : NULL};
    for (int i = 0; i < MOST_BUFFERS; i++)
        ours.given.buffers[i] = either(given.buffers[i], given.buffer_pointers[i]);
    for (int i = 0; i < WEFFT_MAX_TABLES; i++)
        ours.given.buffers[FIRST_TABLE + i] = either(given.tables[i], given.table_pointers[i]);
    memcpy(ours.given.values, given.values, sizeof given.values);
    if (given.done) *given.done = NULL;
    THEN(status, check_handles(plan_runtime(plan), &given));
    THEN(status, check_direction(plan, given.direction, &ours.task));
    if (is_on_host(&given)) return execute_on_host(plan, &given, &ours, status);
    THEN(status, check_execution(plan, &ours));
    THEN(status, plan_find_kernels(plan, &ours));
    status = plan_execute(plan, &ours, status);
    if (given.done) *given.done = (cl_event)done;
    return status;
}

wefft_status wefft_execute(wefft_plan *plan, wefft_direction direction, cl_mem src, cl_mem dst)
{
    const wefft_execution execution = {.direction = direction, .src = src, .dst = dst};
    return wefft_execute_with(plan, &execution);
}

wefft_status wefft_execute_device(wefft_plan *plan, wefft_direction direction, const void *src,
                                  void *dst)
{
    const wefft_execution execution = {
        .direction = direction, .src_pointer = src, .dst_pointer = dst};
    return wefft_execute_with(plan, &execution);
}

wefft_status wefft_execute_host(wefft_plan *plan, wefft_direction direction, const void *src,
                                void *dst)
{
    const wefft_execution given = {.src_host = src, .dst_host = dst};
    struct execution ours = {0};
    TRY(check_handle(plan, "plan"));
    wefft_status status = check_direction(plan, direction, &ours.task);
    if (status == WEFFT_OK && plan->spec.problem.caller_workspace)
        status = FAIL(WEFFT_INVALID, "a plan with caller_workspace needs wefft_execute_with");
    return execute_on_host(plan, &given, &ours, status);
}
