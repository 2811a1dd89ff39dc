/* Creating and destroying plans. */
#include <stdlib.h>

#include "api/handles.h"
#include "api/sized.h"
#include "plan/problem.h"

wefft_status plan_equip(wefft_plan *plan)
{
    struct fabric *fabric = &plan->context->fabric;
    TRY(plan_make_tables(plan));
    wefft_status status = course_prepare(plan, &plan->forward);
    THEN(status, course_prepare(plan, &plan->backward));
    TRY(team_agree(&fabric->all, status));
    for (enum buffer buffer = BUFFER_WORK; buffer < BUFFER_COUNT; buffer++) {
        const int64_t bytes =
            plan->spec.problem.caller_workspace ? 0 : plan_work_bytes(plan, buffer);
        TRY(direct_allocate(fabric, bytes, &plan->work[buffer]));
    }
    return WEFFT_OK;
}

/* Collective. `status` is that of the other arguments. */
static wefft_status survey_problem(wefft_context *context, const wefft_problem *theirs,
                                   size_t problem_size, size_t box_size, bool may_measure,
                                   wefft_status status, wefft_plan **plan)
{
    wefft_problem problem;
    struct spec spec;
    bool known = false;
    if (!context) return FAIL(WEFFT_INVALID, "context is NULL");
    THEN(status, sized_read("problem", theirs, problem_size, &problem, sizeof problem));
    THEN(status, spec_create(&problem, context->fabric.all.size, &spec));
    TRY(team_agree(&context->fabric.all, status));
    TRY(recall_tuning(context, &spec, &known));
    TRY(plan_survey(context, &spec, box_size, plan));
    (*plan)->tuned_by = known ? "wisdom matched" : "no wisdom matched";
    if (known || !may_measure || !spec.problem.measure) return WEFFT_OK;

    wefft_plan_destroy(*plan);
    *plan = NULL;
    TRY(measure_tuning(context, &spec, box_size));
    TRY(plan_survey(context, &spec, box_size, plan));
    (*plan)->tuned_by = "measured";
    return WEFFT_OK;
}

/* The problem is worded as in a wisdom file, so that a near miss can be seen. */
static void announce(const wefft_plan *plan)
{
    if (plan->context->verbose && plan_rank(plan) == 0)
        fprintf(stderr, "wefft: %s; %d ranks; %zu steps; %s; %s\n",
                wisdom_problem_text(&plan->spec.problem).text, plan->spec.ranks,
                schedule_named_steps(&plan->forward.schedule), plan->context->device.name,
                plan->tuned_by);
}

wefft_status wefft_plan_create_sized(wefft_context *context, const wefft_problem *problem,
                                     size_t problem_size, size_t box_size, wefft_plan **plan)
{
    wefft_plan *made = NULL;
    if (plan) *plan = NULL;
    wefft_status status =
        survey_problem(context, problem, problem_size, box_size, true,
                       plan ? WEFFT_OK : FAIL(WEFFT_INVALID, "plan is NULL"), &made);
    THEN(status, plan_equip(made));
    if (status != WEFFT_OK) {
        wefft_plan_destroy(made);
        return status;
    }
    announce(made);
    *plan = made;
    return WEFFT_OK;
}

wefft_status wefft_problem_memory_sized(wefft_context *context, const wefft_problem *problem,
                                        size_t problem_size, size_t box_size, wefft_memory *memory,
                                        size_t memory_size)
{
    wefft_plan *plan = NULL;
    wefft_status status =
        survey_problem(context, problem, problem_size, box_size, false,
                       memory ? WEFFT_OK : FAIL(WEFFT_INVALID, "memory is NULL"), &plan);
    if (status == WEFFT_OK) {
        const wefft_memory ours = {
            plan_box_bytes(plan, WEFFT_INPUT), plan_box_bytes(plan, WEFFT_OUTPUT),
            wefft_plan_workspace_bytes(plan), (size_t)plan_table_bytes(plan)};
        status = sized_write("memory", &ours, sizeof ours, memory, memory_size);
    }
    wefft_plan_destroy(plan);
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
    EACH (const struct table, table, plan->tables)
        direct_free(&context->fabric, table->memory.number);
    free(plan->tables.at);
    for (int i = 0; i < CALLBACK_TEXTS; i++)
        free(plan->callback_texts[i]);
    free(plan->given[WEFFT_INPUT]);
    free(plan->given[WEFFT_OUTPUT]);

    wefft_plan **link = &context->plans;
    while (*link != plan)
        link = &(*link)->next;
    *link = plan->next;
    free(plan);
}
