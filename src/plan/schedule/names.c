#include "plan/schedule/names.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "tuning/tile.h"

static const char *op_name(int64_t ops)
{
    return ops & OP_SPLIT                 ? "split"
           : ops & OP_JOIN                ? "join"
           : ops & OP_TABLE               ? "filter"
           : ops & OP_CHIRP               ? "chirp"
           : ops & (OP_WEIGHT | OP_PHASE) ? "weigh"
           : ops & OP_PERMUTE             ? "permute"
                                          : "resize";
}

/* `action` stands for the transform, if its planner has named that. */
static void name_pass(const struct pass *pass, const char *action, char name[STEP_NAME_CAPACITY])
{
    const size_t capacity = STEP_NAME_CAPACITY;
    const struct shape *shape = &pass->nest.shape;
    if (IS_CALLBACK(shape->load.kind)) text_append(name, capacity, "callback + ");
    if (shape->load.ops) text_append(name, capacity, "%s + ", op_name(shape->load.ops));
    if (shape->twiddled) text_append(name, capacity, "twiddle + ");
    if (*action)
        text_append(name, capacity, "%s", action);
    else if (pass_body(pass) == BODY_POINTWISE && shape->radix0 > 1)
        text_append(name, capacity, "fft %" PRId64 " + function + fft", shape->length);
    else if (pass_body(pass) == BODY_POINTWISE)
        text_append(name, capacity, "function");
    else if (shape_row(shape) && shape_row(shape) != shape_minor(shape))
        text_append(name, capacity, "fft %" PRId64 "x%" PRId64 "x%" PRId64,
                    shape->length / shape_minor(shape), shape_minor(shape) / shape_row(shape),
                    shape_row(shape));
    else if (shape_minor(shape))
        text_append(name, capacity, "fft %" PRId64 "x%" PRId64, shape->length / shape_minor(shape),
                    shape_minor(shape));
    else if (shape->body.kind == BODY_FILTER)
        text_append(name, capacity, "convolve %" PRId64, shape->length);
    else if (shape->radix0 > 1)
        text_append(name, capacity, "fft %" PRId64, tile_points(shape));
    else
        text_append(name, capacity, shape->load.along == shape->store.along ? "copy" : "transpose");
    if (pass->scale != 1) text_append(name, capacity, " + scale");
    if (shape->store.ops) text_append(name, capacity, " + %s", op_name(shape->store.ops));
    if (IS_CALLBACK(shape->store.kind)) text_append(name, capacity, " + callback");
}

void schedule_name_steps(struct schedule *schedule)
{
    EACH (struct step, step, schedule->steps) {
        char *name = step->name, action[STEP_NAME_CAPACITY];
        const struct pass *pass = step->alltoall.from_source ? NULL : step->passes.at;
        memcpy(action, name, sizeof action);
        if (pass) {
            *name = '\0';
            name_pass(pass, action, name);
        }
        if (pass && step_is_pair(step)) {
            text_append(name, sizeof action, " | ");
            name_pass(pass + 1, "", name);
        }
        if (step->kind == STEP_START && !*action)
            text_append(name, sizeof action, "%sexchange", *name ? " + " : "");
    }
}

size_t schedule_named_steps(const struct schedule *schedule)
{
    size_t count = 0;
    EACH (const struct step, step, schedule->steps)
        count += !step->continues;
    return count;
}

const struct step *schedule_named_step(const struct schedule *schedule, size_t number)
{
    EACH (const struct step, step, schedule->steps)
        if (!step->continues && number-- == 0) return step;
    return NULL;
}
