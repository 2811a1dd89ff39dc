#include "exchange/direct.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/integer.h"
#include "base/text.h"
#include "device/program.h"
#include "exchange/sharing.h"
#include "kernels/sources.h"

enum { NO_BUFFER = -1, PROOF_ROUNDS = 2 };

static const struct sharing *const sharings[] = {&sharing_nvidia, &sharing_host};

static bool is_direct_peer(const struct fabric *fabric, int neighbour)
{
    return neighbour != fabric->node.rank &&
           fabric->neighbours[neighbour].route == WEFFT_ROUTE_DIRECT;
}

static void drop_buffer(struct reachable *buffer)
{
    opencl_drop_memory(&buffer->own);
    for (int slot = 0; slot < MAX_DIRECT; slot++)
        opencl_drop_memory(&buffer->peer[slot]);
}

/* Collective over the node. Creates this rank's memory, and imports that of its direct peers; what
 * cannot be had is NULL. Returns false if that is this rank's fault. */
static bool share_memory(struct fabric *fabric, int64_t bytes, struct reachable *buffer)
{
    const struct team *node = &fabric->node;
    const struct sharing *sharing = fabric->sharing;
    const int own = sharing && bytes > 0 ? sharing->create(fabric->device, &bytes) : -1;
    if (own >= 0) buffer->own = sharing->import(fabric->device, own, bytes);
    bool sound = fabric_announce(fabric, (struct notice){.value = bytes}) == WEFFT_OK &&
                 (!sharing || bytes == 0 || buffer->own);

    for (int distance = 1; distance < node->size; distance++) {
        const int to = (node->rank + distance) % node->size;
        const int from = (node->rank + node->size - distance) % node->size;
        int theirs = -1;
        sound &= mail_shift(node, &fabric->mail, distance, is_direct_peer(fabric, to) ? own : -1,
                            &theirs);
        if (theirs < 0) continue;
        cl_mem *memory = &buffer->peer[from % MAX_DIRECT];
        if (sharing) *memory = sharing->import(fabric->device, theirs, fabric->notices[from].value);
        sound &= *memory != NULL;
        close(theirs);
    }
    if (own >= 0) close(own);
    return sound;
}

/* Whatever `status` holds, so that acquisitions and releases stay in pairs. */
static void hand_over(const struct fabric *fabric, bool acquire, cl_mem memory,
                      wefft_status *status)
{
    if (fabric->sharing && memory)
        opencl_note(status, fabric->sharing->hand_over(fabric->device, acquire, memory),
                    acquire ? "acquiring shared memory" : "releasing shared memory");
}

static wefft_status make_buffer(struct fabric *fabric, int64_t bytes, struct reachable *buffer)
{
    if (fabric->node_has_direct && !share_memory(fabric, bytes, buffer))
        return FAIL(WEFFT_NO_MEMORY, "%s has no room for %s that its direct peers can reach",
                    fabric->device->name, text_of_size(bytes).text);
    if (!fabric->sharing && bytes > 0) TRY(device_allocate(fabric->device, bytes, &buffer->own));
    return APPEND(fabric->buffers, *buffer);
}

wefft_status direct_allocate(struct fabric *fabric, int64_t bytes, struct reachable *buffer)
{
    *buffer = (struct reachable){.number = ++fabric->buffers_made};
    wefft_status status = make_buffer(fabric, bytes, buffer);
    if (status == WEFFT_OK)
        hand_over(fabric, true, buffer->own, &status);
    else
        drop_buffer(buffer);
    status = team_agree(&fabric->all, status);
    if (status == WEFFT_OK) return WEFFT_OK;
    direct_free(fabric, buffer->number); /* what has been acquired must be released first */
    *buffer = (struct reachable){0};
    return status;
}

static struct reachable *find_numbered(const struct fabric *fabric, int64_t number)
{
    EACH (struct reachable, buffer, fabric->buffers)
        if (buffer->number == number) return buffer;
    return NULL;
}

