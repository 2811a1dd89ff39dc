/* Creating plans, and asking about them. */
#include <inttypes.h>
#include <stdlib.h>

#include "api/handles.h"
#include "api/sized.h"
#include "base/integer.h"
#include "base/text.h"
#include "plan/problem.h"

/* Collective. */
static wefft_status check_same_problem(const struct team *team, const wefft_problem *problem)
{
    wefft_problem first = *problem;
    TRY_MPI(MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, team->comm));
    const char *field = problem_difference(problem, &first);
    if (field) return FAIL(WEFFT_INVALID, "the problem's %s differs from rank 0's", field);
    return WEFFT_OK;
}

static int64_t largest_box(const struct spec *spec, int rank)
{
    return max64((int64_t)spec_box(spec, WEFFT_INPUT, rank).bytes,
                 (int64_t)spec_box(spec, WEFFT_OUTPUT, rank).bytes);
}

static wefft_status check_fits(const wefft_plan *plan, const char *what, int64_t bytes)
{
    const struct device *device = &plan->context->device;
    if (bytes <= device->largest_buffer) return WEFFT_OK;
    const double ranks = (double)plan->spec.ranks * (double)bytes / (double)device->largest_buffer;
    return FAIL(WEFFT_NO_MEMORY,
                "%s takes %s, but one buffer of %s holds at most %s; about %" PRId64
                " ranks would do",
                what, text_of_size(bytes).text, device->name,
                text_of_size(device->largest_buffer).text, (int64_t)ranks + 1);
}

int64_t plan_work_bytes(const wefft_plan *plan, enum buffer buffer)
{
    return max64(plan->forward.schedule.work_bytes[buffer],
                 plan->backward.schedule.work_bytes[buffer]);
}

static wefft_status prepare(wefft_plan *plan)
{
    const struct device *device = &plan->context->device;
    const wefft_precision precision = plan->spec.problem.precision;
    if (precision == WEFFT_F64 && !device->has_double)
        return FAIL(WEFFT_UNSUPPORTED, "%s has no double precision", device->name);
    TRY(check_fits(plan, "this rank's box",
                   largest_box(&plan->spec, plan->context->fabric.all.rank)));
    plan->engine = device->engine[precision];
    TRY(course_prepare(plan, WEFFT_FORWARD, &plan->forward));
    TRY(course_prepare(plan, WEFFT_BACKWARD, &plan->backward));
    for (enum buffer buffer = BUFFER_WORK; buffer < BUFFER_COUNT; buffer++)
        TRY(check_fits(plan, "an intermediate array", plan_work_bytes(plan, buffer)));
    return WEFFT_OK;
}

/* Collective. */
static wefft_status complete(wefft_plan *plan)
{
    struct fabric *fabric = &plan->context->fabric;
    TRY(team_agree(&fabric->all, check_same_problem(&fabric->all, &plan->spec.problem)));
    TRY(team_agree(&fabric->all, prepare(plan)));
    for (enum buffer buffer = BUFFER_WORK; buffer < BUFFER_COUNT; buffer++)
        TRY(direct_allocate(fabric, plan_work_bytes(plan, buffer), &plan->work[buffer]));
    if (plan->context->verbose && fabric->all.rank == 0)
        fprintf(stderr, "wefft: %s; %d ranks; %zu steps; %s\n",
                problem_summary(&plan->spec.problem).text, fabric->all.size,
                plan->forward.schedule.steps.count, fabric->device->name);
    return WEFFT_OK;
}

static wefft_status begin(wefft_context *context, const wefft_problem *theirs, size_t size,
                          wefft_plan **made)
{
    wefft_problem problem;
    struct spec spec;
    TRY(sized_read("problem", theirs, size, &problem, sizeof problem));
    TRY(spec_create(&problem, context->fabric.all.size, &spec));
    *made = calloc(1, sizeof **made);
    if (!*made) return OUT_OF_HOST_MEMORY();
    **made = (wefft_plan){.context = context, .next = context->plans, .spec = spec};
    context->plans = *made;
    return WEFFT_OK;
}

wefft_status wefft_plan_create_sized(wefft_context *context, const wefft_problem *problem,
                                     size_t problem_size, wefft_plan **plan)
{
    wefft_plan *made = NULL;
    if (plan) *plan = NULL;
    if (!context) return FAIL(WEFFT_INVALID, "context is NULL");
    wefft_status status = plan ? WEFFT_OK : FAIL(WEFFT_INVALID, "plan is NULL");
    THEN(status, begin(context, problem, problem_size, &made));
    status = team_agree(&context->fabric.all, status);
    THEN(status, complete(made));
    if (status == WEFFT_OK)
        *plan = made;
    else
        wefft_plan_destroy(made);
    return status;
}

void wefft_plan_destroy(wefft_plan *plan)
{
    if (!plan) return;
    wefft_context *context = plan->context;
    clFinish(context->device.queue);
    course_free(&plan->forward);
    course_free(&plan->backward);
    for (enum buffer buffer = BUFFER_WORK; buffer < BUFFER_COUNT; buffer++)
        direct_free(&context->fabric, plan->work[buffer].number);
    direct_free(&context->fabric, plan->staging[WEFFT_INPUT].number);
    direct_free(&context->fabric, plan->staging[WEFFT_OUTPUT].number);

    wefft_plan **link = &context->plans;
    while (*link != plan)
        link = &(*link)->next;
    *link = plan->next;
    free(plan);
}

wefft_status wefft_plan_box_sized(const wefft_plan *plan, wefft_side side, wefft_box *box,
                                  size_t box_size)
{
    if (!plan) return FAIL(WEFFT_INVALID, "plan is NULL");
    if (side != WEFFT_INPUT && side != WEFFT_OUTPUT)
        return FAIL(WEFFT_INVALID, "side is %d, which is not a wefft_side", (int)side);
    const wefft_box ours = spec_box(&plan->spec, side, plan->context->fabric.all.rank);
    return sized_write("box", &ours, sizeof ours, box, box_size);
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
    return plan ? plan_course(plan, direction)->schedule.steps.count : 0;
}

const char *wefft_plan_step_name(const wefft_plan *plan, wefft_direction direction, size_t step)
{
    if (step >= wefft_plan_step_count(plan, direction)) return NULL;
    return plan_course(plan, direction)->schedule.steps.at[step].name;
}
