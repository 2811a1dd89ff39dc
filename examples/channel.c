/* The pressure of a channel flow: laplacian p = f between walls at x = -1 and 1, with no flux
 * through them, and periodic in y and z. The plan skips x, and its transposed order leaves each
 * rank whole lines from wall to wall. There every mode is a tridiagonal system, on a grid that is
 * finer near the walls. The solver is run at three resolutions in x, and must be of second order.
 * Usage: channel [CELLS], at the coarsest */
#include "example.h"

enum { SIDE = 32, RESOLUTIONS = 3 };

/* clang-format off */
static const char source[] = OPENCL_C(
    double face(double i, long cells) { return tanh(1.5 * (2 * i / cells - 1)) / tanh(1.5); }
    double centre(long i, long cells) { return (face(i, cells) + face(i + 1, cells)) / 2; }

    /* The solution is cos(pi x) g(y, z), with g = exp(sin y + cos z / 2). Gives it and its laplacian. */
    double2 solution(wefft_point at, long cells, double h)
    {
        const double y = h * at.index[1], z = h * at.index[2];
        const double p = cospi(centre(at.index[0], cells)) * exp(sin(y) + cos(z) / 2);
        return p * (double2)(1, cos(y) * cos(y) - sin(y) + sin(z) * sin(z) / 4 - cos(z) / 2 - M_PI * M_PI);
    }

    kernel void start(wefft_kernel_box points, global double *f, long cells, double h)
    {
        const wefft_point at = wefft_locate(&points, get_global_id(0));
        f[at.offset] = solution(at, cells, h).y;
    }

    kernel void compare(wefft_kernel_box points, global double *p, long cells, double h)
    {
        const wefft_point at = wefft_locate(&points, get_global_id(0));
        p[at.offset] -= solution(at, cells, h).x;
    }

    /* Thomas's algorithm, by the work-item at the first wall. The mean mode is only known up to a
     * constant: its last cell is pinned, and its mean over the channel then removed. */
    kernel void solve(wefft_kernel_box modes, global double2 *p, global double *upper)
    {
        const wefft_point at = wefft_locate(&modes, get_global_id(0));
        if (at.index[0] > 0) return;
        const long cells = modes.axis[0].count, s = modes.axis[0].stride;
        const double k2 = at.wavenumber[1] * at.wavenumber[1] + at.wavenumber[2] * at.wavenumber[2];
        p += at.offset;
        upper += at.offset;
        for (long i = 0; i < cells; i++) {
            const double width = face(i + 1, cells) - face(i, cells), x = centre(i, cells);
            const double below = i > 0 ? 1 / (width * (x - centre(i - 1, cells))) : 0;
            const double above = i + 1 < cells ? 1 / (width * (centre(i + 1, cells) - x)) : 0;
            const double pivot = -k2 - below - above - (i > 0 ? below * upper[(i - 1) * s] : 0);
            const double2 rest = p[i * s] - (i > 0 ? below * p[(i - 1) * s] : 0);
            const bool pinned = k2 == 0 && i + 1 == cells;
            upper[i * s] = pinned ? 0 : above / pivot;
            p[i * s] = pinned ? 0 : rest / pivot;
        }
        double2 mean = 0;
        for (long i = cells - 2; i >= 0; i--) {
            p[i * s] -= upper[i * s] * p[(i + 1) * s];
            mean += p[i * s] * (face(i + 1, cells) - face(i, cells)) / 2;
        }
        for (long i = 0; i < cells && k2 == 0; i++)
            p[i * s] -= mean;
    }
);
/* clang-format on */

static double largest_error(wefft_context *context, cl_program program, int64_t cells)
{
    const double h = 2 * M_PI / SIDE;
    const wefft_problem problem = {.kind = WEFFT_R2C,
                                   .ndim = 3,
                                   .n = {cells, SIDE, SIDE},
                                   .axis = {WEFFT_AXIS_SKIP},
                                   .order = WEFFT_TRANSPOSED,
                                   .destroy_input = true,
                                   .backward_scale = 1.0 / (SIDE * SIDE)};
    wefft_plan *plan = NULL;
    wefft_kernel_box points, modes;
    check(wefft_plan_create(context, &problem, &plan));
    check(wefft_plan_kernel_box(plan, WEFFT_INPUT, &points));
    check(wefft_plan_kernel_box(plan, WEFFT_OUTPUT, &modes));
    cl_mem field = new_array(context, plan, WEFFT_INPUT);
    cl_mem spectrum = new_array(context, plan, WEFFT_OUTPUT);
    cl_mem scratch = new_array(context, plan, WEFFT_OUTPUT);
    cl_command_queue queue = wefft_context_queue(context);

    RUN(queue, program, "start", points, BUFFER(field), VALUE(cells), VALUE(h));
    check(wefft_execute(plan, WEFFT_FORWARD, field, spectrum));
    RUN(queue, program, "solve", modes, BUFFER(spectrum), BUFFER(scratch));
    check(wefft_execute(plan, WEFFT_BACKWARD, spectrum, field));
    RUN(queue, program, "compare", points, BUFFER(field), VALUE(cells), VALUE(h));
    const double error = largest(queue, field, points.items);

    wefft_buffer_destroy(context, field);
    wefft_buffer_destroy(context, spectrum);
    wefft_buffer_destroy(context, scratch);
    wefft_plan_destroy(plan);
    return error;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const int64_t coarsest = argument(argc, argv, 1, 48, 1 << 12);
    wefft_context *context = NULL;
    check(wefft_context_create(MPI_COMM_WORLD, NULL, &context));
    cl_program program = build(wefft_context_queue(context), source);

    double errors[RESOLUTIONS];
    for (int i = 0; i < RESOLUTIONS; i++) {
        errors[i] = largest_error(context, program, coarsest << i);
        if (is_first_rank())
            printf("%lld x %d x %d cells: largest error %.2e\n", (long long)coarsest << i, SIDE,
                   SIDE, errors[i]);
    }
    const double order = log2(errors[0] / errors[RESOLUTIONS - 1]) / (RESOLUTIONS - 1);
    const bool correct = fabs(order - 2) < 0.1;
    if (is_first_rank())
        printf("order %.2f on %s: %s\n", order, wefft_context_device_name(context),
               correct ? "correct" : "WRONG");

    clReleaseProgram(program);
    wefft_context_destroy(context);
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
