/* Ordinary slips in the caller's code, or in what an execution brings for it. Each would give wrong
 * numbers or a crash, and must give an error on all ranks. */
#include <stdlib.h>

#include "harness.h"

static const char source[] =
    "void on_reals(const wefft_access *at, const wefft_real *in, wefft_real *out) {}\n"
    "void on_modes(const wefft_access *at, const wefft_complex *in, wefft_complex *out) {}\n"
    "void on_doubles(const wefft_access *at, const double2 *in, double2 *out) {}\n"
    "static inline void in_other_words(wefft_access const *const at, const double2 in[1],\n"
    "                                  wefft_complex out[]) {}\n"
    "wefft_complex returns(const wefft_access *at, const wefft_complex *in, wefft_complex *out)\n"
    "{ return *in; }\n"
    "void weigh(const wefft_access *at, const wefft_complex *in, wefft_complex *out,\n"
    "           const wefft_real *table) { *out = (table[0] + table[1]) * *in; }\n"
    "wefft_real entry(const wefft_access *at) { return *(WEFFT_GLOBAL float *)at->buffers[2]; }\n"
    "void by_entry(const wefft_access *at, const wefft_complex *in, wefft_complex *out)\n"
    "{ *out = entry(at) * *in; }\n"
    "float load_float(const wefft_access *at) { return 1; }\n"
    "void store_real(const wefft_access *at, wefft_real x) {}\n"
    "void store_complex(const wefft_access *at, wefft_complex z) {}\n";

/* Every rank has a share, and so builds the code. */
static wefft_problem real_problem(void)
{
    return (wefft_problem){.kind = WEFFT_R2C, .ndim = 2, .n = {4L * ranks, 8L * ranks}};
}

#define ON_MODES "(const wefft_access *at, const wefft_complex *in, wefft_complex *out"

static const struct {
    const char *function, *words;
    wefft_side side;
    wefft_precision precision;
    wefft_table table;
} wrong_functions[] = {
    {"on_reals", "void on_reals" ON_MODES ")", WEFFT_OUTPUT, WEFFT_F64, WEFFT_TABLE_NONE},
    {"on_modes", "on the grid, as `side` is the input", WEFFT_INPUT, WEFFT_F64, WEFFT_TABLE_NONE},
    {"on_doubles", "wefft_complex is float2", WEFFT_OUTPUT, WEFFT_F32, WEFFT_TABLE_NONE},
    {"weigh", ON_MODES ", const wefft_complex *table0)", WEFFT_OUTPUT, WEFFT_F64,
     WEFFT_TABLE_COMPLEX},
    {"weigh", "void weigh" ON_MODES ")", WEFFT_OUTPUT, WEFFT_F64, WEFFT_TABLE_NONE},
    {"returns", "void returns" ON_MODES ")", WEFFT_OUTPUT, WEFFT_F64, WEFFT_TABLE_NONE},
    {"misspelt", "void misspelt" ON_MODES ")", WEFFT_OUTPUT, WEFFT_F64, WEFFT_TABLE_NONE},
};

START_TEST(a_function_of_the_wrong_type)
{
    wefft_problem problem = real_problem();
    wefft_plan *plan = NULL;
    problem.precision = wrong_functions[_i].precision;
    const wefft_pointwise pointwise = {wrong_functions[_i].side, .source = source,
                                       .function = wrong_functions[_i].function,
                                       .tables = {wrong_functions[_i].table}};
    REQUIRE_FAILURE(wefft_operator_create(context, &problem, &pointwise, &plan), WEFFT_DEVICE_ERROR,
                    wrong_functions[_i].words);
}
END_TEST

static const struct {
    wefft_problem callbacks;
    const char *words;
} wrong_callbacks[] = {
    {{.backward_load = "entry"}, "wefft_complex entry(const wefft_access *at)"},
    {{.forward_load = "load_float"}, "wefft_real load_float(const wefft_access *at)"},
    {{.forward_store = "store_real"}, "store_real(const wefft_access *at, wefft_complex value)"},
    {{.backward_store = "store_complex"},
     "store_complex(const wefft_access *at, wefft_real value)"},
};

START_TEST(a_callback_of_the_wrong_type)
{
    wefft_problem problem = wrong_callbacks[_i].callbacks;
    wefft_plan *plan = NULL;
    problem.kind = WEFFT_R2C;
    problem.ndim = 2;
    problem.n[0] = problem.n[1] = 8L * ranks;
    problem.callback_source = source;
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_DEVICE_ERROR,
                    wrong_callbacks[_i].words);
}
END_TEST

/* ---- Executions ---- */

enum { ROOM = 1 << 16 }; /* for any array here */

static wefft_plan *operator_with(const char *function, wefft_table table)
{
    const wefft_problem problem = real_problem();
    const wefft_pointwise pointwise = {WEFFT_OUTPUT, .source = source, .function = function,
                                       .tables = {table}, .components = {table ? 2 : 0}};
    wefft_plan *plan = NULL;
    REQUIRE_OK(wefft_operator_create(context, &problem, &pointwise, &plan));
    return plan;
}

static wefft_execution on_the_host(void)
{
    static double src[ROOM / sizeof(double)], dst[ROOM / sizeof(double)];
    return (wefft_execution){WEFFT_FORWARD, .src_host = src, .dst_host = dst};
}

