/* The first half of planning: the ranks agree on the problem, and each finds its schedules. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "api/sized.h"
#include "base/integer.h"
#include "base/text.h"
#include "plan/advice.h"
#include "plan/inplace/budget.h"
#include "plan/problem.h"

/* Collective. */
static wefft_status check_same_problem(const struct team *team, const wefft_problem *problem)
{
    const struct fingerprint own = problem_fingerprint(problem);
    struct fingerprint first = own;
    TRY_MPI(MPI_Bcast(first.field, FINGERPRINT_SIZE, MPI_UINT64_T, 0, team->comm));
    const char *field = problem_difference(&own, &first);
    if (field) return FAIL(WEFFT_INVALID, "the problem's %s differs from rank 0's", field);
    return WEFFT_OK;
}

static wefft_status read_own_box(wefft_plan *plan, wefft_side side, const wefft_box *theirs,
                                 size_t size)
{
    wefft_box box;
    TRY(sized_read("a box", theirs, size, &box, sizeof box));
    plan->given[side] = calloc((size_t)plan->spec.ranks, sizeof(struct patch));
    if (!plan->given[side]) return OUT_OF_HOST_MEMORY();
    return boxes_read(&plan->spec, side, &box, &plan->given[side][plan_rank(plan)]);
}

/* Collective. */
static wefft_status gather_boxes(wefft_plan *plan, wefft_side side, const wefft_box *own,
                                 size_t size)
{
    const struct team *team = &plan->context->fabric.all;
    if (!own) return WEFFT_OK;
    TRY(team_agree(team, read_own_box(plan, side, own, size)));
    TRY_MPI(MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, plan->given[side], sizeof(struct patch),
                          MPI_BYTE, team->comm));
    return team_agree(team, boxes_adopt(&plan->spec, side, plan->given[side], team->rank));
}

static wefft_status check_fits(const wefft_plan *plan, const char *what, int64_t bytes)
{
    const struct device *device = &plan->context->device;
    if (bytes <= device->largest_buffer) return WEFFT_OK;
    const struct advice advice = advise_ranks(&plan->spec, &plan->engine, device->largest_buffer);
    return FAIL(WEFFT_NO_MEMORY, "%s takes %s, but one buffer of %s holds at most %s%s", what,
                text_of_size(bytes).text, device->name, text_of_size(device->largest_buffer).text,
                advice.text);
}

int64_t plan_work_bytes(const wefft_plan *plan, enum buffer buffer)
{
    return round_up(max64(plan->forward.schedule.work_bytes[buffer],
                          plan->backward.schedule.work_bytes[buffer]),
                    WORK_ALIGNMENT);
}

/* Callbacks may take half of the local memory from the smallest tile that is worth running. */
static wefft_status set_engine(wefft_plan *plan)
{
    enum { FEWEST_GPU_ITEMS = 32, CELL = 16 };
    const struct device *device = &plan->context->device;
    const wefft_problem *problem = &plan->spec.problem;
    if (problem->precision == WEFFT_F64 && !device->has_double)
        return FAIL(WEFFT_UNSUPPORTED, "%s has no double precision", device->name);
    plan->engine = device->engine[problem->precision];
    TRY(tuning_adjust(plan->spec.tuning.text, &plan->engine.tuning));
    const struct tuning *tuning = &plan->engine.tuning;
    const int64_t most = tuning->local_bytes / 2 / (tuning->vectors ? 1 : FEWEST_GPU_ITEMS);
    if (problem->callback_local_bytes > (size_t)most)
        return FAIL(WEFFT_UNSUPPORTED,
                    "callback_local_bytes is %zu, but %s can spare only %" PRId64
                    " of local memory for each work-item",
                    problem->callback_local_bytes, device->name, most);
    plan->engine.scratch_bytes = round_up((int64_t)problem->callback_local_bytes, CELL);
    return WEFFT_OK;
}

/* Collective. The ranks must cut an exchange in place into the same rounds. */
static wefft_status agree_on_room(wefft_plan *plan)
{
    if (!plan->spec.problem.low_memory) return WEFFT_OK;
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &plan->engine.tuning.room_bytes, 1, MPI_INT64_T, MPI_MIN,
                          plan->context->fabric.all.comm));
    return WEFFT_OK;
}

static wefft_status plan_schedules(wefft_plan *plan)
{
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++)
        TRY(check_fits(plan, "this rank's box", (int64_t)plan_box_bytes(plan, side)));
    TRY(course_plan(plan, WEFFT_FORWARD, &plan->forward));
    TRY(course_plan(plan, WEFFT_BACKWARD, &plan->backward));
    for (enum buffer buffer = BUFFER_WORK; buffer < BUFFER_COUNT; buffer++)
        TRY(check_fits(plan, "an intermediate array", plan_work_bytes(plan, buffer)));
    TRY(plan_list_tables(plan));
    return budget_check(&plan->spec, plan_rank(plan), &plan->forward.schedule,
                        &plan->backward.schedule, plan_table_bytes(plan));
}

/* An execution may have to build kernels, long after the caller's texts have gone. */
static wefft_status keep_callbacks(wefft_plan *plan)
{
    wefft_problem *problem = &plan->spec.problem;
    const char **const texts[CALLBACK_TEXTS] = {&problem->callback_source, &problem->forward_load,
                                                &problem->forward_store, &problem->backward_load,
                                                &problem->backward_store};
    for (int i = 0; i < CALLBACK_TEXTS; i++) {
        if (!*texts[i]) continue;
        plan->callback_texts[i] = strdup(*texts[i]);
        if (!plan->callback_texts[i]) return OUT_OF_HOST_MEMORY();
        *texts[i] = plan->callback_texts[i];
    }
    return WEFFT_OK;
}

wefft_status plan_survey(wefft_context *context, const struct spec *spec, size_t box_size,
                         wefft_plan **plan)
{
    const struct team *team = &context->fabric.all;
    wefft_plan *made = *plan = calloc(1, sizeof *made);
    if (made) {
        *made = (wefft_plan){.context = context, .next = context->plans, .spec = *spec};
        context->plans = made;
    }
    TRY(team_agree(team, made ? keep_callbacks(made) : OUT_OF_HOST_MEMORY()));
    TRY(team_agree(team, check_same_problem(team, &spec->problem)));
    TRY(gather_boxes(made, WEFFT_INPUT, spec->problem.input_box, box_size));
    TRY(gather_boxes(made, WEFFT_OUTPUT, spec->problem.output_box, box_size));
    TRY(team_agree(team, set_engine(made)));
    TRY(agree_on_room(made));
    return team_agree(team, plan_schedules(made));
}
