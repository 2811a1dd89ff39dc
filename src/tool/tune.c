/* wefft tune: measure a problem, and add the result to a wisdom file. */
#include <stdlib.h>
#include <unistd.h>

#include "tool.h"

int tune_run(wefft_context *context, const struct request *request)
{
    const char *path = request->wisdom ? request->wisdom : "wefft.wisdom";
    wefft_problem problem = request->problem;
    wefft_plan *plan = NULL;
    int exists = access(path, F_OK) == 0;
    problem.measure = true;
    MPI_Bcast(&exists, 1, MPI_INT, 0, MPI_COMM_WORLD);

    /* A file that cannot be read or written is reported before any time is spent. */
    if ((exists && wefft_wisdom_import(context, path) != WEFFT_OK) ||
        wefft_wisdom_export(context, path) != WEFFT_OK ||
        wefft_plan_create(context, &problem, &plan) != WEFFT_OK ||
        wefft_wisdom_export(context, path) != WEFFT_OK)
        return complain(wefft_error_message());

    if (world_rank() != 0) return EXIT_SUCCESS;
    for (size_t step = 0; step < wefft_plan_step_count(plan, WEFFT_FORWARD); step++)
        printf("  %s\n", wefft_plan_step_name(plan, WEFFT_FORWARD, step));
    printf("Jobs with WEFFT_WISDOM=%s will take these steps.\n", path);
    return EXIT_SUCCESS;
}
