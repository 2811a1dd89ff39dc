// Times the standard operators on one GPU, under both runtimes, beside cuFFT's transforms of the
// whole grid and a kernel between them. The data is random, and the results are compared.
// Usage: operators [cross|poisson|convolution SIDE [double|single [opencl|cuda]]]
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <cufft.h>
#include <string>
#include <vector>

#include "helpers.h"

extern "C" {
#include "../src/tool/arrays.h"
#include "../src/tool/operators.h"
}

constexpr int RUNS = 9, BLOCKS = 8192, THREADS = 256;
static const char *const names[] = {"cross", "poisson", "convolution"};

static void check(cudaError_t code)
{
    insist(code == cudaSuccess, cudaGetErrorString(code));
}

template <class Value> struct Array {
    Value *at = nullptr;
    const long count;
    explicit Array(long count) : count(count)
    {
        check(cudaMalloc(&at, count * sizeof(Value)));
        check(cudaMemset(at, 0, count * sizeof(Value)));
    }
    Array(const Array &) = delete;
    ~Array()
    {
        cudaFree(at);
    }
};

template <class Real> struct alignas(2 * sizeof(Real)) Complex {
    Real x, y;
};

// ---- Kernels that are not timed ----

#define EACH(i, count) \
    for (long i = blockIdx.x * (long)THREADS + threadIdx.x; i < (count); i += BLOCKS * THREADS)

__device__ double lot(unsigned long key)
{
    for (int round = 0; round < 3; round++)
        key = (key ^ key >> 29 ^ 1) * 0x9e3779b97f4a7c15;
    return (key >> 40) / 16777216. - 0.5;
}

template <class Real> __global__ void randomise(Real *values, long count)
{
    EACH (i, count)
        values[i] = lot(i);
}

// Between a cube of so many kept values, in C order, and the whole one. Kept rows start the whole.
template <class Value>
__global__ void embed(Value *kept, Value *whole, int m, int row, int n, int whole_row, bool wraps,
                      bool inward)
{
    EACH (i, (long)m * m * row) {
        int index[2] = {int(i / row / m), int(i / row % m)};
        for (int &k : index)
            k += wraps && 2 * k > m ? n - m : 0;
        Value &there = whole[((long)index[0] * n + index[1]) * whole_row + i % row];
        (inward ? there : kept[i]) = inward ? kept[i] : there;
    }
}

// Random, but the spectrum of reals.
template <class Real> __global__ void fill_table(Complex<Real> *table, wefft_kernel_box box, int n)
{
    EACH (i, box.items) {
        const wefft_point at = wefft_locate(&box, i);
        const long key = (labs(at.wavenumber[0]) * n + labs(at.wavenumber[1])) * n + at.index[2];
        table[at.offset] = {Real(lot(2 * key)), Real(2 * at.index[2] % n ? lot(2 * key + 1) : 0)};
    }
}

template <class Real>
__global__ void add_squares(const Real *got, const Real *wanted, double scale, long count,
                            double *sums)
{
    double difference = 0, norm = 0;
    EACH (i, count) {
        const double right = scale * wanted[i];
        difference += (got[i] - right) * (got[i] - right);
        norm += right * right;
    }
    for (int offset = 16; offset > 0; offset /= 2) {
        difference += __shfl_down_sync(~0U, difference, offset);
        norm += __shfl_down_sync(~0U, norm, offset);
    }
    if (threadIdx.x % 32 == 0) sums[2 * (blockIdx.x * THREADS + threadIdx.x) / 32] = difference;
    if (threadIdx.x % 32 == 0) sums[2 * (blockIdx.x * THREADS + threadIdx.x) / 32 + 1] = norm;
}

// ---- The peer ----

// Two points for each thread.
template <class Real> __global__ void cross(Complex<Real> *grid, long pairs)
{
    const long i = blockIdx.x * (long)THREADS + threadIdx.x;
    Complex<Real> in[6];
    if (i >= pairs) return;
    for (int f = 0; f < 6; f++)
        in[f] = grid[i + f * pairs];
    for (int f = 0; f < 3; f++) {
        const Complex<Real> a = in[(f + 1) % 3], b = in[3 + (f + 2) % 3], c = in[(f + 2) % 3],
                            d = in[3 + (f + 1) % 3];
        grid[i + f * pairs] = {a.x * b.x - c.x * d.x, a.y * b.y - c.y * d.y};
    }
}