const struct reachable *direct_find(const struct fabric *fabric, cl_mem memory)
{
    EACH (const struct reachable, buffer, fabric->buffers)
        if (memory && buffer->own == memory) return buffer;
    return NULL;
}

void direct_free(struct fabric *fabric, int64_t number)
{
    struct reachable *buffer = find_numbered(fabric, number);
    if (!buffer) return;
    if (fabric->sharing && buffer->own) /* quietly: this may be clearing up after a failure */
        fabric->sharing->hand_over(fabric->device, false, buffer->own);
    clFinish(fabric->device->queue);
    drop_buffer(buffer);
    *buffer = *LAST(fabric->buffers);
    fabric->buffers.count--;
}

void direct_close(struct fabric *fabric)
{
    while (fabric->buffers.count > 0)
        direct_free(fabric, fabric->buffers.at->number);
    free(fabric->buffers.at);
}

/* No work on these places may outlive the call, even after a failure. */
static void release_and_wait(const struct fabric *fabric, const struct place *places, int count,
                             wefft_status *status)
{
    if (!fabric->sharing) return;
    for (int i = 0; i < count; i++)
        hand_over(fabric, false, places[i].memory, status);
    opencl_note(status, clFinish(fabric->device->queue), "waiting for the device");
}

void direct_begin(struct fabric *fabric, struct place landing, struct place peers[MAX_DIRECT],
                  wefft_status *status)
{
    peers[fabric->node.rank % MAX_DIRECT] = landing;
    if (!fabric->node_has_direct) return;

    /* Peers may store only once this rank's earlier work on the buffer is over. */
    const struct reachable *own = direct_find(fabric, landing.memory);
    release_and_wait(fabric, &landing, 1, status);
    const wefft_status announced =
        fabric_announce(fabric, (struct notice){own ? own->number : NO_BUFFER, landing.offset});
    THEN(*status, announced);

    for (int i = 0; i < fabric->node.size && *status == WEFFT_OK; i++) {
        if (!is_direct_peer(fabric, i)) continue;
        const struct reachable *theirs = find_numbered(fabric, fabric->notices[i].value);
        if (theirs)
            peers[i % MAX_DIRECT] = (struct place){.memory = theirs->peer[i % MAX_DIRECT],
                                                   .offset = fabric->notices[i].offset};
        else
            *status = FAIL(WEFFT_INVALID, "rank %d uses a buffer that this rank has destroyed",
                           fabric->neighbours[i].rank);
    }
    for (int slot = 0; slot < MAX_DIRECT; slot++)
        hand_over(fabric, true, peers[slot].memory, status);
}

void direct_end(struct fabric *fabric, const struct place peers[MAX_DIRECT], wefft_status *status)
{
    if (!fabric->node_has_direct) return;
    release_and_wait(fabric, peers, MAX_DIRECT, status);
    const int code = MPI_Barrier(fabric->node.comm);
    THEN(*status, mpi_status(code, "MPI_Barrier"));
    hand_over(fabric, true, peers[fabric->node.rank % MAX_DIRECT].memory, status);
}

/* ---- The proof ---- */

static wefft_status run_probe(struct fabric *fabric, const char *name, cl_mem memory,
                              const struct argument *arguments, size_t count, int64_t groups)
{
    const struct recipe recipe = {{source_probe}, "", name, false};
    cl_kernel kernel = NULL;
    if (!memory) return WEFFT_UNSUPPORTED;
    TRY(program_kernel(fabric->device, &recipe, &kernel));
    wefft_status status = WEFFT_OK;
    hand_over(fabric, true, memory, &status);
    THEN(status, program_run(fabric->device, kernel, arguments, count, groups, 1, NULL));
    release_and_wait(fabric, &(struct place){.memory = memory}, 1, &status);
    return status;
}

