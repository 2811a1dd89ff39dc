/* The nonlinear Schroedinger equation i u_t + u_xx / 2 + |u|^2 u = 0, by Strang splitting. Each
 * step is one operator. The field stays on the device, and is checked against the moving soliton
 *     u = sech(x - t) exp(i x).
 * Usage: soliton [LOG2_POINTS [STEPS]] */
#include "example.h"

/* clang-format off */
static const char step_source[] = OPENCL_C(
    double2 turned(double2 u, double angle)
    {
        return cos(angle) * u + sin(angle) * (double2)(-u.y, u.x);
    }

    double2 focused(const wefft_access *at, double2 u)
    {
        return turned(u, dot(u, u) * at->values[0] / 2);
    }

    double2 load(const wefft_access *at) { return focused(at, wefft_load(at)); }
    void store(const wefft_access *at, double2 u) { wefft_store(at, focused(at, u)); }

    void disperse(const wefft_access *at, const double2 *in, double2 *out)
    {
        *out = turned(*in, -pown(at->values[1] * at->wavenumber[0], 2) * at->values[0] / 2);
    }
);

static const char source[] = OPENCL_C(
    double2 soliton(const wefft_kernel_box *points, double dx, double left, double t)
    {
        const double x = left + dx * wefft_locate(points, get_global_id(0)).index[0];
        return (double2)(cos(x), sin(x)) / cosh(x - t);
    }

    kernel void start(wefft_kernel_box points, global double2 *u, double dx, double left)
    {
        u[get_global_id(0)] = soliton(&points, dx, left, 0);
    }

    kernel void compare(wefft_kernel_box points, global double2 *u, double dx, double left, double t)
    {
        u[get_global_id(0)] -= soliton(&points, dx, left, t);
    }
);
/* clang-format on */

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const int64_t n = INT64_C(1) << argument(argc, argv, 1, 16, 40);
    const int64_t steps = argument(argc, argv, 2, 200, 5000);
    const double width = 80, left = -width / 2, dx = width / (double)n, dk = 2 * M_PI / width;
    const double dt = 1e-3, end = dt * (double)steps;

    const wefft_problem problem = {.ndim = 1,
                                   .n = {n},
                                   .in_place = true,
                                   .backward_scale = 1 / (double)n,
                                   .callback_source = step_source,
                                   .forward_load = "load",
                                   .backward_store = "store"};
    const wefft_pointwise pointwise = {WEFFT_OUTPUT, .source = step_source, .function = "disperse"};
    wefft_context *context = NULL;
    wefft_plan *plan = NULL;
    wefft_kernel_box points;
    check(wefft_context_create(MPI_COMM_WORLD, NULL, &context));
    check(wefft_operator_create(context, &problem, &pointwise, &plan));
    check(wefft_plan_kernel_box(plan, WEFFT_INPUT, &points));
    cl_mem u = new_array(context, plan, WEFFT_INPUT);
    cl_command_queue queue = wefft_context_queue(context);
    cl_program program = build(queue, source);

    RUN(queue, program, "start", points, BUFFER(u), VALUE(dx), VALUE(left));
    const wefft_execution execution = {WEFFT_FORWARD, u, u, .values = {dt, dk}};
    const double began = MPI_Wtime();
    for (int64_t step = 0; step < steps; step++)
        check(wefft_execute_with(plan, &execution));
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
