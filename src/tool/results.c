#include "results.h"

#include <inttypes.h>
#include <math.h>

#include "../verify/definition.h"

/* The customary count, 5 N log2 N or half of that for reals, whatever the algorithm really does. */
static double gigaflops(const struct results *results)
{
    const wefft_problem *problem = results->problem;
    double n = 1; /* of one transform */
    for (int axis = 0; axis < problem->ndim; axis++)
        if (axis_sort(problem, axis) != WEFFT_AXIS_SKIP) n *= (double)problem->n[axis];
    const wefft_pointwise *pointwise = &results->request->pointwise;
    const int transforms = pointwise->function ? pointwise->inputs + pointwise->outputs : 1;
    return transforms * (problem->kind == WEFFT_C2C ? 5e-9 : 2.5e-9) * problem_points(problem) *
           log2(n) * (double)problem_arrays(problem) / results->transform.median;
}

static double copies(const struct results *results)
{
    return results->transform.median / results->copy.median;
}

/* The slowest route from rank 0. */
static const char *route_name(const struct results *results)
{
    wefft_route slowest = WEFFT_ROUTE_DIRECT, route = slowest;
    for (int rank = 1; rank < world_size(); rank++)
        if (wefft_context_route(results->context, rank, &route) == WEFFT_OK && route > slowest)
            slowest = route;
    return world_size() > 1 ? route_names[slowest] : "none";
}

static void print_lengths(const wefft_problem *problem, const char *between)
{
    for (int axis = 0; axis < problem->ndim; axis++)
        printf("%s%" PRId64, axis ? between : "", problem->n[axis]);
}

static void print_held(const wefft_problem *problem, wefft_side side, const char *between)
{
    for (int axis = 0; axis < problem->ndim; axis++)
        printf("%s%" PRId64, axis ? between : "", axis_held(problem, side, axis));
}

static void print_sorts(const wefft_problem *problem, const char *between)
{
    for (int axis = 0; axis < problem->ndim; axis++)
        printf("%s%s", axis ? between : "",
               axis_names[axis_sort(problem, axis) - WEFFT_AXIS_FOURIER]);
}

/* Those of the r2r axes, between `before` and `after`; nothing if there are none. */
static void print_r2r_kinds(const wefft_problem *problem, const char *before, const char *between,
                            const char *after)
{
    int count = 0;
    for (int axis = 0; axis < problem->ndim; axis++)
        if (axis_sort(problem, axis) == WEFFT_AXIS_R2R)
            printf("%s%s", count++ ? between : before, r2r_names[problem->r2r[axis]]);
    if (count > 0) fputs(after, stdout);
}

/* The problem's switches, and then the benchmark's. */
enum { FLAGS = 6 };

static const struct {
    const char *key, *words;
} flag_names[FLAGS] = {{"in_place", "in place"}, {"low_memory", "low memory"},
                       {"twiddle", "twiddled"},  {"single_wire", "single wire"},
                       {"measure", "measured"},  {"reachable", "in reachable buffers"}};

static bool flag_is_set(const struct results *results, int flag)
{
    const wefft_problem *problem = results->problem;
    const bool flags[FLAGS] = {problem->in_place, problem->low_memory,
                               problem->twiddle,  problem->single_wire,
                               problem->measure,  results->request->reachable};
    return flags[flag];
}

static void print_outer_batch(const wefft_problem *problem, const char *between)
{
    for (int outer = 0; outer < WEFFT_MAX_OUTER; outer++)
        printf("%s%" PRId64, outer ? between : "", at_least_1(problem->outer_batch[outer]));
}

static void print_arrays(const struct results *results)
{
    const wefft_problem *problem = results->problem;
    printf("arrays     batch %" PRId64 ", outer batch ", at_least_1(problem->batch));
    print_outer_batch(problem, "x");
    printf(", tuple %" PRId64 ", %s to %s, grid %dx%d, scale %g%s", at_least_1(problem->tuple),
           format_names[problem_format(problem, WEFFT_INPUT)],
           format_names[problem_format(problem, WEFFT_OUTPUT)], problem->grid[0], problem->grid[1],
           problem->forward_scale, problem->in_place ? "" : ", out of place");
    for (int flag = 0; flag < FLAGS; flag++)
        if (flag_is_set(results, flag)) printf(", %s", flag_names[flag].words);
    putchar('\n');
}

