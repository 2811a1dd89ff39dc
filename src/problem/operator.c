#include "problem/operator.h"

#include <stdio.h>
#include <string.h>

#include "base/integer.h"
#include "problem/check.h"

static wefft_status check_range(const char *field, int value, int most)
{
    if (value >= 0 && value <= most) return WEFFT_OK;
    return FAIL(value < 0 ? WEFFT_INVALID : WEFFT_UNSUPPORTED,
                "%s is %d; it cannot be negative, or more than %d", field, value, most);
}

static wefft_status check_fields(const char *field, int *count, int standard)
{
    if (*count == 0) *count = standard;
    return check_range(field, *count, WEFFT_MAX_FIELDS);
}

static wefft_status check_table(wefft_pointwise *pointwise, int i)
{
    const wefft_table type = pointwise->tables[i];
    char field[32];
    snprintf(field, sizeof field, "components[%d]", i);
    if ((unsigned)type > WEFFT_TABLE_COMPLEX)
        return FAIL(WEFFT_INVALID, "tables[%d] is %d, which is not a wefft_table", i, (int)type);
    if (!type && pointwise->components[i])
        return FAIL(WEFFT_INVALID, "%s is set, but tables[%d] has no type", field, i);
    if (type && i > 0 && !pointwise->tables[i - 1])
        return FAIL(WEFFT_INVALID, "tables[%d] has a type, but tables[%d] has none", i, i - 1);
    return type ? check_fields(field, &pointwise->components[i], 1) : WEFFT_OK;
}

static wefft_status check_pointwise(wefft_pointwise *pointwise)
{
    if (pointwise->side != WEFFT_INPUT && pointwise->side != WEFFT_OUTPUT)
        return FAIL(WEFFT_INVALID, "side is %d, which is not a wefft_side", (int)pointwise->side);
    TRY(check_fields("inputs", &pointwise->inputs, 1));
    TRY(check_fields("outputs", &pointwise->outputs, 1));
    TRY(check_fields("src_fields", &pointwise->src_fields, pointwise->inputs));
    TRY(check_fields("dst_fields", &pointwise->dst_fields, pointwise->outputs));
    TRY(check_range("sums", pointwise->sums, WEFFT_MAX_REPORTS));
    TRY(check_range("maxima", pointwise->maxima, WEFFT_MAX_REPORTS));
    for (int i = 0; i < WEFFT_MAX_TABLES; i++)
        TRY(check_table(pointwise, i));
    if (!pointwise->source || !pointwise->function)
        return FAIL(WEFFT_INVALID, "the operator's %s is NULL",
                    pointwise->source ? "function" : "source");
    return check_function_name("function", pointwise->function);
}

/* An operator has one load and one store, which may go by the name of either direction. */
static wefft_status move_callback(const char *verb, const char **wanted, const char **other)
{
    if (*wanted && *other)
        return FAIL(WEFFT_INVALID,
                    "forward_%s and backward_%s are both set, but an operator has only one %s",
                    verb, verb, verb);
    if (*other) *wanted = *other;
    *other = NULL;
    return WEFFT_OK;
}

/* What the problem says of the function's side describes no array, and is dropped. */
static wefft_status keep_one_side(wefft_problem *problem, wefft_side kept)
{
    if (kept == WEFFT_INPUT) {
        problem->output_box = NULL;
        problem->output_format = WEFFT_INTERLEAVED;
        problem->output_value_bytes = 0;
        TRY(move_callback("load", &problem->forward_load, &problem->backward_load));
        return move_callback("store", &problem->backward_store, &problem->forward_store);
    }
    problem->input_box = NULL;
    memset(problem->halo, 0, sizeof problem->halo);
    problem->input_format = WEFFT_INTERLEAVED;
    problem->input_value_bytes = 0;
    TRY(move_callback("load", &problem->backward_load, &problem->forward_load));
    return move_callback("store", &problem->forward_store, &problem->backward_store);
}

