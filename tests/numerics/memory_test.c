/* Transforms with `low_memory`, checked at every element against a closed form, and against the
 * memory that the processes really take: TEST_POINTS complex singles in a line, and a cube of real
 * doubles with TEST_SIDE. The data never leaves the device, so they can fill it. A 0 skips either.
 *
 * With c - N even, the chirp exp(pi i j (j + c) / N) has the transform
 * sqrt(N) exp(pi i / 4) exp(-pi i (c - 2k)^2 / (4N)), by the reciprocity of Gauss sums. All its
 * modes are equally large, and with c far from 0 no symmetry hides a misplaced one. The cube is the
 * real part of a product of three chirps, so its mode k is the mean of theirs and of the conjugate
 * of their mode -k. */
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "execute/context.h"
#include "harness.h"

enum { MIB = 1 << 20, CHECKERS = 1 << 18 };

/* Angles are counted in whole parts of a circle of 8N, which may be up to 2^42. The indices of a
 * line's box are summed. */
static const char chirp_source[] =
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "struct box { long count[3], start[3], step[3], stride[3], c[3];\n"
    "             long elements, n, cube, spectrum, checkers; };\n"
    "long product(ulong a, ulong b, ulong m) {\n"
    "    return ((a * (b >> 20) % m << 20) + a * (b & 0xfffff)) % m;\n"
    "}\n"
    "double2 root(long parts, long n) {\n"
    "    const double angle = (double)(parts > 4 * n ? parts - 8 * n : parts) / (4 * n);\n"
    "    return PAIR(double2, cospi(angle), sinpi(angle));\n"
    "}\n"
    "double2 on_line(long k, long c, long n, long spectrum) {\n"
    "    const long d = max(c - 2 * k, 2 * k - c);\n"
    "    return spectrum ? root(n - product(d, d, 8 * n), n)\n"
    "                    : root(product(4 * k, k + c, 8 * n), n);\n"
    "}\n"
    "double2 in_cube(const long *k, const long *c, long n, long spectrum) {\n"
    "    long point = 0, mode = 0, opposite = 0;\n"
    "    for (int a = 0; a < 3; a++) {\n"
    "        point += 4 * k[a] * (k[a] + c[a]);\n"
    "        mode += (c[a] - 2 * k[a]) * (c[a] - 2 * k[a]) + 7 * n;\n"
    "        opposite += (c[a] + 2 * k[a]) * (c[a] + 2 * k[a]) + 7 * n;\n"
    "    }\n"
    "    if (!spectrum) return PAIR(double2, root(point % (8 * n), n).x, 0.0);\n"
    "    const double2 u = root(mode % (8 * n), n), v = root(opposite % (8 * n), n);\n"
    "    return PAIR(double2, (u.x + v.x) / 2, (v.y - u.y) / 2);\n"
    "}\n"
    "__kernel void chirp(__global double *wide, struct box box, __global double2 *errors) {\n"
    "    __global float *narrow = (__global float *)wide;\n"
    "    const int parts = box.cube && !box.spectrum ? 1 : 2;\n"
    "    double squares = 0, worst = 0;\n"
    "    for (long i = get_global_id(0); i < box.elements; i += box.checkers) {\n"
    "        long k[3], at = 0, rest = i;\n"
    "        for (int a = 2; a >= 0; a--) {\n"
    "            const long outer = a == 0 ? 0 : box.count[a] == 1 ? rest : rest / box.count[a];\n"
    "            k[a] = box.start[a] + (rest - outer * box.count[a]) * box.step[a];\n"
    "            at += (rest - outer * box.count[a]) * box.stride[a] * parts;\n"
    "            rest = outer;\n"
    "        }\n"
    "        const double2 z = box.cube ? in_cube(k, box.c, box.n, box.spectrum)\n"
    "                                   : on_line(k[0] + k[1], box.c[0], box.n, box.spectrum);\n"
    "        double square = 0;\n"
    "        for (int part = 0; part < parts; part++, at++) {\n"
    "            const double wanted = part ? z.y : z.x;\n"
    "            if (!errors && box.cube) wide[at] = wanted;\n"
    "            if (!errors && !box.cube) narrow[at] = (float)wanted;\n"
    "            const double error = (box.cube ? wide[at] : narrow[at]) - wanted;\n"
    "            square += error * error;\n"
    "        }\n"
    "        squares += square;\n"
    "        worst = fmax(worst, square);\n"
    "    }\n"
    "    if (errors) errors[get_global_id(0)] = PAIR(double2, squares, sqrt(worst));\n"
    "}\n";

