#include "exchange/direct/pushes.h"

#include <stdlib.h>

/* Both ends list the chunks between them in the same order. */
static wefft_status shift_targets(const struct transport *transport, struct lane lanes[2],
                                  int distance, int64_t *ours, int64_t *theirs)
{
    const struct communicator *node = &transport->node;
    const int to = (node->rank + distance) % node->size;
    const int from = (node->rank + node->size - distance) % node->size;
    int count = 0;
    EACH (const struct chunk, chunk, lanes[LANE_IN].chunks)
        if (chunk->peer == transport->neighbours[to].rank) ours[count++] = chunk->target;
    TRY_MPI(MPI_Sendrecv(ours, count, MPI_INT64_T, to, 0, theirs, (int)lanes[LANE_OUT].chunks.count,
                         MPI_INT64_T, from, 0, node->comm, MPI_STATUS_IGNORE));
    EACH (struct chunk, chunk, lanes[LANE_OUT].chunks)
        if (chunk->peer == transport->neighbours[from].rank) chunk->target = *theirs++;
    return WEFFT_OK;
}

wefft_status pushes_learn_targets(const struct transport *transport, struct traffic *traffic)
{
    struct lane *lanes = traffic->lanes[LANE_IN_NODE];
    const size_t incoming = lanes[LANE_IN].chunks.count;
    int64_t *targets = calloc(incoming + lanes[LANE_OUT].chunks.count + 1, sizeof *targets);
    wefft_status status =
        communicator_agree(&transport->all, targets ? WEFFT_OK : OUT_OF_HOST_MEMORY());
    for (int distance = 1; distance < transport->node.size; distance++)
        THEN(status, shift_targets(transport, lanes, distance, targets, targets + incoming));
    free(targets);
    return status;
}
