#include "operators.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SUMS = 2, MAXIMA = 1, VISITS = 7 }; /* the last is a buffer */

/* A point's entry is spread over two tables: e and 3e in one of reals, and -ie in a complex one. */
enum { TABLES = 2 };

/* values[0] to [2] weigh the product, the table and the loads. */
static const char source[] =
    "wefft_real weight(const wefft_access *at) {\n"
    "    long lot = 3 * at->batch + 5 * at->member + 2 * at->field;\n"
    "    for (int k = 0; k < 8; k++) lot += (k + 1) * (at->index[k] + 2 * at->wavenumber[k]);\n"
    "    return 1 + (wefft_real)(lot % 7) / 16;\n"
    "}\n"
    "wefft_complex load(const wefft_access *at) {\n"
    "    return at->values[2] * weight(at) * wefft_load_field(at, at->field % "
    "(int)at->values[3]);\n"
    "}\n"
    "void store(const wefft_access *at, wefft_complex z) {\n"
    "    const long field = (int)at->values[15] - 1 - at->field;\n"
    "    if (field >= 0) wefft_store_field(at, field, weight(at) * z);\n"
    "}\n"
    "wefft_real load_real(const wefft_access *at) { return load(at).x; }\n"
    "void store_real(const wefft_access *at, wefft_real x) { store(at, WEFFT_COMPLEX(x, 0)); }\n"
    "#ifdef WEFFT_INPUTS\n"
    "void mix(const wefft_access *at, const wefft_complex *in, wefft_complex *out,\n"
    "         const wefft_real *pair, const wefft_complex *z) {\n"
    "    const wefft_real entry = pair[1] - pair[0] + z->y;\n"
    "    for (int o = 0; o < WEFFT_OUTPUTS; o++) {\n"
    "        const wefft_complex a = in[o % WEFFT_INPUTS], b = in[(o + 1) % WEFFT_INPUTS];\n"
    "        out[o] = WEFFT_COMPLEX(at->values[1] * entry, 0) + at->values[0] * b.x * a;\n"
    "        for (int f = 0; f < WEFFT_INPUTS; f++) out[o] += (wefft_real)(1 + (f + o) % 3) * "
    "in[f];\n"
    "        out[o] *= weight(at);\n"
    "    }\n"
    "    if (at->batch + at->member == 0) ((WEFFT_GLOBAL int *)at->buffers[7])[at->offset]++;\n"
    "    wefft_report_sum(at, 0, 1);\n"
    "    wefft_report_sum(at, 1, in[0].x < 0 ? -in[0].x : in[0].x);\n"
    "    wefft_report_max(at, 0, in[WEFFT_INPUTS - 1].x);\n"
    "}\n"
    "void mix_real(const wefft_access *at, const wefft_real *in, wefft_real *out,\n"
    "              const wefft_real *pair, const wefft_complex *z) {\n"
    "    wefft_complex from[WEFFT_INPUTS], to[WEFFT_OUTPUTS];\n"
    "    for (int f = 0; f < WEFFT_INPUTS; f++) from[f] = WEFFT_COMPLEX(in[f], 0);\n"
    "    mix(at, from, to, pair, z);\n"
    "    for (int o = 0; o < WEFFT_OUTPUTS; o++) out[o] = to[o].x;\n"
    "}\n"
    "#endif\n";

static wefft_side outer_side(const wefft_pointwise *pointwise)
{
    return pointwise->side == WEFFT_INPUT ? WEFFT_OUTPUT : WEFFT_INPUT;
}

static wefft_direction way_there(const wefft_pointwise *pointwise)
{
    return pointwise->side == WEFFT_INPUT ? WEFFT_BACKWARD : WEFFT_FORWARD;
}