void results_print(const struct results *results)
{
    const wefft_problem *problem = results->problem;
    const wefft_pointwise *pointwise = &results->request->pointwise;
    const struct timing *time = &results->transform;
    printf("problem    %s ", kind_names[problem->kind]);
    print_lengths(problem, "x");
    print_r2r_kinds(problem, " ", ",", "");
    printf(", %s, %s order, %s\n", precision_names[problem->precision], order_names[problem->order],
           results->direction == WEFFT_FORWARD ? "forward" : "backward");
    if (pointwise->function)
        printf("operator   %s, fields %d to %d\n", operator_names[results->request->standard],
               pointwise->inputs, pointwise->outputs);
    printf("axes       ");
    print_sorts(problem, ",");
    printf("; points ");
    print_held(problem, WEFFT_INPUT, "x");
    printf("; modes ");
    print_held(problem, WEFFT_OUTPUT, "x");
    putchar('\n');
    print_arrays(results);
    printf("device     %s%s\n", wefft_context_device_name(results->context),
           results->request->runtime == WEFFT_CUDA ? ", under CUDA" : "");
    printf("ranks      %d; slowest route: %s\n", world_size(), route_name(results));
    printf("planning   %.3f s\n", results->plan_seconds);
    printf("workspace  %.1f MiB on a rank\n", (double)results->workspace / (1 << 20));
    printf("time       %.3f ms (median of %d; %.3f to %.3f)\n", 1e3 * time->median, time->runs,
           1e3 * time->least, 1e3 * time->most);
    printf("speed      %.2f copies", copies(results));
    if (problem_transforms(problem)) printf(", %.1f GFLOP/s", gigaflops(results));
    if (pointwise->function)
        printf("\nerror      %.1e beside separate transforms", results->difference);
    else
        printf("\nerror      %.1e on samples, %.1e after a round trip", results->sample_error,
               results->round_trip_error);
    printf(": %s\n", results->correct ? "correct" : "WRONG");
    printf("steps of rank 0, waiting after each:\n");
    for (size_t step = 0; step < wefft_plan_step_count(results->plan, results->direction); step++)
        printf("  %9.3f ms  %s\n", 1e3 * results->step_seconds[step],
               wefft_plan_step_name(results->plan, results->direction, step));
}

static void print_json_text(const char *key, const char *text)
{
    printf("\"%s\": \"", key);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        printf(*c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    printf("\", ");
}

static void print_json_number(const char *key, double number)
{
    if (isfinite(number))
        printf("\"%s\": %.6g, ", key, number);
    else
        printf("\"%s\": null, ", key);
}

void results_print_json(const struct results *results)
{
    const wefft_problem *problem = results->problem;
    printf("{\"n\": [");
    print_lengths(problem, ", ");
    printf("], \"batch\": %" PRId64 ", \"outer_batch\": [", at_least_1(problem->batch));
    print_outer_batch(problem, ", ");
    printf("], \"tuple\": %" PRId64 ", \"grid\": [%d, %d], ", at_least_1(problem->tuple),
           problem->grid[0], problem->grid[1]);
    print_json_text("kind", kind_names[problem->kind]);
    print_r2r_kinds(problem, "\"r2r\": [\"", "\", \"", "\"], ");
    printf("\"axes\": [\"");
    print_sorts(problem, "\", \"");
    printf("\"], \"points\": [");
    print_held(problem, WEFFT_INPUT, ", ");
    printf("], \"modes\": [");
    print_held(problem, WEFFT_OUTPUT, ", ");
    printf("], ");
    print_json_text("precision", precision_names[problem->precision]);
    print_json_text("order", order_names[problem->order]);
    print_json_text("input_format", format_names[problem_format(problem, WEFFT_INPUT)]);
    print_json_text("output_format", format_names[problem_format(problem, WEFFT_OUTPUT)]);
    print_json_number("scale", problem->forward_scale);
    print_json_text("direction", results->direction == WEFFT_FORWARD ? "forward" : "backward");
    print_json_text("runtime", runtime_names[results->request->runtime]);
    print_json_text("device", wefft_context_device_name(results->context));
    print_json_text("route", route_name(results));
    for (int flag = 0; flag < FLAGS; flag++)
        printf("\"%s\": %s, ", flag_names[flag].key, flag_is_set(results, flag) ? "true" : "false");
    printf("\"ranks\": %d, \"runs\": %d, \"workspace_bytes\": %" PRIu64 ", ", world_size(),
           results->transform.runs, results->workspace);
    print_json_number("plan_seconds", results->plan_seconds);
    print_json_number("seconds", results->transform.median);
    print_json_number("least_seconds", results->transform.least);
    print_json_number("most_seconds", results->transform.most);
    print_json_number("copy_seconds", results->copy.median);
    print_json_number("copies", copies(results));
    print_json_number("gflops", gigaflops(results));
    if (results->request->pointwise.function) {
        print_json_text("operator", operator_names[results->request->standard]);
        print_json_number("difference", results->difference);
    } else {
        print_json_number("sample_error", results->sample_error);
        print_json_number("round_trip_error", results->round_trip_error);
    }
    printf("\"correct\": %s, \"steps\": [", results->correct ? "true" : "false");
    for (size_t step = 0; step < wefft_plan_step_count(results->plan, results->direction); step++) {
        printf(step ? ", {" : "{");
        print_json_text("name", wefft_plan_step_name(results->plan, results->direction, step));
        printf("\"seconds\": %.6g}", results->step_seconds[step]);
    }
    printf("]}\n");
}
