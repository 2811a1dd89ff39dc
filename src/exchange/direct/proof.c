#include "exchange/direct/proof.h"

#include <string.h>

#include "exchange/peer_buffers.h"
#include "exchange/probe.h"

/* A buffer has a word that each peer gives, and then one that each takes. */
enum { PROOF_ROUNDS = 2, WORD_BYTES = sizeof(uint64_t), PROOF_BYTES = 2 * MAX_DIRECT * WORD_BYTES };

static bool give_word(struct transport *transport, const struct peer_buffer *buffer, int peer,
                      int round)
{
    const bool stores = transport_takes(transport, peer, METHOD_STORES);
    const int place = stores ? transport->node.rank % MAX_DIRECT : MAX_DIRECT + peer % MAX_DIRECT;
    struct memory *to = stores ? buffer->peer[peer % MAX_DIRECT] : buffer->own;
    struct runtime *runtime = transport->device->runtime;
    if (!to) return false;
    wefft_status status = probe_mark(transport, to, (uint64_t)place,
                                     test_pattern(transport->node.rank, peer, round), 1);
    ALSO(status, runtime->finish(runtime));
    return status == WEFFT_OK;
}

static bool take_word(const struct transport *transport, const struct peer_buffer *buffer, int peer)
{
    struct runtime *cuda = transport->cuda;
    const int64_t own = transport->node.rank % MAX_DIRECT, theirs = peer % MAX_DIRECT;
    if (!buffer->mapped[own] || !buffer->mapped[theirs]) return false;
    wefft_status status =
        cuda->copy(cuda, cuda->queue, buffer->mapped[theirs], (MAX_DIRECT + own) * WORD_BYTES,
                   buffer->mapped[own], theirs * WORD_BYTES, WORD_BYTES);
    ALSO(status, cuda->finish(cuda));
    return status == WEFFT_OK;
}

/* Each rank gives its peers a word, and looks for theirs in its own buffer. A second round catches
 * a driver that works on a copy. */
static void prove_round(struct transport *transport, const struct peer_buffer *buffer, int round)
{
    const struct communicator *node = &transport->node;
    uint64_t words[MAX_DIRECT] = {0};
    for (int i = 0; i < node->size; i++)
        if (transport_is_direct_peer(transport, i))
            transport->notices[i].value &= give_word(transport, buffer, i, round);
    MPI_Barrier(node->comm);
    for (int i = 0; i < node->size; i++)
        if (transport_takes(transport, i, METHOD_COPIES))
            transport->notices[i].value &= take_word(transport, buffer, i);
    const bool read =
        buffer->own && probe_fetch(transport, buffer->own, words, MAX_DIRECT) == WEFFT_OK;
    for (int i = 0; i < node->size; i++)
        transport->notices[i].value &=
            read && words[i % MAX_DIRECT] == test_pattern(i, node->rank, round);
    MPI_Barrier(node->comm);
}

void direct_count_peers(struct transport *transport)
{
    const bool stores = transport_uses(transport, METHOD_STORES);
    const bool shares = stores || transport_uses(transport, METHOD_COPIES);
    transport->exports = shares || transport->cuda;
    transport->node_stores = !communicator_all(&transport->node, !stores);
    transport->node_shares = !communicator_all(&transport->node, !shares);
}

/* Collective over the node. Of the direct peers, those stay whose notices both ends have set. */
static wefft_status keep_confirmed(struct transport *transport)
{
    TRY(transport_confirm(transport));
    for (int i = 0; i < transport->node.size; i++)
        if (i != transport->node.rank && !transport->notices[i].value)
            transport_link(transport, i)->method = METHOD_STAGED;
    direct_count_peers(transport);
    return WEFFT_OK;
}

static wefft_status check_sharing(const struct transport *transport, int neighbour,
                                  int64_t their_method)
{
    if (transport->sharing.method == SHARING_NONE)
        return FAIL(WEFFT_UNSUPPORTED, "the driver cannot share device memory between processes");
    if (their_method != transport->sharing.method)
        return FAIL(WEFFT_UNSUPPORTED, "their devices or runtimes are of different kinds");
    if (neighbour / MAX_DIRECT != transport->node.rank / MAX_DIRECT)
        return FAIL(WEFFT_UNSUPPORTED, "the direct route joins at most %d ranks", MAX_DIRECT);
    return WEFFT_OK;
}

/* OpenCL may not import another GPU's memory, so there CUDA copies from it. */
static wefft_status choose_method(struct transport *transport, int neighbour,
                                  const int64_t device[2], bool separate)
{
    struct runtime *runtime = transport->device->runtime;
    struct link *link = transport_link(transport, neighbour);
    const bool same =
        memcmp(device, transport->sharing.device, sizeof transport->sharing.device) == 0;
    if (!same) TRY(runtime->check_peer(runtime, device));
    link->other_gpu = !runtime->info.cpu && (separate || !same);
    if (!link->other_gpu || !sharing_is_mapped_by_cuda(&transport->sharing)) return WEFFT_OK;
    link->method = METHOD_COPIES;
    return transport_open_cuda(transport);
}

/* Collective over the node. */
static wefft_status nominate_peers(struct transport *transport, bool separate)
{
    const struct sharing_id id = transport->sharing;
    TRY(transport_announce(transport, (struct notice){.value = id.method}));
    for (int i = 0; i < transport->node.size; i++)
        if (check_sharing(transport, i, transport->notices[i].value) == WEFFT_OK)
            transport_link(transport, i)->method = METHOD_STORES;
        else
            transport_note_obstacle(transport, i, error_text());

    TRY(transport_announce(transport, (struct notice){id.device[0], id.device[1]}));
    for (int i = 0; i < transport->node.size; i++) {
        const int64_t device[2] = {transport->notices[i].value, transport->notices[i].offset};
        const bool nominated = transport_is_direct_peer(transport, i);
        transport->notices[i].value =
            nominated && choose_method(transport, i, device, separate) == WEFFT_OK;
        if (nominated && !transport->notices[i].value)
            transport_note_obstacle(transport, i, error_text());
    }
    return keep_confirmed(transport);
}

wefft_status direct_prove(struct transport *transport, bool separate)
{
    struct peer_buffer buffer = {0};
    TRY(nominate_peers(transport, separate));
    if (!transport->node_shares) return WEFFT_OK;
    QUIETLY(peer_buffer_share(transport, PROOF_BYTES, &buffer));
    for (int i = 0; i < transport->node.size; i++)
        transport->notices[i].value = transport_is_direct_peer(transport, i);
    for (int round = 0; round < PROOF_ROUNDS; round++)
        prove_round(transport, &buffer, round);
    peer_buffer_drop(transport, &buffer);
    for (int i = 0; i < transport->node.size; i++)
        if (transport_is_direct_peer(transport, i) && !transport->notices[i].value)
            transport_note_obstacle(transport, i, "a test pattern did not get through");
    return keep_confirmed(transport);
}