// By the table, or by Poisson's Green's function if there is none.
template <class Real>
__global__ void multiply(Complex<Real> *modes, const Complex<Real> *table, int n)
{
    const unsigned i = blockIdx.x * THREADS + threadIdx.x, row = n / 2 + 1;
    if (i >= n * n * row) return;
    const int x = i / row / n, y = i / row % n, z = i % row, kx = min(x, n - x), ky = min(y, n - y);
    const Complex<Real> g =
        table ? table[i] : Complex<Real>{i ? -1 / Real(kx * kx + ky * ky + z * z) : 0, 0};
    const Complex<Real> mode = modes[i];
    modes[i] = {g.x * mode.x - g.y * mode.y, g.x * mode.y + g.y * mode.x};
}

template <class Prepare, class Run> static double median_ms(Prepare prepare, Run run)
{
    std::vector<double> times;
    for (int i = 0; i <= RUNS; i++) {
        prepare();
        check(cudaDeviceSynchronize());
        const double start = MPI_Wtime();
        run();
        check(cudaDeviceSynchronize());
        if (i > 0) times.push_back(1e3 * (MPI_Wtime() - start));
    }
    return median(times.data(), times.size());
}

template <class Real> struct Cufft {
    cufftHandle forward = 0, backward = 0;
    static constexpr bool single = sizeof(Real) == sizeof(float);
    explicit Cufft(int n)
    {
        insist(!cufftPlan3d(&forward, n, n, n, single ? CUFFT_R2C : CUFFT_D2Z) &&
                   !cufftPlan3d(&backward, n, n, n, single ? CUFFT_C2R : CUFFT_Z2D),
               "cuFFT cannot plan");
    }
    ~Cufft()
    {
        cufftDestroy(forward);
        cufftDestroy(backward);
    }
    void operator()(Real *from, Complex<Real> *to) const
    {
        insist(!(single ? cufftExecR2C(forward, (float *)from, (float2 *)to)
                        : cufftExecD2Z(forward, (double *)from, (double2 *)to)),
               "cuFFT fails");
    }
    void operator()(Complex<Real> *from, Real *to) const
    {
        insist(!(single ? cufftExecC2R(backward, (float2 *)from, (float *)to)
                        : cufftExecZ2D(backward, (double2 *)from, (double *)to)),
               "cuFFT fails");
    }
};

// Each of these fills `src`, leaves the unscaled result in `wanted`, and returns its time. Neither
// padding, nor truncating, nor scaling is timed.
template <class Real> static double peer_cross(int n, int m, Real *src, Real *wanted)
{
    const int row = m / 2 + 1, whole_row = n / 2 + 1;
    const long points = (long)n * n * n, half = (long)n * n * whole_row, kept = (long)m * m * row;
    const Cufft<Real> cufft(n);
    const Array<Real> grid(6 * points);
    const Array<Complex<Real>> modes(6 * half);
    auto move = [&](Real *fields, int count, bool inward) {
        for (int f = 0; f < count; f++)
            embed<<<BLOCKS, THREADS>>>((Complex<Real> *)fields + f * kept, modes.at + f * half, m,
                                       row, n, whole_row, true, inward);
    };
    randomise<<<BLOCKS, THREADS>>>(grid.at, grid.count);
    for (int f = 0; f < 6; f++)
        cufft(grid.at + f * points, modes.at + f * half);
    move(src, 6, false);
    const double time = median_ms(
        [&] { // cuFFT overwrites its input
            check(cudaMemset(modes.at, 0, modes.count * sizeof *modes.at));
            move(src, 6, true);
        },
        [&] {
            for (int f = 0; f < 6; f++)
                cufft(modes.at + f * half, grid.at + f * points);
            cross<<<points / 2 / THREADS + 1, THREADS>>>((Complex<Real> *)grid.at, points / 2);
            for (int f = 0; f < 3; f++)
                cufft(grid.at + f * points, modes.at + f * half);
        });
    move(wanted, 3, false);
    return time;
}