struct run {
    wefft_problem problem;
    wefft_box box[2];
    cl_mem data;
};

static bool is_cube(const wefft_problem *problem)
{
    return problem->kind == WEFFT_R2C;
}

static double points_of(const wefft_problem *problem)
{
    return pow((double)problem->n[0], problem->ndim);
}

static int64_t elements_of(const wefft_box *box)
{
    int64_t elements = 1;
    for (int axis = 0; axis < box->ndim; axis++)
        elements *= box->count[axis];
    return elements;
}

/* Writes one side's closed form or, given room for the errors, compares with it. */
static void run_chirp(const struct run *run, wefft_side side, cl_mem errors)
{
    const wefft_box *box = &run->box[side];
    const int64_t n = run->problem.n[0];
    struct {
        int64_t count[3], start[3], step[3], stride[3], c[3];
        int64_t elements, n, cube, spectrum, checkers;
    } numbers = {.count = {1, 1, 1},
                 .elements = elements_of(box),
                 .n = n,
                 .cube = is_cube(&run->problem),
                 .spectrum = side == WEFFT_OUTPUT,
                 .checkers = CHECKERS};
    for (int axis = 0; axis < box->ndim; axis++) {
        numbers.count[axis] = box->count[axis];
        numbers.start[axis] = box->start[axis];
        numbers.step[axis] = box->step[axis];
        numbers.stride[axis] = box->stride[axis];
        numbers.c[axis] = n % 2 + 2 * (n / (7 + 4 * axis));
    }
    const struct argument arguments[] = {MEMORY_ARGUMENT(run->data), ARGUMENT(numbers),
                                         MEMORY_ARGUMENT(errors)};
    run_kernel(context, context->device.runtime->info.dialect, chirp_source, "chirp", arguments,
               COUNT(arguments), CHECKERS);
}

