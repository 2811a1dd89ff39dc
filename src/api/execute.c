/* The calls that execute a plan. */
#include "api/check_execution.h"
#include "api/sized.h"
#include "execute/host.h"
#include "wefft.h"

static struct place place_of(cl_mem memory, size_t offset, cl_mem imag, size_t imag_offset)
{
    return (struct place){(struct memory *)memory, (int64_t)offset, (struct memory *)imag,
                          (int64_t)imag_offset};
}

wefft_status wefft_execute_with_sized(wefft_plan *plan, const wefft_execution *execution,
                                      size_t execution_size)
{
    wefft_execution given = {0};
    if (!plan) return FAIL(WEFFT_INVALID, "plan is NULL");
    wefft_status status = sized_read("execution", execution, execution_size, &given, sizeof given);
    struct event *done = NULL;
    struct execution ours = {
        .src = place_of(given.src, given.src_offset, given.src_imag, given.src_imag_offset),
        .dst = place_of(given.dst, given.dst_offset, given.dst_imag, given.dst_imag_offset),
        .workspace = place_of(given.workspace, given.workspace_offset, NULL, 0),
        .callback_data = (struct memory *)given.callback_data,
        .step_seconds = given.step_seconds,
        .wait_list = (struct event *const *)given.wait_list,
        .wait_count = given.wait_count,
        .done = given.done ? &done : NULL};
    THEN(status, check_direction(plan, given.direction, &ours.task));
    THEN(status, check_execution(plan, &ours));
    THEN(status, plan_find_kernels(plan, &ours));
    status = plan_agree_to_start(plan, given.direction, status);
    THEN(status, plan_run(plan, &ours));
    if (given.done) *given.done = (cl_event)done;
    return status;
}

wefft_status wefft_execute(wefft_plan *plan, wefft_direction direction, cl_mem src, cl_mem dst)
{
    const wefft_execution execution = {.direction = direction, .src = src, .dst = dst};
    return wefft_execute_with(plan, &execution);
}

wefft_status wefft_execute_host(wefft_plan *plan, wefft_direction direction, const void *src,
                                void *dst)
{
    const struct task *task = NULL;
    if (!plan) return FAIL(WEFFT_INVALID, "plan is NULL");
    wefft_status status = check_direction(plan, direction, &task);
    THEN(status, check_host_arrays(plan, task, src, dst));
    TRY(plan_agree_to_start(plan, direction, status));
    return plan_run_on_host(plan, task, (char *)src, dst);
}