template <class Real>
static double peer_filter(const wefft_problem &problem, int m, Real *src, Real *wanted)
{
    const int n = (int)problem.n[0];
    const Cufft<Real> cufft(n);
    const Array<Real> grid((long)n * n * n), result(grid.count);
    const Array<Complex<Real>> modes((long)n * n * (n / 2 + 1)), table(m < n ? modes.count : 1);
    wefft_kernel_box whole = {modes.count};
    for (long axis = 2, stride = 1; axis >= 0; stride *= whole.axis[axis--].count)
        whole.axis[axis] = {0, axis == 2 ? n / 2 + 1 : n, 1, stride, stride, n};
    if (m < n) fill_table<<<BLOCKS, THREADS>>>(table.at, whole, n);
    randomise<<<BLOCKS, THREADS>>>(src, (long)m * m * m);
    embed<<<BLOCKS, THREADS>>>(src, grid.at, m, m, n, n, false, true);
    const double time = median_ms([] {},
                                  [&] {
                                      cufft(grid.at, modes.at);
                                      multiply<<<modes.count / THREADS + 1, THREADS>>>(
                                          modes.at, m < n ? table.at : nullptr, n);
                                      cufft(modes.at, result.at);
                                  });
    embed<<<BLOCKS, THREADS>>>(wanted, result.at, m, m, n, n, false, false);
    return time;
}

// ---- wefft ----

// A CUDA array as a context takes it. OpenCL needs a copy, which goes through the host.
struct Lent {
    wefft_context *context;
    void *cuda, *array;
    size_t bytes;
    Lent(wefft_context *context, void *cuda, size_t bytes)
        : context(context), cuda(cuda), array(cuda), bytes(bytes)
    {
        if (wefft_context_runtime(context) == WEFFT_CUDA) return;
        array = array_create(context, bytes, false);
        insist(array, "out of memory");
        move(true);
    }
    ~Lent()
    {
        if (array != cuda) array_destroy(context, array, false);
    }
    void move(bool up) const
    {
        if (array == cuda) return;
        void *host = malloc(bytes);
        insist(host, "out of memory");
        if (up) check(cudaMemcpy(host, cuda, bytes, cudaMemcpyDefault));
        insist(array_move(context, array, host, bytes, up), "cannot move an array");
        if (!up) check(cudaMemcpy(cuda, host, bytes, cudaMemcpyDefault));
        free(host);
    }
};

static void print_steps(wefft_plan *plan, wefft_execution execution)
{
    std::vector<double> seconds(wefft_plan_step_count(plan, WEFFT_FORWARD));
    execution.step_seconds = seconds.data();
    check(wefft_execute_with(plan, &execution));
    for (size_t i = 0; i < seconds.size(); i++)
        printf("%s%.3f", i ? " " : "    steps: ", 1e3 * seconds[i]);
    printf(" ms\n");
}

// Leaves the result in `dst`.
template <class Real>
static double time_operator(wefft_context *context, wefft_plan *plan, bool has_table,
                            const Array<Real> &src, const Array<Real> &dst)
{
    wefft_kernel_box box;
    check(wefft_operator_kernel_box(plan, &box));
    const Array<Complex<Real>> table(has_table ? box.items : 1);
    if (has_table) fill_table<<<BLOCKS, THREADS>>>(table.at, box, (int)box.axis[0].period);
    const Lent from(context, src.at, src.count * sizeof(Real)),
        to(context, dst.at, dst.count * sizeof(Real)),
        entries(context, table.at, table.count * sizeof *table.at);
    wefft_execution execution = {WEFFT_FORWARD};
    arrays_assign(context, from.array, to.array, &execution);
    if (has_table) arrays_assign_table(context, entries.array, &execution);
    const double time = median_ms([] {},
                                  [&] {
                                      check(wefft_execute_with(plan, &execution));
                                      check(wefft_finish(context));
                                  });
    to.move(false);
    print_steps(plan, execution);
    return time;
}

