#include "plan/schedule.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"

wefft_status schedule_add_step(struct schedule *schedule, enum step_kind kind, int64_t bytes)
{
    const struct step step = {.kind = kind, .bytes = bytes};
    return APPEND(schedule->steps, step);
}

static void name_step(struct step *step)
{
    char *name = step->name;
    const size_t room = sizeof step->name;
    if (step->passes.count > 0) {
        const struct pass *pass = step->passes.at;
        const struct shape *shape = &pass->nest.shape;
        if (shape->twiddled) text_append(name, room, "twiddle + ");
        if (shape->radix0 > 1)
            text_append(name, room, "fft %" PRId64, shape->length);
        else
            text_append(name, room, shape->load_along == shape->store_along ? "copy" : "transpose");
        if (pass->scale != 1) text_append(name, room, " + scale");
    }
    if (step->kind == STEP_EXCHANGE) text_append(name, room, "%sexchange", *name ? " + " : "");
}

void schedule_name_steps(struct schedule *schedule)
{
    EACH (struct step, step, schedule->steps)
        name_step(step);
}

void schedule_free(struct schedule *schedule)
{
    EACH (struct step, step, schedule->steps) {
        free(step->passes.at);
        free(step->targets.at);
        free(step->sends.at);
        free(step->receives.at);
    }
    free(schedule->steps.at);
    *schedule = (struct schedule){0};
}
