/* The nonlinear Schroedinger equation i u_t + u_xx / 2 + |u|^2 u = 0, by Strang splitting. The
 * field stays on the device, and is checked against the moving soliton
 *     u = sech(x - t) exp(i x).
 * Usage: soliton [LOG2_POINTS [STEPS]] */
#include "example.h"

/* clang-format off */
static const char source[] = OPENCL_C(
    double2 turned(double2 u, double angle)
    {
        return cos(angle) * u + sin(angle) * (double2)(-u.y, u.x);
    }

    double2 soliton(const wefft_kernel_box *points, double dx, double left, double t)
    {
        const double x = left + dx * wefft_locate(points, get_global_id(0)).index[0];
        return turned((double2)(1 / cosh(x - t), 0), x);
    }

    kernel void start(wefft_kernel_box points, global double2 *u, double dx, double left)
    {
        u[get_global_id(0)] = soliton(&points, dx, left, 0);
    }

    kernel void compare(wefft_kernel_box points, global double2 *u, double dx, double left, double t)
    {
        u[get_global_id(0)] -= soliton(&points, dx, left, t);
    }

    kernel void focus(wefft_kernel_box points, global double2 *u, double dt)
    {
        const double2 here = u[get_global_id(0)];
        u[get_global_id(0)] = turned(here, dot(here, here) * dt);
    }

    kernel void disperse(wefft_kernel_box modes, global double2 *u, double dk, double dt)
    {
        const wefft_point at = wefft_locate(&modes, get_global_id(0));
        const double k = dk * at.wavenumber[0];
        u[at.offset] = turned(u[at.offset], -k * k * dt / 2);
    }
);
/* clang-format on */

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const int64_t n = INT64_C(1) << argument(argc, argv, 1, 16, 40);
    const int64_t steps = argument(argc, argv, 2, 200, 5000);
    const double width = 80, left = -width / 2, dx = width / (double)n, dk = 2 * M_PI / width;
    const double dt = 1e-3, half_dt = dt / 2, end = dt * (double)steps;

    /* A product in the spectrum needs no particular order, and this one saves an exchange. */
    const wefft_problem problem = {.ndim = 1,
                                   .n = {n},
                                   .order = WEFFT_TRANSPOSED,
                                   .in_place = true,
                                   .backward_scale = 1 / (double)n};
    wefft_context *context = NULL;
    wefft_plan *plan = NULL;
    wefft_kernel_box points, modes;
    check(wefft_context_create(MPI_COMM_WORLD, NULL, &context));
    check(wefft_plan_create(context, &problem, &plan));
    check(wefft_plan_kernel_box(plan, WEFFT_INPUT, &points));
    check(wefft_plan_kernel_box(plan, WEFFT_OUTPUT, &modes));
    cl_mem u = new_array(context, plan, WEFFT_INPUT);
    cl_command_queue queue = wefft_context_queue(context);
    cl_program program = build(queue, source);

    RUN(queue, program, "start", points, BUFFER(u), VALUE(dx), VALUE(left));
    const double began = MPI_Wtime();
    for (int64_t step = 0; step < steps; step++) {
        RUN(queue, program, "focus", points, BUFFER(u), VALUE(half_dt));
        check(wefft_execute(plan, WEFFT_FORWARD, u, u));
        RUN(queue, program, "disperse", modes, BUFFER(u), VALUE(dk), VALUE(dt));
        check(wefft_execute(plan, WEFFT_BACKWARD, u, u));
        RUN(queue, program, "focus", points, BUFFER(u), VALUE(half_dt));
    }
    check(wefft_finish(context));
    const double seconds = MPI_Wtime() - began;

    RUN(queue, program, "compare", points, BUFFER(u), VALUE(dx), VALUE(left), VALUE(end));
    const double error = largest(queue, u, 2 * points.items);
    const bool correct = error < dt * dt * end; /* the splitting is of second order */
    if (is_first_rank())
        printf("%lld points, %lld steps in %.2f s on %s\nlargest error %.1e: %s\n", (long long)n,
               (long long)steps, seconds, wefft_context_device_name(context), error,
               correct ? "correct" : "WRONG");

    clReleaseProgram(program);
    wefft_buffer_destroy(context, u);
    wefft_plan_destroy(plan);
    wefft_context_destroy(context);
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
