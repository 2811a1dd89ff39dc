// The heat equation, du/dt = laplacian u, in a periodic cube of side 2 pi, on the program's own
// CUDA arrays and stream. Each step multiplies the modes by exp(-k^2 dt). It is checked on
// u = sin(x) exp(-t) + cos(2y - 3z) exp(-13t).
// Usage: heat [SIDE], with at least 8 points
#include <cmath>
#include <cstdlib>
#include <vector>
#include <wefft.h>

constexpr int STEPS = 20, THREADS = 256;
constexpr double DT = 0.005;

static void check(bool well, const char *message)
{
    if (well) return;
    fprintf(stderr, "%s\n", message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void check(wefft_status status)
{
    check(status == WEFFT_OK, wefft_error_message());
}

static void check(cudaError_t code)
{
    check(code == cudaSuccess, cudaGetErrorString(code));
}

// u = weight * u + the solution at time t
__global__ void add_solution(wefft_kernel_box points, double *u, double weight, double dx, double t)
{
    const long item = blockIdx.x * long{THREADS} + threadIdx.x;
    if (item >= points.items) return;
    const wefft_point at = wefft_locate(&points, item);
    u[at.offset] = weight * u[at.offset] + sin(dx * at.index[0]) * exp(-t) +
                   cos(dx * (2 * at.index[1] - 3 * at.index[2])) * exp(-13 * t);
}

__global__ void damp(wefft_kernel_box modes, double2 *spectrum)
{
    const long item = blockIdx.x * long{THREADS} + threadIdx.x;
    if (item >= modes.items) return;
    const wefft_point at = wefft_locate(&modes, item);
    const long *k = at.wavenumber;
    const double factor = exp(-DT * (k[0] * k[0] + k[1] * k[1] + k[2] * k[2]));
    spectrum[at.offset].x *= factor;
    spectrum[at.offset].y *= factor;
}

// At least one, as a rank may own nothing.
static unsigned blocks(const wefft_kernel_box &box)
{
    return static_cast<unsigned>(box.items / THREADS + 1);
}

// Ranks take the GPUs of their node in turn.
static void choose_gpu()
{
    int place = 0, gpus = 0;
    check(wefft_local_rank(MPI_COMM_WORLD, &place));
    check(cudaGetDeviceCount(&gpus));
    check(cudaSetDevice(place % gpus));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const int64_t n = argc > 1 ? strtoll(argv[1], nullptr, 10) : 128;
    check(n >= 8 && n <= 1 << 16, "SIDE must be a number from 8 to 65536");
    const double dx = 2 * M_PI / n;
    wefft_problem problem = {};
    problem.kind = WEFFT_R2C;
    problem.ndim = 3;
    problem.n[0] = problem.n[1] = problem.n[2] = n;
    problem.order = WEFFT_TRANSPOSED;
    problem.backward_scale = 1.0 / (n * n * n);

    cudaStream_t stream;
    wefft_context *context;
    wefft_plan *plan;
    choose_gpu();
    check(cudaStreamCreate(&stream));
    check(wefft_context_create_on(MPI_COMM_WORLD, WEFFT_CUDA, stream, &context));
    check(wefft_plan_create(context, &problem, &plan));

    wefft_box input, output;
    wefft_kernel_box points, modes;
    double *u;
    double2 *spectrum;
    check(wefft_plan_box(plan, WEFFT_INPUT, &input));
    check(wefft_plan_box(plan, WEFFT_OUTPUT, &output));
    check(wefft_plan_kernel_box(plan, WEFFT_INPUT, &points));
    check(wefft_plan_kernel_box(plan, WEFFT_OUTPUT, &modes));
    check(cudaMalloc(&u, input.bytes));
    check(cudaMalloc(&spectrum, output.bytes));

    // The stream orders all of this; nothing here waits.
    check(cudaMemsetAsync(u, 0, input.bytes, stream));
    add_solution<<<blocks(points), THREADS, 0, stream>>>(points, u, 0, dx, 0);
    for (int step = 0; step < STEPS; step++) {
        check(wefft_execute_device(plan, WEFFT_FORWARD, u, spectrum));
        damp<<<blocks(modes), THREADS, 0, stream>>>(modes, spectrum);
        check(wefft_execute_device(plan, WEFFT_BACKWARD, spectrum, u));
    }
    add_solution<<<blocks(points), THREADS, 0, stream>>>(points, u, -1, dx, STEPS * DT);
    check(cudaGetLastError());

    std::vector<double> errors(points.items);
    double worst = 0;
    check(cudaMemcpyAsync(errors.data(), u, errors.size() * sizeof(double), cudaMemcpyDefault,
                          stream));
    check(wefft_finish(context));
    for (const double error : errors)
        worst = std::isnan(error) ? INFINITY : std::fmax(worst, std::fabs(error));
    MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    const bool correct = worst < 1e-13;
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("%lld^3 points on %s\nlargest error %.1e: %s\n", static_cast<long long>(n),
               wefft_context_device_name(context), worst, correct ? "correct" : "WRONG");

    wefft_context_destroy(context); // the plan goes with it
    check(cudaFree(u));
    check(cudaFree(spectrum));
    check(cudaStreamDestroy(stream));
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
