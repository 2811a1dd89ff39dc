#include "execute/create.h"

#include "execute/build.h"
#include "execute/measure.h"
#include "execute/wisdom_store.h"
#include "plan/planner.h"
#include "plan/schedule/names.h"

static wefft_status schedule_tuned(wefft_context *context, const struct plan_request *request,
                                   enum plan_use use, wefft_status status, wefft_plan **plan)
{
    struct spec spec;
    struct tuning_text settings;
    bool known = false;
    THEN(status,
         planner_specify(request->problem, request->pointwise, context->transport.all.size, &spec));
    TRY(communicator_agree(&context->transport.all, status));
    if (request->is_halo) spec_make_halo(request->problem, &spec);
    TRY(wisdom_store_find(context, &spec, &settings, &known));
    TRY(plan_schedule(context, &spec, settings.text, use, plan));
    (*plan)->tuned_by = known ? "wisdom matched" : "no wisdom matched";
    if (known || use == PLAN_TO_COUNT || !spec.problem.measure) return WEFFT_OK;

    plan_destroy(*plan);
    *plan = NULL;
    TRY(measure_tuning(context, &spec, &settings));
    TRY(wisdom_store_add(context, &spec, &settings));
    TRY(plan_schedule(context, &spec, settings.text, use, plan));
    (*plan)->tuned_by = "measured";
    return WEFFT_OK;
}

wefft_status plan_outline(wefft_context *context, const struct plan_request *request,
                          wefft_status status, wefft_plan **plan)
{
    return schedule_tuned(context, request, PLAN_TO_COUNT, status, plan);
}

/* The problem is worded as in a wisdom file, so that a near miss can be seen. */
static void announce(const wefft_plan *plan)
{
    if (plan->context->verbose && plan_communicator(plan)->rank == 0)
        fprintf(stderr, "wefft: %s; %d ranks; %zu steps; %s; %s\n",
                wisdom_problem_text(&plan->spec).text, plan->spec.ranks,
                schedule_named_steps(plan->schedules), plan_runtime(plan)->info.name,
                plan->tuned_by);
}

wefft_status plan_create(wefft_context *context, const struct plan_request *request,
                         wefft_status status, wefft_plan **plan)
{
    TRY(schedule_tuned(context, request, PLAN_TO_RUN, status, plan));
    TRY(plan_build(*plan));
    (*plan)->profile.wanted = context->profiles;
    announce(*plan);
    return WEFFT_OK;
}