template <class Real>
static double difference_of(const Array<Real> &got, const Array<Real> &wanted, double scale)
{
    const Array<double> sums(2 * BLOCKS * THREADS / 32);
    std::vector<double> parts(sums.count);
    double total[2] = {0, 0};
    add_squares<<<BLOCKS, THREADS>>>(got.at, wanted.at, scale, got.count, sums.at);
    check(cudaMemcpy(parts.data(), sums.at, sums.count * sizeof(double), cudaMemcpyDefault));
    for (size_t i = 0; i < parts.size(); i++)
        total[i % 2] += parts[i];
    return sqrt(total[0] / total[1]);
}

template <class Real>
static bool run_case(const std::vector<wefft_context *> &contexts, enum standard_operator which,
                     int n)
{
    const bool single = sizeof(Real) == sizeof(float), product = which == OPERATOR_CROSS;
    wefft_problem problem = {WEFFT_R2C, single ? WEFFT_F32 : WEFFT_F64, 3, {n, n, n}};
    const wefft_pointwise pointwise = standard_operator(which, &problem);
    const int m = product ? (int)problem.modes[0] : problem.points[0] ? (int)problem.points[0] : n;
    const long field = (long)m * m * (product ? m / 2 * 2 + 2 : m);
    const Array<Real> src(pointwise.inputs * field), wanted(pointwise.outputs * field);
    const double theirs =
        product ? peer_cross(n, m, src.at, wanted.at) : peer_filter(problem, m, src.at, wanted.at);
    bool correct = true;
    for (wefft_context *context : contexts) {
        const Array<Real> dst(wanted.count);
        wefft_plan *plan = nullptr;
        check(wefft_operator_create(context, &problem, &pointwise, &plan));
        const double ours = time_operator(context, plan, which == OPERATOR_CONVOLUTION, src, dst);
        const double difference = difference_of(dst, wanted, pow(n, -3));
        const bool right = difference < (single ? 2e-6 : 4e-15);
        printf("%s %d^3, %s, %s: %.3f ms, cuFFT %.3f: %.2f times as fast; workspace %.0f MiB; "
               "difference %.0e, %s\n",
               names[which], n, single ? "single" : "double",
               wefft_context_runtime(context) == WEFFT_CUDA ? "CUDA" : "OpenCL", ours, theirs,
               theirs / ours, wefft_plan_workspace_bytes(plan) / 1048576., difference,
               right ? "correct" : "WRONG");
        fflush(stdout);
        wefft_plan_destroy(plan);
        correct = correct && right;
    }
    return correct;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const std::vector<std::string> words(argv + 1, argv + argc);
    auto takes = [&](size_t place, const char *word) {
        return words.size() <= place || words[place] == word;
    };
    std::vector<wefft_context *> contexts;
    for (wefft_runtime runtime : {WEFFT_OPENCL, WEFFT_CUDA})
        if (takes(3, runtime == WEFFT_CUDA ? "cuda" : "opencl"))
            check(arrays_open_context(runtime, &contexts.emplace_back()));
    int cases = 0;
    bool correct = true;
    for (enum standard_operator which : {OPERATOR_CROSS, OPERATOR_POISSON, OPERATOR_CONVOLUTION}) {
        std::vector<int> sides = {words.size() > 1 ? atoi(words[1].c_str()) : 512};
        if (words.size() < 2 && which == OPERATOR_CROSS) sides.push_back(768);
        for (int n : sides) {
            if (!takes(0, names[which]) || contexts.empty() || n < 4 || n > 1024 || n % 2) continue;
            if (cases == 0) printf("%s\n", wefft_context_device_name(contexts[0]));
            if (takes(2, "double")) cases++, correct &= run_case<double>(contexts, which, n);
            if (takes(2, "single")) cases++, correct &= run_case<float>(contexts, which, n);
        }
    }
    insist(cases > 0, "it takes [cross|poisson|convolution SIDE [double|single [opencl|cuda]]], "
                      "with an even side from 4 to 1024");
    for (wefft_context *context : contexts)
        wefft_context_destroy(context);
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
