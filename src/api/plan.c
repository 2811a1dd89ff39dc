/* Creating and destroying plans. */
#include "api/sized.h"
#include "execute/create.h"
#include "wefft.h"

/* A caller's problem and boxes, in the structs of this release. */
struct own_copy {
    wefft_problem problem;
    wefft_box boxes[2];
};

static wefft_status read_problem(const wefft_problem *theirs, size_t problem_size, size_t box_size,
                                 struct own_copy *ours)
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

wefft_status wefft_plan_create_sized(wefft_context *context, const wefft_problem *problem,
                                     size_t problem_size, size_t box_size, wefft_plan **plan)
{
    struct own_copy ours;
    wefft_plan *made = NULL;
    if (plan) *plan = NULL;
    if (!context) return FAIL(WEFFT_INVALID, "context is NULL");
    wefft_status status = plan ? read_problem(problem, problem_size, box_size, &ours)
                               : FAIL(WEFFT_INVALID, "plan is NULL");
    THEN(status, context->device.runtime->check_live(context->device.runtime));
    status = plan_create(context, &ours.problem, status, &made);
    if (status == WEFFT_OK && plan)
        *plan = made;
    else
        plan_destroy(made);
    return status;
}

wefft_status wefft_problem_memory_sized(wefft_context *context, const wefft_problem *problem,
                                        size_t problem_size, size_t box_size, wefft_memory *memory,
                                        size_t memory_size)
{
    struct own_copy ours;
    wefft_plan *plan = NULL;
    if (!context) return FAIL(WEFFT_INVALID, "context is NULL");
    wefft_status status = memory ? read_problem(problem, problem_size, box_size, &ours)
                                 : FAIL(WEFFT_INVALID, "memory is NULL");
    status = plan_outline(context, &ours.problem, status, &plan);
    if (status == WEFFT_OK) {
        const wefft_memory needs = {
            plan_box_bytes(plan, WEFFT_INPUT), plan_box_bytes(plan, WEFFT_OUTPUT),
            (size_t)plan_workspace_bytes(plan), (size_t)plan_table_bytes(plan)};
        status = sized_write("memory", &needs, sizeof needs, memory, memory_size);
    }
    plan_destroy(plan);
    return status;
}

void wefft_plan_destroy(wefft_plan *plan)
{
    plan_destroy(plan);
}
