#include "plan/pairs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "plan/builder/scatter.h"
#include "plan/pass/pair.h"

/* For a step: the pair that it would end, and the most that it and the steps before it can gain. */
struct option {
    struct pair pair;
    double gain;
};

/* Whether the next step reads what this one writes, and no other step needs that. */
static bool feeds_next(const struct schedule *schedule, const struct step *step)
{
    const size_t between = step->buffer[OPERAND_TO];
    return step < LAST(schedule->steps) && step->kind == STEP_PASSES && step->desc &&
           step[1].desc && step->part == step[1].part && between == step[1].buffer[OPERAND_FROM] &&
           (schedule->buffers.at[between].kind == BUFFER_TEMPORARY ||
            between == step[1].buffer[OPERAND_TO]);
}

/* A buffer for the blocks is only worth its memory if it replaces a temporary one. */
static bool is_allowed(const struct schedule *schedule, const struct step *first,
                       const struct pair *pair)
{
    const size_t from = first->buffer[OPERAND_FROM], to = first[1].buffer[OPERAND_TO];
    return (pair->block_bytes == 0 || first->buffer[OPERAND_TO] != to) &&
           (pair->may_overwrite || !schedule_aliases(schedule, from, to));
}

/* Gives the work of two steps to one, and leaves the other without passes. The first keeps it,
 * unless the second starts an exchange. */
static wefft_status merge(struct schedule *schedule, const struct kernel_config *config,
                          struct step *first, const struct pair *pair)
{
    struct step *second = first + 1, *kept = second->kind == STEP_START ? second : first;
    const size_t between = first->buffer[OPERAND_TO];
    if (kept == second) TRY(scatter_change_loops(config, &pair->desc[1], kept));
    kept->buffer[OPERAND_FROM] = first->buffer[OPERAND_FROM];
    kept->buffer[OPERAND_TO] = second->buffer[OPERAND_TO];
    kept->may_overwrite = pair->may_overwrite;
    first->passes.count = second->passes.count = 0;
    for (int i = 0; i < 2; i++)
        TRY(APPEND(kept->passes, pair->desc[i].pass));
    TRY(schedule_add_buffer(schedule, BUFFER_TEMPORARY, pair->block_bytes,
                            &kept->buffer[OPERAND_BLOCKS]));

    /* Unless the exchange is split, its wait comes next, and must have the same operands. */
    if (kept == second && kept[1].kind == STEP_WAIT && kept[1].buffer[OPERAND_FROM] == between)
        memcpy(kept[1].buffer, kept->buffer, sizeof kept->buffer);
    return WEFFT_OK;
}

/* Takes the pairs with the most gain in all, from a chain of steps that each feed the next. */
static wefft_status form_in_chain(struct schedule *schedule, const struct kernel_config *config,
                                  struct step *steps, size_t count)
{
    struct option *options = calloc(count, sizeof *options);
    wefft_status status = WEFFT_OK;
    if (!options) return OUT_OF_HOST_MEMORY();
    for (size_t i = 1; i < count; i++) {
        struct pair *pair = &options[i].pair;
        pair_plan(config, steps[i - 1].desc, steps[i].desc, pair);
        if (!is_allowed(schedule, &steps[i - 1], pair)) pair->gain = 0;
        options[i].gain = fmax(options[i - 1].gain, pair->gain + (i > 1 ? options[i - 2].gain : 0));
    }
    for (size_t end = count; end > 1; end--) {
        if (options[end - 1].gain == options[end - 2].gain) continue;
        end--;
        THEN(status, merge(schedule, config, &steps[end - 1], &options[end].pair));
    }
    free(options);
    return status;
}

wefft_status pairs_form(struct schedule *schedule, const struct kernel_config *config,
                        bool scatters)
{
    struct step *first = schedule->steps.at;
    EACH (struct step, step, schedule->steps) {
        if (config_pairs(config) && feeds_next(schedule, step) &&
            (scatters || step[1].kind != STEP_START))
            continue;
        if (step > first) TRY(form_in_chain(schedule, config, first, (size_t)(step + 1 - first)));
        first = step + 1;
    }
    size_t kept = 0;
    EACH (struct step, step, schedule->steps) {
        if (step->desc && step->passes.count == 0) {
            step_free(step);
            continue;
        }
        free(step->desc);
        step->desc = NULL;
        schedule->steps.at[kept++] = *step;
    }
    schedule->steps.count = kept;
    return WEFFT_OK;
}
