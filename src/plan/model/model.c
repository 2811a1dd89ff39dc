#include "plan/model/model.h"

#include <math.h>

#include "base/integer.h"
#include "tuning/config.h"

static wefft_status check_rate(const char *field, double *rate, double standard)
{
    if (!isfinite(*rate) || *rate < 0) return FAIL(WEFFT_INVALID, "%s is %g", field, *rate);
    if (*rate == 0) *rate = standard;
    return WEFFT_OK;
}

wefft_status model_check_machine(wefft_machine *machine)
{
    enum { MOST_RANKS = 1 << 20 };
    if (machine->ranks == 0) machine->ranks = 1;
    if (machine->ranks_per_node == 0) machine->ranks_per_node = 1;
    if (machine->ranks < 0 || machine->ranks > MOST_RANKS)
        return FAIL(WEFFT_INVALID, "ranks is %d; it must be from 1 to %d", machine->ranks,
                    MOST_RANKS);
    if (machine->rank < 0 || machine->rank >= machine->ranks)
        return FAIL(WEFFT_INVALID, "rank is %d, but there are %d ranks", machine->rank,
                    machine->ranks);
    if (machine->ranks_per_node < 0)
        return FAIL(WEFFT_INVALID, "ranks_per_node is %d", machine->ranks_per_node);
    if ((unsigned)machine->route > WEFFT_ROUTE_MPI)
        return FAIL(WEFFT_INVALID, "route is %d, which is not a wefft_route", (int)machine->route);
    TRY(check_rate("device_rate", &machine->device_rate, 3e12));
    TRY(check_rate("node_rate", &machine->node_rate, 2e10));
    TRY(check_rate("network_rate", &machine->network_rate, 2.5e10));
    return check_rate("latency", &machine->latency, 5e-6);
}

/* A GPU hides a pass's arithmetic behind its loads and stores. A CPU takes them in turn, and its
 * passes measure 2 to 3.5 copies. */
static double copies_per_pass(const wefft_machine *machine)
{
    return machine->cpu ? 2.5 : 1;
}

/* The links inside and between nodes work at the same time, and every rank of a node is taken to
 * send as much over the network as this one. */
struct step_cost model_step(const struct step *step, const wefft_machine *machine,
                            wefft_precision precision)
{
    const bool shuffles = step->kind == STEP_MOVES || step->kind == STEP_LINES;
    struct step_cost cost = {.device_bytes = shuffles ? 2 * step->shuffle.moved_bytes : 0,
                             .node_bytes = step_transport(step)->direct_bytes};
    EACH (const struct pass, pass, *step_passes(step)) {
        const int64_t side = pass->nest.squares.side;
        const struct shape *shape = &pass->nest.shape;
        const int64_t length = pass->kind == PASS_SQUARES ? side * side : shape->length;
        cost.device_bytes += pass->nest.lines * length *
                             (format_bytes((enum format)shape->load_format, precision) +
                              format_bytes((enum format)shape->store_format, precision));
    }
    EACH (const struct send, send, step_transport(step)->sends) {
        const bool near =
            send->peer / machine->ranks_per_node == machine->rank / machine->ranks_per_node;
        *(near ? &cost.node_bytes : &cost.network_bytes) += send->bytes;
        cost.messages++;
    }
    const double sharers = (double)min64(machine->ranks_per_node, machine->ranks);
    cost.seconds = copies_per_pass(machine) * (double)cost.device_bytes / machine->device_rate +
                   fmax((double)cost.node_bytes / machine->node_rate,
                        (double)cost.network_bytes * sharers / machine->network_rate) +
                   (double)cost.messages * machine->latency;
    return cost;
}
