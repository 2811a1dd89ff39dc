/* Questions about a plan. */
#include "api/sides.h"
#include "api/sized.h"
#include "execute/plan.h"
#include "plan/planner.h"
#include "plan/schedule/names.h"
#include "wefft.h"

static wefft_status give_box(const struct spec *spec, int rank, wefft_side side, wefft_box *box,
                             size_t box_size)
{
    TRY(check_side(spec, &side));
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
    return wefft_plan_box_of_sized(plan, plan ? plan_communicator(plan)->rank : 0, side, box,
                                   box_size);
}

wefft_status wefft_problem_box_sized(const wefft_problem *problem, size_t problem_size, int ranks,
                                     int rank, wefft_side side, wefft_box *box, size_t box_size)
{
    wefft_problem ours;
    struct spec spec;
    if (ranks < 1) return FAIL(WEFFT_INVALID, "ranks is %d; it must be at least 1", ranks);
    TRY(sized_read("problem", problem, problem_size, &ours, sizeof ours));
    TRY(planner_specify(&ours, NULL, ranks, &spec));
    return give_box(&spec, rank, side, box, box_size);
}

wefft_status wefft_plan_kernel_box(const wefft_plan *plan, wefft_side side, wefft_kernel_box *box)
{
    if (!plan || !box) return FAIL(WEFFT_INVALID, "%s is NULL", plan ? "box" : "plan");
    TRY(check_side(&plan->spec, &side));
    *box = spec_kernel_box(&plan->spec, side, plan_communicator(plan)->rank);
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
    return plan ? (size_t)plan_workspace_bytes(plan) : 0;
}

/* An empty one if there is no such plan or task. */
static const struct schedule *schedule_of(const wefft_plan *plan, wefft_direction direction)
{
    static const struct schedule none;
    const struct task *task = plan ? spec_task(&plan->spec, direction) : NULL;
    return task ? plan_schedule_of(plan, task) : &none;
}

size_t wefft_plan_step_count(const wefft_plan *plan, wefft_direction direction)
{
    return schedule_named_steps(schedule_of(plan, direction));
}

const char *wefft_plan_step_name(const wefft_plan *plan, wefft_direction direction, size_t step)
{
    const struct step *named = schedule_named_step(schedule_of(plan, direction), step);
    return named ? named->name : NULL;
}

wefft_status wefft_plan_profile_sized(const wefft_plan *plan, wefft_profile *own,
                                      wefft_profile *least, wefft_profile *most,
                                      size_t profile_size)
{
    wefft_profile *const wanted[] = {[PROFILE_OWN] = own, least, most};
    if (!plan) return FAIL(WEFFT_INVALID, "plan is NULL");
    if (!plan->profile.wanted)
        return FAIL(WEFFT_INVALID, "there is no profile; run the job with WEFFT_PROFILE=1");
    for (int whose = PROFILE_OWN; whose <= PROFILE_MOST; whose++) {
        const wefft_profile totals = profile_totals(&plan->profile, whose);
        if (wanted[whose])
            TRY(sized_write("profile", &totals, sizeof totals, wanted[whose], profile_size));
    }
    return WEFFT_OK;
}
