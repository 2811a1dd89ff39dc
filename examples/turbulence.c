/* Decaying 2D turbulence in a periodic square of side 2 pi, by the pseudo-spectral method with the
 * 2/3 rule. For the vorticity w and the velocity (u, v), Navier-Stokes in Basdevant's form is
 *     w_t = (d_yy - d_xx) uv + d_xy (u^2 - v^2) + nu laplacian w,
 * so one plan for pairs of reals takes (u, v) to the grid and brings the two products back.
 * The solver first checks itself on Taylor-Green vortices that decay as they drift in a wind.
 * Usage: turbulence [SIDE [STEPS [PICTURE]]], with a side of at least 4 */
#include "picture.h"

/* clang-format off */
static const char source[] = OPENCL_C(
    double2 place(const wefft_kernel_box *points)
    {
        const wefft_point at = wefft_locate(points, get_global_id(0));
        return 2 * M_PI / points->axis[1].count * (double2)(at.index[1], at.index[0]);
    }

    /* The 2/3 rule treats the modes whose products would alias as the mean, which stays 0. */
    double2 wavevector(const wefft_kernel_box *modes)
    {
        const wefft_point at = wefft_locate(modes, get_global_id(0));
        const long x = at.wavenumber[1], y = at.wavenumber[0];
        return 3 * max(abs(x), abs(y)) < modes->axis[0].period ? (double2)(x, y) : 0;
    }

    /* The Taylor-Green vortices at time t, less `keep` times the vorticity on the grid. */
    kernel void taylor_green(wefft_kernel_box points, global double2 *grid, double2 wind, double nu,
                             double t, int keep)
    {
        const double2 c = cos(place(&points) - wind * t);
        const double w = keep ? grid[get_global_id(0)].x : 0;
        grid[get_global_id(0)] = (double2)(exp(-2 * nu * t) * c.x * c.y - w, 0);
    }

    /* Waves of about one length in all directions, with speeds of about 1. */
    kernel void stir(wefft_kernel_box points, global double2 *grid, double k)
    {
        const double2 x = place(&points);
        double w = 0;
        for (int j = 0; j < 50; j++)
            w += cos(dot(x, round(k * (1 + sin(7.0 * j) / 3) * (double2)(cos(2.4 * j), sin(2.4 * j)))) + j * j);
        grid[get_global_id(0)] = (double2)(k * w / 5, 0);
    }

    /* The state of a mode is its vorticity, and then the slope that Runge-Kutta carries along. */
    kernel void adopt(wefft_kernel_box modes, global double4 *state, global double4 *pair)
    {
        const double2 k = wavevector(&modes);
        state[get_global_id(0)] = (double4)(dot(k, k) > 0 ? pair[get_global_id(0)].lo : 0, 0, 0);
    }

    kernel void vorticity(wefft_kernel_box modes, global double4 *state, global double4 *pair)
    {
        pair[get_global_id(0)] = (double4)(state[get_global_id(0)].lo, 0, 0);
    }

    kernel void velocity(wefft_kernel_box modes, global double4 *state, global double4 *pair)
    {
        const double2 k = wavevector(&modes), w = state[get_global_id(0)].lo;
        const double2 i_psi = (double2)(-w.y, w.x) / fmax(dot(k, k), 1);
        pair[get_global_id(0)] = (double4)(k.y * i_psi, -k.x * i_psi);
    }

    kernel void products(wefft_kernel_box points, global double2 *grid, double2 wind)
    {
        const double2 u = grid[get_global_id(0)] + wind;
        grid[get_global_id(0)] = (double2)(u.x * u.y, u.x * u.x - u.y * u.y);
    }

    kernel void advance(wefft_kernel_box modes, global double4 *state, global double4 *pair,
                        double nu, double carry, double dt)
    {
        const double2 k = wavevector(&modes);
        const double4 old = state[get_global_id(0)], p = pair[get_global_id(0)];
        const double2 slope = carry * old.hi + (k.x * k.x - k.y * k.y) * p.lo - k.x * k.y * p.hi -
                              nu * dot(k, k) * old.lo;
        state[get_global_id(0)] = (double4)(old.lo + dt * slope, slope);
    }
);
/* clang-format on */

static cl_command_queue queue;
static cl_program program;
static wefft_plan *plan;
static wefft_kernel_box points, modes;
static cl_mem grid, pair, state;
static double nu, dt;

