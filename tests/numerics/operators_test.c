/* Operators, against separate transforms of the reference. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "low_memory.h"
#include "operators.h"

/* With little scratch, even small fields go one after the other. */
START_TEST(random_operators)
{
    limit_scratch(_i);
    for (int64_t i = 0; i < 100 * setting("TEST_EFFORT", 1); i++) {
        struct drawn drawn;
        draw_any_operator(3000, &drawn);
        verify_operator(&drawn.problem, &drawn.pointwise);
    }
}
END_TEST

/* What chance would seldom find. Long lines take digits, or a matrix, on one rank too. In place,
 * the fields may outgrow their array, reals may have to change ranks, and rows may be one real. */
static const wefft_problem rare[] = {
    {.ndim = 1, .n = {1 << 16}},
    {.ndim = 1, .n = {3 << 14}, .kind = WEFFT_R2C, .modes = {1 << 15}},
    {.ndim = 2, .n = {3, 1 << 15}, .modes = {0, 20001}, .order = WEFFT_TRANSPOSED},
    {.ndim = 2, .n = {3, 9000}, .kind = WEFFT_R2R, .r2r = {WEFFT_DHT, WEFFT_DCT4}},
    {.ndim = 3, .n = {12, 12, 252}, .kind = WEFFT_R2C, .modes = {8, 7, 251}, .in_place = true},
    {.ndim = 2, .n = {37, 41}, .kind = WEFFT_R2C, .single_wire = true},
    {.ndim = 2, .n = {17, 38}, .kind = WEFFT_R2C},
    {.ndim = 1,
     .n = {41},
     .modes = {28},
     .precision = WEFFT_F32,
     .low_memory = true,
     .in_place = true},
    {.ndim = 2,
     .n = {6, 10},
     .kind = WEFFT_R2C,
     .axis = {WEFFT_AXIS_R2R},
     .r2r = {WEFFT_DCT2},
     .low_memory = true,
     .in_place = true},
    {.ndim = 2,
     .n = {1, 14},
     .kind = WEFFT_R2C,
     .axis = {0, WEFFT_AXIS_SKIP},
     .low_memory = true,
     .in_place = true},
    {.ndim = 2,
     .n = {6, 8},
     .precision = WEFFT_F32,
     .forward_scale = 3e-43,
     .backward_scale = -3e41},
};

START_TEST(rare_operators)
{
    wefft_problem problem = rare[_i / 2];
    const bool single = problem.precision == WEFFT_F32;
    wefft_pointwise pointwise = {(wefft_side)(_i % 2), single ? 2 : 3, single ? 3 : 2, .sums = 1};
    limit_scratch(_i % 2 || problem.low_memory);
    add_test_function(&problem, &pointwise, false);
    verify_operator(&problem, &pointwise);
}
END_TEST

static const int counts[][2] = {{0, 0}, {16, 16}, {WEFFT_MAX_FIELDS, 1}, {1, WEFFT_MAX_FIELDS}};

START_TEST(one_field_or_many)
{
    wefft_problem problem = {.kind = _i == 1 ? WEFFT_R2C : WEFFT_C2C,
                             .ndim = 3,
                             .n = {6, 10, 48},
                             .modes = {0, 7, 32},
                             .in_place = _i % 2};
    wefft_pointwise pointwise = {WEFFT_INPUT, counts[_i][0], counts[_i][1], .sums = 0};
    limit_scratch(1);
    add_test_function(&problem, &pointwise, false);
    verify_operator(&problem, &pointwise);
}
END_TEST

/* ---- A function that reports what it is given ---- */

static const wefft_problem square = {.ndim = 2, .n = {12, 10}, .in_place = true};
static const wefft_pointwise reporter = {
    WEFFT_OUTPUT,
    .source =
        "void report(const wefft_access *at, const wefft_complex *in, wefft_complex *out) {\n"
        "    if (at->index[0] == 5 && at->index[1] == 9) wefft_report_max(at, 0, at->values[0]);\n"
        "    if (at->values[1] != 0) wefft_report_max(at, 0, at->values[1]);\n"
        "    wefft_report_max(at, 1, 1e9);\n" /* there is no such maximum, */
        "    wefft_report_sum(at, 0, 1e9);\n" /* and no such sum */
        "}\n",
    .function = "report", .maxima = 1};

