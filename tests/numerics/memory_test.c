/* A 1D transform with `low_memory`, checked at every element against a closed form, and against the
 * memory that the processes really take. The data never leaves the device, so TEST_POINTS can be as
 * many as fill it.
 *
 * With c - N even, the chirp exp(pi i j (j + c) / N) has the transform
 * sqrt(N) exp(pi i / 4) exp(-pi i (c - 2k)^2 / (4N)), by the reciprocity of Gauss sums. All its
 * modes are equally large, and with c far from 0 no symmetry hides a misplaced one. */
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "kernels/sources.h"

enum { MIB = 1 << 20, CHECKERS = 1 << 18 };

/* Angles are counted in whole parts of a circle of 8N, which may be up to 2^42. */
static const char chirp_source[] =
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "struct box { long columns, start, step[2], stride[2], count, n, c, spectrum, checkers; };\n"
    "long product(ulong a, ulong b, ulong m) {\n"
    "    return ((a * (b >> 20) % m << 20) + a * (b & 0xfffff)) % m;\n"
    "}\n"
    "double2 root(long parts, long n) {\n"
    "    const double angle = (double)parts / (4 * n);\n"
    "    return PAIR(double2, cospi(angle), sinpi(angle));\n"
    "}\n"
    "__kernel void chirp(__global float2 *data, struct box box, __global double2 *errors) {\n"
    "    double squares = 0, worst = 0;\n"
    "    for (long i = get_global_id(0); i < box.count; i += box.checkers) {\n"
    "        const long row = i / box.columns, column = i % box.columns, n = box.n;\n"
    "        const long k = box.start + row * box.step[0] + column * box.step[1];\n"
    "        const long d = max(box.c - 2 * k, 2 * k - box.c);\n"
    "        __global float2 *value = data + row * box.stride[0] + column * box.stride[1];\n"
    "        const double2 wanted = box.spectrum ? root(n - product(d, d, 8 * n), n)\n"
    "                                            : root(product(4 * k, k + box.c, 8 * n), n);\n"
    "        if (!errors) *value = PAIR(float2, (float)wanted.x, (float)wanted.y);\n"
    "        const double error = hypot((*value).x - wanted.x, (*value).y - wanted.y);\n"
    "        squares += error * error;\n"
    "        worst = fmax(worst, error);\n"
    "    }\n"
    "    if (errors) errors[get_global_id(0)] = PAIR(double2, squares, worst);\n"
    "}\n";

struct run {
    wefft_problem problem;
    wefft_box box[2];
    cl_mem data;
};

/* Writes one side's closed form or, given room for the errors, compares with it. */
static void run_chirp(const struct run *run, wefft_side side, cl_mem errors)
{
    const wefft_box *box = &run->box[side];
    const bool flat = box->ndim == 1;
    const int64_t columns = flat ? 1 : box->count[1], n = run->problem.n[0];
    const int64_t numbers[] = {columns,
                               box->start[0] + (flat ? 0 : box->start[1]),
                               box->step[0],
                               box->step[1],
                               box->stride[0],
                               box->stride[1],
                               box->count[0] * columns,
                               n,
                               n % 2 + 2 * (n / 7),
                               side == WEFFT_OUTPUT,
                               CHECKERS};
    const struct argument arguments[] = {MEMORY_ARGUMENT(run->data), ARGUMENT(numbers),
                                         MEMORY_ARGUMENT(errors)};
    run_kernel(context, source_dialect(wefft_context_runtime(context)), chirp_source, "chirp",
               arguments, COUNT(arguments), CHECKERS);
}

static void check_chirp(const struct run *run, wefft_side side)
{
    cl_double2 *errors = allocate(CHECKERS * sizeof *errors);
    cl_mem buffer = buffer_with(context, errors, CHECKERS * sizeof *errors);
    run_chirp(run, side, buffer);
    read_buffer(context, buffer, errors, CHECKERS * sizeof *errors);
    free_buffer(buffer);
    double squares = 0, worst = 0;
    for (int i = 0; i < CHECKERS; i++) {
        squares += errors[i].s[0];
        worst = fmax(worst, errors[i].s[1]);
    }
    free(errors);
    MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    const double mean = sqrt(squares / (double)run->problem.n[0]);
    if (rank == 0) printf("error %.2e, and %.2e at the worst element\n", mean, worst);
    REQUIRE(mean <= 5e-7 && worst <= 5e-6);
}

/* ---- Memory ---- */

/* Pages that several ranks map count once. */
static double host_bytes(void)
{
    char line[512];
    double bytes = 0;
    FILE *file = fopen("/proc/self/smaps", "r");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, "Pss:", 4) == 0) bytes += 1024 * strtod(line + 4, NULL);
    if (file) fclose(file);
    REQUIRE(bytes > 0);
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return bytes;
}

