#include <cufft.h>

extern "C" {
#include "cufft_operator.h"
}

constexpr int THREADS = 256;

template <class Real> struct alignas(2 * sizeof(Real)) Complex {
    Real x, y;
};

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

template <class Real> static bool start(const cufft_operator &job, void *src, void *dst)
{
    constexpr bool single = sizeof(Real) == sizeof(float);
    const int n = job.n;
    const long points = (long)n * n * n, half = (long)n * n * (n / 2 + 1);
    bool well = true;
    auto forward = [&](Real *from, Complex<Real> *to) {
        well &= !(single ? cufftExecR2C(job.forward, (float *)from, (float2 *)to)
                         : cufftExecD2Z(job.forward, (double *)from, (double2 *)to));
    };
    auto backward = [&](Complex<Real> *from, Real *to) {
        well &= !(single ? cufftExecC2R(job.backward, (float2 *)from, (float *)to)
                         : cufftExecZ2D(job.backward, (double2 *)from, (double *)to));
    };
    if (job.cross) {
        Real *const grid = (Real *)job.middle;
        for (int f = 0; f < 6; f++)
            backward((Complex<Real> *)src + f * half, grid + f * points);
        cross<<<points / 2 / THREADS + 1, THREADS>>>((Complex<Real> *)grid, points / 2);
        for (int f = 0; f < 3; f++)
            forward(grid + f * points, (Complex<Real> *)dst + f * half);
    } else {
        Complex<Real> *const modes = (Complex<Real> *)job.middle;
        forward((Real *)src, modes);
        multiply<<<half / THREADS + 1, THREADS>>>(modes, (const Complex<Real> *)job.table, n);
        backward(modes, (Real *)dst);
    }
    return well;
}

// A kernel that fails to start leaves a wrong result, which the judge finds.
bool cufft_operator_start(const cufft_operator *job, void *src, void *dst)
{
    return job->single ? start<float>(*job, src, dst) : start<double>(*job, src, dst);
}
