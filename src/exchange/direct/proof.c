#include "exchange/direct/proof.h"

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

/* Collective over the node. Of the direct peers, those stay whose notices both ends have set. */
static wefft_status keep_confirmed(struct fabric *fabric)
{
    TRY(fabric_confirm(fabric));
    for (int i = 0; i < fabric->node.size; i++)
        if (i != fabric->node.rank && !fabric->notices[i].value)
            fabric_link(fabric, i)->way = WAY_STAGED;
    const bool stores = fabric_uses(fabric, WAY_STORES);
    fabric->exports = stores || fabric_uses(fabric, WAY_COPIES);
    fabric->node_stores = !team_all(&fabric->node, !stores);
    fabric->node_shares = !team_all(&fabric->node, !fabric->exports);
    return WEFFT_OK;
}

/* Tries the neighbours that share memory in the same way, and that one kernel can serve. OpenCL may
 * not import another GPU's memory, so there CUDA copies from it. */
static wefft_status nominate_peers(struct fabric *fabric, bool separate)
{
    struct runtime *runtime = fabric->device->runtime;
    const struct sharing_id id = fabric->sharing;
    const struct team *node = &fabric->node;
    TRY(fabric_announce(fabric, (struct notice){.value = id.way}));
    for (int i = 0; i < node->size && id.way != SHARING_NONE; i++)
        if (fabric->notices[i].value == id.way && i / MAX_DIRECT == node->rank / MAX_DIRECT)
            fabric_link(fabric, i)->way = WAY_STORES;

    TRY(fabric_announce(fabric, (struct notice){id.device[0], id.device[1]}));
    for (int i = 0; i < node->size; i++) {
        const int64_t device[2] = {fabric->notices[i].value, fabric->notices[i].offset};
        const bool same = device[0] == id.device[0] && device[1] == id.device[1];
        struct link *link = fabric_link(fabric, i);
        bool possible =
            fabric_is_direct_peer(fabric, i) && (same || runtime->reaches(runtime, device));
        link->other_gpu = possible && !runtime->info.cpu && (separate || !same);
        if (link->other_gpu && id.way == SHARING_OPENCL_NVIDIA) {
            link->way = WAY_COPIES;
            possible = fabric_open_cuda(fabric) == WEFFT_OK;
        }
        fabric->notices[i].value = possible;
    }
    return keep_confirmed(fabric);
}

wefft_status direct_prove(struct fabric *fabric, bool separate)
{
    struct peer_buffer buffer = {0};
    TRY(nominate_peers(fabric, separate));
    if (!fabric->node_shares) return WEFFT_OK;
    peer_buffer_share(fabric, PROOF_BYTES, &buffer);
    for (int i = 0; i < fabric->node.size; i++)
        fabric->notices[i].value = fabric_is_direct_peer(fabric, i);
    for (int round = 0; round < PROOF_ROUNDS; round++)
        prove_round(fabric, &buffer, round);
    peer_buffer_drop(fabric, &buffer);
    return keep_confirmed(fabric);
}