static void take_vorticity_from_grid(void)
{
    check(wefft_execute(plan, WEFFT_FORWARD, grid, pair));
    RUN(queue, program, "adopt", modes, BUFFER(state), BUFFER(pair));
}

static void put_on_grid(const char *field)
{
    RUN(queue, program, field, modes, BUFFER(state), BUFFER(pair));
    check(wefft_execute(plan, WEFFT_BACKWARD, pair, grid));
}

/* Williamson's Runge-Kutta method of third order. */
static void take_step(cl_double2 wind)
{
    const double carry[] = {0, -5. / 9, -153. / 128}, part[] = {dt / 3, dt * 15 / 16, dt * 8 / 15};
    for (int stage = 0; stage < 3; stage++) {
        put_on_grid("velocity");
        RUN(queue, program, "products", points, BUFFER(grid), VALUE(wind));
        check(wefft_execute(plan, WEFFT_FORWARD, grid, pair));
        RUN(queue, program, "advance", modes, BUFFER(state), BUFFER(pair), VALUE(nu),
            VALUE(carry[stage]), VALUE(part[stage]));
    }
}

static void taylor_green(cl_double2 wind, double t, cl_int keep)
{
    RUN(queue, program, "taylor_green", points, BUFFER(grid), VALUE(wind), VALUE(nu), VALUE(t),
        VALUE(keep));
}

static bool follows_taylor_green(void)
{
    enum { STEPS = 10 };
    const cl_double2 wind = {{0.5, 0.25}};
    taylor_green(wind, 0, 0);
    take_vorticity_from_grid();
    for (int step = 0; step < STEPS; step++)
        take_step(wind);
    put_on_grid("vorticity");
    taylor_green(wind, STEPS * dt, 1);
    const double error = largest(queue, grid, 2 * points.items);
    const bool correct = error < STEPS * pow(dt, 4) / 24 + 1e-13;
    if (is_first_rank())
        printf("Taylor-Green decay, largest error %.1e: %s\n", error,
               correct ? "correct" : "WRONG");
    return correct;
}

static void simulate(double wavenumber, int64_t steps, const char *picture)
{
    const double began = MPI_Wtime();
    double peak = 0;
    RUN(queue, program, "stir", points, BUFFER(grid), VALUE(wavenumber));
    take_vorticity_from_grid();
    for (int64_t step = 1; step <= steps; step++) {
        take_step((cl_double2){{0, 0}});
        if (10 * step % steps >= 10) continue; /* report after each tenth */
        put_on_grid("vorticity");
        peak = largest(queue, grid, 2 * points.items);
        if (isinf(peak)) stop("the flow blew up");
        if (is_first_rank())
            printf("step %lld of %lld, peak vorticity %.1f, after %.1f s\n", (long long)step,
                   (long long)steps, peak, MPI_Wtime() - began);
        fflush(stdout);
    }
    save_picture(picture, queue, grid, &points, peak);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const int64_t n = argument(argc, argv, 1, 256, 1 << 15);
    const int64_t steps = argument(argc, argv, 2, 500, 1 << 30);
    const wefft_problem problem = {.kind = WEFFT_R2C,
                                   .ndim = 2,
                                   .n = {n, n},
                                   .tuple = 2,
                                   .order = WEFFT_TRANSPOSED,
                                   .destroy_input = true,
                                   .forward_scale = 1 / (double)(n * n)};
    wefft_context *context = NULL;
    check(wefft_context_create(MPI_COMM_WORLD, NULL, &context));
    if (is_first_rank())
        printf("%lld^2 points on %s\n", (long long)n, wefft_context_device_name(context));
    check(wefft_plan_create(context, &problem, &plan));
    check(wefft_plan_kernel_box(plan, WEFFT_INPUT, &points));
    check(wefft_plan_kernel_box(plan, WEFFT_OUTPUT, &modes));
    grid = new_array(context, plan, WEFFT_INPUT);
    pair = new_array(context, plan, WEFFT_OUTPUT);
    state = new_array(context, plan, WEFFT_OUTPUT);
    queue = wefft_context_queue(context);
    program = build(queue, source);
    nu = 0.4 / (double)n; /* enough to smooth what the grid cannot resolve */
    dt = 1.2 / (double)n;

    const bool correct = follows_taylor_green();
    if (correct) simulate(fmax(2, (double)n / 32), steps, argc > 3 ? argv[3] : "turbulence.png");

    clReleaseProgram(program);
    wefft_context_destroy(context); /* the plan and the arrays go with it */
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
