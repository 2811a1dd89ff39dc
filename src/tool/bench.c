/* wefft bench: time a plan on random data, beside a device copy of the same array. */
#include <math.h>
#include <stdlib.h>

#include "../verify/definition.h"
#include "arrays.h"
#include "data.h"
#include "results.h"
#include "separate.h"

enum { LEAST_RUNS = 5, MOST_RUNS = 101, LONGEST_BURST = 16 };

struct bench {
    wefft_context *context;
    wefft_problem problem;
    wefft_plan *plan;
    struct results results;
    struct signal side[2]; /* by wefft_side */
    struct signal returned;
    void *buffer[2];  /* in place, the second keeps the data that each burst starts from */
    void *table;      /* of a convolution */
    double last_word; /* when the user last heard of any progress */
};

static void progress(struct bench *bench, const char *activity, int done, int all)
{
    const double patience = 3;
    if (world_rank() != 0 || MPI_Wtime() < bench->last_word + patience) return;
    bench->last_word = MPI_Wtime();
    fprintf(stderr, all ? "wefft: %s, %d of %d\n" : "wefft: %s\n", activity, done, all);
}

static const wefft_pointwise *function_of(const struct bench *bench)
{
    const wefft_pointwise *pointwise = &bench->results.request->pointwise;
    return pointwise->function ? pointwise : NULL;
}

static void *buffer_of(const struct bench *bench, wefft_side side)
{
    return bench->buffer[bench->problem.in_place ? 0 : side];
}

static bool transform(struct bench *bench, wefft_direction direction, double *step_seconds)
{
    const bool forward = direction == WEFFT_FORWARD;
    wefft_execution execution = {.direction = direction};
    arrays_assign(bench->context, buffer_of(bench, forward ? WEFFT_INPUT : WEFFT_OUTPUT),
                  buffer_of(bench, forward ? WEFFT_OUTPUT : WEFFT_INPUT), &execution);
    arrays_assign_table(bench->context, bench->table, &execution);
    execution.step_seconds = step_seconds;
    return succeeded(wefft_execute_with(bench->plan, &execution));
}

static bool move(struct bench *bench, wefft_side side, struct signal *signal, bool up)
{
    return all_require(
        array_move(bench->context, buffer_of(bench, side), signal->data, signal->box.bytes, up),
        "cannot move the data between the host and the device");
}

static bool run_transform(struct bench *bench)
{
    return transform(bench, bench->results.direction, NULL);
}

static bool copy_to(struct bench *bench, int buffer)
{
    const size_t in = bench->side[WEFFT_INPUT].box.bytes, out = bench->side[WEFFT_OUTPUT].box.bytes;
    return all_require(array_copy(bench->context, bench->buffer[!buffer], bench->buffer[buffer],
                                  in < out ? in : out),
                       "cannot copy on the device");
}

static bool run_copy(struct bench *bench)
{
    return copy_to(bench, 1);
}

/* Real transforms do not keep the norm. Repeated in place without fresh data, they would end up
 * timing subnormal numbers, zeros or NaN. */
