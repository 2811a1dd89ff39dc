#include "exchange/direct/proof.h"

#include <string.h>

#include "exchange/direct/direct.h"
#include "exchange/peer_buffers.h"
#include "exchange/probe.h"

/* A buffer has a word that each peer gives, and then one that each takes. */
enum { PROOF_ROUNDS = 2, WORD_BYTES = sizeof(uint64_t), PROOF_BYTES = 2 * MAX_DIRECT * WORD_BYTES };

static bool give_word(struct fabric *fabric, const struct peer_buffer *buffer, int peer, int round)
{
    const bool stores = fabric_takes(fabric, peer, WAY_STORES);
    const int place = stores ? fabric->node.rank % MAX_DIRECT : MAX_DIRECT + peer % MAX_DIRECT;
    const struct place to = {.memory = stores ? buffer->peer[peer % MAX_DIRECT] : buffer->own};
    wefft_status status = WEFFT_OK;
    if (!to.memory) return false;
    direct_acquire(fabric, to.memory, &status);
    THEN(status, probe_mark(fabric, to.memory, (uint64_t)place,
                            test_pattern(fabric->node.rank, peer, round), 1));
    direct_release(fabric, &to, 1, &status);
    return status == WEFFT_OK;
}

static bool take_word(const struct fabric *fabric, const struct peer_buffer *buffer, int peer)
{
    struct runtime *cuda = fabric->cuda;
    const int64_t own = fabric->node.rank % MAX_DIRECT, theirs = peer % MAX_DIRECT;
    if (!buffer->mapped[own] || !buffer->mapped[theirs]) return false;
    wefft_status status = cuda->copy(cuda, buffer->mapped[theirs], (MAX_DIRECT + own) * WORD_BYTES,
                                     buffer->mapped[own], theirs * WORD_BYTES, WORD_BYTES);
    ALSO(status, cuda->finish(cuda));
    return status == WEFFT_OK;
}

static bool read_words(struct fabric *fabric, struct memory *memory, uint64_t words[MAX_DIRECT])
{
    wefft_status status = WEFFT_OK;
    if (!memory) return false;
    direct_acquire(fabric, memory, &status);
    THEN(status, probe_fetch(fabric, memory, words, MAX_DIRECT));
    direct_release(fabric, &(struct place){.memory = memory}, 1, &status);
    return status == WEFFT_OK;
}

/* Each rank gives its peers a word, and looks for theirs in its own buffer. A second round catches
 * a driver that works on a copy. */
static void prove_round(struct fabric *fabric, const struct peer_buffer *buffer, int round)
{
    const struct team *node = &fabric->node;
    uint64_t words[MAX_DIRECT] = {0};
    for (int i = 0; i < node->size; i++)
        if (fabric_is_direct_peer(fabric, i))
            fabric->notices[i].value &= give_word(fabric, buffer, i, round);
    MPI_Barrier(node->comm);
    for (int i = 0; i < node->size; i++)
        if (fabric_takes(fabric, i, WAY_COPIES))
            fabric->notices[i].value &= take_word(fabric, buffer, i);
    const bool read = read_words(fabric, buffer->own, words);
    for (int i = 0; i < node->size; i++)
        fabric->notices[i].value &=
            read && words[i % MAX_DIRECT] == test_pattern(i, node->rank, round);
    MPI_Barrier(node->comm);
}

void direct_count_peers(struct fabric *fabric)
{
    const bool stores = fabric_uses(fabric, WAY_STORES);
    const bool shares = stores || fabric_uses(fabric, WAY_COPIES);
    fabric->exports = shares || fabric->cuda;
    fabric->node_stores = !team_all(&fabric->node, !stores);
    fabric->node_shares = !team_all(&fabric->node, !shares);
}

/* Collective over the node. Of the direct peers, those stay whose notices both ends have set. */
static wefft_status keep_confirmed(struct fabric *fabric)
{
    TRY(fabric_confirm(fabric));
    for (int i = 0; i < fabric->node.size; i++)
        if (i != fabric->node.rank && !fabric->notices[i].value)
            fabric_link(fabric, i)->way = WAY_STAGED;
    direct_count_peers(fabric);
    return WEFFT_OK;
}

static wefft_status check_sharing(const struct fabric *fabric, int neighbour, int64_t their_way)
{
    if (fabric->sharing.way == SHARING_NONE)
        return FAIL(WEFFT_UNSUPPORTED, "the driver cannot share device memory between processes");
    if (their_way != fabric->sharing.way)
        return FAIL(WEFFT_UNSUPPORTED, "their devices or runtimes are of different kinds");
    if (neighbour / MAX_DIRECT != fabric->node.rank / MAX_DIRECT)
        return FAIL(WEFFT_UNSUPPORTED, "the direct route joins at most %d ranks", MAX_DIRECT);
    return WEFFT_OK;
}

/* OpenCL may not import another GPU's memory, so there CUDA copies from it. */
static wefft_status choose_way(struct fabric *fabric, int neighbour, const int64_t device[2],
                               bool separate)
{
    struct runtime *runtime = fabric->device->runtime;
    struct link *link = fabric_link(fabric, neighbour);
    const bool same = memcmp(device, fabric->sharing.device, sizeof fabric->sharing.device) == 0;
    if (!same) TRY(runtime->check_peer(runtime, device));
    link->other_gpu = !runtime->info.cpu && (separate || !same);
    if (!link->other_gpu || fabric->sharing.way != SHARING_OPENCL_NVIDIA) return WEFFT_OK;
    link->way = WAY_COPIES;
    return fabric_open_cuda(fabric);
}

/* Collective over the node. */
static wefft_status nominate_peers(struct fabric *fabric, bool separate)
{
    const struct sharing_id id = fabric->sharing;
    TRY(fabric_announce(fabric, (struct notice){.value = id.way}));
    for (int i = 0; i < fabric->node.size; i++)
        if (check_sharing(fabric, i, fabric->notices[i].value) == WEFFT_OK)
            fabric_link(fabric, i)->way = WAY_STORES;
        else
            fabric_note_obstacle(fabric, i, error_text());

    TRY(fabric_announce(fabric, (struct notice){id.device[0], id.device[1]}));
    for (int i = 0; i < fabric->node.size; i++) {
        const int64_t device[2] = {fabric->notices[i].value, fabric->notices[i].offset};
        const bool nominated = fabric_is_direct_peer(fabric, i);
        fabric->notices[i].value = nominated && choose_way(fabric, i, device, separate) == WEFFT_OK;
        if (nominated && !fabric->notices[i].value) fabric_note_obstacle(fabric, i, error_text());
    }
    return keep_confirmed(fabric);
}

wefft_status direct_prove(struct fabric *fabric, bool separate)
{
    struct peer_buffer buffer = {0};
    TRY(nominate_peers(fabric, separate));
    if (!fabric->node_shares) return WEFFT_OK;
    QUIETLY(peer_buffer_share(fabric, PROOF_BYTES, &buffer));
    for (int i = 0; i < fabric->node.size; i++)
        fabric->notices[i].value = fabric_is_direct_peer(fabric, i);
    for (int round = 0; round < PROOF_ROUNDS; round++)
        prove_round(fabric, &buffer, round);
    peer_buffer_drop(fabric, &buffer);
    for (int i = 0; i < fabric->node.size; i++)
        if (fabric_is_direct_peer(fabric, i) && !fabric->notices[i].value)
            fabric_note_obstacle(fabric, i, "a test pattern did not get through");
    return keep_confirmed(fabric);
}
