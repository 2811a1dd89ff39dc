/* wefft info: each rank's device and routes. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

/* A line has the names of the host and the device, a warning, and at worst each peer by itself. */
enum { NAMES_ROOM = 2048, ADDRESS_ROOM = 64, PEER_ROOM = sizeof ",2147483647" };

static bool takes_way(const wefft_context *context, int rank, const char *wanted)
{
    const char *way = wefft_context_way(context, rank);
    return rank != world_rank() && way && strcmp(way, wanted) == 0;
}

/* Such as "; mpi (staged through the host) to 0-3,8-15", for the way to the rank `lowest`. */
static void print_peers(const wefft_context *context, int lowest, FILE *stream)
{
    const char *way = wefft_context_way(context, lowest);
    fprintf(stream, "; %s to", way_text(context, lowest).text);
    for (int first = lowest; first < world_size(); first++) {
        if (!takes_way(context, first, way)) continue;
        int last = first;
        while (takes_way(context, last + 1, way))
            last++;
        fprintf(stream, "%c%d", first > lowest ? ',' : ' ', first);
        if (last > first) fprintf(stream, "-%d", last);
        first = last;
    }
}

struct way_text way_text(const wefft_context *context, int rank)
{
    struct way_text way;
    wefft_route route = WEFFT_ROUTE_MPI;
    wefft_context_route(context, rank, &route);
    snprintf(way.text, sizeof way.text, "%s (%s)", route_names[route],
             wefft_context_way(context, rank));
    return way;
}

static void print_ways(const wefft_context *context, FILE *stream)
{
    for (int rank = 0; rank < world_size(); rank++) {
        int lowest = 0;
        while (lowest < rank && !takes_way(context, lowest, wefft_context_way(context, rank)))
            lowest++;
        if (lowest == rank && rank != world_rank()) print_peers(context, rank, stream);
    }
}

/* Collective. For the first rank of a node, the GPUs that its ranks see and those that they use.
 * A device with no address counts as one of its own. */
struct node_use {
    int ranks, gpus, used;
};

static struct node_use count_use(const wefft_context *context)
{
    struct node_use use = {.gpus = wefft_context_gpu_count(context)};
    MPI_Comm node = MPI_COMM_NULL;
    int place = 0, first_user = 1;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &place);
    MPI_Comm_size(node, &use.ranks);
    for (int other = 0; other < use.ranks; other++) {
        char address[ADDRESS_ROOM];
        snprintf(address, sizeof address, "%s", wefft_context_device_address(context));
        MPI_Bcast(address, sizeof address, MPI_CHAR, other, node);
        if (other < place && *address &&
            strcmp(address, wefft_context_device_address(context)) == 0)
            first_user = 0;
    }
    MPI_Allreduce(&first_user, &use.used, 1, MPI_INT, MPI_SUM, node);
    MPI_Allreduce(MPI_IN_PLACE, &use.gpus, 1, MPI_INT, MPI_MAX, node);
    MPI_Comm_free(&node);
    return place == 0 ? use : (struct node_use){0};
}

static void print_rank(const wefft_context *context, struct node_use use, FILE *stream)
{
    char host[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    MPI_Get_processor_name(host, &length);
    fprintf(stream, "rank %d on %s: %s", world_rank(), host, wefft_context_device_name(context));
    const char *address = wefft_context_device_address(context);
    if (*address) fprintf(stream, " at %s", address);
    print_ways(context, stream);
    if (use.used < use.ranks && use.used < use.gpus)
        fprintf(stream, "\nwarning: on %s, %d ranks share %d of %d GPUs, and the rest are idle",
                host, use.ranks, use.used, use.gpus);
}

/* Collective. One rank at a time, so that the lines come in order. */
static void print_lines(char *line, int room)
{
    if (world_rank() != 0) MPI_Ssend(line, (int)strlen(line) + 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    for (int rank = 0; world_rank() == 0 && rank < world_size(); rank++) {
        if (rank > 0) MPI_Recv(line, room, MPI_CHAR, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        puts(line);
    }
}

int info_run(wefft_context *context, const struct request *request)
{
    (void)request;
    const size_t room = NAMES_ROOM + PEER_ROOM * (size_t)world_size();
    const struct node_use use = count_use(context);
    char *line = room <= INT_MAX ? calloc(room, 1) : NULL;
    FILE *stream = line ? fmemopen(line, room - 1, "w") : NULL;
    bool written = stream != NULL;
    if (written) {
        print_rank(context, use, stream);
        fclose(stream);
    }
    written = insist(written, "out of memory") && written;
    if (written) print_lines(line, (int)room);
    free(line);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
