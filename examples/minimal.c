/* The 2D transform of an impulse, which is 1 everywhere. */
#include <complex.h>
#include <stdlib.h>
#include <wefft.h>

static void check(wefft_status status)
{
    if (status == WEFFT_OK) return;
    fprintf(stderr, "%s\n", wefft_error_message());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char **argv)
{
    const wefft_problem problem = {.ndim = 2, .n = {512, 768}, .in_place = true};
    wefft_context *context = NULL;
    wefft_plan *plan = NULL;
    wefft_box box;
    MPI_Init(&argc, &argv);
    check(wefft_context_create(MPI_COMM_WORLD, NULL, &context));
    check(wefft_plan_create(context, &problem, &plan));
    check(wefft_plan_box(plan, WEFFT_INPUT, &box)); /* this rank's rows */

    double complex *data = calloc(1, box.bytes);
    if (box.start[0] == 0) data[0] = 1;
    check(wefft_execute_host(plan, WEFFT_FORWARD, data, data));
    if (box.count[0] > 0) /* a rank may hold no rows */
        printf("mode (%d, 5) is %g\n", (int)box.start[0], creal(data[5]));

    free(data);
    wefft_plan_destroy(plan);
    wefft_context_destroy(context);
    return MPI_Finalize();
}
