/* Boxes need not shrink as ranks are added, so each number that is advised has been planned. */
#include "plan/model/advice.h"

#include "base/text.h"
#include "plan/model/machine.h"

enum { MOST_RANKS = 1 << 16 };

/* Blocks are rounded up, so the first rank has the largest of each. Stops once past `limit`. */
static wefft_status find_largest_array(const wefft_problem *problem,
                                       const struct kernel_config *config, int ranks, int64_t limit,
                                       int64_t *largest)
{
    struct spec spec;
    struct machine machine;
    struct schedule schedules[MOST_TASKS] = {0};
    TRY(planner_specify(problem, NULL, ranks, &spec));
    *largest = max64((int64_t)spec_box(&spec, WEFFT_INPUT, 0).bytes,
                     (int64_t)spec_box(&spec, WEFFT_OUTPUT, 0).bytes);
    if (*largest > limit) return WEFFT_OK;
    wefft_status status = machine_open(&(wefft_machine){.ranks = ranks}, &machine);
    THEN(status, machine_schedule(&machine, *config, &spec, schedules));
    for (enum allocation i = ALLOCATION_WORK; i < ALLOCATIONS; i++)
        *largest = max64(*largest, schedules->work_bytes[i]);
    planner_free_all(schedules);
    machine_close(&machine);
    return status;
}

struct advice advise_ranks(const struct spec *spec, const struct kernel_config *config,
                           int64_t largest_buffer)
{
    struct advice advice = {""};
    wefft_problem problem = spec->problem;
    if (problem.input_box || problem.output_box || spec_is_operator(spec) ||
        spec->ranks > MOST_RANKS / 2)
        return advice;
    problem.grid[0] = problem.grid[1] = 0;
    bool all_planned = true;
    int ranks = 2 * spec->ranks;
    for (; ranks <= MOST_RANKS; ranks *= 2) {
        int64_t largest = 0;
        const bool planned =
            find_largest_array(&problem, config, ranks, largest_buffer, &largest) == WEFFT_OK;
        all_planned = all_planned && planned;
        if (!planned || largest > largest_buffer) continue;
        text_append(advice.text, sizeof advice.text, "; %d ranks would do%s", ranks,
                    problem.ndim > 2 ? ", on the default grid" : "");
        return advice;
    }
    if (all_planned)
        text_append(advice.text, sizeof advice.text, "; even %d ranks would not do", ranks / 2);
    return advice;
}