static wefft_execution on_the_host(wefft_plan *plan)
{
    wefft_box box;
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &box));
    void *data = memset(allocate(box.bytes), 1, box.bytes);
    return (wefft_execution){WEFFT_FORWARD, .src_host = data, .dst_host = data};
}

START_TEST(a_maximum_follows_the_values_and_keeps_a_nan)
{
    static const double cases[][3] = {{2, 1, 2}, {-3, 0, -3}, {NAN, 1, NAN}, {1, 4, 4}};
    wefft_plan *plan = NULL;
    REQUIRE_OK(wefft_operator_create(context, &square, &reporter, &plan));
    wefft_execution execution = on_the_host(plan);
    for (int i = 0; i < COUNT(cases); i++) {
        double most[2] = {0, 7};
        memcpy(execution.values, cases[i], 2 * sizeof(double));
        REQUIRE_OK(execute_with(plan, execution));
        REQUIRE_OK(wefft_operator_results(plan, most + 1, most));
        REQUIRE((isnan(cases[i][2]) ? isnan(*most) : *most == cases[i][2]) && most[1] == 7);
    }
    wefft_box box;
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_OUTPUT, &box));
    int64_t nonzeros = 0;
    for (int64_t i = 0; i < 2 * box.count[0] * box.count[1]; i++)
        nonzeros += ((double *)execution.dst_host)[i] != 0;
    REQUIRE(nonzeros == 0); /* the function has set no output */
    free(execution.dst_host);
    wefft_plan_destroy(plan);
}
END_TEST

START_TEST(a_long_sum_keeps_its_digits)
{
    const wefft_problem problem = {
        .precision = WEFFT_F32, .ndim = 2, .n = {512, 512}, .in_place = true};
    const wefft_pointwise tenth = {
        .source = "void f(const wefft_access *at, const wefft_complex *in, wefft_complex *out) {\n"
                  "    wefft_report_sum(at, 0, 0.1F); }\n",
        .function = "f",
        .sums = 1};
    wefft_plan *plan = NULL;
    double sum = 0;
    REQUIRE_OK(wefft_operator_create(context, &problem, &tenth, &plan));
    const wefft_execution execution = on_the_host(plan);
    REQUIRE_OK(execute_with(plan, execution));
    REQUIRE_OK(wefft_operator_results(plan, &sum, NULL));
    require(fabs(sum / (512.0 * 512 * 0.1F) - 1) < 1e-6, "the sum is %.9g", sum);
    free(execution.dst_host);
    wefft_plan_destroy(plan);
}
END_TEST

START_TEST(a_field_has_the_box_of_the_ordinary_plan)
{
    const wefft_problem problem = {.kind = WEFFT_R2C, .ndim = 2, .n = {12, 12}, .in_place = true};
    wefft_memory own, ordinary;
    wefft_box box;
    REQUIRE_OK(wefft_problem_box(&problem, ranks, rank, WEFFT_INPUT, &box));
    REQUIRE_OK(wefft_operator_memory(context, &problem, &reporter, &own));
    REQUIRE_OK(wefft_problem_memory(context, &problem, &ordinary));
    /* An empty box asks for one element, and an operator's arrays hold only reals here. */
    const size_t wanted = box.count[0] > 0 ? ordinary.input_bytes : sizeof(double);
    REQUIRE(own.input_bytes == wanted && own.output_bytes == own.input_bytes);
}
END_TEST

/* Planning must not run the caller's code, which here has no buffers. */
START_TEST(measuring_keeps_to_itself)
{
    wefft_problem problem = {.ndim = 2, .n = {6, 8}, .batch = 2, .measure = true};
    wefft_box box;
    REQUIRE_OK(wefft_problem_box(&problem, ranks, rank, WEFFT_OUTPUT, &box));
    problem.output_box = &box; /* its outer stride leaves room for two fields */
    wefft_pointwise pointwise = {WEFFT_INPUT, 3, 2, .sums = 1, .src_fields = 1};
    add_test_function(&problem, &pointwise, true);
    verify_operator_in(&problem, &pointwise, IN_BUFFERS);
}
END_TEST

