#include "plan/schedule/schedule.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "base/text.h"
#include "tuning/tile.h"

const pass_list *step_passes(const struct step *step)
{
    static const pass_list none;
    return step->kind == STEP_LOCAL      ? &step->local
           : step->kind == STEP_EXCHANGE ? &step->exchange.passes
                                         : &none;
}

const struct alltoall *step_alltoall(const struct step *step)
{
    static const struct alltoall none;
    return step->kind == STEP_EXCHANGE ? &step->exchange.alltoall
           : step->kind == STEP_SWAP   ? &step->swap.alltoall
                                       : &none;
}

wefft_status schedule_add_step(struct schedule *schedule, enum step_kind kind, int64_t bytes)
{
    struct step step;
    memset(&step, 0, sizeof step); /* an initialiser need clear only a union's first member */
    step.kind = kind;
    step.bytes = bytes;
    return APPEND(schedule->steps, step);
}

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

static void name_step(struct step *step)
{
    char *name = step->name;
    const size_t capacity = sizeof step->name;
    if (step_passes(step)->count > 0 &&
        !(step->kind == STEP_EXCHANGE && step->exchange.from_source)) {
        const struct pass *pass = step_passes(step)->at;
        char action[sizeof step->name];
        memcpy(action, name, capacity);
        *name = '\0';
        name_pass(pass, action, name);
        if (pass_role(pass) == ROLE_LEADER) {
            text_append(name, capacity, " | ");
            name_pass(pass + 1, "", name);
        }
    }
    if (step->kind == STEP_EXCHANGE) text_append(name, capacity, "%sexchange", *name ? " + " : "");
}

void schedule_name_steps(struct schedule *schedule)
{
    EACH (struct step, step, schedule->steps)
        name_step(step);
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

static void free_alltoall(const struct alltoall *alltoall)
{
    free(alltoall->sends.at);
    free(alltoall->receives.at);
}

void schedule_drop_step(struct schedule *schedule)
{
    const struct step *step = &schedule->steps.at[--schedule->steps.count];
    free(step->desc);
    if (step->kind == STEP_LOCAL) free(step->local.at);
    if (step->kind == STEP_EXCHANGE) {
        free(step->exchange.passes.at);
        free(step->exchange.targets.at);
        free_alltoall(&step->exchange.alltoall);
    }
    if (step->kind == STEP_SWAP) {
        free(step->swap.copies.at);
        free_alltoall(&step->swap.alltoall);
    }
}

int64_t schedules_work_bytes(const struct schedule *schedules, int count, enum buffer buffer)
{
    int64_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes = max64(bytes, schedules[i].work_bytes[buffer]);
    return bytes;
}

int64_t schedules_workspace_bytes(const struct schedule *schedules, int count)
{
    int64_t bytes = 0;
    for (enum buffer buffer = BUFFER_WORK; buffer < BUFFER_COUNT; buffer++)
        bytes += schedules_work_bytes(schedules, count, buffer);
    return bytes;
}

void schedule_free(struct schedule *schedule)
{
    while (schedule->steps.count > 0)
        schedule_drop_step(schedule);
    free(schedule->steps.at);
    free(schedule->moves.at);
    free(schedule->tracks.at);
    free(schedule->sources.at);
    free(schedule->group_offsets.at);
    free(schedule->chirps.at);
    *schedule = (struct schedule){0};
}
