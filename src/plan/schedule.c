#include "plan/schedule.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

wefft_status schedule_add_step(struct schedule *schedule, enum step_kind kind, int64_t bytes)
{
    const struct step step = {.kind = kind, .bytes = bytes};
    return APPEND(schedule->steps, step);
}

static const char *ride_name(int64_t rides)
{
    return rides & RIDE_SPLIT    ? "split"
           : rides & RIDE_JOIN   ? "join"
           : rides & RIDE_TABLE  ? "filter"
           : rides & RIDE_CHIRP  ? "chirp"
           : rides & ~RIDE_GUARD ? "weigh"
                                 : "resize";
}

static void name_step(struct step *step)
{
    char *name = step->name;
    const size_t room = sizeof step->name;
    if (step->passes.count > 0) {
        char action[sizeof step->name]; /* if its planner has named it */
        memcpy(action, name, room);
        *name = '\0';
        const struct pass *pass = step->passes.at;
        const struct shape *shape = &pass->nest.shape;
        if (shape->load_callback) text_append(name, room, "callback + ");
        if (shape->load_rides) text_append(name, room, "%s + ", ride_name(shape->load_rides));
        if (shape->twiddled) text_append(name, room, "twiddle + ");
        if (*action)
            text_append(name, room, "%s", action);
        else if (shape->minor)
            text_append(name, room, "fft %" PRId64 "x%" PRId64, shape->length / shape->minor,
                        shape->minor);
        else if (shape->filtered)
            text_append(name, room, "convolve %" PRId64, shape->length);
        else if (shape->radix0 > 1)
            text_append(name, room, "fft %" PRId64, shape->length);
        else
            text_append(name, room, shape->load_along == shape->store_along ? "copy" : "transpose");
        if (pass->scale != 1) text_append(name, room, " + scale");
        if (shape->store_rides) text_append(name, room, " + %s", ride_name(shape->store_rides));
        if (shape->store_callback) text_append(name, room, " + callback");
    }
    if (step->kind == STEP_EXCHANGE) text_append(name, room, "%sexchange", *name ? " + " : "");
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

void schedule_drop_step(struct schedule *schedule)
{
    const struct step *step = &schedule->steps.at[--schedule->steps.count];
    free(step->passes.at);
    free(step->targets.at);
    free(step->sends.at);
    free(step->receives.at);
    free(step->handovers.at);
}

void schedule_free(struct schedule *schedule)
{
    while (schedule->steps.count > 0)
        schedule_drop_step(schedule);
    free(schedule->steps.at);
    free(schedule->moves.at);
    free(schedule->stops.at);
    free(schedule->chirps.at);
    *schedule = (struct schedule){0};
}