void add_test_function(wefft_problem *problem, wefft_pointwise *pointwise, bool callbacks)
{
    const bool real = side_is_real(problem, outer_side(pointwise));
    pointwise->source = source;
    pointwise->function = side_is_real(problem, pointwise->side) ? "mix_real" : "mix";
    pointwise->tables[0] = WEFFT_TABLE_REAL;
    pointwise->components[0] = 2;
    pointwise->tables[1] = WEFFT_TABLE_COMPLEX;
    pointwise->maxima = pointwise->sums ? MAXIMA : 0;
    pointwise->sums = pointwise->sums ? SUMS : 0;
    problem->callback_source = callbacks ? source : NULL;
    problem->forward_load = problem->backward_load = NULL;
    problem->forward_store = problem->backward_store = NULL;
    if (!callbacks) return;
    *(toss() ? &problem->forward_load : &problem->backward_load) = real ? "load_real" : "load";
    *(toss() ? &problem->forward_store : &problem->backward_store) = real ? "store_real" : "store";
}

/* ---- The reference ---- */

struct operator_trial {
    struct trial trial;
    wefft_pointwise pointwise; /* with its defaults */
    wefft_problem ends[2];     /* that would have the operator's `src` and `dst` for a side */
    double values[WEFFT_MAX_VALUES];
    long double reports[SUMS + MAXIMA], typical; /* size of a value in the middle */
};

/* The fields are the fastest batch axis. */
static wefft_problem with_fields(wefft_problem problem, wefft_side side, int fields)
{
    for (int outer = WEFFT_MAX_OUTER - 1; outer >= 0; outer--)
        problem.outer_batch[outer] = outer ? problem.outer_batch[outer - 1] : problem.batch;
    problem.batch = fields;
    problem.input_box = problem.output_box =
        side == WEFFT_INPUT ? problem.input_box : problem.output_box;
    return problem;
}

/* As in the source, for a value of one field. */
static long double weight(const wefft_problem *problem, wefft_side side, int64_t number, int field)
{
    int64_t lot = 5 * (number % at_least_1(problem->tuple)) + 2 * (int64_t)field;
    number /= at_least_1(problem->tuple);
    for (int axis = problem->ndim - 1; axis >= 0; axis--) {
        const int64_t length = side_length(problem, side, axis), index = number % length;
        const int64_t period = side_period(problem, side, axis);
        lot += (axis + 1) * (3 * index - 2 * (2 * index > period ? period : 0));
        number /= length;
    }
    return 1 + (long double)((lot + 3 * number) % 7) / 16;
}

static float table_entry(int64_t point)
{
    return (float)(scramble((uint64_t)point) % 1024) / 1024 - 0.5F;
}

/* Where a value of one field is among those of so many. */
static int64_t among(const wefft_problem *problem, wefft_side side, int64_t number, int field,
                     int fields)
{
    const int64_t each = reference_count(problem, side) / batch_count(problem);
    return (number / each * fields + field) * each + number % each;
}

static exact *field_in_the_middle(const struct operator_trial *test, int field, uint64_t seed)
{
    const wefft_problem *problem = test->trial.problem;
    const wefft_side side = outer_side(&test->pointwise);
    const int64_t count = reference_count(problem, side);
    const int held = test->pointwise.src_fields;
    exact *input = allocate((size_t)count * sizeof *input);
    for (int64_t i = 0; i < count; i++)
        input[i] =
            reference_input(problem, side, among(problem, side, i, field % held, held), seed) *
            (problem->callback_source ? test->values[2] * weight(problem, side, i, field) : 1);
    exact *middle = reference_transform(problem, way_there(&test->pointwise), input);
    free(input);
    return middle;
}

static exact *mix(const struct operator_trial *test, exact *const *in, int output)
{
    const wefft_problem *problem = test->trial.problem;
    const int inputs = test->pointwise.inputs;
    const int64_t count = reference_count(problem, test->pointwise.side);
    exact *out = allocate((size_t)count * sizeof *out);
    for (int64_t i = 0; i < count; i++) {
        const int64_t point = i % (count / batch_count(problem)) / at_least_1(problem->tuple);
        out[i] = (long double)test->values[1] * table_entry(point) +
                 test->values[0] * creall(in[(output + 1) % inputs][i]) * in[output % inputs][i];
        for (int field = 0; field < inputs; field++)
            out[i] += (1 + (field + output) % 3) * in[field][i];
        out[i] *= weight(problem, test->pointwise.side, i, 0);
    }
    return out;
}

