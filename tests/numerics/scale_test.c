/* More than 2^31 elements on one rank, or more than 2 GiB to one peer. This takes about 52 GiB of
 * device memory, so the data is made and checked there. TEST_SHRINK divides the sizes.
 *
 * The signal is a chirp, c(j + a) with c(j) = exp(i pi j^2 / n), along each axis. For even n its
 * transform is sqrt(i n) c(a) / c(k - a): dense, so that no element can go astray unseen. */
#include <math.h>
#include <stdlib.h>

#include "execute/context.h"
#include "harness.h"

enum { ITEMS = 1 << 18 };

static const char source[] =
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#define A 12345\n"
    "#define Z(re, im) PAIR(double2, (double)(re), (double)(im))\n"
    "double2 times(double2 a, double2 b) { return a.x * b + a.y * Z(-b.y, b.x); }\n"
    "long square(ulong j, ulong n) { return (j % n) * (j % n) % (2 * n); }\n"
    "double2 signal(long j, long n, int spectrum) { /* exp(i pi m / 4n), by quarter turns */\n"
    "    const long m = spectrum ? 9 * n + 4 * (square(A, n) - square(j + n - A % n, n))\n"
    "                            : 4 * square(j + A, n), quarters = (m + n) / (2 * n);\n"
    "    const double rest = (double)(m - 2 * n * quarters) / (4 * n);\n"
    "    const double2 axis = (quarters & 2 ? -1.0 : 1.0) * Z(~quarters & 1, quarters & 1);\n"
    "    return n > 1 ? times(axis, Z(cospi(rest), sinpi(rest))) : Z(1, 0);\n"
    "}\n"
    "__kernel void visit(__global REAL *data, long2 n, long2 start, long2 count, long2 stride,\n"
    "                    int fill, int spectrum, __global double2 *results) {\n"
    "    const double height = spectrum ? sqrt((double)n.x * n.y) : 1;\n"
    "    double worst = 0, seen = 0;\n"
    "    for (long i = get_global_id(0); i < count.x * count.y; i += ITEMS) {\n"
    "        const long x = stride.x < stride.y ? i % count.x : i / count.y;\n"
    "        const long y = stride.x < stride.y ? i / count.x : i % count.y;\n"
    "        const double2 wanted = height * times(signal(start.x + x, n.x, spectrum),\n"
    "                                              signal(start.y + y, n.y, spectrum));\n"
    "        const REAL re = wanted.x, im = wanted.y;\n"
    "        __global REAL *z = data + 2 * (x * stride.x + y * stride.y);\n"
    "        if (fill) z[0] = re, z[1] = im;\n"
    "        const double error = hypot((double)z[0] - re, (double)z[1] - im) / height;\n"
    "        worst = isnan(error) ? 1e300 : fmax(worst, error);\n"
    "        seen++;\n"
    "    }\n"
    "    results[get_global_id(0)] = Z(worst, seen);\n"
    "}\n";

static cl_long2 pair(const wefft_problem *problem, const int64_t *values, int64_t otherwise)
{
    return (cl_long2){{values[0], problem->ndim > 1 ? values[1] : otherwise}};
}

/* Fills the input, or compares the output. Returns the largest error of an element on any rank. */
static double visit(const wefft_problem *problem, const wefft_plan *plan, wefft_side side,
                    cl_mem data)
{
    static cl_double2 results[ITEMS];
    const size_t items = ITEMS;
    wefft_box box;
    REQUIRE_OK(wefft_plan_box(plan, side, &box));
    const cl_long2 pairs[] = {pair(problem, problem->n, 1), pair(problem, box.start, 0),
                              pair(problem, box.count, 1), pair(problem, box.stride, 0)};
    const cl_int fill = side == WEFFT_INPUT, spectrum = !fill && problem->kind == WEFFT_C2C;
    cl_mem found = buffer_with(context, results, sizeof results);
    const struct argument arguments[] = {
        MEMORY_ARGUMENT(data), ARGUMENT(pairs[0]), ARGUMENT(pairs[1]), ARGUMENT(pairs[2]),
        ARGUMENT(pairs[3]),    ARGUMENT(fill),     ARGUMENT(spectrum), MEMORY_ARGUMENT(found)};
    char text[sizeof source + 100];
    snprintf(text, sizeof text, "#define REAL %s\n#define ITEMS %d\n%s",
             problem->precision == WEFFT_F32 ? "float" : "double", ITEMS, source);
    run_kernel(context, context->device.runtime->info.dialect, text, "visit", arguments,
               COUNT(arguments), ITEMS);
    read_buffer(context, found, results, sizeof results);
    free_buffer(found);

    double worst = 0, seen = 0;
    for (size_t i = 0; i < items; i++) {
        worst = fmax(worst, results[i].s[0]);
        seen += results[i].s[1];
    }
    MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &seen, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    REQUIRE(seen == (double)(pairs[0].s[0] * pairs[0].s[1]));
    return worst;
}

