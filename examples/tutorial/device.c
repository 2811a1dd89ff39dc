/* The Poisson equation, with its arrays on the device. */
#include "tutorial.h"

/* clang-format off */
static const char source[] = OPENCL_C(
    kernel void solve(wefft_kernel_box modes, global double2 *f_hat)
    {
        const wefft_point at = wefft_locate(&modes, get_global_id(0));
        const long *k = at.wavenumber, k2 = k[0] * k[0] + k[1] * k[1] + k[2] * k[2];
        f_hat[at.offset] *= k2 > 0 ? -1.0 / k2 : 0;
    }
);
/* clang-format on */

int main(int argc, char **argv)
{
    const wefft_problem problem = {.kind = WEFFT_R2C,
                                   .ndim = 3,
                                   .n = {N0, N1, N2},
                                   .order = WEFFT_TRANSPOSED,
                                   .backward_scale = 1.0 / (N0 * N1 * N2)};
    wefft_context *context = NULL;
    wefft_plan *plan = NULL;
    wefft_box points;
    wefft_kernel_box modes;
    MPI_Init(&argc, &argv);
    check(wefft_context_create(MPI_COMM_WORLD, NULL, &context));
    check(wefft_plan_create(context, &problem, &plan));
    check(wefft_plan_box(plan, WEFFT_INPUT, &points));
    double *host = malloc(points.bytes);
    if (!host) stop("out of memory");
    for_each(&points, host, set_source);

    cl_command_queue queue = wefft_context_queue(context);
    cl_program program = build(queue, source);
    cl_mem u = new_array(context, plan, WEFFT_INPUT);
    cl_mem f_hat = new_array(context, plan, WEFFT_OUTPUT);
    check(wefft_plan_kernel_box(plan, WEFFT_OUTPUT, &modes));
    check_cl(clEnqueueWriteBuffer(queue, u, CL_TRUE, 0, points.bytes, host, 0, NULL, NULL));

    check(wefft_execute(plan, WEFFT_FORWARD, u, f_hat));
    RUN(queue, program, "solve", modes, BUFFER(f_hat));
    check(wefft_execute(plan, WEFFT_BACKWARD, f_hat, u));
    check(wefft_finish(context));

    check_cl(clEnqueueReadBuffer(queue, u, CL_TRUE, 0, points.bytes, host, 0, NULL, NULL));
    check_solution(&points, host);
    free(host);
    clReleaseProgram(program);
    wefft_context_destroy(context); /* and its plans and buffers */
    return MPI_Finalize();
}
