/* The Taylor-Green vortex at Re = 1600, in a periodic cube of side 2 pi. In rotational form,
 *     u_t = P (u x omega) + nu laplacian u,
 * where P removes gradients. The solver keeps a field w with u = P w, so that each stage of RK4 is
 * one operator: its loads make u and omega, and its stores advance w. It first checks its energy
 * against the test value of spectralDNS.
 * Usage: navier_stokes [SIDE [END_TIME [PICTURE]]], with a side of at least 8 */
#include <string.h>

#include "picture.h"

/* clang-format off */
static const char source[] = OPENCL_C(
    enum { STAGE, AHEAD, WEIGHT, NU, SIDE }; /* the values of an execution */

    double2 velocity_or_vorticity(const wefft_access *at)
    {
        const int c = at->field % 3, a = (c + 1) % 3, b = (c + 2) % 3;
        const double ka = at->wavenumber[a], kb = at->wavenumber[b], kc = at->wavenumber[c];
        const double2 wa = wefft_load_field(at, a), wb = wefft_load_field(at, b);
        if (at->field >= 3) return (ka * wb - kb * wa).yx * (double2)(-1, 1);
        const double2 wc = wefft_load(at);
        return wc - kc / fmax(ka * ka + kb * kb + kc * kc, 1) * (ka * wa + kb * wb + kc * wc);
    }

    void product(const wefft_access *at, const double *in, double *out)
    {
        const double3 u = vload3(0, in), omega = vload3(1, in);
        vstore3(cross(u, omega), 0, out);
        if (at->values[STAGE] != 0) return;
        wefft_report_sum(at, 0, dot(u, u) / 2);
        wefft_report_sum(at, 1, at->values[NU] * dot(omega, omega));
        wefft_report_max(at, 0, fabs(u.x) + fabs(u.y) + fabs(u.z));
        global double *picture = at->buffers[2];
        if (at->index[0] == 0) picture[at->index[1] * (long)at->values[SIDE] + at->index[2]] = omega.x;
    }

    /* All loads come first, so that they wait for the memory together. */
    void advance(const wefft_access *at, double2 term)
    {
        const double3 k = convert_double3(vload3(0, at->wavenumber));
        const bool first = at->values[STAGE] == 0, last = at->values[STAGE] == 3;
        global double2 *start = at->buffers[0], *sum = at->buffers[1];
        const double2 w = wefft_load(at), base = first || last ? 0 : start[at->offset];
        const double2 so_far = first ? 0 : sum[at->offset];
        const double2 slope = term - at->values[NU] * dot(k, k) * w;
        const double2 total = (first ? w : so_far) + at->values[WEIGHT] * slope;
        if (first) start[at->offset] = w;
        if (!last) sum[at->offset] = total;
        wefft_store(at, last ? total : (first ? w : base) + at->values[AHEAD] * slope);
    }
);

/* u = (sin x cos y cos z, -cos x sin y cos z, 0) */
static const char vortex[] = OPENCL_C(
    kernel void vortex(wefft_kernel_box modes, global double2 *w)
    {
        const wefft_point at = wefft_locate(&modes, get_global_id(0));
        if (at.batch < 2 && all(abs(vload3(0, at.wavenumber)) == 1))
            w[at.offset].y = at.batch ? at.wavenumber[1] / 8.0 : at.wavenumber[0] / -8.0;
    }
);
/* clang-format on */

struct flow {
    wefft_plan *plan;
    wefft_execution execution;
    double points;
    double energy, dissipation, speed; /* at the start of the latest step */
};