#define REFUSE(change, words)                                                                      \
    do {                                                                                           \
        wefft_execution changed = usual;                                                           \
        changed.change;                                                                            \
        REQUIRE_FAILURE(execute_with(plan, is_culprit() ? changed : usual), WEFFT_INVALID, words); \
        require_culprit_named();                                                                   \
    } while (0)

/* Other functions of its source use buffers, but this one needs none. */
START_TEST(the_right_type_may_be_written_in_other_words)
{
    wefft_plan *plan = operator_with("in_other_words", WEFFT_TABLE_NONE);
    REQUIRE_OK(execute_with(plan, on_the_host()));
    wefft_plan_destroy(plan);
}
END_TEST

START_TEST(a_table_that_is_missing_or_too_small)
{
    wefft_plan *plan = operator_with("weigh", WEFFT_TABLE_REAL);
    wefft_box box;
    REQUIRE_OK(wefft_operator_box(plan, &box));
    const size_t bytes = 2 * (size_t)box.batch_stride * sizeof(double);
    void *zeros = allocate(ROOM);
    cl_mem src = buffer_with(context, zeros, ROOM), dst = buffer_with(context, zeros, ROOM);
    cl_mem table = buffer_with(context, zeros, bytes),
           less = buffer_with(context, zeros, bytes - 8);

    wefft_execution usual = {WEFFT_FORWARD, src, dst, .tables = {table}};
    REFUSE(tables[0] = NULL, "declares table 0, but it is not given");
    REFUSE(tables[0] = less, "tables[0] has");
    REFUSE(tables[0] = dst, "tables[0] overlaps an array that the plan writes to");
    REFUSE(tables[1] = table, "table 1 is given, but the plan declares 1");
    REQUIRE_FAILURE(execute_on(plan, WEFFT_FORWARD, src, dst), WEFFT_INVALID, "is not given");
    REQUIRE_OK(execute_with(plan, usual));

    usual = on_the_host();
    usual.host_tables[0] = zeros;
    usual.host_table_bytes[0] = bytes;
    REFUSE(host_tables[0] = NULL, "is not given");
    REFUSE(host_table_bytes[0] = 0, "host_table_bytes[0] is 0");
    REFUSE(host_table_bytes[0]--, "host_tables[0] has");
    REFUSE(host_tables[0] = usual.dst_host, "host_tables[0] overlaps src or dst");
    REFUSE(tables[0] = table, "table 0 is given both on the host and on the device");
    REQUIRE_OK(execute_with(plan, usual));

    const cl_mem buffers[] = {src, dst, table, less};
    for (int i = 0; i < COUNT(buffers); i++)
        free_buffer(buffers[i]);
    free(zeros);
    wefft_plan_destroy(plan);
}
END_TEST

START_TEST(a_buffer_that_is_missing)
{
    wefft_problem problem = real_problem();
    wefft_plan *plans[2] = {operator_with("by_entry", WEFFT_TABLE_NONE)};
    wefft_execution usual = on_the_host();
    float entry = 2;
    problem.callback_source = source;
    problem.forward_load = "entry";
    REQUIRE_OK(wefft_plan_create(context, &problem, &plans[1]));
    usual.host_buffers[2] = &entry;
    usual.host_buffer_bytes[2] = sizeof entry;
    for (int i = 0; i < COUNT(plans); i++) {
        wefft_plan *plan = plans[i];
        REFUSE(host_buffers[2] = NULL, "use at->buffers, but the execution brings none");
        REQUIRE_OK(execute_with(plan, usual));
    }
    REQUIRE_OK(wefft_execute_host(plans[1], WEFFT_BACKWARD, usual.src_host, usual.dst_host));
    wefft_plan_destroy(plans[0]);
    wefft_plan_destroy(plans[1]);
}
END_TEST

/* Rank 0 holds all. The other ranks' boxes have the lengths of the spectrum, and need no table. */
START_TEST(a_rank_that_holds_nothing)
{
    const wefft_box own = {.ndim = 2, .count = {rank == 0 ? 6 : 0, 16}};
    const wefft_problem problem = {
        .kind = WEFFT_R2C, .ndim = 2, .n = {6, 16}, .modes = {0, 10}, .input_box = &own};
    const wefft_pointwise pointwise = {WEFFT_OUTPUT, .source = source, .function = "weigh",
                                       .tables = {WEFFT_TABLE_REAL}, .components = {2}};
    static const double table[2 * 6 * 6];
    wefft_execution execution = on_the_host();
    wefft_plan *plan = NULL;
    wefft_box box;
    REQUIRE_OK(wefft_operator_create(context, &problem, &pointwise, &plan));
    REQUIRE_OK(wefft_operator_box(plan, &box));
    REQUIRE(box.count[0] == own.count[0] && box.count[1] == 6);
    execution.host_tables[0] = rank == 0 ? table : NULL;
    execution.host_table_bytes[0] = sizeof table;
    REQUIRE_OK(execute_with(plan, execution));
    wefft_plan_destroy(plan);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_function_of_the_wrong_type, 0, COUNT(wrong_functions));
    tcase_add_loop_test(tests, a_callback_of_the_wrong_type, 0, COUNT(wrong_callbacks));
    tcase_add_test(tests, the_right_type_may_be_written_in_other_words);
    tcase_add_test(tests, a_table_that_is_missing_or_too_small);
    tcase_add_test(tests, a_buffer_that_is_missing);
    tcase_add_test(tests, a_rank_that_holds_nothing);
}
