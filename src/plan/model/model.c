#include "plan/model/model.h"

#include <math.h>

#include "tuning/tile.h"

#define CACHED_SHARE \
    0.5 /* what a byte costs that stays in the cache, between the passes of a pair */

/* A GPU hides a pass's arithmetic behind its loads and stores. A CPU takes them in turn, and its
 * passes measure 2 to 3.5 copies. */
static double copies_per_pass(const wefft_machine *machine)
{
    return machine->cpu ? 2.5 : 1;
}

/* The share of a pass's elements at which a form is below a limit, if its values are spread evenly.
 */
static double share_below(const struct nest *nest, enum form_name name, int64_t limit)
{
    const struct form *form = &nest->form[name];
    int64_t least = nest->origin[name], span = form->line * (tile_points(&nest->shape) - 1) + 1;
    for (int i = 0; i < nest->shape.loops; i++) {
        least += form->loop[i] * nest->first[i];
        span += form->loop[i] * (nest->count[i] - 1);
    }
    return fmax(0, fmin(1, (double)(limit - least) / (double)span));
}

static double share_kept(const struct nest *nest, enum form_name name, int64_t ops,
                         const struct op_data *data)
{
    if (!(ops & OP_GUARD)) return 1;
    const double resumed =
        share_below(nest, name, data->end) - share_below(nest, name, data->resume);
    return share_below(nest, name, data->limit) + (ops & OP_RESUME ? resumed : 0);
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
    if (pass_role(pass) == ROLE_LEADER) stored *= CACHED_SHARE;
    if (pass_role(pass) == ROLE_FOLLOWER) loaded *= CACHED_SHARE;
    if (shape->ragged) elements *= share_below(nest, FORM_EDGE, nest->edge);
    loaded *= share_kept(nest, FORM_LOAD_POSITION, shape->load.ops, &nest->load_op);
    stored *= share_kept(nest, FORM_STORE_POSITION, shape->store.ops, &nest->store_op);
    return elements * (loaded * (double)max64(1, shape_inputs(shape)) +
                       stored * (double)max64(1, shape_outputs(shape)));
}

/* The links inside and between nodes work at the same time, and every rank of a node is taken to
 * send as much over the network as this one. */
struct step_cost model_step(const struct step *step, const struct machine *machine)
{
    const wefft_machine *given = &machine->given;
    const struct alltoall *alltoall = &step->alltoall;
    struct step_cost cost = {.node_bytes = alltoall->direct_bytes,
                             .messages = traffic_count_messages(&machine->network, alltoall)};
    double device_bytes = 2 * (double)step->moved_bytes;
    EACH (const struct pass, pass, step->passes)
        device_bytes += pass_bytes(pass, machine->context.config.precision);
    if (step->repeat.count > 0) device_bytes *= (double)step->repeat.count;
    EACH (const struct send, send, alltoall->sends)
        *(machine->network.links[send->peer].off_node ? &cost.network_bytes : &cost.node_bytes) +=
            send->bytes;
    cost.seconds =
        copies_per_pass(given) * device_bytes / given->device_rate +
        fmax((double)cost.node_bytes / given->node_rate,
             (double)cost.network_bytes * machine->network.node_ranks / given->network_rate) +
        (double)cost.messages * given->latency;
    return cost;
}
