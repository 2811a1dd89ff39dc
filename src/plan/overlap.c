#include "plan/overlap.h"

#include <math.h>

#include "plan/inplace/budget.h"
#include "plan/parts/operator.h"

/* Of the passes and the link, the shorter is hidden but for one part. Each part adds launches,
 * makes the passes a little slower, and sends to each part of each peer; in a batch, to only one of
 * them. */
static int split_for_time(const struct spec *spec, const struct rank_context *context, double bytes)
{
    enum { MOST_ON_A_CPU = 8 }; /* beyond that, its scattering passes slow down by a tenth */
    static const double passes = 3, launch_seconds = 20e-6, slowing = 0.008;
    const struct rates *rates = &context->rates;
    const bool cpu = !context->gpus_only;
    const int *grid = spec->problem.grid;
    const double peers = grid[1] > 1 ? fmax(grid[0], grid[1]) : spec->ranks;
    const double sent = bytes * (peers - 1) / peers, travel = sent / rates->link;
    const double work = passes * (cpu ? 1.8 : 1) * 2 * bytes / rates->device;
    const double idle = travel - seconds_on_device(cpu, rates->device, sent, travel);
    const double in_node = grid[1] > 1 && rates->near > 0 ? sent / rates->near : 0;

    /* The time of an operator's function is unknown, so there all of the link may be worth hiding.
     */
    const double hidden = spec_is_operator(spec) ? idle : fmin(work + in_node, idle);

    /* The first split costs memory too, and copy engines add a trip through it. */
    const double worthwhile = cpu || context->near_slots ? 0.93 : 0.97;
    double least = INFINITY;
    int best = 1;
    for (int count = 1; count <= (cpu ? MOST_ON_A_CPU : MOST_SPLIT_PARTS); count *= 2) {
        const double messages = (peers - 1) * count * (spec->problem.batch >= count ? 1 : count);
        const double seconds = fmax(work + in_node, hidden) + travel - hidden + hidden / count +
                               messages * rates->latency +
                               count * (launch_seconds + slowing * work);
        if (seconds >= (best == 1 ? worthwhile : 1) * least) continue;
        least = seconds;
        best = count;
    }
    return best;
}

/* An operator's fields are largest between its exchanges, and there only one part is in memory. */
static int split_for_memory(const struct spec *spec)
{
    enum { PART_BYTES = 16 << 20, MOST = 8 };
    return (int)floor_pow2(min64(MOST, 1 + operator_grid_bytes(spec) / PART_BYTES));
}

/* The bytes that a rank has of one part. An operator's grow on their way to the grid. */
static double part_bytes(const struct spec *spec, struct attempt attempt)
{
    const double box = (double)budget_of(spec).largest;
    if (!spec_is_operator(spec)) return fmin(attempt.room, box);
    const int64_t fields = max64(spec->pointwise.inputs, spec->pointwise.outputs);
    const double all = (box + (double)operator_grid_bytes(spec)) / 2;
    return fmin(attempt.room, attempt.together ? all : all / (double)fields);
}

struct attempt overlap_choose(const struct spec *spec, const struct rank_context *context,
                              struct attempt attempt)
{
    const int asked = (int)context->config.tuning.parts;
    if (spec->ranks == 1 || spec->chirp.padded) return attempt;
    attempt.split = asked || context->rates.link == 0
                        ? asked
                        : split_for_time(spec, context, part_bytes(spec, attempt));
    attempt.overlaps = attempt.split > 1;
    if (attempt.overlaps) return attempt;

    /* On a CPU an exchange costs little, and one field at a time makes better use of the cache. */
    attempt.together &= context->gpus_only;
    if (attempt.together && !asked && !context->messages) attempt.split = split_for_memory(spec);
    return attempt;
}