static void check_chirp(const struct run *run, wefft_side side)
{
    cl_double2 *errors = allocate(CHECKERS * sizeof *errors);
    cl_mem buffer = buffer_with(context, errors, CHECKERS * sizeof *errors);
    run_chirp(run, side, buffer);
    read_buffer(context, buffer, errors, CHECKERS * sizeof *errors);
    free_buffer(buffer);
    double sums[] = {0, (double)elements_of(&run->box[side])}, worst = 0;
    for (int i = 0; i < CHECKERS; i++) {
        sums[0] += errors[i].s[0];
        worst = fmax(worst, errors[i].s[1]);
    }
    free(errors);
    MPI_Allreduce(MPI_IN_PLACE, sums, COUNT(sums), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    const double mean = sqrt(sums[0] / sums[1]), bound = is_cube(&run->problem) ? 1e-15 : 5e-7;
    if (rank == 0) printf("error %.2e, and %.2e at the worst element\n", mean, worst);

    /* A cube takes only some n different values. So their rounding is no noise, and an exact
     * transform would gather up to n times as much of it in one element. */
    REQUIRE(mean <= bound &&
            worst <= bound * (is_cube(&run->problem) ? (double)run->problem.n[0] : 10));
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

static double data_bytes(const struct run *run)
{
    const int64_t modes = elements_of(&run->box[WEFFT_OUTPUT]);
    const int64_t points = elements_of(&run->box[WEFFT_INPUT]);
    if (!is_cube(&run->problem)) return fmax((double)points, (double)modes) * sizeof(cl_float2);
    const int64_t n = run->problem.n[0], padded = points / n * (n / 2 + 1);
    return fmax((double)padded, (double)modes) * sizeof(cl_double2);
}

/* ---- The tests ---- */

static struct run open_run(wefft_problem problem)
{
    struct run run = {.problem = problem};
    run.problem.in_place = true;
    run.problem.forward_scale = run.problem.backward_scale = 1 / sqrt(points_of(&problem));
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++)
        REQUIRE_OK(wefft_problem_box(&run.problem, ranks, rank, side, &run.box[side]));
    REQUIRE_OK(create_reachable(context, run.box->bytes, &run.data));
    return run;
}

static double execute(const struct run *run, wefft_plan *plan, wefft_direction direction)
{
    const double start = MPI_Wtime();
    REQUIRE_OK(execute_on(plan, direction, run->data, run->data));
    REQUIRE_OK(wefft_finish(context));
    return MPI_Wtime() - start;
}

struct outcome {
    double seconds; /* of the second execution */
    double bytes;   /* in use while the plan is there */
};

static struct outcome transform(const struct run *run, wefft_direction direction)
{
    wefft_plan *plan = NULL;
    run_chirp(run, direction == WEFFT_FORWARD ? WEFFT_INPUT : WEFFT_OUTPUT, NULL);
    const double start = MPI_Wtime();
    REQUIRE_OK(wefft_plan_create(context, &run->problem, &plan));
    const double planned = MPI_Wtime() - start;
    execute(run, plan, direction);
    struct outcome outcome = {.bytes = used_bytes()};
    check_chirp(run, direction == WEFFT_FORWARD ? WEFFT_OUTPUT : WEFFT_INPUT);
    outcome.seconds = execute(run, plan, direction);
    if (rank == 0)
        printf("%s, order %d, direction %2d: planned in %.2f s, run warm in %.4f s\n",
               run->problem.low_memory ? "low_memory" : "ordinary", run->problem.order, direction,
               planned, outcome.seconds);
    wefft_plan_destroy(plan);
    return outcome;
}

/* An eighth of the points leaves room for a workspace. */
static void compare_with_ordinary_plan(const wefft_problem *problem, double seconds)
{
    wefft_problem small = *problem;
    small.low_memory = false;
    for (int axis = 0; axis < small.ndim; axis++)
        small.n[axis] /= is_cube(problem) ? 2 : 8;
    const struct run run = open_run(small);
    const double rate = points_of(&small) / transform(&run, WEFFT_FORWARD).seconds;
    wefft_buffer_destroy(context, run.data);
    printf("the ordinary plan takes %.0f points at %.3g a second; low_memory needs %.2f times what "
           "that implies\n",
           points_of(&small), rate, seconds * rate / points_of(problem));
}

/* The first transform also loads the compiler and the kernels, which are not the plan's. */
static void transform_within_the_allowance(wefft_problem problem)
{
    problem.low_memory = true;
    if (rank == 0)
        printf("%.0f %s on %s\n", points_of(&problem),
               is_cube(&problem) ? "real doubles" : "complex singles",
               wefft_context_device_name(context));
    const struct run run = open_run(problem);
    transform(&run, WEFFT_BACKWARD);
    const double before = used_bytes();
    const struct outcome forward = transform(&run, WEFFT_FORWARD);
    wefft_buffer_destroy(context, run.data);

    const double data = data_bytes(&run), grown = forward.bytes - before;
    double sums[] = {data, fmax(32 * MIB, 0.03 * data), (double)run.box->bytes - data};
    MPI_Allreduce(MPI_IN_PLACE, sums, COUNT(sums), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%.0f MiB of data, %.1f MiB allowed, %.1f MiB of padding, %.1f MiB taken, %.0f MiB "
               "in all\n",
               sums[0] / MIB, sums[1] / MIB, sums[2] / MIB, grown / MIB, forward.bytes / MIB);
    if (ranks == 1) compare_with_ordinary_plan(&problem, forward.seconds);
    REQUIRE(before > sums[0]); /* so the measure does see the device's buffers */
    REQUIRE(grown + sums[2] <= sums[1]);
}

static int64_t line_points(void)
{
    return setting("TEST_POINTS", 1 << 24);
}

static int64_t cube_side(void)
{
    return setting("TEST_SIDE", 192);
}

START_TEST(a_complex_line)
{
    transform_within_the_allowance((wefft_problem){
        .precision = WEFFT_F32, .ndim = 1, .n = {line_points()}, .order = (wefft_order)_i});
}
END_TEST

START_TEST(a_real_cube)
{
    const int64_t n = cube_side();
    transform_within_the_allowance(
        (wefft_problem){.kind = WEFFT_R2C, .ndim = 3, .n = {n, n, n}, .order = (wefft_order)_i});
}
END_TEST

void add_tests(TCase *tests)
{
    const bool cyclic = line_points() % ((int64_t)ranks * ranks) == 0;
    const int orders = setting("TEST_EFFORT", 1) == 1 ? 1 : 2;
    if (line_points() > 0)
        tcase_add_loop_test(tests, a_complex_line, WEFFT_NATURAL, orders + (orders > 1 && cyclic));
    if (cube_side() > 0) tcase_add_loop_test(tests, a_real_cube, WEFFT_NATURAL, orders);
}
