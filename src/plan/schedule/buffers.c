#include "plan/schedule/buffers.h"

#include "base/integer.h"

#define BIT(buffer) (1U << (buffer))
#define CALLERS (BIT(BUFFER_SRC) | BIT(BUFFER_DST))

/* A buffer outside `busy` that can hold `bytes`: the caller's if they may, else workspace, and of
 * that `favourite`. A step holds at most three arrays beside `dst`, so there always is one. */
static enum buffer take(struct schedule *schedule, const struct buffer_rules *rules, unsigned busy,
                        enum buffer favourite, int64_t bytes)
{
    if (!(busy & BIT(BUFFER_DST)) && bytes <= rules->dst_scratch) return BUFFER_DST;
    if (!(busy & BIT(BUFFER_SRC)) && bytes <= rules->src_scratch) return BUFFER_SRC;
    enum buffer buffer =
        favourite >= BUFFER_WORK && !(busy & BIT(favourite)) ? favourite : BUFFER_WORK;
    while (busy & BIT(buffer))
        buffer++;
    schedule->work_bytes[buffer] = max64(schedule->work_bytes[buffer], max64(1, bytes));
    return buffer;
}

/* The buffers in which `step` cannot leave its result. */
static unsigned barred_for(const struct step *step, bool first, const struct buffer_rules *rules)
{
    if (step->kind == STEP_EXCHANGE && (rules->direct_peers || rules->by_address)) return CALLERS;
    if (first && !step->may_overwrite) return BIT(rules->in_place ? BUFFER_DST : BUFFER_SRC);
    return 0;
}

static void assign_to_exchange(struct schedule *schedule, const struct buffer_rules *rules,
                               struct step *step)
{
    struct exchange_step *exchange = &step->exchange;
    const unsigned busy = BIT(step->from) | BIT(step->to);
    if (exchange->send_bytes > 0)
        exchange->send_buffer = take(schedule, rules, busy | (rules->by_address ? CALLERS : 0),
                                     BUFFER_NONE, exchange->send_bytes);
    if (rules->direct_peers && step->to == BUFFER_DST && !rules->shared_dst)
        exchange->spare = take(schedule, rules, busy | BIT(exchange->send_buffer) | BIT(BUFFER_SRC),
                               BUFFER_NONE, step->bytes);
}

/* Walks back from `dst`, so that the array ends there with no copy. */
void buffers_assign(struct schedule *schedule, size_t first, const struct buffer_rules *rules)
{
    enum buffer to = BUFFER_DST;
    for (size_t i = schedule->steps.count; i-- > first;) {
        struct step *step = &schedule->steps.at[i];
        step->to = to;
        if (i == first) {
            step->from = rules->in_place ? BUFFER_DST : BUFFER_SRC;
        } else {
            const unsigned busy = barred_for(step - 1, i == first + 1, rules);
            step->from = take(schedule, rules, busy | (step->may_overwrite ? 0 : BIT(to)), to,
                              step[-1].bytes);
        }
        if (step->kind == STEP_EXCHANGE) assign_to_exchange(schedule, rules, step);
        to = step->from;
    }
}

void buffers_rename(struct schedule *schedule, size_t first, enum buffer src, enum buffer dst)
{
    for (size_t at = first; at < schedule->steps.count; at++) {
        struct step *step = &schedule->steps.at[at];
        enum buffer *const named[] = {&step->from, &step->to,
                                      step->kind == STEP_EXCHANGE ? &step->exchange.send_buffer
                                                                  : NULL};
        for (size_t i = 0; i < COUNT_OF(named) && named[i]; i++)
            *named[i] = *named[i] == BUFFER_SRC ? src : *named[i] == BUFFER_DST ? dst : *named[i];
    }
}
