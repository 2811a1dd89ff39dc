/* Creating and destroying plans. */
#include "api/handles.h"
#include "api/sized.h"
#include "execute/create.h"
#include "wefft.h"

/* A caller's problem, boxes and function, in the structs of this release. */
struct request {
    wefft_problem problem;
    wefft_box boxes[2];
    wefft_pointwise own_pointwise;
    const wefft_pointwise *pointwise; /* NULL for an ordinary plan */
    bool is_halo;
};

static wefft_status read_problem(const wefft_problem *theirs, size_t problem_size, size_t box_size,
                                 struct request *ours)
{
    const wefft_box **boxes[2] = {&ours->problem.input_box, &ours->problem.output_box};
    TRY(sized_read("problem", theirs, problem_size, &ours->problem, sizeof ours->problem));
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        if (!*boxes[side]) continue;
        TRY(sized_read("a box", *boxes[side], box_size, &ours->boxes[side], sizeof(wefft_box)));
        *boxes[side] = &ours->boxes[side];
    }
    return WEFFT_OK;
}

static wefft_status read_pointwise(const wefft_pointwise *theirs, size_t size, struct request *ours)
{
    ours->pointwise = &ours->own_pointwise;
    return sized_read("pointwise", theirs, size, &ours->own_pointwise, sizeof ours->own_pointwise);
}

/* `status` is that of reading the request. */
static wefft_status create(wefft_context *context, const struct request *request,
                           wefft_status status, wefft_plan **plan)
{
    wefft_plan *made = NULL;
    if (plan) *plan = NULL;
    TRY(check_handle(context, "context"));
    if (!plan) status = FAIL(WEFFT_INVALID, "plan is NULL");
    THEN(status, context->device.runtime->check_live(context->device.runtime));
    status = plan_create(
        context, &(struct plan_request){&request->problem, request->pointwise, request->is_halo},
        status, &made);
    if (status == WEFFT_OK && plan)
        *plan = made;
    else
        plan_destroy(made);
    return status;
}

static wefft_status count_memory(wefft_context *context, const struct request *request,
                                 wefft_status status, wefft_memory *memory, size_t memory_size)
{
    wefft_plan *plan = NULL;
    TRY(check_handle(context, "context"));
    if (!memory) status = FAIL(WEFFT_INVALID, "memory is NULL");
    status =
        plan_outline(context, &(struct plan_request){&request->problem, request->pointwise, false},
                     status, &plan);
    if (status == WEFFT_OK) {
        const wefft_memory needs = {
            plan_box_bytes(plan, WEFFT_INPUT), plan_box_bytes(plan, WEFFT_OUTPUT),
            (size_t)plan_workspace_bytes(plan), (size_t)plan_table_bytes(plan)};
        status = sized_write("memory", &needs, sizeof needs, memory, memory_size);
    }
    plan_destroy(plan);
    return status;
}

wefft_status wefft_plan_create_sized(wefft_context *context, const wefft_problem *problem,
                                     size_t problem_size, size_t box_size, wefft_plan **plan)
{
    struct request request = {0};
    return create(context, &request, read_problem(problem, problem_size, box_size, &request), plan);
}

wefft_status wefft_halo_create_sized(wefft_context *context, const wefft_problem *problem,
                                     size_t problem_size, size_t box_size, wefft_plan **plan)
{
    struct request request = {.is_halo = true};
    return create(context, &request, read_problem(problem, problem_size, box_size, &request), plan);
}

wefft_status wefft_problem_memory_sized(wefft_context *context, const wefft_problem *problem,
                                        size_t problem_size, size_t box_size, wefft_memory *memory,
                                        size_t memory_size)
{
    struct request request = {0};
    return count_memory(context, &request, read_problem(problem, problem_size, box_size, &request),
                        memory, memory_size);
}

wefft_status wefft_operator_create_sized(wefft_context *context, const wefft_problem *problem,
                                         size_t problem_size, size_t box_size,
                                         const wefft_pointwise *pointwise, size_t pointwise_size,
                                         wefft_plan **plan)
{
    struct request request = {0};
    wefft_status status = read_problem(problem, problem_size, box_size, &request);
    THEN(status, read_pointwise(pointwise, pointwise_size, &request));
    return create(context, &request, status, plan);
}

wefft_status wefft_operator_memory_sized(wefft_context *context, const wefft_problem *problem,
                                         size_t problem_size, size_t box_size,
                                         const wefft_pointwise *pointwise, size_t pointwise_size,
                                         wefft_memory *memory, size_t memory_size)
{
    struct request request = {0};
    wefft_status status = read_problem(problem, problem_size, box_size, &request);
    THEN(status, read_pointwise(pointwise, pointwise_size, &request));
    return count_memory(context, &request, status, memory, memory_size);
}

void wefft_plan_destroy(wefft_plan *plan)
{
    if (is_usable(plan)) plan_destroy(plan);
}