static bool time_burst(struct bench *bench, bool (*run)(struct bench *), int burst, double *seconds)
{
    if (bench->problem.in_place && !copy_to(bench, 0)) return false;
    if (!succeeded(wefft_finish(bench->context))) return false;
    const double start = MPI_Wtime();
    for (int i = 0; i < burst; i++)
        if (!run(bench)) return false;
    if (!succeeded(wefft_finish(bench->context))) return false;
    *seconds = (MPI_Wtime() - start) / burst;
    MPI_Allreduce(MPI_IN_PLACE, seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return true;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Short runs are timed in bursts of some milliseconds, so that the wait for the device is not what
 * is measured. */
static bool measure(struct bench *bench, bool (*run)(struct bench *), int runs,
                    struct timing *timing)
{
    double first = 0;
    if (!run(bench) || !time_burst(bench, run, 1, &first)) return false;
    const bool feeds_back = bench->problem.in_place && function_of(bench); /* and would blow up */
    const int burst = feeds_back ? 1 : (int)fmin(LONGEST_BURST, ceil(5e-3 / first));
    if (runs == 0) runs = (int)fmax(LEAST_RUNS, fmin(MOST_RUNS, 1 / (first * burst)));
    double *times = calloc((size_t)runs, sizeof *times);
    bool well = all_require(times != NULL, "out of memory") && times;
    for (int i = 0; i < runs && well; i++) {
        progress(bench, "timing", i + 1, runs);
        well = time_burst(bench, run, burst, &times[i]);
    }
    if (well) {
        qsort(times, (size_t)runs, sizeof *times, compare_times);
        *timing = (struct timing){times[runs / 2], times[0], times[runs - 1], runs};
    }
    free(times);
    return well;
}

static bool allocate(struct bench *bench)
{
    const struct request *request = bench->results.request;
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        struct signal *signal = &bench->side[side];
        signal->problem = &bench->problem;
        signal->side = !function_of(bench)                      ? side
                       : request->pointwise.side == WEFFT_INPUT ? WEFFT_OUTPUT
                                                                : WEFFT_INPUT;
        signal->format = problem_format(&bench->problem, signal->side);
        wefft_plan_box(bench->plan, side, &signal->box);
        signal->data = malloc(signal->box.bytes);
        bench->buffer[side] = array_create(bench->context, signal->box.bytes, request->reachable);
        if (request->reachable && !bench->buffer[side]) return !complain(wefft_error_message());
        if (!all_require(signal->data && bench->buffer[side], "out of memory")) return false;
    }
    bench->returned = bench->side[WEFFT_INPUT];
    bench->returned.data = malloc(function_of(bench) ? 1 : bench->returned.box.bytes);
    bench->results.step_seconds =
        calloc(wefft_plan_step_count(bench->plan, bench->results.direction) + 1, sizeof(double));
    return all_require(bench->returned.data && bench->results.step_seconds, "out of memory");
}

/* Then a round trip does not give the input back, and the way back has samples of its own. */
static bool drops_modes(const wefft_problem *problem)
{
    for (int axis = 0; axis < problem->ndim; axis++)
        if (axis_held(problem, WEFFT_OUTPUT, axis) < problem->n[axis]) return true;
    return false;
}

static bool make_table(struct bench *bench)
{
    struct signal table = {&bench->problem, WEFFT_OUTPUT, WEFFT_INTERLEAVED, .data = NULL};
    wefft_operator_box(bench->plan, &table.box);
    table.data = malloc(table.box.bytes);
    bench->table = array_create(bench->context, table.box.bytes, false);
    if (table.data) separate_fill_table(&table);
    const bool made = table.data && bench->table &&
                      array_move(bench->context, bench->table, table.data, table.box.bytes, true);
    free(table.data);
    return all_require(made, "out of memory");
}

/* The bound for any length. Two transforms, and a handful of samples, stay within it too. */
static double bound_of(const wefft_problem *problem)
{
    return problem->precision == WEFFT_F32 || problem->single_wire ? 1e-6 : 2e-15;
}

/* Both the operator and the long way round, so their difference has twice the room. */
static bool check_operator(struct bench *bench)
{
    struct results *results = &bench->results;
    const enum standard_operator which = results->request->standard;
    struct signal *src = &bench->side[WEFFT_INPUT], *dst = &bench->side[WEFFT_OUTPUT];
    if ((which == OPERATOR_CONVOLUTION && !make_table(bench)) ||
        !move(bench, WEFFT_INPUT, src, true) || !transform(bench, WEFFT_FORWARD, NULL) ||
        !move(bench, WEFFT_OUTPUT, dst, false))
        return false;
    progress(bench, "checking the result", 0, 0);
    if (!separate_difference(bench->context, which, src, dst, &results->difference)) return false;
    results->correct = results->difference <= 2 * bound_of(&bench->problem);
    return true;
}

static bool check_transforms(struct bench *bench)
{
    struct results *results = &bench->results;
    const wefft_problem *problem = &bench->problem;
    struct signal *input = &bench->side[WEFFT_INPUT], *output = &bench->side[WEFFT_OUTPUT];
    if (!move(bench, WEFFT_INPUT, input, true) || !transform(bench, WEFFT_FORWARD, NULL) ||
        !move(bench, WEFFT_OUTPUT, output, false) || !transform(bench, WEFFT_BACKWARD, NULL) ||
        !move(bench, WEFFT_INPUT, &bench->returned, false))
        return false;
    progress(bench, "checking the result", 0, 0);
    results->sample_error = signal_sample_error(input, output);
    results->round_trip_error = drops_modes(problem)
                                    ? signal_sample_error(output, &bench->returned)
                                    : signal_round_trip_error(input, &bench->returned);
    const double bound = bound_of(problem);
    results->correct = results->sample_error <= bound && results->round_trip_error <= bound;
    return true;
}

/* Leaves the input on the device. */
static bool check(struct bench *bench)
{
    struct signal *input = &bench->side[WEFFT_INPUT];
    progress(bench, "making the data", 0, 0);
    signal_randomise(input);
    return (function_of(bench) ? check_operator : check_transforms)(bench) &&
           move(bench, WEFFT_INPUT, input, true) && (!bench->problem.in_place || copy_to(bench, 1));
}

static bool make_plan(struct bench *bench)
{
    /* Scaled like this, a burst of transforms in place cannot overflow. */
    wefft_problem *problem = &bench->problem;
    if (!function_of(bench))
        problem->forward_scale = problem->backward_scale = 1 / sqrt(fmax(1, problem_gain(problem)));
    const double start = MPI_Wtime();
    if (!succeeded(request_plan(bench->context, bench->results.request, problem, &bench->plan)))
        return false;
    bench->results.plan_seconds = MPI_Wtime() - start;
    bench->results.plan = bench->plan;
    bench->results.problem = problem;
    wefft_plan_grid(bench->plan, problem->grid);
    bench->results.workspace = wefft_plan_workspace_bytes(bench->plan);
    MPI_Allreduce(MPI_IN_PLACE, &bench->results.workspace, 1, MPI_UINT64_T, MPI_MAX,
                  MPI_COMM_WORLD);
    return true;
}

static void release(struct bench *bench)
{
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        array_destroy(bench->context, bench->buffer[side], bench->results.request->reachable);
        free(bench->side[side].data);
    }
    array_destroy(bench->context, bench->table, false);
    free(bench->returned.data);
    free(bench->results.step_seconds);
    wefft_plan_destroy(bench->plan);
}

