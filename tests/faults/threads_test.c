/* Separate contexts work from separate threads at the same time. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "trial.h"

enum { THREADS = 3, TURNS = 30 };

int thread_level = MPI_THREAD_MULTIPLE;

/* Threads cannot assert, so each keeps its first complaint. */
struct worker {
    pthread_t thread;
    MPI_Comm comm;
    int number;
    char complaint[256];
};

static void complain_unless(struct worker *worker, bool holds, const char *what)
{
    if (!holds && !worker->complaint[0])
        snprintf(worker->complaint, sizeof worker->complaint, "%s: %s", what,
                 wefft_error_message());
}

/* An impulse of this height becomes a constant. */
static void transform_impulse(struct worker *worker, wefft_context *own, double height)
{
    const wefft_problem problem = {.ndim = 1, .n = {720L << worker->number}, .in_place = true};
    wefft_plan *plan = NULL;
    wefft_box box;
    complain_unless(worker, wefft_plan_create(own, &problem, &plan) == WEFFT_OK, "planning");
    if (wefft_plan_box(plan, WEFFT_OUTPUT, &box) != WEFFT_OK) return;
    double complex *data = allocate(box.bytes);
    if (rank == 0) data[0] = height;
    complain_unless(worker, wefft_execute_host(plan, WEFFT_FORWARD, data, data) == WEFFT_OK,
                    "executing");
    for (int64_t i = 0; i < box.count[0]; i++)
        complain_unless(worker, cabs(data[i] - height) <= 1e-15 * height, "the result is wrong");
    free(data);
    wefft_plan_destroy(plan);
}

static void *work(void *state)
{
    struct worker *worker = state;
    const wefft_problem bad = {.ndim = -worker->number};
    wefft_context *own = NULL;
    wefft_plan *plan = NULL;
    char words[32];
    snprintf(words, sizeof words, "ndim is %d;", bad.ndim);
    complain_unless(worker, open_context(worker->comm, NULL, &own) == WEFFT_OK, "creating");
    wefft_plan_create(own, &bad, &plan);
    for (int turn = 1; turn <= TURNS; turn++)
        transform_impulse(worker, own, THREADS * turn + worker->number);
    complain_unless(worker, strstr(wefft_error_message(), words), "not this thread's message");
    wefft_context_destroy(own);
    return NULL;
}

START_TEST(each_thread_has_a_context)
{
    struct worker workers[THREADS] = {0};
    for (int i = 0; i < THREADS; i++) {
        workers[i].number = i;
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comm);
    }
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0) abort();
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < THREADS; i++) {
        MPI_Comm_free(&workers[i].comm);
        require(!workers[i].complaint[0], "thread %d: %s", i, workers[i].complaint);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_thread_has_a_context);
}
