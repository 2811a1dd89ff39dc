#include "plan/overlap.h"

#include <math.h>

#include "plan/inplace/budget.h"
#include "plan/parts/operator.h"
#include "plan/schedule/timeline.h"

/* Planning takes a time that grows with the ranks and with the cube of the count. Among many ranks,
 * the link takes most of the time anyway, so few parts lose little. */
static int most_parts(const struct rank_context *context)
{
    enum { MOST_ON_A_CPU = 8 }; /* beyond that, its scattering passes slow down by a tenth */
    enum { MOST_EFFORT = 1 << 18 };
    int64_t count = context->gpus_only ? MOST_SPLIT_PARTS : MOST_ON_A_CPU;
    while (count > 2 && count * count * count * context->ranks > MOST_EFFORT)
        count /= 2;
    return (int)count;
}

/* Of the passes and the link, the shorter is hidden but for one part. Each part adds launches,
 * makes the passes a little slower, and sends to each part of each peer; in a batch, to only one of
 * them. */
static int split_for_time(const struct spec *spec, const struct rank_context *context, double bytes)
{
    static const double passes = 3, launch_seconds = 20e-6, slowing = 0.008;
    const struct rates *rates = &context->rates;
    const bool cpu = !context->gpus_only;
    const int *grid = spec->problem.grid;
    const double peers = grid[1] > 1 ? fmax(grid[0], grid[1]) : spec->ranks;
    const double sent = bytes * (peers - 1) / peers, travel = sent / rates->link;
    const double work = passes * (cpu ? 1.8 : 1) * 2 * bytes / rates->device;
    const double idle = travel - seconds_on_device(cpu, rates->device, sent, travel);
    const double in_node = grid[1] > 1 && rates->near > 0 ? sent / rates->near : 0;

    /* The time of an operator's function is unknown, so all of the link may be worth hiding. */
    const double hidden = spec_is_operator(spec) ? idle : fmin(work + in_node, idle);

    /* The first split costs memory too, and copy engines add a trip through it. */
    const double worthwhile = cpu || context->near_slots ? 0.93 : 0.97;
    double least = INFINITY;
    int best = 1;
    for (int count = 1; count <= most_parts(context); count *= 2) {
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

static bool may_split(const struct spec *spec)
{
    return spec->ranks > 1 && !spec->chirp.padded;
}

struct attempt overlap_first_attempt(const struct spec *spec, const struct rank_context *context,
                                     struct attempt attempt)
{
    if (!may_split(spec)) return attempt;
    attempt.split = (int)context->config.tuning.parts;
    attempt.overlaps = attempt.split > 1;
    if (attempt.overlaps) return attempt;

    /* On a CPU an exchange costs little, and one field at a time makes better use of the cache. */
    attempt.together &= context->gpus_only;
    if (attempt.together && !attempt.split && !context->messages)
        attempt.split = split_for_memory(spec);
    return attempt;
}

/* More parts take more memory and more launches, so they must gain something. But on paper they may
 * cost a little where the model understates their gain: it takes an operator's function to be fast,
 * and charges a CPU as if its link were always slow. */
struct split_counts overlap_counts(const struct spec *spec, const struct rank_context *context,
                                   struct attempt attempt)
{
    const int asked = (int)context->config.tuning.parts;
    if (!may_split(spec) || asked == 1 || (!asked && context->rates.link == 0))
        return (struct split_counts){.fewest = 2, .most = 1, .tolerance = 1}; /* none */
    if (asked) return (struct split_counts){asked, asked, INFINITY};
    return (struct split_counts){2, split_for_time(spec, context, part_bytes(spec, attempt)),
                                 spec_is_operator(spec) || !context->gpus_only ? 1.1 : 0.99};
}

/* A job on several nodes has no `near` rate if the ranks of a node share their memory. Data then
 * moves between them at the device's rate.
 *
 * Each job chooses the size of its packets by a timing. The number of parts must not depend on
 * that, as it can change how results are rounded, so this counts whole chunks. */
wefft_status overlap_predict(const struct rank_context *context, const struct schedule *schedule,
                             double *total, double *link)
{
    const struct rates *rates = &context->rates;
    const double in_node = context->network->node_ranks == context->ranks ? rates->link
                           : rates->near > 0                              ? rates->near
                                                                          : rates->device;
    struct network network = *context->network, overlapping = *context->overlapping;
    struct rank_context in_chunks = *context;
    network.packet_bytes = overlapping.packet_bytes = GPU_CHUNK_BYTES;
    in_chunks.network = &network;
    in_chunks.overlapping = &overlapping;
    struct timeline timeline = {
        &in_chunks, rates->device, {in_node, rates->link}, .latency = rates->latency};
    TRY(timeline_add_all(&timeline, schedule));
    *total += timeline.device;
    *link += fmax(timeline.link_seconds[false], timeline.link_seconds[true]);
    return WEFFT_OK;
}