/* Also chooses values that give all terms of the function about the same size. */
static void find_reports(struct operator_trial *test, exact *const *in)
{
    const int64_t count = reference_count(test->trial.problem, test->pointwise.side);
    long double *reports = test->reports;
    reports[0] = (long double)count;
    reports[2] = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        reports[1] += fabsl(creall(in[0][i]));
        reports[2] = fmaxl(reports[2], creall(in[test->pointwise.inputs - 1][i]));
        test->typical += cabsl(in[0][i]) / (long double)count;
    }
    test->values[1] = ldexp(1, test->typical > 0 ? ilogbl(test->typical) : 0);
    test->values[0] = 0.25 / test->values[1];
}

/* The whole of `dst`. */
static exact *find_wanted(struct operator_trial *test, uint64_t seed)
{
    const wefft_problem *problem = test->trial.problem;
    const wefft_pointwise *pointwise = &test->pointwise;
    const wefft_side side = outer_side(pointwise);
    const int64_t count = reference_count(problem, side);
    const int held = pointwise->dst_fields;
    exact *in[WEFFT_MAX_FIELDS] = {0}, *wanted = allocate((size_t)(count * held) * sizeof *wanted);
    for (int field = 0; field == 0 || field < pointwise->inputs; field++)
        in[field] = field_in_the_middle(test, field, seed);
    find_reports(test, in);
    for (int field = 0; field < held; field++) {
        exact *out = mix(test, in, field);
        exact *back = reference_transform(problem, -way_there(pointwise), out);
        for (int64_t i = 0; i < count; i++)
            if (problem->callback_source)
                wanted[among(problem, side, i, held - 1 - field, held)] =
                    back[i] * weight(problem, side, i, field);
            else
                wanted[among(problem, side, i, field, held)] = back[i];
        free(out);
        free(back);
    }
    for (int field = 0; field < pointwise->inputs; field++)
        free(in[field]);
    return wanted;
}

/* ---- The table, and the count of visits beside it ---- */

struct table {
    const wefft_problem *problem;
    wefft_side side;
    wefft_box box;
    size_t bytes, table_bytes; /* of the visits, and of either table */
    void *entries[TABLES];
    int32_t *visits, *expected;
};

/* The digits of a 1D box count dropped modes too, and may pass the end. Gives -1 for those. */
static int64_t point_at(const struct table *table, int64_t number)
{
    const wefft_problem *problem = table->problem;
    if (table->box.ndim == problem->ndim) return number;
    const int64_t n = problem->n[0], length = side_length(problem, table->side, 0);
    if (table->side == WEFFT_INPUT || problem->kind != WEFFT_C2C ||
        axis_sort(problem, 0) != WEFFT_AXIS_FOURIER)
        return number < length ? number : -1;
    if (2 * number <= length) return number < length ? number : -1;
    return number < n && 2 * (number - n + length) > length ? number - n + length : -1;
}

static void set_real(const struct table *table, int which, int64_t place, float value)
{
    if (table->problem->precision == WEFFT_F64)
        ((double *)table->entries[which])[place] = value;
    else
        ((float *)table->entries[which])[place] = value;
}

static void fill_entry(void *state, int64_t number, int64_t place)
{
    const struct table *table = state;
    const int64_t point = point_at(table, number);
    const float entry = point < 0 ? NAN : table_entry(point);
    set_real(table, 0, place, entry);
    set_real(table, 0, place + table->box.batch_stride, 3 * entry);
    set_real(table, 1, 2 * place + 1, -entry);
    table->expected[place] = point >= 0;
}

static struct table table_of(const struct operator_trial *test)
{
    const wefft_problem *problem = test->trial.problem;
    struct table table = {problem, test->pointwise.side, .bytes = 0};
    REQUIRE_OK(wefft_operator_box(test->trial.plan, &table.box));
    const size_t points = (size_t)table.box.batch_stride;
    table.bytes = points * sizeof *table.visits;
    table.table_bytes = 2 * points * (problem->precision == WEFFT_F64 ? 8 : 4);
    REQUIRE(table.box.bytes == table.table_bytes / (side_is_real(problem, table.side) ? 2 : 1));
    for (int i = 0; i < TABLES; i++)
        table.entries[i] = allocate(table.table_bytes);
    table.visits = allocate(table.bytes);
    table.expected = allocate(table.bytes);
    wefft_problem single = *problem;
    single.batch = single.tuple = 0;
    memset(single.outer_batch, 0, sizeof single.outer_batch);
    box_walk(&single, table.side, &table.box, fill_entry, &table);
    return table;
}