static wefft_status check_problem(const wefft_problem *problem)
{
    if (problem->kind == WEFFT_TRANSPOSE)
        return FAIL(WEFFT_INVALID, "kind is WEFFT_TRANSPOSE, but an operator needs a transform");
    if (problem->outer_batch[WEFFT_MAX_OUTER - 1] > 1)
        return FAIL(WEFFT_UNSUPPORTED,
                    "outer_batch[%d] is set, but an operator's fields take one of the batch axes",
                    WEFFT_MAX_OUTER - 1);
    return WEFFT_OK;
}

static wefft_status check_ends(const struct spec *spec)
{
    const wefft_pointwise *pointwise = &spec->pointwise;
    const struct task *task = spec->task;
    if (pointwise->src_fields != pointwise->inputs && !task->load_callback)
        return FAIL(WEFFT_INVALID, "src_fields differs from inputs, but there is no load callback");
    if (pointwise->dst_fields != pointwise->outputs && !task->store_callback)
        return FAIL(WEFFT_INVALID,
                    "dst_fields differs from outputs, but there is no store callback");
    if (spec_own_value_bytes(spec, WEFFT_INPUT) && !(task->load_callback && task->store_callback))
        return FAIL(WEFFT_INVALID, "value_bytes is set, so src and dst both need a callback");

    const wefft_problem *problem = &spec->problem;
    int64_t elements = WEFFT_MAX_FIELDS * problem->batch * problem->tuple;
    for (int outer = 0; outer < WEFFT_MAX_OUTER; outer++)
        elements *= problem->outer_batch[outer];
    for (int axis = 0; axis < problem->ndim; axis++)
        elements *= problem->n[axis];
    if (elements > MOST_ELEMENTS)
        return FAIL(WEFFT_INVALID, "a field of the operator has more than 2^49 elements");
    return WEFFT_OK;
}

wefft_status spec_of_operator(const wefft_problem *problem, const wefft_pointwise *pointwise,
                              int ranks, struct spec *spec)
{
    wefft_pointwise checked = *pointwise;
    wefft_problem transform = *problem;
    TRY(check_pointwise(&checked));
    TRY(check_problem(problem));
    const wefft_side outer = checked.side == WEFFT_INPUT ? WEFFT_OUTPUT : WEFFT_INPUT;
    TRY(keep_one_side(&transform, outer));

    /* To the transform's boxes, being in place matters only where it pads reals. */
    const bool in_place = problem->in_place || problem->low_memory;
    transform.in_place = in_place && transform.kind == WEFFT_R2C && outer == WEFFT_INPUT;
    transform.low_memory = false;
    TRY(spec_create(&transform, ranks, spec));
    spec->problem.in_place = in_place;
    spec->problem.low_memory = problem->low_memory;
    spec->problem.input_box = spec->problem.output_box =
        outer == WEFFT_INPUT ? transform.input_box : transform.output_box;

    const struct layout ends = spec->side[outer];
    spec->side[WEFFT_INPUT] = layout_with_fields(ends, checked.src_fields);
    spec->side[WEFFT_OUTPUT] = layout_with_fields(ends, checked.dst_fields);
    spec->pointwise = checked;
    spec->there = *spec_task(spec, outer == WEFFT_INPUT ? WEFFT_FORWARD : WEFFT_BACKWARD);
    spec->back = *spec_task(spec, outer == WEFFT_INPUT ? WEFFT_BACKWARD : WEFFT_FORWARD);
    spec->task[0] = (struct task){.direction = WEFFT_FORWARD,
                                  .source = WEFFT_INPUT,
                                  .result = WEFFT_OUTPUT,
                                  .load_callback = spec->there.load_callback,
                                  .store_callback = spec->back.store_callback,
                                  .scale = spec->back.scale};
    spec->tasks = 1;
    return check_ends(spec);
}
