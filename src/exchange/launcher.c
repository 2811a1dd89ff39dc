#include "exchange/launcher.h"

#include "base/integer.h"
#include "base/text.h"

/* An MPI's own launcher comes before the segment systems, under which it may run. */
static const struct launcher {
    const char *rank, *ranks;
} launchers[] = {
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"MVP_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"FLUX_TASK_LOCAL_ID", NULL},
    {"SLURM_LOCALID", NULL},
};

enum { LAUNCHERS = COUNT_OF(launchers), WORDS = 32, MOST_LOCAL_RANKS = 64 * WORDS };

/* -1 if it has no sensible value. */
static int read_variable(const char *name)
{
    const char *text = name ? text_from_environment(name) : NULL;
    int64_t value = 0;
    return text && text_read_count(text, &value) && value < MOST_LOCAL_RANKS ? (int)value : -1;
}

/* A segment script passes its own variables on to all ranks. So a variable counts only if each rank
 * of the node has a value of its own. */
wefft_status launcher_local_rank(const struct communicator *node, struct local_rank *local)
{
    uint64_t taken[LAUNCHERS][WORDS] = {{0}};
    for (size_t i = 0; i < LAUNCHERS; i++) {
        const int value = read_variable(launchers[i].rank);
        if (value >= 0) taken[i][value / 64] = UINT64_C(1) << value % 64;
    }
    TRY_MPI(
        MPI_Allreduce(MPI_IN_PLACE, taken, LAUNCHERS * WORDS, MPI_UINT64_T, MPI_BOR, node->comm));
    local->rank = node->rank;
    local->ranks = node->size;
    for (size_t i = 0; i < LAUNCHERS; i++) {
        int values = 0;
        for (int word = 0; word < WORDS; word++)
            values += __builtin_popcountll(taken[i][word]);
        if (values != node->size) continue;
        local->rank = read_variable(launchers[i].rank);
        local->ranks = (int)max64(node->size, read_variable(launchers[i].ranks));
        break;
    }
    return WEFFT_OK;
}