/* Beside host arrays, the table may still be on the device. */
static void execute(const struct operator_trial *test, struct table *table, struct array *src,
                    struct array *dst)
{
    wefft_execution execution = {.direction = WEFFT_FORWARD};
    const bool on_host = test->trial.memory >= ON_HOST;
    memcpy(execution.values, test->values, sizeof test->values);
    if (on_host) execution.host_buffers[VISITS] = table->visits;
    if (!on_host) execution.buffers[VISITS] = buffer_with(context, table->visits, table->bytes);
    execution.host_buffer_bytes[VISITS] = table->bytes;
    const bool tables_on_host = on_host && toss();
    for (int i = 0; i < TABLES; i++) {
        execution.host_table_bytes[i] = table->table_bytes;
        if (tables_on_host)
            execution.host_tables[i] = table->entries[i];
        else
            execution.tables[i] = buffer_with(context, table->entries[i], table->table_bytes);
    }
    trial_execute(&test->trial, execution, src, dst);
    if (!on_host) read_buffer(context, execution.buffers[VISITS], table->visits, table->bytes);
    if (!on_host) free_buffer(execution.buffers[VISITS]);
    for (int i = 0; i < TABLES && !tables_on_host; i++)
        free_buffer(execution.tables[i]);
}

/* ---- Trials ---- */

static const char *describe(const struct operator_trial *test)
{
    static char text[1500];
    const wefft_problem *problem = test->trial.problem;
    FILE *stream = fmemopen(text, sizeof text - 1, "w");
    fprintf(stream,
            "memory %d, formats %d %d, r2r %d, boxes %d, callbacks %d: ", test->trial.memory,
            problem->input_format, problem->output_format, problem->r2r[0], !!test->ends->input_box,
            !!problem->callback_source);
    wefft_operator_describe(problem, &test->pointwise, &(wefft_machine){.ranks = ranks}, stream);
    fclose(stream);
    text[strcspn(text, "\n")] = '\0';
    return text;
}

/* Each transform keeps to its bound. The function rounds too, and its product doubles the error
 * that reaches it. */
static double bound_of(const wefft_problem *problem)
{
    const double plain = problem->precision == WEFFT_F32 ? 5e-7 : 1e-15;
    return 3 * fmax(plain, reference_bound(problem, WEFFT_FORWARD));
}

static void check_reports(const struct operator_trial *test, const char *name)
{
    const long double *wanted = test->reports, bound = bound_of(test->trial.problem);
    double got[SUMS + MAXIMA];
    REQUIRE_OK(wefft_operator_results(test->trial.plan, got, got + SUMS));
    if (test->pointwise.sums == 0) return;
    require(got[0] == wanted[0] && fabsl(got[1] - wanted[1]) <= bound * wanted[0] * test->typical &&
                fabsl(got[2] - wanted[2]) <= 4 * bound * (test->typical + fabsl(wanted[2])),
            "%s: it reports %.17g, %.17g and %.17g for %.17Lg, %.17Lg and %.17Lg", name, got[0],
            got[1], got[2], wanted[0], wanted[1], wanted[2]);
}

static struct operator_trial open_trial(const wefft_problem *problem, wefft_pointwise pointwise,
                                        enum placement memory)
{
    struct operator_trial test = {.trial = {MPI_COMM_WORLD, context, problem, NULL, memory}};
    const wefft_status status =
        wefft_operator_create(context, problem, &pointwise, &test.trial.plan);
    require(status == WEFFT_OK, "%s", wefft_error_message());
    pointwise.inputs = (int)at_least_1(pointwise.inputs);
    pointwise.outputs = (int)at_least_1(pointwise.outputs);
    if (!pointwise.src_fields) pointwise.src_fields = pointwise.inputs;
    if (!pointwise.dst_fields) pointwise.dst_fields = pointwise.outputs;
    test.pointwise = pointwise;
    test.ends[WEFFT_INPUT] = with_fields(*problem, outer_side(&pointwise), pointwise.src_fields);
    test.ends[WEFFT_OUTPUT] = with_fields(*problem, outer_side(&pointwise), pointwise.dst_fields);
    test.values[2] = -1.5;
    test.values[3] = pointwise.src_fields;
    test.values[WEFFT_MAX_VALUES - 1] = pointwise.dst_fields;
    return test;
}

