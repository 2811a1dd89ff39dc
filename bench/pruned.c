/* Times real transforms that keep few modes, or that hold few points, or neither, forward plus
 * backward on one GPU. cuFFT transforms the whole grid, and both directions are checked against it.
 * Usage: pruned [SIDE] */
#include <cufft.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../src/tool/arrays.h"
#include "helpers.h"

enum { RUNS = 9, BURST = 4, MOST_STEPS = 16 };

/* ---- A round trip, by wefft if it has a plan and else by cuFFT ---- */

enum { GRID, SPECTRUM, RETURNED, ARRAYS };

struct trip {
    wefft_context *context;
    const wefft_problem *problem;
    wefft_plan *plan;
    cufftHandle cufft[2];
    size_t bytes[ARRAYS];
    void *device[ARRAYS], *host[ARRAYS];
};

static void open_trip(struct trip *trip)
{
    const bool single = trip->problem->precision == WEFFT_F32;
    const int n = (int)trip->problem->n[0];
    if (!trip->plan)
        insist(!cufftPlan3d(&trip->cufft[0], n, n, n, single ? CUFFT_R2C : CUFFT_D2Z) &&
                   !cufftPlan3d(&trip->cufft[1], n, n, n, single ? CUFFT_C2R : CUFFT_Z2D),
               "cuFFT cannot plan");
    for (int i = 0; i < ARRAYS; i++) {
        wefft_box box;
        check(wefft_problem_box(trip->problem, 1, 0, i == SPECTRUM ? WEFFT_OUTPUT : WEFFT_INPUT,
                                &box));
        trip->bytes[i] = box.bytes;
        trip->device[i] = array_create(trip->context, box.bytes, false);
        trip->host[i] = calloc(box.bytes, 1);
        insist(trip->device[i] && trip->host[i], "out of memory");
    }
}

static void close_trip(struct trip *trip)
{
    for (int i = 0; i < ARRAYS; i++) {
        array_destroy(trip->context, trip->device[i], false);
        free(trip->host[i]);
    }
    for (int i = 0; i < 2 && !trip->plan; i++)
        cufftDestroy(trip->cufft[i]);
    wefft_plan_destroy(trip->plan);
}

static void move(const struct trip *trip, int array, bool up)
{
    insist(
        array_move(trip->context, trip->device[array], trip->host[array], trip->bytes[array], up),
        "cannot move an array");
}

/* From the array `from` to the next. */
static void transform(const struct trip *trip, int from, double *step_seconds)
{
    void *src = trip->device[from], *dst = trip->device[from + 1];
    const cufftHandle plan = trip->cufft[from];
    if (trip->plan) {
        wefft_execution execution = {.direction = from == GRID ? WEFFT_FORWARD : WEFFT_BACKWARD};
        execution.step_seconds = step_seconds;
        arrays_assign(trip->context, src, dst, &execution);
        check(wefft_execute_with(trip->plan, &execution));
    } else if (trip->problem->precision == WEFFT_F32) {
        insist(!(from == GRID ? cufftExecR2C(plan, src, dst) : cufftExecC2R(plan, src, dst)),
               "cuFFT fails");
    } else {
        insist(!(from == GRID ? cufftExecD2Z(plan, src, dst) : cufftExecZ2D(plan, src, dst)),
               "cuFFT fails");
    }
}

static double median_seconds(const struct trip *trip)
{
    double times[RUNS];
    for (int run = 0; run < RUNS; run++) {
        const double start = MPI_Wtime();
        for (int i = 0; i < 2 * BURST; i++)
            transform(trip, i % 2, NULL);
        check(wefft_finish(trip->context));
        times[run] = (MPI_Wtime() - start) / BURST;
    }
    return median(times, RUNS);
}

static void print_steps(const struct trip *trip)
{
    for (int from = GRID; from <= SPECTRUM; from++) {
        const wefft_direction direction = from == GRID ? WEFFT_FORWARD : WEFFT_BACKWARD;
        const size_t count = wefft_plan_step_count(trip->plan, direction);
        double seconds[MOST_STEPS];
        insist(count <= MOST_STEPS, "too many steps");
        transform(trip, from, seconds);
        for (size_t i = 0; i < count; i++)
            printf("    %6.3f ms  %s\n", 1e3 * seconds[i],
                   wefft_plan_step_name(trip->plan, direction, i));
    }
}

/* ---- From what is held to the whole grid, in reals ---- */

static double get(const struct trip *trip, int array, int64_t place)
{
    const void *data = trip->host[array];
    return trip->problem->precision == WEFFT_F32 ? ((const float *)data)[place]
                                                 : ((const double *)data)[place];
}

static void set(const struct trip *trip, int array, int64_t place, double value)
{
    if (trip->problem->precision == WEFFT_F32)
        ((float *)trip->host[array])[place] = (float)value;
    else
        ((double *)trip->host[array])[place] = value;
}

