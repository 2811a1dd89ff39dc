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

wefft_status pairs_form(struct schedule *schedule, size_t first, const struct kernel_config *config)
{
    const size_t count = schedule->steps.count - first;
    if (count < 2 || !config_pairs(config)) return WEFFT_OK;
    const struct step *steps = schedule->steps.at + first;
    struct option *options = calloc(count, sizeof *options);
    wefft_status status = WEFFT_OK;
    if (!options) return OUT_OF_HOST_MEMORY();
    for (size_t i = 1; i < count; i++) {
        if (steps[i - 1].draft && steps[i].draft)
            pair_plan(config, steps[i - 1].draft, steps[i].draft, &options[i].pair);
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
