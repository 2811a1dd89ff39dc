/* wefft info: each rank's device and routes. */
#include <stdlib.h>

#include "tool.h"

enum { LINE_ROOM = 1024 };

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

int info_run(wefft_context *context, const struct request *request)
{
    (void)request;
    char line[LINE_ROOM] = "", host[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    FILE *stream = fmemopen(line, sizeof line - 1, "w");
    if (stream) {
        MPI_Get_processor_name(host, &length);
        fprintf(stream, "rank %d on %s: %s", world_rank(), host,
                wefft_context_device_name(context));
        for (wefft_route route = WEFFT_ROUTE_DIRECT; route <= WEFFT_ROUTE_MPI; route++)
            print_peers(context, route, stream);
        fclose(stream);
    }
    if (!insist(line[0] != '\0', "out of memory")) return EXIT_FAILURE;

    if (world_rank() != 0) MPI_Ssend(line, LINE_ROOM, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    for (int rank = 0; world_rank() == 0 && rank < world_size(); rank++) {
        if (rank > 0)
            MPI_Recv(line, LINE_ROOM, MPI_CHAR, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        puts(line);
    }
    return EXIT_SUCCESS;
}
