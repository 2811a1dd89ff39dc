#include "plan/schedule/timeline.h"

#include <math.h>
#include <stdlib.h>

#include "tuning/tile.h"

/* What a byte costs that stays in the cache, between the passes of a pair. */
#define CACHED_COST 0.5

/* The fraction of a pass's elements at which a form is below a limit, if it is spread evenly. */
static double fraction_below(const struct nest *nest, enum form_name name, int64_t limit)
{
    const struct form *form = &nest->form[name];
    int64_t least = nest->origin[name], span = form->line * (tile_points(&nest->shape) - 1) + 1;
    for (int i = 0; i < nest->shape.loops; i++) {
        least += form->loop[i] * nest->first[i];
        span += form->loop[i] * (nest->count[i] - 1);
    }
    return fmax(0, fmin(1, (double)(limit - least) / (double)span));
}

static double fraction_kept(const struct nest *nest, enum form_name name, int64_t ops,
                            const struct op_data *data)
{
    if (!(ops & OP_GUARD)) return 1;
    const double resumed =
        fraction_below(nest, name, data->end) - fraction_below(nest, name, data->resume);
    return fraction_below(nest, name, data->limit) + (ops & OP_RESUME ? resumed : 0);
}

/* Neither the padding behind a guard nor what lies past a ragged edge is in memory. */
static double pass_bytes(const struct pass *pass, wefft_precision precision)
{
    const struct nest *nest = &pass->nest;
    const struct shape *shape = &nest->shape;
    const int64_t side = nest->squares.side;
    double elements = (double)nest->lines *
                      (double)(pass_body(pass) == BODY_SQUARES ? side * side : tile_points(shape));
    double loaded = (double)format_bytes((enum format)shape->load.format, precision);
    double stored = (double)format_bytes((enum format)shape->store.format, precision);
    if (pass_role(pass) == ROLE_LEADER) stored *= CACHED_COST;
    if (pass_role(pass) == ROLE_FOLLOWER) loaded *= CACHED_COST;
    if (shape->ragged) elements *= fraction_below(nest, FORM_EDGE, nest->edge);
    loaded *= fraction_kept(nest, FORM_LOAD_POSITION, shape->load.ops, &nest->load_op);
    stored *= fraction_kept(nest, FORM_STORE_POSITION, shape->store.ops, &nest->store_op);
    return elements * (loaded * (double)max64(1, shape_inputs(shape)) +
                       stored * (double)max64(1, shape_outputs(shape)));
}

/* A GPU hides a pass's arithmetic behind its loads and stores. A CPU takes them in turn, and calls
 * an operator's function for one point at a time. Its costs are measured, in bytes of a copy. Long
 * columns cost more, as their tiles spill from the cache. The cost of a function is that of a cross
 * product, on an EPYC with AVX-512 and on one with AVX2. */
static double cost_on_cpu(const struct tuning *tuning, const struct pass *pass, double bytes)
{
    enum { LONG_COLUMN = 2048 };
    const double function_bytes = tuning->vectors == WIDEST_VECTOR ? 180 : 340;
    const struct shape *shape = &pass->nest.shape;
    const double points =
        (double)(pass->nest.lines * tile_points(shape)) * (shape_half_length(shape) ? 2 : 1);
    double copies = shape->radix0 > 1 || shape->load.along != shape->store.along ? 2 : 1;
    if (IS_SCATTER(shape->store.kind)) copies += 0.6;
    if (shape->twiddled) copies += 0.8;
    if (shape->length >= LONG_COLUMN && !(shape->load.along && shape->store.along)) copies += 1.7;
    return copies * bytes + (pass_body(pass) == BODY_POINTWISE ? function_bytes * points : 0);
}

static double pass_seconds(const struct timeline *timeline, const struct step *step)
{
    const struct rank_context *context = timeline->context;
    double bytes = 2 * (double)step->moved_bytes;
    EACH (const struct pass, pass, step->passes) {
        const double moved = pass_bytes(pass, context->config.precision);
        bytes += context->gpus_only ? moved : cost_on_cpu(&context->config.tuning, pass, moved);
    }
    if (step->repeat.count > 0) bytes *= (double)step->repeat.count;
    return bytes / timeline->device_rate;
}

/* Messages leave once the first of the passes is over, and their last share cannot leave before the
 * last is. */
static wefft_status add_start(struct timeline *timeline, const struct step *step,
                              const struct network *network, double begin)
{
    const double *rate = timeline->link_rate;
    const size_t launches = step->passes.count - step_is_pair(step);
    const double slices = step->alltoall.from_source ? INFINITY : fmax(1, (double)launches);
    const double ready = begin + (timeline->device - begin) / slices;
    const double stores = (double)step->alltoall.direct_bytes / rate[false];
    int64_t sent[2] = {0};
    EACH (const struct send, send, step->alltoall.sends)
        sent[network->links[send->peer].off_node] += send->bytes;
    const int64_t messages = traffic_count_messages(network, &step->alltoall);

    /* A pass that stores into peers runs at the pace of the link, if that is slower. */
    timeline->device = fmax(timeline->device, begin + stores);
    timeline->link_seconds[false] += stores;
    double arrival = 0;
    for (int far = 0; far < 2; far++) {
        const double latency = far == (sent[true] > 0) ? (double)messages * timeline->latency : 0;
        const double seconds = (double)sent[far] / rate[far] + latency;
        if (seconds == 0) continue;
        timeline->links[far] =
            fmax(fmax(timeline->links[far], ready) + seconds, timeline->device + seconds / slices);
        timeline->link_seconds[far] += seconds;
        timeline->device += seconds_on_device(!network->gpus_only, timeline->device_rate,
                                              (double)sent[far], seconds);
        timeline->sent[far] += sent[far];
        arrival = fmax(arrival, timeline->links[far]);
    }
    timeline->sent[false] += step->alltoall.direct_bytes;
    timeline->messages += messages;
    return APPEND(timeline->arrivals, arrival);
}

wefft_status timeline_add_step(struct timeline *timeline, const struct schedule *schedule,
                               const struct step *step)
{
    const struct rank_context *context = timeline->context;

    /* A CPU's passes measure a third longer while their core also serves a slow link. */
    const double contention = !context->gpus_only && schedule->overlaps ? 1.33 : 1;
    const double begin = timeline->device, seconds = contention * pass_seconds(timeline, step);
    timeline->device += seconds;
    timeline->pass_seconds += seconds;
    if (step->kind == STEP_WAIT && timeline->waits < timeline->arrivals.count)
        timeline->device = fmax(begin, timeline->arrivals.at[timeline->waits++]);
    if (step->kind != STEP_START) return WEFFT_OK;
    return add_start(timeline, step, schedule->overlaps ? context->overlapping : context->network,
                     begin);
}

wefft_status timeline_add_all(struct timeline *timeline, const struct schedule *schedule)
{
    wefft_status status = WEFFT_OK;
    EACH (const struct step, step, schedule->steps)
        THEN(status, timeline_add_step(timeline, schedule, step));
    free(timeline->arrivals.at);
    return status;
}
