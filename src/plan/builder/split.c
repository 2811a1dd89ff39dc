#include "plan/builder/split.h"

#include <math.h>
#include <stdlib.h>

/* A batch is best, as each block then needs only one other. It must give blocks of about one size.
 * An operator's fields cannot be parted. */
static int batch_axis_for(const struct build *build, int count, const struct array *from)
{
    const struct layout *layout = &from->layout;
    for (int axis = TUPLE_AXIS - 1; axis >= BATCH_AXIS + spec_is_operator(build->spec); axis--) {
        const int64_t length = subset_range(&layout->subset, axis, layout->n[axis]).count;
        if (length >= count && layout_whole_axes(layout) & AXIS(axis)) return axis;
    }
    return NO_AXIS;
}

/* On pencils, the diagonal exchange stays within the nodes. Its link then paces the phase next to
 * the other exchange. */
static bool lies_between_links(const struct rates *rates, const phase_list *phases,
                               const struct phase *phase)
{
    return rates->near > 0 && phase > phases->at && phase < LAST(*phases) &&
           phase[-1].diagonal != phase->diagonal;
}

/* Every phase takes at least a copy. One whose time is unknown, such as that of an operator's
 * function, is given all that the link would leave over: the order that suits a slow phase does
 * little harm to a fast one. */
static void complete_phases(const struct rank_context *context, phase_list *phases)
{
    const struct rates *rates = &context->rates;
    const double work_for_a_byte_sent =
        rates->link > 0 ? rates->device / (2 * rates->link) * (1 - 1.0 / context->ranks) : 0;
    double left_over = 0;
    EACH (struct phase, phase, *phases) {
        phase->work = fmax(phase->work, phase < LAST(*phases) ? phase->sent : phase[-1].sent);
        left_over += work_for_a_byte_sent * phase->sent - phase->work;
    }
    EACH (struct phase, phase, *phases)
        if (phase->has_function || lies_between_links(rates, phases, phase))
            phase->work += fmax(0, left_over);
}

struct job {
    struct array from, to;
    double scale;
    builder_moves *moves;
    void *state;
};

/* Gives WEFFT_UNSUPPORTED, on all ranks alike, if the part is better left whole. */
static wefft_status run_virtual_ranks(const struct build *real, int count, struct job job,
                                      uint8_t *slots, phase_list *phases)
{
    struct schedule *schedule = real->schedule;
    struct rank_context context = *real->context;
    struct build build = {real->spec, &context, schedule,
                          .split_axis = batch_axis_for(real, count, &job.from), phases};
    size_t first[MOST_SPLIT_PARTS + 1] = {schedule->steps.count};
    job.from.layout = layout_split(job.from.layout, context.ranks, count, build.split_axis);
    job.to.layout = layout_split(job.to.layout, context.ranks, count, build.split_axis);
    context.ranks *= count;
    context.slots = slots;
    context.config.tuning.slice_bytes = INT64_MAX; /* the blocks are the slices */
    for (int rank = 0; rank < context.ranks; rank++)
        slots[rank] = real->context->slots[rank / count];
    TRY(APPEND(*phases, (struct phase){.work = 0}));
    for (int i = 0; i < count; i++, build.phases = NULL) {
        context.rank = real->context->rank * count + i;
        schedule->part = ++schedule->parts;
        TRY(builder_run(&build, &job.from, &job.to, job.scale, job.moves, job.state));
        if (phases->count == 1) return FAIL(WEFFT_UNSUPPORTED, "there is no exchange");
        first[i + 1] = schedule->steps.count;
    }
    complete_phases(real->context, phases);
    schedule->split = count;
    return interleave_chains(schedule, first, count, phases, context.messages);
}

wefft_status split_run(const struct build *build, int count, const struct array *from,
                       const struct array *to, double scale, builder_moves *moves, void *state)
{
    if (count < 2) return builder_run(build, from, to, scale, moves, state);
    struct schedule *schedule = build->schedule;
    const size_t steps = schedule->steps.count;
    phase_list phases = {0};
    uint8_t *slots = malloc((size_t)build->context->ranks * (size_t)count);
    if (!slots) return OUT_OF_HOST_MEMORY();
    const wefft_status status = run_virtual_ranks(
        build, count, (struct job){*from, *to, scale, moves, state}, slots, &phases);
    free(slots);
    free(phases.at);
    if (status != WEFFT_UNSUPPORTED) return status;
    while (schedule->steps.count > steps)
        step_free(&schedule->steps.at[--schedule->steps.count]);
    return builder_run(build, from, to, scale, moves, state);
}
