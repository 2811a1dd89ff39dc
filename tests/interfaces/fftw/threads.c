/* An FFTW-MPI program whose threads plan, execute and free their communicators side by side. */
#include <complex.h>
#include <fftw3-mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum { THREADS = 4, SIDE = 8 };

static pthread_barrier_t together;

struct worker {
    pthread_t thread;
    MPI_Comm comm;
    double complex data[SIDE * SIDE];
    bool right;
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    pthread_barrier_wait(&together);
    fftw_plan plan = fftw_mpi_plan_dft_2d(SIDE, SIDE, worker->data, worker->data, worker->comm,
                                          FFTW_FORWARD, FFTW_ESTIMATE);
    worker->data[0] = 1;
    if (plan) fftw_execute(plan);
    worker->right = true;
    for (int i = 0; i < SIDE * SIDE; i++)
        worker->right &= worker->data[i] == 1;
    fftw_destroy_plan(plan);
    pthread_barrier_wait(&together);
    MPI_Comm_free(&worker->comm);
    return NULL;
}

int main(void)
{
    static struct worker workers[THREADS];
    int level = MPI_THREAD_SINGLE, right = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    if (level < MPI_THREAD_MULTIPLE) {
        puts("skipped: this MPI lacks MPI_THREAD_MULTIPLE");
        return MPI_Finalize();
    }
    fftw_make_planner_thread_safe();
    fftw_mpi_init();
    pthread_barrier_init(&together, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &workers[i].comm);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        right += workers[i].right;
    }
    fftw_mpi_cleanup();
    puts(right == THREADS ? "correct" : "WRONG");
    return MPI_Finalize();
}
