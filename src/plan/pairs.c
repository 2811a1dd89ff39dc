#include "plan/pairs.h"

#include <stdlib.h>
#include <string.h>

#include "plan/pass/pair.h"

/* For a step: the pair that it would end, and the most that it and the steps before it can gain. */
struct option {
    struct pair pair;
    double gain;
};

/* The step at `at` takes in the next. */
static wefft_status merge(struct schedule *schedule, size_t at, const struct pair *pair)
{
    struct step *step = &schedule->steps.at[at];
    step->local.at[0] = pair->pass[0];
    TRY(APPEND(step->local, pair->pass[1]));
    step->bytes = step[1].bytes;
    step->may_overwrite = pair->may_overwrite;
    schedule->work_bytes[BUFFER_RING] = max64(schedule->work_bytes[BUFFER_RING], pair->ring_bytes);
    const struct step gone = step[1];
    memmove(step + 1, step + 2, (schedule->steps.count - at - 2) * sizeof *step);
    *LAST(schedule->steps) = gone;
    schedule_drop_step(schedule);
    return WEFFT_OK;
}

static wefft_status form(struct schedule *schedule, size_t first, size_t count,
                         const struct kernel_config *config, bool rings)
{
    if (count < 2 || !config_pairs(config)) return WEFFT_OK;
    const struct step *steps = schedule->steps.at + first;
    struct option *options = calloc(count, sizeof *options);
    wefft_status status = WEFFT_OK;
    if (!options) return OUT_OF_HOST_MEMORY();
    for (size_t i = 1; i < count; i++) {
        if (steps[i - 1].desc && steps[i].desc)
            pair_plan(config, steps[i - 1].desc, steps[i].desc, &options[i].pair);
        if (!rings && options[i].pair.ring_bytes > 0) options[i].pair.gain = 0;
        const double with = options[i].pair.gain + (i > 1 ? options[i - 2].gain : 0);
        options[i].gain = with > options[i - 1].gain ? with : options[i - 1].gain;
    }
    for (size_t end = count; end > 1; end--) {
        if (options[end - 1].gain == options[end - 2].gain) continue;
        end--;
        THEN(status, merge(schedule, first + end - 1, &options[end].pair));
    }
    free(options);
    return status;
}

wefft_status pairs_form(struct schedule *schedule, size_t first, const struct kernel_config *config)
{
    return form(schedule, first, schedule->steps.count - first, config, true);
}

/* Most steps in place have no description, so each run of those that have is taken by itself. */
wefft_status pairs_form_in_place(struct schedule *schedule, const struct kernel_config *config)
{
    for (size_t end = schedule->steps.count; end > 0;) {
        size_t first = end - 1;
        while (first > 0 && schedule->steps.at[first - 1].desc)
            first--;
        TRY(form(schedule, first, end - first, config, false));
        end = first;
    }
    return WEFFT_OK;
}
