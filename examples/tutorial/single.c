/* The Poisson equation on one rank. */
#include "tutorial.h"

int main(int argc, char **argv)
{
    static double f[N0][N1][N2], u[N0][N1][N2];
    static double complex f_hat[N0][N1][N2 / 2 + 1];
    const wefft_problem problem = {
        .kind = WEFFT_R2C, .ndim = 3, .n = {N0, N1, N2}, .backward_scale = 1.0 / (N0 * N1 * N2)};
    wefft_context *context = NULL;
    wefft_plan *plan = NULL;
    MPI_Init(&argc, &argv);
    check(wefft_context_create(MPI_COMM_SELF, NULL, &context));
    check(wefft_plan_create(context, &problem, &plan));

    for (int i = 0; i < N0; i++)
        for (int j = 0; j < N1; j++)
            for (int k = 0; k < N2; k++)
                f[i][j][k] = -14 * solution(i, j, k);
    check(wefft_execute_host(plan, WEFFT_FORWARD, f, f_hat));
    for (int i = 0; i < N0; i++)
        for (int j = 0; j < N1; j++)
            for (int k = 0; k <= N2 / 2; k++)
                f_hat[i][j][k] *= green(i, j, k);
    check(wefft_execute_host(plan, WEFFT_BACKWARD, f_hat, u));

    wefft_box box;
    check(wefft_plan_box(plan, WEFFT_INPUT, &box));
    print_boxes(plan);
    check_solution(&box, &u[0][0][0]);
    wefft_context_destroy(context); /* and its plans */
    return MPI_Finalize();
}