/* What NVIDIA's driver says is in use on the node's GPUs, or 0 without it. That counts other
 * programs too, so none may run beside this one. */
static double gpu_bytes(void)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW), *gpu = NULL;
    int (*start)(void) = NULL, (*find)(unsigned, void **) = NULL;
    int (*ask)(void *, unsigned long long total_free_used[3]) = NULL;
    unsigned long long memory[3];
    double bytes = 0;
    if (!library) return 0;
    *(void **)&start = dlsym(library, "nvmlInit_v2");
    *(void **)&find = dlsym(library, "nvmlDeviceGetHandleByIndex_v2");
    *(void **)&ask = dlsym(library, "nvmlDeviceGetMemoryInfo");
    if (!start || !find || !ask || start()) return 0;
    for (unsigned i = 0; !find(i, &gpu) && !ask(gpu, memory); i++)
        bytes += (double)memory[2];
    return bytes;
}

static double used_bytes(void)
{
    REQUIRE_OK(wefft_finish(context));
    double gpu = rank == 0 ? gpu_bytes() : 0;
    MPI_Bcast(&gpu, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return strstr(wefft_context_device_name(context), "NVIDIA") ? gpu : host_bytes();
}

static double box_data_bytes(const wefft_box *box)
{
    return (double)(box->count[0] * (box->ndim > 1 ? box->count[1] : 1)) * sizeof(cl_float2);
}

/* ---- The test ---- */

static void open_run(struct run *run, wefft_order order)
{
    const int64_t n = setting("TEST_POINTS", 1 << 24);
    *run = (struct run){.problem = {.precision = WEFFT_F32,
                                    .ndim = 1,
                                    .n = {n},
                                    .order = order,
                                    .low_memory = true,
                                    .forward_scale = 1 / sqrt((double)n),
                                    .backward_scale = 1 / sqrt((double)n)}};
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++)
        REQUIRE_OK(wefft_problem_box(&run->problem, ranks, rank, side, &run->box[side]));
    run->data = buffer_with(context, NULL, run->box->bytes);
}

/* Returns the bytes in use afterwards, while the plan is still there. */
static double transform(const struct run *run, wefft_direction direction)
{
    wefft_plan *plan = NULL;
    run_chirp(run, direction == WEFFT_FORWARD ? WEFFT_INPUT : WEFFT_OUTPUT, NULL);
    const double start = MPI_Wtime();
    REQUIRE_OK(wefft_plan_create(context, &run->problem, &plan));
    const double planned = MPI_Wtime();
    REQUIRE_OK(execute_on(plan, direction, run->data, run->data));
    REQUIRE_OK(wefft_finish(context));
    if (rank == 0)
        printf("order %d, direction %2d: planned in %.2f s, run in %.3f s, ", run->problem.order,
               direction, planned - start, MPI_Wtime() - planned);
    const double bytes = used_bytes();
    wefft_plan_destroy(plan);
    check_chirp(run, direction == WEFFT_FORWARD ? WEFFT_OUTPUT : WEFFT_INPUT);
    return bytes;
}

/* The first transform also loads the compiler and the kernels, which are not the plan's. */
START_TEST(chirp_within_the_allowance)
{
    struct run run;
    open_run(&run, (wefft_order)_i);
    transform(&run, WEFFT_BACKWARD);
    const double before = used_bytes(), grown = transform(&run, WEFFT_FORWARD) - before;

    const double data = fmax(box_data_bytes(&run.box[0]), box_data_bytes(&run.box[1]));
    double sums[] = {data, fmax(32 * MIB, 0.03 * data), (double)run.box->bytes - data};
    MPI_Allreduce(MPI_IN_PLACE, sums, COUNT(sums), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%.0f MiB of data, %.1f MiB allowed, %.1f MiB of padding, %.1f MiB taken, %.0f MiB "
               "in all\n",
               sums[0] / MIB, sums[1] / MIB, sums[2] / MIB, grown / MIB, (before + grown) / MIB);
    free_buffer(run.data);
    REQUIRE(before > sums[0]); /* so the measure does see the device's buffers */
    REQUIRE(grown + sums[2] <= sums[1]);
}
END_TEST

void add_tests(TCase *tests)
{
    const bool cyclic = setting("TEST_POINTS", 1 << 24) % ((int64_t)ranks * ranks) == 0;
    const int orders = setting("TEST_EFFORT", 1) == 1 ? 1 : cyclic ? 3 : 2;
    tcase_add_loop_test(tests, chirp_within_the_allowance, WEFFT_NATURAL, orders);
}