static wefft_status fetch_words(struct fabric *fabric, cl_mem memory, cl_ulong words[MAX_DIRECT])
{
    const size_t bytes = MAX_DIRECT * sizeof *words;
    cl_mem copy = NULL;
    TRY(device_allocate(fabric->device, (int64_t)bytes, &copy));
    const struct argument arguments[] = {MEMORY_ARGUMENT(memory), MEMORY_ARGUMENT(copy)};
    wefft_status status = run_probe(fabric, "fetch", memory, arguments, 2, MAX_DIRECT);
    THEN(status, opencl_status(clEnqueueReadBuffer(fabric->device->queue, copy, CL_TRUE, 0, bytes,
                                                   words, 0, NULL, NULL),
                               "reading a test pattern"));
    opencl_drop_memory(&copy);
    return status;
}

/* Each rank marks its peers' buffers, and looks for their marks in its own. A second round catches
 * a driver that works on a copy. */
static void prove_round(struct fabric *fabric, const struct reachable *buffer, int round)
{
    const struct team *node = &fabric->node;
    for (int i = 0; i < node->size; i++) {
        if (!is_direct_peer(fabric, i)) continue;
        const cl_ulong place = (cl_ulong)node->rank % MAX_DIRECT;
        const cl_ulong word = test_pattern(node->rank, i, round);
        cl_mem memory = buffer->peer[i % MAX_DIRECT];
        const struct argument arguments[] = {MEMORY_ARGUMENT(memory), ARGUMENT(place),
                                             ARGUMENT(word)};
        if (run_probe(fabric, "mark", memory, arguments, 3, 1) != WEFFT_OK)
            fabric->notices[i].value = false;
    }
    MPI_Barrier(node->comm);
    cl_ulong words[MAX_DIRECT] = {0};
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
    struct memory_id memory = {{0}};
    size_t kind = 0;
    while (kind < COUNT_OF(sharings) && !sharings[kind]->offered(fabric->device, &memory))
        kind++;
    TRY(fabric_announce(fabric, (struct notice){.value = (int64_t)kind}));
    if (kind < COUNT_OF(sharings)) fabric->sharing = sharings[kind];
    for (int i = 0; i < fabric->node.size && fabric->sharing; i++)
        if (fabric->notices[i].value == (int64_t)kind &&
            i / MAX_DIRECT == fabric->node.rank / MAX_DIRECT)
            fabric->neighbours[i].route = WEFFT_ROUTE_DIRECT;

    TRY(fabric_announce(fabric, (struct notice){memory.word[0], memory.word[1]}));
    for (int i = 0; i < fabric->node.size; i++)
        if (fabric->notices[i].value != memory.word[0] ||
            fabric->notices[i].offset != memory.word[1])
            fabric->neighbours[i].route = WEFFT_ROUTE_MPI;
    return WEFFT_OK;
}

wefft_status direct_open(struct fabric *fabric)
{
    struct reachable buffer = {0};
    TRY(nominate_peers(fabric));
    share_memory(fabric, MAX_DIRECT * sizeof(cl_ulong), &buffer);
    for (int i = 0; i < fabric->node.size; i++)
        fabric->notices[i].value = is_direct_peer(fabric, i);
    for (int round = 0; round < PROOF_ROUNDS; round++)
        prove_round(fabric, &buffer, round);
    drop_buffer(&buffer);

    for (int i = 0; i < fabric->node.size; i++)
        if (is_direct_peer(fabric, i)) fabric->neighbours[i].route = WEFFT_ROUTE_MPI;
    TRY(fabric_settle_route(fabric, WEFFT_ROUTE_DIRECT));
    bool alone = true;
    for (int i = 0; i < fabric->node.size; i++)
        alone = alone && !is_direct_peer(fabric, i);
    if (alone) fabric->sharing = NULL;
    fabric->node_has_direct = !team_all(&fabric->node, alone);
    return WEFFT_OK;
}
