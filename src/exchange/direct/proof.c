#include "exchange/direct/proof.h"

#include "device/program.h"
#include "exchange/direct/direct.h"
#include "exchange/direct/peer_buffers.h"
#include "kernels/sources.h"

enum { PROOF_ROUNDS = 2 };

static wefft_status run_probe(struct fabric *fabric, const char *name, struct memory *memory,
                              const struct argument *arguments, size_t count, int64_t groups)
{
    struct runtime *runtime = fabric->device->runtime;
    const struct source source = {
        {source_dialect(runtime->info.kind), source_probe}, "", name, false};
    struct invocation invocation = {NULL, arguments, count, groups, 1};
    if (!memory) return WEFFT_UNSUPPORTED;
    TRY(program_kernel(fabric->device, &source, &invocation.kernel));
    wefft_status status = WEFFT_OK;
    direct_acquire(fabric, memory, &status);
    THEN(status, runtime->launch(runtime, &invocation, NULL));
    direct_release(fabric, &(struct place){.memory = memory}, 1, &status);
    return status;
}

static wefft_status fetch_words(struct fabric *fabric, struct memory *memory,
                                uint64_t words[MAX_DIRECT])
{
    const int64_t bytes = MAX_DIRECT * sizeof *words;
    struct memory *copy = NULL;
    TRY(device_allocate(fabric->device, bytes, &copy));
    const struct argument arguments[] = {MEMORY_ARGUMENT(memory), MEMORY_ARGUMENT(copy)};
    wefft_status status = run_probe(fabric, "fetch", memory, arguments, 2, MAX_DIRECT);
    THEN(status, device_read(fabric->device, copy, words, bytes));
    runtime_drop_memory(fabric->device->runtime, &copy);
    return status;
}

/* Each rank marks its peers' buffers, and looks for their marks in its own. A second round catches
 * a driver that works on a copy. */
static void prove_round(struct fabric *fabric, const struct peer_buffer *buffer, int round)
{
    const struct team *node = &fabric->node;
    for (int i = 0; i < node->size; i++) {
        if (!fabric_is_direct_peer(fabric, i)) continue;
        const uint64_t place = (uint64_t)node->rank % MAX_DIRECT;
        const uint64_t word = test_pattern(node->rank, i, round);
        struct memory *memory = buffer->peer[i % MAX_DIRECT];
        const struct argument arguments[] = {MEMORY_ARGUMENT(memory), ARGUMENT(place),
                                             ARGUMENT(word)};
        if (run_probe(fabric, "mark", memory, arguments, 3, 1) != WEFFT_OK)
            fabric->notices[i].value = false;
    }
    MPI_Barrier(node->comm);
    uint64_t words[MAX_DIRECT] = {0};
    const bool fetched = fetch_words(fabric, buffer->own, words) == WEFFT_OK;
    for (int i = 0; i < node->size; i++)
        if (!fetched || words[i % MAX_DIRECT] != test_pattern(i, node->rank, round))
            fabric->notices[i].value = false;
    MPI_Barrier(node->comm);
}

/* Tries the neighbours that share the same memory in the same way, and that one kernel can serve.
 */
static wefft_status nominate_peers(struct fabric *fabric)
{
    const struct sharing_id id = fabric->device->runtime->find_sharing(fabric->device->runtime);
    fabric->shares_memory = id.way != 0;
    TRY(fabric_announce(fabric, (struct notice){.value = id.way}));
    for (int i = 0; i < fabric->node.size && fabric->shares_memory; i++)
        if (fabric->notices[i].value == id.way && i / MAX_DIRECT == fabric->node.rank / MAX_DIRECT)
            fabric->neighbours[i].route = WEFFT_ROUTE_DIRECT;

    TRY(fabric_announce(fabric, (struct notice){id.device[0], id.device[1]}));
    for (int i = 0; i < fabric->node.size; i++)
        if (fabric->notices[i].value != id.device[0] || fabric->notices[i].offset != id.device[1])
            fabric->neighbours[i].route = WEFFT_ROUTE_MPI;
    return WEFFT_OK;
}

wefft_status direct_prove(struct fabric *fabric)
{
    struct peer_buffer buffer = {0};
    TRY(nominate_peers(fabric));
    peer_buffer_share(fabric, MAX_DIRECT * sizeof(uint64_t), &buffer);
    for (int i = 0; i < fabric->node.size; i++)
        fabric->notices[i].value = fabric_is_direct_peer(fabric, i);
    for (int round = 0; round < PROOF_ROUNDS; round++)
        prove_round(fabric, &buffer, round);
    peer_buffer_drop(fabric, &buffer);

    for (int i = 0; i < fabric->node.size; i++)
        if (fabric_is_direct_peer(fabric, i)) fabric->neighbours[i].route = WEFFT_ROUTE_MPI;
    TRY(fabric_settle_route(fabric, WEFFT_ROUTE_DIRECT));
    bool alone = true;
    for (int i = 0; i < fabric->node.size; i++)
        alone = alone && !fabric_is_direct_peer(fabric, i);
    fabric->shares_memory = !alone;
    fabric->node_has_direct = !team_all(&fabric->node, alone);
    return WEFFT_OK;
}