void verify_operator_in(const wefft_problem *problem, const wefft_pointwise *pointwise,
                        enum placement memory)
{
    struct operator_trial test = open_trial(problem, *pointwise, memory);
    struct table table = table_of(&test);
    struct array ends[2];
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        wefft_box box;
        REQUIRE_OK(wefft_plan_box(test.trial.plan, side, &box));
        ends[side] = array_of(&test.ends[side], outer_side(pointwise), box);
    }
    struct array *src = &ends[WEFFT_INPUT], *dst = &ends[WEFFT_OUTPUT];
    array_fill(src, (uint64_t)draw(0, INT32_MAX));
    exact *wanted = find_wanted(&test, src->seed);
    execute(&test, &table, src, dst);

    const char *name = describe(&test);
    const double error = array_error(MPI_COMM_WORLD, dst, wanted);
    const bool fenced = array_kept_within_box(src, dst);
    const bool once = memcmp(table.visits, table.expected, table.bytes) == 0;
    void *const used[] = {wanted,           src->data,    dst->data,     table.entries[0],
                          table.entries[1], table.visits, table.expected};
    for (int i = 0; i < COUNT(used); i++)
        free(used[i]);
    require(error <= bound_of(problem), "%s: the error is %g", name, error);
    require(fenced, "%s: bytes outside the box have changed", name);
    require(once, "%s: the function has not run once at each point of its box", name);
    check_reports(&test, name);
    wefft_plan_destroy(test.trial.plan);
}

void verify_operator(const wefft_problem *problem, const wefft_pointwise *pointwise)
{
    const enum placement memory = (enum placement)draw(IN_BUFFERS, ASKEW_ON_HOST);
    if (sampled_either(problem, pointwise)) verify_operator_in(problem, pointwise, memory);
}

/* ---- Random operators ---- */

/* Each set of fields takes a build of the CPU's kernel, so the short run has one for each
 * precision.
 */
static void draw_fields(const wefft_problem *problem, wefft_pointwise *pointwise)
{
    const bool single = problem->precision == WEFFT_F32;
    if (setting("TEST_EFFORT", 1) > 1) {
        pointwise->inputs = (int)draw(0, 3);
        pointwise->outputs = (int)draw(0, 2);
        pointwise->sums = pointwise->inputs % 2;
    } else {
        pointwise->inputs = single ? 2 : 3;
        pointwise->outputs = single ? 3 : 2;
        pointwise->sums = SUMS;
    }
}

void draw_any_operator(int64_t elements, struct drawn *drawn)
{
    wefft_problem *problem = &drawn->problem;
    do
        draw_any_problem(elements, toss(), drawn);
    while (problem->kind == WEFFT_TRANSPOSE);
    wefft_pointwise *pointwise = &drawn->pointwise;
    const bool callbacks = problem->callback_source && !setting("TEST_BRIEF", 0);
    *pointwise = (wefft_pointwise){.side = toss() ? WEFFT_INPUT : WEFFT_OUTPUT};
    problem->outer_batch[WEFFT_MAX_OUTER - 1] = 0;
    problem->input_value_bytes = 0;
    if (fabs(problem->forward_scale) > 1e30) problem->forward_scale = 0;
    if (fabs(problem->backward_scale) < 1e-30) problem->backward_scale = 0;
    draw_fields(problem, pointwise);
    add_test_function(problem, pointwise, callbacks);
    if (callbacks && toss()) pointwise->src_fields = (int)draw(1, 4);
    if (callbacks && toss()) pointwise->dst_fields = (int)draw(1, at_least_1(pointwise->outputs));

    /* Own strides must leave room for the fields. */
    const wefft_problem widest = with_fields(*problem, outer_side(pointwise), 4);
    if (widest.input_box) draw_strides(&widest, &drawn->boxes[outer_side(pointwise)]);
}
