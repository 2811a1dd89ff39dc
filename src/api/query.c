/* Questions about a plan. */
#include "api/handles.h"
#include "api/sized.h"

static wefft_status check_side(wefft_side side)
{
    if (side == WEFFT_INPUT || side == WEFFT_OUTPUT) return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "side is %d, which is not a wefft_side", (int)side);
}

static wefft_status give_box(const struct spec *spec, int rank, wefft_side side, wefft_box *box,
                             size_t box_size)
{
    TRY(check_side(side));
    if (rank < 0 || rank >= spec->ranks)
        return FAIL(WEFFT_INVALID, "rank is %d, but there are %d ranks", rank, spec->ranks);
    const wefft_box ours = spec_box(spec, side, rank);
    return sized_write("box", &ours, sizeof ours, box, box_size);
}

wefft_status wefft_plan_box_of_sized(const wefft_plan *plan, int rank, wefft_side side,
                                     wefft_box *box, size_t box_size)
{
    if (!plan) return FAIL(WEFFT_INVALID, "plan is NULL");
    return give_box(&plan->spec, rank, side, box, box_size);
}

wefft_status wefft_plan_box_sized(const wefft_plan *plan, wefft_side side, wefft_box *box,
                                  size_t box_size)
{
    return wefft_plan_box_of_sized(plan, plan ? plan_rank(plan) : 0, side, box, box_size);
}

wefft_status wefft_problem_box_sized(const wefft_problem *problem, size_t problem_size, int ranks,
                                     int rank, wefft_side side, wefft_box *box, size_t box_size)
{
    wefft_problem ours;
    struct spec spec;
    if (ranks < 1) return FAIL(WEFFT_INVALID, "ranks is %d; it must be at least 1", ranks);
    TRY(sized_read("problem", problem, problem_size, &ours, sizeof ours));
    TRY(spec_create(&ours, ranks, &spec));
    return give_box(&spec, rank, side, box, box_size);
}

wefft_status wefft_plan_kernel_box(const wefft_plan *plan, wefft_side side, wefft_kernel_box *box)
{
    if (!plan || !box) return FAIL(WEFFT_INVALID, "%s is NULL", plan ? "box" : "plan");
    TRY(check_side(side));
    *box = spec_kernel_box(&plan->spec, side, plan_rank(plan));
    return WEFFT_OK;
}

wefft_status wefft_plan_grid(const wefft_plan *plan, int grid[2])
{
    if (!plan || !grid) return FAIL(WEFFT_INVALID, "%s is NULL", plan ? "grid" : "plan");
    grid[1] = plan->spec.problem.grid[1] ? plan->spec.problem.grid[1] : 1;
    grid[0] = plan->spec.ranks / grid[1];
    return WEFFT_OK;
}

size_t wefft_plan_workspace_bytes(const wefft_plan *plan)
{
    int64_t bytes = 0;
    for (enum buffer buffer = BUFFER_WORK; plan && buffer < BUFFER_COUNT; buffer++)
        bytes += plan_work_bytes(plan, buffer);
    return (size_t)bytes;
}

size_t wefft_plan_step_count(const wefft_plan *plan, wefft_direction direction)
{
    if (!plan || !is_direction(direction)) return 0;
    return schedule_named_steps(&plan_course(plan, direction)->schedule);
}

const char *wefft_plan_step_name(const wefft_plan *plan, wefft_direction direction, size_t step)
{
    if (step >= wefft_plan_step_count(plan, direction)) return NULL;
    return schedule_named_step(&plan_course(plan, direction)->schedule, step)->name;
}
