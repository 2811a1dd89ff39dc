/* wefft tune: measure a problem, and add the result to a wisdom file. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool.h"

/* Whoever has the lock removes its file before letting go, so one that is found to have lost its
 * name is stale. Returns -1 where no lock can be had. */
static int take_lock(const char *path)
{
    for (;;) {
        struct stat held, named;
        const int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (lock < 0 || flock(lock, LOCK_EX) != 0 || fstat(lock, &held) != 0) return lock;
        if (stat(path, &named) == 0 && named.st_ino == held.st_ino) return lock;
        close(lock);
    }
}

/* Collective. Joins the context's wisdom with what the file holds by now, while other jobs wait. */
static bool merge(wefft_context *context, const char *path)
{
    char lock_path[PATH_MAX + sizeof ".lock"], target[PATH_MAX];
    snprintf(lock_path, sizeof lock_path, "%s.lock", realpath(path, target) ? target : path);
    const int lock = world_rank() == 0 ? take_lock(lock_path) : -1;
    int exists = access(path, F_OK) == 0;
    MPI_Bcast(&exists, 1, MPI_INT, 0, MPI_COMM_WORLD);
    const bool merged = (!exists || wefft_wisdom_import(context, path) == WEFFT_OK) &&
                        wefft_wisdom_export(context, path) == WEFFT_OK;
    if (lock >= 0) {
        unlink(lock_path);
        close(lock);
    }
    return merged;
}

int tune_run(wefft_context *context, const struct request *request)
{
    const char *path = request->wisdom ? request->wisdom : "wefft.wisdom";
    wefft_problem problem = request->problem;
    wefft_plan *plan = NULL;
    problem.measure = true;

    /* A file that cannot be read or written is reported before any time is spent. */
    if (!merge(context, path) || request_plan(context, request, &problem, &plan) != WEFFT_OK ||
        !merge(context, path))
        return complain(wefft_error_message());

    if (world_rank() != 0) return EXIT_SUCCESS;
    for (size_t step = 0; step < wefft_plan_step_count(plan, WEFFT_FORWARD); step++)
        printf("  %s\n", wefft_plan_step_name(plan, WEFFT_FORWARD, step));
    printf("Jobs with WEFFT_WISDOM=%s will take these steps.\n", path);
    return EXIT_SUCCESS;
}
