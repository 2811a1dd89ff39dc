/* Poisson's equation, laplacian u = f, in a periodic cube of side 2 pi that is cut into pencils.
 * The Green's function is that of an operator, so a solve is one call, in place. It is checked
 * on u = exp(sin x + cos(y + z) / 2) less its mean.
 * Usage: poisson [SIDE], with at least 32 points to resolve that u */
#include "example.h"

/* clang-format off */
static const char green[] = OPENCL_C(
    void divide(const wefft_access *at, const double2 *in, double2 *out)
    {
        const double3 k = convert_double3(vload3(0, at->wavenumber));
        *out = dot(k, k) > 0 ? -*in / dot(k, k) : 0;
    }
);

static const char source[] = OPENCL_C(
    kernel void start(wefft_kernel_box points, global double *f, double dx)
    {
        const wefft_point at = wefft_locate(&points, get_global_id(0));
        const double x = dx * at.index[0], s = dx * (at.index[1] + at.index[2]);
        f[at.offset] = exp(sin(x) + cos(s) / 2) *
                       (cos(x) * cos(x) - sin(x) + sin(s) * sin(s) / 2 - cos(s));
    }

    kernel void compare(wefft_kernel_box points, global double *u, global double *errors, double dx)
    {
        const wefft_point at = wefft_locate(&points, get_global_id(0));
        const double x = dx * at.index[0], s = dx * (at.index[1] + at.index[2]);
        const double mean = 1.2660658777520084 * 1.0634833707413236; /* Bessel's I0(1) I0(1/2) */
        errors[get_global_id(0)] = u[at.offset] - (exp(sin(x) + cos(s) / 2) - mean);
    }
);
/* clang-format on */

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const int64_t n = argument(argc, argv, 1, 96, 1 << 16);
    const double dx = 2 * M_PI / (double)n;
    wefft_problem problem = {.kind = WEFFT_R2C,
                             .ndim = 3,
                             .n = {n, n, n},
                             .in_place = true,
                             .backward_scale = 1 / (double)(n * n * n)};
    const wefft_pointwise pointwise = {WEFFT_OUTPUT, .source = green, .function = "divide"};
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, problem.grid);

    wefft_context *context = NULL;
    wefft_plan *plan = NULL;
    wefft_kernel_box points;
    check(wefft_context_create(MPI_COMM_WORLD, NULL, &context));
    check(wefft_operator_create(context, &problem, &pointwise, &plan));
    check(wefft_plan_kernel_box(plan, WEFFT_INPUT, &points));
    cl_mem field = new_array(context, plan, WEFFT_INPUT);
    cl_mem errors = new_array(context, plan, WEFFT_INPUT);
    cl_command_queue queue = wefft_context_queue(context);
    cl_program program = build(queue, source);

    RUN(queue, program, "start", points, BUFFER(field), VALUE(dx));
    check(wefft_execute(plan, WEFFT_FORWARD, field, field));
    RUN(queue, program, "compare", points, BUFFER(field), BUFFER(errors), VALUE(dx));

    const double error = largest(queue, errors, points.items);
    const bool correct = error < 1e-13;
    if (is_first_rank())
        printf("%lld^3 points in %d x %d pencils on %s\nlargest error %.1e: %s\n", (long long)n,
               problem.grid[0], problem.grid[1], wefft_context_device_name(context), error,
               correct ? "correct" : "WRONG");

    clReleaseProgram(program);
    wefft_context_destroy(context); /* the plan and the arrays go with it */
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
