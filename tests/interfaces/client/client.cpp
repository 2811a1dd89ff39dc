// The header from C++, with OpenCL calls of the program's own.
#include <complex>
#include <cstdio>
#include <vector>
#include <wefft.h>

static void check(bool holds)
{
    if (holds) return;
    std::fprintf(stderr, "failed: %s\n", wefft_error_message());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char **argv)
{
    wefft_problem problem = {};
    problem.ndim = 1;
    problem.n[0] = 4096;
    problem.in_place = true;
    wefft_context *context = nullptr;
    wefft_plan *plan = nullptr;
    wefft_box box;
    MPI_Init(&argc, &argv);
    check(wefft_context_create(MPI_COMM_WORLD, nullptr, &context) == WEFFT_OK);
    check(wefft_plan_create(context, &problem, &plan) == WEFFT_OK);
    check(wefft_plan_box(plan, WEFFT_INPUT, &box) == WEFFT_OK);

    std::vector<std::complex<double>> data(box.bytes / sizeof(std::complex<double>), 1);
    check(wefft_execute_host(plan, WEFFT_FORWARD, data.data(), data.data()) == WEFFT_OK);
    check(clFinish(wefft_context_queue(context)) == CL_SUCCESS);
    if (box.start[0] == 0) std::printf("mode 0 is %g\n", data[0].real());

    wefft_context_destroy(context);
    return MPI_Finalize();
}