/* ---- Bad input ---- */

static void refuse(wefft_problem problem, wefft_pointwise pointwise, wefft_status status,
                   const char *words)
{
    wefft_plan *plan = (wefft_plan *)&plan;
    REQUIRE_FAILURE(wefft_operator_create(context, is_culprit() ? &problem : &square,
                                          is_culprit() ? &pointwise : &reporter, &plan),
                    status, words);
    REQUIRE(plan == NULL);
}

#define WITH(type, usual, change, ...) \
    do {                               \
        type changed = usual;          \
        changed.change;                \
        __VA_ARGS__;                   \
    } while (0)
#define REFUSE_FUNCTION(change, ...) \
    WITH(wefft_pointwise, reporter, change, refuse(square, changed, __VA_ARGS__))
#define REFUSE_PROBLEM(change, ...) \
    WITH(wefft_problem, square, change, refuse(changed, reporter, __VA_ARGS__))

START_TEST(a_bad_operator_on_one_rank)
{
    wefft_plan *plan = NULL;
    REFUSE_FUNCTION(side = (wefft_side)2, WEFFT_INVALID, "side is 2");
    REFUSE_FUNCTION(inputs = -1, WEFFT_INVALID, "inputs is -1");
    REFUSE_FUNCTION(outputs = 33, WEFFT_UNSUPPORTED, "outputs is 33");
    REFUSE_FUNCTION(sums = 9, WEFFT_UNSUPPORTED, "sums is 9");
    REFUSE_FUNCTION(tables[0] = (wefft_table)3, WEFFT_INVALID, "tables[0] is 3");
    REFUSE_FUNCTION(tables[1] = WEFFT_TABLE_REAL, WEFFT_INVALID, "tables[0] has none");
    REFUSE_FUNCTION(components[0] = 2, WEFFT_INVALID, "tables[0] has no type");
    REFUSE_FUNCTION(source = NULL, WEFFT_INVALID, "source is NULL");
    REFUSE_FUNCTION(function = NULL, WEFFT_INVALID, "function is NULL");
    REFUSE_FUNCTION(function = "a b", WEFFT_INVALID, "not the name of a function");
    REFUSE_FUNCTION(src_fields = 2, WEFFT_INVALID, "no load callback");
    REFUSE_FUNCTION(dst_fields = 2, WEFFT_INVALID, "no store callback");
    REFUSE_PROBLEM(kind = WEFFT_TRANSPOSE, WEFFT_INVALID, "needs a transform");
    REFUSE_PROBLEM(outer_batch[2] = 2, WEFFT_UNSUPPORTED, "outer_batch[2]");
    REFUSE_PROBLEM(n[0] = INT64_C(1) << 48, WEFFT_INVALID, "2^49");
    REFUSE_PROBLEM(forward_load = changed.backward_load = "f", WEFFT_INVALID, "only one load");
    REQUIRE_FAILURE(wefft_operator_create(context, &square, is_culprit() ? NULL : &reporter, &plan),
                    WEFFT_INVALID, "pointwise is NULL");
    if (ranks == 1) return;
    REFUSE_FUNCTION(inputs = 2, WEFFT_INVALID, "inputs differs");
    REFUSE_FUNCTION(tables[0] = WEFFT_TABLE_REAL, WEFFT_INVALID, "tables differs");
    REFUSE_FUNCTION(maxima = 2, WEFFT_INVALID, "maxima differs");
}
END_TEST

/* Only a rank that runs the function builds it, so each gets a box. */
START_TEST(a_function_that_does_not_compile_on_one_rank)
{
    const wefft_problem problem = {.ndim = 2, .n = {4L * ranks, 4L * ranks}};
    wefft_pointwise pointwise = reporter;
    wefft_plan *plan = NULL;
    if (is_culprit()) pointwise.source = "\n\nint f(void) { return misspelt; }";
    REQUIRE_FAILURE(wefft_operator_create(context, &problem, &pointwise, &plan), WEFFT_DEVICE_ERROR,
                    "misspelt");
    require(strstr(wefft_error_message(), "source:3:") ||
                strstr(wefft_error_message(), "source(3)"),
            "the line is not named: %s", wefft_error_message());
}
END_TEST