/* Compares an array with the whole one, or copies it there and leaves zeros around it. Fewer modes
 * than n must be odd in number. Returns the relative L2 difference. */
static double match(const struct trip *part, const struct trip *whole, int array, bool copies)
{
    const bool spectral = array == SPECTRUM;
    const int64_t n = part->problem->n[0],
                  held = (spectral ? part->problem->modes : part->problem->points)[0];
    const int64_t row = spectral ? held / 2 * 2 + 2 : held,
                  whole_row = spectral ? n / 2 * 2 + 2 : n;
    double difference = 0, norm = 0;
    if (copies) memset(whole->host[array], 0, whole->bytes[array]);
    for (int64_t line = 0; line < held * held; line++) {
        int64_t index[2] = {line / held, line % held};
        for (int axis = 0; axis < 2; axis++)
            index[axis] += spectral && 2 * index[axis] > held ? n - held : 0;
        for (int64_t i = 0, first = (index[0] * n + index[1]) * whole_row; i < row; i++) {
            const double ours = get(part, array, line * row + i),
                         theirs = get(whole, array, first + i);
            if (copies) set(whole, array, first + i, ours);
            difference += (ours - theirs) * (ours - theirs);
            norm += theirs * theirs;
        }
    }
    return sqrt(difference / norm);
}

static double measure_difference(const struct trip *part, const struct trip *whole)
{
    const int64_t points = part->problem->points[0];
    uint64_t state = 1;
    double worst = 0;
    for (int64_t i = 0; i < points * points * points; i++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        set(part, GRID, i, (double)(state >> 11) * 0x1p-53 - 0.5);
    }
    for (int from = GRID; from <= SPECTRUM; from++) {
        match(part, whole, from, true);
        for (int i = 0; i < 2; i++) {
            move(i ? whole : part, from, true);
            transform(i ? whole : part, from, NULL);
            move(i ? whole : part, from + 1, false);
        }
        const double difference = match(part, whole, from + 1, false);
        worst = difference <= worst ? worst : difference;
    }
    return worst;
}

/* ---- Cases ---- */

static bool run_case(wefft_context *context, struct trip *whole, int64_t modes, int64_t points)
{
    wefft_problem problem = *whole->problem;
    const bool single = problem.precision == WEFFT_F32;
    for (int axis = 0; axis < 3; axis++) {
        problem.modes[axis] = modes;
        problem.points[axis] = points;
    }
    struct trip part = {.context = context, .problem = &problem};
    check(wefft_plan_create(context, &problem, &part.plan));
    open_trip(&part);
    const double difference = measure_difference(&part, whole);
    const double theirs = median_seconds(whole), ours = median_seconds(&part);
    const bool correct = difference < (single ? 1e-6 : 2e-15);
    printf("%s, %ld points, %ld modes, %s: %.3f ms, cuFFT %.3f: %.2f times as fast; difference "
           "%.0e, %s\n",
           single ? "single" : "double", (long)points, (long)modes,
           wefft_context_runtime(context) == WEFFT_CUDA ? "CUDA" : "OpenCL", 1e3 * ours,
           1e3 * theirs, theirs / ours, difference, correct ? "correct" : "WRONG");
    print_steps(&part);
    fflush(stdout);
    close_trip(&part);
    return correct;
}

int main(int argc, char **argv)
{
    wefft_context *contexts[2] = {NULL};
    bool correct = true;
    MPI_Init(&argc, &argv);
    const int64_t n = argc > 1 ? strtol(argv[1], NULL, 10) : 512;
    insist(n >= 4 && n <= 1024, "the side must be from 4 to 1024");
    for (wefft_runtime runtime = WEFFT_OPENCL; runtime <= WEFFT_CUDA; runtime++)
        check(arrays_open_context(runtime, &contexts[runtime]));
    printf("%s, %ld^3\n", wefft_context_device_name(contexts[WEFFT_OPENCL]), (long)n);
    for (wefft_precision precision = WEFFT_F64; precision <= WEFFT_F32; precision++) {
        const wefft_problem problem = {
            .kind = WEFFT_R2C, .precision = precision, .ndim = 3, .n = {n, n, n}};
        struct trip whole = {.context = contexts[WEFFT_CUDA], .problem = &problem};
        open_trip(&whole);
        for (int i = 0; i < 2; i++) {
            correct &= run_case(contexts[i], &whole, (n - 1) / 3 * 2 + 1, n);
            correct &= run_case(contexts[i], &whole, n, n / 2);
            correct &= run_case(contexts[i], &whole, n, n);
        }
        close_trip(&whole);
    }
    for (int i = 0; i < 2; i++)
        wefft_context_destroy(contexts[i]);
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