/* Release the benchmark even if this fails. */
static bool run_all(wefft_context *context, const struct request *request, struct bench *bench)
{
    struct results *results = &bench->results;
    *bench =
        (struct bench){.context = context, .problem = request->problem, .last_word = MPI_Wtime()};
    *results = (struct results){.request = request,
                                .context = context,
                                .direction = request->backward ? WEFFT_BACKWARD : WEFFT_FORWARD};
    return make_plan(bench) && allocate(bench) && check(bench) &&
           measure(bench, run_transform, request->repeats, &results->transform) &&
           transform(bench, results->direction, results->step_seconds) &&
           measure(bench, run_copy, LEAST_RUNS + 2, &results->copy);
}

bool bench_quietly(wefft_context *context, const struct request *request, struct results *results)
{
    struct bench bench;
    const bool measured = run_all(context, request, &bench);
    *results = (struct results){.transform = bench.results.transform,
                                .copy = bench.results.copy,
                                .sample_error = bench.results.sample_error,
                                .round_trip_error = bench.results.round_trip_error,
                                .correct = bench.results.correct};
    release(&bench);
    return measured;
}

int bench_run(wefft_context *context, const struct request *request)
{
    struct bench bench;
    const bool measured = run_all(context, request, &bench);
    if (measured && world_rank() == 0)
        (request->json ? results_print_json : results_print)(&bench.results);
    release(&bench);
    return measured && bench.results.correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