#define REFUSE_EXECUTION(change, words) \
    WITH(                               \
        wefft_execution, usual, change, \
        REQUIRE_FAILURE(execute_with(plan, is_culprit() ? changed : usual), WEFFT_INVALID, words))

START_TEST(a_bad_execution_on_one_rank)
{
    wefft_plan *plan = NULL, *ordinary = NULL;
    wefft_box box;
    double table[4] = {0};
    REQUIRE_OK(wefft_operator_create(context, &square, &reporter, &plan));
    REQUIRE_OK(wefft_plan_create(context, &square, &ordinary));
    REQUIRE_FAILURE(wefft_operator_results(plan, NULL, table), WEFFT_INVALID, "has not run");
    REQUIRE_FAILURE(wefft_operator_results(is_culprit() ? ordinary : plan, NULL, NULL),
                    WEFFT_INVALID, ranks > 1 ? "has not run" : "not from wefft_operator_create");
    REQUIRE_FAILURE(wefft_operator_box(ordinary, &box), WEFFT_INVALID, "not from");

    wefft_execution usual = on_the_host(plan);
    cl_mem buffer = buffer_with(context, table, sizeof table);
    usual.host_buffers[1] = table;
    usual.host_buffer_bytes[1] = usual.host_buffer_bytes[2] = sizeof table / 2;
    REFUSE_EXECUTION(direction = WEFFT_BACKWARD, "only runs forward");
    REFUSE_EXECUTION(dst_host = NULL, "dst is NULL");
    REFUSE_EXECUTION(src = buffer, "src_host and dst_host stand for");
    REFUSE_EXECUTION(host_buffers[3] = table + 2, "host_buffer_bytes[3] is 0");
    REFUSE_EXECUTION(host_buffers[2] = table + 1, "overlaps host_buffers[1]");
    REFUSE_EXECUTION(host_buffers[2] = usual.dst_host, "overlaps src or dst");
    REFUSE_EXECUTION(buffers[1] = buffer, "both on the host and on the device");
    REQUIRE_OK(execute_with(plan, usual));
    REQUIRE_OK(wefft_operator_results(plan, NULL, NULL));
    if (ranks > 1) {
        cl_mem array = buffer_with(context, NULL, 12UL * 10 * 2 * sizeof(double));
        const wefft_execution on_device = {WEFFT_FORWARD, array, array, .values = {0}};
        REQUIRE_FAILURE(execute_with(plan, is_culprit() ? on_device : usual), WEFFT_INVALID,
                        "host or device arrays differs");
        free_buffer(array);
    }
    REFUSE_EXECUTION(src_host = NULL, "src is NULL");
    REQUIRE_FAILURE(wefft_operator_results(plan, NULL, NULL), WEFFT_INVALID, "has failed");
    free_buffer(buffer);
    free(usual.dst_host);
    wefft_plan_destroy(ordinary);
    wefft_plan_destroy(plan);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_operators, 0, 2);
    tcase_add_loop_test(tests, rare_operators, 0, 2 * COUNT(rare));
    tcase_add_test(tests, a_maximum_follows_the_values_and_keeps_a_nan);
    tcase_add_test(tests, a_field_has_the_box_of_the_ordinary_plan);
    tcase_add_test(tests, a_bad_operator_on_one_rank);
    tcase_add_test(tests, a_function_that_does_not_compile_on_one_rank);
    tcase_add_test(tests, a_bad_execution_on_one_rank);
    if (setting("TEST_BRIEF", 0)) return; /* each of the others takes builds of its own */
    tcase_add_loop_test(tests, one_field_or_many, 0, COUNT(counts));
    if (setting("TEST_ONE_IN", 1) == 1) tcase_add_test(tests, measuring_keeps_to_itself);
    tcase_add_test(tests, a_long_sum_keeps_its_digits);
}
