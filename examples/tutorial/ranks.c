/* The Poisson equation on any number of ranks.
 * Usage: ranks [RANKS_ALONG_AXIS_1] */
#include "tutorial.h"

static void solve_mode(void *f_hat, int64_t at, int64_t i, int64_t j, int64_t k)
{
    ((double complex *)f_hat)[at] *= green(i, j, k);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const wefft_problem problem = {.kind = WEFFT_R2C,
                                   .ndim = 3,
                                   .n = {N0, N1, N2},
                                   .order = WEFFT_TRANSPOSED,
                                   .grid = {0, (int)argument(argc, argv, 1, 1, N1)},
                                   .backward_scale = 1.0 / (N0 * N1 * N2)};
    wefft_context *context = NULL;
    wefft_plan *plan = NULL;
    wefft_box points, modes;
    check(wefft_context_create(MPI_COMM_WORLD, NULL, &context));
    check(wefft_plan_create(context, &problem, &plan));
    check(wefft_plan_box(plan, WEFFT_INPUT, &points));
    check(wefft_plan_box(plan, WEFFT_OUTPUT, &modes));
    double *u = malloc(points.bytes);
    double complex *f_hat = malloc(modes.bytes);
    if (!u || !f_hat) stop("out of memory");

    for_each(&points, u, set_source);
    check(wefft_execute_host(plan, WEFFT_FORWARD, u, f_hat));
    for_each(&modes, f_hat, solve_mode);
    check(wefft_execute_host(plan, WEFFT_BACKWARD, f_hat, u));

    print_boxes(plan);
    check_solution(&points, u);
    free(u);
    free(f_hat);
    wefft_context_destroy(context);
    return MPI_Finalize();
}