/* One rank holds 2.2e9 elements of 8 bytes. Of two ranks, each sends the other 2.06 GiB. */
static const wefft_problem problems[] = {
    {.ndim = 1, .n = {33L << 26}},
    {.ndim = 2, .n = {1 << 16, 33 << 10}, .order = WEFFT_TRANSPOSED},
    {.ndim = 2, .n = {47059, 47057}, .kind = WEFFT_TRANSPOSE},
};

START_TEST(each_element_of_a_huge_array)
{
    wefft_problem problem = problems[_i];
    wefft_plan *plan = NULL;
    wefft_box box;
    cl_mem data = NULL;
    problem.in_place = true;
    problem.precision = ranks == 1 ? WEFFT_F32 : WEFFT_F64;
    problem.n[0] /= setting("TEST_SHRINK", 1) * (ranks == 1 ? 1 : 4);
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &box));
    REQUIRE_OK(create_reachable(context, box.bytes, &data));

    visit(&problem, plan, WEFFT_INPUT, data);
    REQUIRE_OK(execute_on(plan, WEFFT_FORWARD, data, data));
    const double error = visit(&problem, plan, WEFFT_OUTPUT, data);
    if (rank == 0) printf("%zu bytes on a rank: the worst error is %.2e\n", box.bytes, error);
    wefft_buffer_destroy(context, data);
    wefft_plan_destroy(plan);

    /* Ten times the bounds on the mean error, as this is the worst of billions. */
    const double bound = problem.precision == WEFFT_F32 ? 5e-6 : 1e-14;
    require(error <= (problem.kind == WEFFT_TRANSPOSE ? 0 : bound), "the error is %g", error);
}
END_TEST

/* 5.4e9 elements, of which each of four ranks has under 2^31. */
START_TEST(a_callback_is_told_its_indices_in_a_huge_array)
{
    const wefft_problem problem = {
        .precision = WEFFT_F32,
        .ndim = 2,
        .n = {65536 / setting("TEST_SHRINK", 1), 81920},
        .order = WEFFT_TRANSPOSED,
        .low_memory = true,
        .forward_load = "check",
        .callback_source =
            "float2 check(const wefft_access *at) {\n"
            "    WEFFT_GLOBAL long *words = (WEFFT_GLOBAL long *)at->user;\n"
            "    const long place = (at->index[0] - words[0]) * 81920 + at->index[1];\n"
            "    if (place != at->offset || at->batch) words[1] = 1;\n"
            "    if (place == 0) words[2] = 1;\n"
            "    return WEFFT_COMPLEX(0, 0);\n"
            "}"};
    wefft_execution execution = {.direction = WEFFT_FORWARD};
    wefft_plan *plan = NULL;
    wefft_box box;
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &box));
    REQUIRE_OK(create_reachable(context, box.bytes, &execution.src));
    int64_t words[3] = {box.start[0], false, false}; /* and whether it erred, and whether it ran */
    execution.dst = execution.src;
    execution.callback_data = buffer_with(context, words, sizeof words);
    REQUIRE_OK(execute_with(plan, execution));
    read_buffer(context, execution.callback_data, words, sizeof words);
    free_buffer(execution.callback_data);
    wefft_buffer_destroy(context, execution.src);
    wefft_plan_destroy(plan);
    REQUIRE(!words[1] && words[2]);
}
END_TEST

void add_tests(TCase *tests)
{
    if (ranks == 4 || setting("TEST_SHRINK", 1) > 1)
        tcase_add_test(tests, a_callback_is_told_its_indices_in_a_huge_array);
    tcase_add_loop_test(tests, each_element_of_a_huge_array, 0, COUNT(problems));
}
