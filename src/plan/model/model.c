#include "plan/model/model.h"

#include <math.h>

#include "tuning/tile.h"

/* What a byte costs that stays in the cache, between the passes of a pair. */
#define CACHED_COST 0.5

/* A GPU hides a pass's arithmetic behind its loads and stores. A CPU takes them in turn, and its
 * passes measure 2 to 3.5 copies. */
static double copies_per_pass(const wefft_machine *machine)
{
    return machine->cpu ? 2.5 : 1;
}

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

/* The links inside and between nodes work at the same time, and every rank of a node is taken to
 * send as much over the network as this one. */
void model_add_step(const struct step *step, const struct machine *machine, struct step_cost *cost)
{
    const wefft_machine *given = &machine->given;
    const int64_t messages = traffic_count_messages(&machine->network, &step->alltoall);
    int64_t sent[2] = {step->alltoall.direct_bytes, 0}; /* within the node, and off it */
    double device_bytes = 2 * (double)step->moved_bytes;
    EACH (const struct pass, pass, step->passes)
        device_bytes += pass_bytes(pass, machine->context.config.precision);
    if (step->repeat.count > 0) device_bytes *= (double)step->repeat.count;
    EACH (const struct send, send, step->alltoall.sends)
        sent[machine->network.links[send->peer].off_node] += send->bytes;
    const double network = (double)sent[1] * machine->network.node_ranks / given->network_rate;
    cost->node_bytes += sent[0];
    cost->network_bytes += sent[1];
    cost->messages += messages;
    cost->seconds += copies_per_pass(given) * device_bytes / given->device_rate +
                     fmax((double)sent[0] / given->node_rate, network) +
                     (double)messages * given->latency;
}