static struct flow start_flow(wefft_context *context, int64_t n, int64_t modes)
{
    const wefft_problem problem = {.kind = WEFFT_R2C,
                                   .ndim = 3,
                                   .n = {n, n, n},
                                   .modes = {modes, modes, modes},
                                   .order = WEFFT_TRANSPOSED,
                                   .in_place = true,
                                   .forward_scale = 1 / (double)(n * n * n),
                                   .callback_source = source,
                                   .backward_load = "velocity_or_vorticity",
                                   .forward_store = "advance"};
    const wefft_pointwise pointwise = {WEFFT_INPUT, 6,         3,           source,
                                       "product",   .sums = 2, .maxima = 1, .src_fields = 3};
    struct flow flow = {.execution = {WEFFT_FORWARD, .values = {0, 0, 0, 1. / 1600, (double)n}},
                        .points = (double)(n * n * n),
                        .speed = 1};
    check(wefft_operator_create(context, &problem, &pointwise, &flow.plan));
    flow.execution.src = flow.execution.dst = new_array(context, flow.plan, WEFFT_INPUT);
    for (int i = 0; i < 2; i++)
        flow.execution.buffers[i] = new_array(context, flow.plan, WEFFT_INPUT);
    flow.execution.buffers[2] = new_buffer(context, (size_t)(n * n) * sizeof(double));

    wefft_kernel_box box;
    cl_program program = build(wefft_context_queue(context), vortex);
    check(wefft_plan_kernel_box(flow.plan, WEFFT_INPUT, &box));
    RUN(wefft_context_queue(context), program, "vortex", box, BUFFER(flow.execution.src));
    clReleaseProgram(program);
    return flow;
}

static void take_step(struct flow *flow, double dt)
{
    static const double ahead[] = {0.5, 0.5, 1, 0}, weight[] = {1. / 6, 1. / 3, 1. / 3, 1. / 6};
    double sums[2];
    for (int stage = 0; stage < 4; stage++) {
        memcpy(flow->execution.values, (double[]){stage, dt * ahead[stage], dt * weight[stage]},
               3 * sizeof(double));
        check(wefft_execute_with(flow->plan, &flow->execution));
        if (stage == 0) check(wefft_operator_results(flow->plan, sums, &flow->speed));
    }
    flow->energy = sums[0] / flow->points;
    flow->dissipation = sums[1] / flow->points;
    if (!isfinite(flow->speed)) stop("the flow blew up");
}

/* 32^3 modes and the 3/2 rule. */
static bool has_the_known_energy(wefft_context *context)
{
    struct flow flow = start_flow(context, 48, 32);
    for (int step = 0; step <= 10; step++)
        take_step(&flow, 0.01);
    const bool correct = fabs(flow.energy - 0.124953117517) < 1e-12;
    if (is_first_rank())
        printf("energy at t = 0.1 is %.12f: %s\n", flow.energy, correct ? "correct" : "WRONG");
    return correct;
}

/* The 2/3 rule, and steps that keep to the CFL condition. */
static void simulate(wefft_context *context, int64_t n, double end, const char *picture)
{
    struct flow flow = start_flow(context, n, (n - 1) / 3 * 2 + 1);
    double t = 0, peak = 0, peak_time = 0;
    int steps = 0;
    check(wefft_finish(context));
    const double began = MPI_Wtime();
    for (; t < end; steps++) {
        const double dt = fmin(0.05, 4 / ((double)n * flow.speed));
        take_step(&flow, dt);
        if (flow.dissipation > peak) peak = flow.dissipation, peak_time = t;
        if (is_first_rank() && floor(t + dt) > floor(t))
            printf("t = %.2f: energy %.6f, dissipation %.6f\n", t, flow.energy, flow.dissipation);
        fflush(stdout);
        t += dt;
    }
    check(wefft_finish(context));
    if (is_first_rank())
        printf("%d steps of %.2f ms; the dissipation was largest at t = %.2f, with %.5f\n", steps,
               1e3 * (MPI_Wtime() - began) / steps, peak_time, peak);
    save_picture(picture, wefft_context_queue(context), flow.execution.buffers[2], n);
}

int main(int argc, char **argv)
{
    wefft_context *context = NULL;
    MPI_Init(&argc, &argv);
    const int64_t n = argument(argc, argv, 1, 64, 1 << 14), end = argument(argc, argv, 2, 10, 1000);
    check(wefft_context_create(MPI_COMM_WORLD, NULL, &context));
    if (is_first_rank())
        printf("%lld^3 points on %s\n", (long long)n, wefft_context_device_name(context));
    const bool correct = has_the_known_energy(context);
    if (correct) simulate(context, n, (double)end, argc > 3 ? argv[3] : "navier_stokes.png");
    wefft_context_destroy(context); /* the plans and the arrays go with it */
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
