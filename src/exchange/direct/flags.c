#include "exchange/direct/flags.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/pages.h"

/* Barriers take sets 0 and 1 in turn. A graph may run between any two, so it has sets of its own:
 * one for the first barrier of each execution, and two that the others take in turn. */
enum { FIRST_IN_GRAPH = 2, LATER_IN_GRAPH, SETS = LATER_IN_GRAPH + 2 };

struct flag {
    _Atomic uint32_t signalled, released;
};

_Static_assert(MOST_FLAG_COMMANDS >= 3 * MAX_DIRECT, "a barrier is one batch of commands");

/* `to` and `from` are places in the node. */
static size_t offset_of(int to, size_t set, int from)
{
    return (((size_t)to * SETS + set) * MAX_DIRECT + (size_t)from % MAX_DIRECT) *
           sizeof(struct flag);
}

static struct flag *flag_at(const struct transport *transport, size_t offset)
{
    return (struct flag *)(void *)(transport->flags.bytes + offset);
}

/* Adds a command for each direct peer. */
static size_t add_commands(const struct transport *transport, enum flag_action action, size_t set,
                           struct flag_command *commands, size_t count)
{
    const int own = transport->node.rank;
    for (int peer = 0; peer < transport->node.size; peer++)
        if (transport_is_direct_peer(transport, peer))
            commands[count++] = (struct flag_command){
                action, action == FLAG_SET ? offset_of(peer, set, own) : offset_of(own, set, peer)};
    return count;
}

/* The actions from the first to `last`. */
static wefft_status enqueue(const struct transport *transport, enum flag_action first,
                            enum flag_action last, size_t set)
{
    struct runtime *runtime = transport->device->runtime;
    struct flag_command commands[MOST_FLAG_COMMANDS];
    size_t count = 0;
    for (enum flag_action action = first; action <= last; action++)
        count = add_commands(transport, action, set, commands, count);
    return count ? runtime->enqueue_flags(runtime, &transport->flags, commands, count) : WEFFT_OK;
}

wefft_status flags_enqueue_barrier(const struct transport *transport, bool captured, size_t number)
{
    const size_t in_graph = number == 0 ? FIRST_IN_GRAPH : LATER_IN_GRAPH + number % 2;
    return enqueue(transport, FLAG_SET, FLAG_CLEAR, captured ? in_graph : number % 2);
}

static void set_released(const struct transport *transport, bool released)
{
    for (int peer = 0; peer < transport->node.size && transport->flags.bytes; peer++)
        for (size_t set = 0; set < SETS && transport_is_direct_peer(transport, peer); set++) {
            struct flag *flag = flag_at(transport, offset_of(peer, set, transport->node.rank));
            flag->released = released;
            if (!released) flag->signalled = false;
        }
}

void flags_release(const struct transport *transport)
{
    set_released(transport, true);
}

void flags_reset(struct transport *transport)
{
    transport->barriers = 0;
    set_released(transport, false);
}

/* ---- Opening ---- */

/* Collective over the node. Its first rank makes the memory, and hands it to the others. */
static wefft_status share_memory(struct transport *transport)
{
    const struct communicator *node = &transport->node;
    struct runtime *runtime = transport->device->runtime;
    int64_t bytes = (int64_t)offset_of(node->size, 0, 0);
    const int made = node->rank == 0 ? pages_create(&bytes) : -1;
    int descriptor = made;
    for (int distance = 1; distance < node->size; distance++) {
        int received = -1;
        descriptors_shift(node, &transport->sockets, distance, made, &received);
        if (received >= 0) descriptor = received;
    }
    if (descriptor < 0) return FAIL(WEFFT_NO_MEMORY, "the node's ranks cannot share host memory");
    const wefft_status status = runtime->pin(runtime, descriptor, bytes, &transport->flags);
    close(descriptor);
    return status;
}

/* Whether the host sees each peer's flag in this state. */
static wefft_status check_flags(const struct transport *transport, bool signalled)
{
    for (int peer = 0; peer < transport->node.size; peer++)
        if (transport_is_direct_peer(transport, peer) &&
            flag_at(transport, offset_of(transport->node.rank, 0, peer))->signalled != signalled)
            return FAIL(WEFFT_UNSUPPORTED, "a flag did not get through");
    return WEFFT_OK;
}

/* Collective. */
static wefft_status try_commands(const struct transport *transport, enum flag_action first,
                                 enum flag_action last)
{
    struct runtime *runtime = transport->device->runtime;
    wefft_status status = enqueue(transport, first, last, 0);
    ALSO(status, runtime->finish(runtime));
    TRY(communicator_agree(&transport->all, status));
    return communicator_agree(&transport->all, check_flags(transport, last == FLAG_SET));
}

/* The queue waits only for flags that the host has seen, so the proof cannot hang. */
wefft_status flags_open(struct transport *transport)
{
    TRY(communicator_agree(&transport->all,
                           transport->node_stores ? share_memory(transport) : WEFFT_OK));
    TRY(try_commands(transport, FLAG_SET, FLAG_SET));
    return try_commands(transport, FLAG_AWAIT, FLAG_CLEAR);
}

void flags_close(struct transport *transport)
{
    struct runtime *runtime = transport->device->runtime;
    if (transport->flags.bytes) runtime->unpin(runtime, transport->flags);
    transport->flags = (struct pinned){0};
}
