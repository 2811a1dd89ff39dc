/* wefft info: each rank's device and routes. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

/* A line has the names of the host and the device, and at worst each peer by itself. */
enum { NAMES_ROOM = 2048, PEER_ROOM = sizeof ",2147483647" };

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

static void print_rank(const wefft_context *context, FILE *stream)
{
    char host[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    MPI_Get_processor_name(host, &length);
    fprintf(stream, "rank %d on %s: %s", world_rank(), host, wefft_context_device_name(context));
    const char *address = wefft_context_device_address(context);
    if (*address) fprintf(stream, " at %s", address);
    print_ways(context, stream);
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
    char *line = room <= INT_MAX ? calloc(room, 1) : NULL;
    FILE *stream = line ? fmemopen(line, room - 1, "w") : NULL;
    bool written = stream != NULL;
    if (written) {
        print_rank(context, stream);
        fclose(stream);
    }
    written = all_require(written, "out of memory") && written;
    if (written) print_lines(line, (int)room);
    free(line);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
