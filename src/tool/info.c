/* wefft info: each rank's device and routes. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

/* A line has the names of the host and the device, and at worst each peer by itself. */
enum { NAMES_ROOM = 1024, PEER_ROOM = sizeof ",2147483647" };

static bool takes_route(const wefft_context *context, int rank, wefft_route wanted)
{
    wefft_route route = wanted;
    return rank != world_rank() && wefft_context_route(context, rank, &route) == WEFFT_OK &&
           route == wanted;
}

/* Such as "; mpi to 0-3,8-15". */
static void print_peers(const wefft_context *context, wefft_route route, FILE *stream)
{
    bool any = false;
    for (int first = 0; first < world_size(); first++) {
        if (!takes_route(context, first, route)) continue;
        int last = first;
        while (takes_route(context, last + 1, route))
            last++;
        if (!any) fprintf(stream, "; %s to", route_names[route]);
        fprintf(stream, "%c%d", any ? ',' : ' ', first);
        if (last > first) fprintf(stream, "-%d", last);
        any = true;
        first = last;
    }
}

static void print_rank(const wefft_context *context, FILE *stream)
{
    char host[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    MPI_Get_processor_name(host, &length);
    fprintf(stream, "rank %d on %s: %s", world_rank(), host, wefft_context_device_name(context));
    for (wefft_route route = WEFFT_ROUTE_DIRECT; route <= WEFFT_ROUTE_MPI; route++)
        print_peers(context, route, stream);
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
    written = insist(written, "out of memory") && written;
    if (written) print_lines(line, (int)room);
    free(line);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
