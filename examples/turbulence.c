/* Decaying 2D turbulence in a periodic square of side 2 pi, by the pseudo-spectral method with the
 * 2/3 rule. For the vorticity w and the velocity (u, v), Navier-Stokes is
 *     w_t = -u w_x - v w_y + nu laplacian w,
 * and each stage of Runge-Kutta is one operator, whose loads make those fields and whose store
 * advances w. The solver first checks itself on Taylor-Green vortices that decay as they drift.
 * Usage: turbulence [SIDE [STEPS [PICTURE]]], with a side of at least 4 */
#include "picture.h"

enum { SIDE, NU, WIND, TIME, STIR, CARRY, DT }; /* the values of an execution; a DT of 0 starts */

/* clang-format off */
static const char source[] = OPENCL_C(
    enum { SIDE, NU, WIND, TIME, STIR, CARRY, DT };

    /* w, w_x, w_y, u and v */
    double2 load(const wefft_access *at)
    {
        const double2 w = wefft_load_field(at, 0), k = (double2)(at->wavenumber[1], at->wavenumber[0]);
        const double factor[] = {0, k.x, k.y, k.y / fmax(dot(k, k), 1), -k.x / fmax(dot(k, k), 1)};
        return at->field == 0 ? w : factor[at->field] * (double2)(-w.y, w.x);
    }

    /* Waves of about one length in all directions, with speeds of about 1. */
    double stirred(double2 x, double k)
    {
        double w = 0;
        for (int j = 0; j < 50; j++)
            w += cos(dot(x, round(k * (1 + sin(7.0 * j) / 3) * (double2)(cos(2.4 * j), sin(2.4 * j)))) + j * j);
        return k * w / 5;
    }

    /* Reports the largest vorticity, less that of the Taylor-Green vortices unless it was stirred. */
    void advect(const wefft_access *at, const double *in, double *out)
    {
        const double *given = at->values;
        const double2 x = 2 * M_PI / given[SIDE] * (double2)(at->index[1], at->index[0]);
        const double2 wind = given[WIND] * (double2)(2, 1), moved = x - wind * given[TIME];
        const double vortices = given[STIR] > 0 ? 0 : exp(-2 * given[NU] * given[TIME]) * cos(moved.x) * cos(moved.y);
        *out = given[DT] > 0     ? -dot(vload2(0, in + 3) + wind, vload2(0, in + 1))
               : given[STIR] > 0 ? stirred(x, given[STIR]) : vortices;
        wefft_report_max(at, 0, fabs(in[0] - vortices));
        ((global double *)at->buffers[1])[at->index[0] * (long)given[SIDE] + at->index[1]] = in[0];
    }

    void advance(const wefft_access *at, double2 term)
    {
        const double2 w = wefft_load(at), k = convert_double2(vload2(0, at->wavenumber));
        global double2 *slope = (global double2 *)at->buffers[0] + at->offset;
        *slope = at->values[CARRY] * *slope + term - at->values[NU] * dot(k, k) * w;
        wefft_store(at, dot(k, k) == 0 ? 0 : at->values[DT] > 0 ? w + at->values[DT] * *slope : term);
    }
);
/* clang-format on */

static wefft_plan *plan;
static wefft_execution execution = {.direction = WEFFT_FORWARD};

static void run_stage(double carry, double dt)
{
    execution.values[CARRY] = carry;
    execution.values[DT] = dt;
    check(wefft_execute_with(plan, &execution));
}

/* Williamson's method of third order. Stores what the function reports at its start, if asked. */
static void take_step(double dt, double *report)
{
    run_stage(0, dt / 3);
    if (report) check(wefft_operator_results(plan, NULL, report));
    run_stage(-5. / 9, dt * 15 / 16);
    run_stage(-153. / 128, dt * 8 / 15);
    execution.values[TIME] += dt;
}

static bool follows_taylor_green(double dt)
{
    enum { STEPS = 10 };
    double error = 0;
    execution.values[WIND] = 0.25;
    run_stage(0, 0);
    for (int step = 0; step <= STEPS; step++)
        take_step(dt, &error);
    const bool correct = error < STEPS * pow(dt, 4) / 24 + 1e-13;
    if (is_first_rank())
        printf("Taylor-Green decay, largest error %.1e: %s\n", error,
               correct ? "correct" : "WRONG");
    return correct;
}

static void simulate(double wavenumber, int64_t steps, double dt)
{
    const double began = MPI_Wtime();
    execution.values[WIND] = 0;
    execution.values[STIR] = wavenumber;
    run_stage(0, 0);
    for (int64_t step = 1; step <= steps; step++) {
        const bool tenth = 10 * step % steps < 10;
        double peak = 0;
        take_step(dt, tenth ? &peak : NULL);
        if (!isfinite(peak)) stop("the flow blew up");
        if (tenth && is_first_rank())
            printf("step %lld of %lld, peak vorticity %.1f, after %.1f s\n", (long long)step,
                   (long long)steps, peak, MPI_Wtime() - began);
        fflush(stdout);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const int64_t n = argument(argc, argv, 1, 256, 1 << 15), modes = (n - 1) / 3 * 2 + 1;
    const int64_t steps = argument(argc, argv, 2, 500, 1 << 30);
    const wefft_problem problem = {.kind = WEFFT_R2C,
                                   .ndim = 2,
                                   .n = {n, n},
                                   .modes = {modes, modes},
                                   .order = WEFFT_TRANSPOSED,
                                   .in_place = true,
                                   .forward_scale = 1 / (double)(n * n),
                                   .callback_source = source,
                                   .backward_load = "load",
                                   .forward_store = "advance"};
    const wefft_pointwise pointwise = {WEFFT_INPUT,    5, 1, source, "advect", .maxima = 1,
                                       .src_fields = 1};
    wefft_context *context = NULL;
    check(wefft_context_create(MPI_COMM_WORLD, NULL, &context));
    if (is_first_rank())
        printf("%lld^2 points on %s\n", (long long)n, wefft_context_device_name(context));
    check(wefft_operator_create(context, &problem, &pointwise, &plan));
    execution.src = execution.dst = new_array(context, plan, WEFFT_INPUT);
    execution.buffers[0] = new_array(context, plan, WEFFT_INPUT);
    execution.buffers[1] = new_buffer(context, (size_t)(n * n) * sizeof(double));
    execution.values[SIDE] = (double)n;
    execution.values[NU] = 0.4 / (double)n; /* enough to smooth what the grid cannot resolve */

    const double dt = 1.2 / (double)n;
    const bool correct = follows_taylor_green(dt);
    if (correct) {
        simulate(fmax(2, (double)n / 32), steps, dt);
        save_picture(argc > 3 ? argv[3] : "turbulence.png", wefft_context_queue(context),
                     execution.buffers[1], n);
    }
    wefft_context_destroy(context); /* the plan and the arrays go with it */
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
