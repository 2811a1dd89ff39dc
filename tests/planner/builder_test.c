/* Moves that no strategy makes yet, but that the builder must take. */
#include "draw.h"
#include "plan/builder/builder.h"

static const uint8_t slots[2] = {1, 0};

static struct rank_context gpu_context(void)
{
    return (struct rank_context){
        0, 2, {WEFFT_F64, .tuning = tuning_default(false, WEFFT_F64)}, slots, .messages = true};
}

static struct spec square_spec(void)
{
    const wefft_problem problem = {.ndim = 2, .n = {64, 64}, .order = WEFFT_TRANSPOSED};
    struct spec spec;
    ck_assert_int_eq(spec_create(&problem, 2, &spec), WEFFT_OK);
    return spec;
}

/* The filter meets lines just like those of the pass before the exchange. */
static wefft_status filter_after_exchange(struct builder *builder, void *unused)
{
    const struct spec *spec = builder_build(builder)->spec;
    const struct axis_op filter = {.ops = OP_TABLE};
    (void)unused;
    TRY(builder_transform(builder, AXIS(1), WEFFT_FORWARD));
    TRY(builder_reinterpret(builder, NULL, &spec->side[WEFFT_INPUT], FORMAT_COMPLEX));
    TRY(builder_move(builder, &spec->side[WEFFT_OUTPUT]));
    TRY(builder_add_load_op(builder, &filter));
    return builder_transform(builder, AXIS(0), WEFFT_BACKWARD);
}

START_TEST(a_filter_is_not_fused_across_an_exchange)
{
    const struct spec spec = square_spec();
    const struct rank_context context = gpu_context();
    const struct array from = array_of_caller(&spec, spec.task, 0, BUFFER_SOURCE),
                       to = array_of_caller(&spec, spec.task, 0, BUFFER_RESULT);
    struct schedule schedule;
    const struct build build = {&spec, &context, .schedule = &schedule};
    ck_assert_int_eq(schedule_open(&spec, spec.task, 0, &schedule), WEFFT_OK);
    ck_assert_int_eq(builder_run(&build, &from, &to, 1, filter_after_exchange, NULL), WEFFT_OK);
    ck_assert_uint_eq(schedule.steps.count, 4);
    ck_assert_int_eq(schedule.steps.at[1].kind, STEP_START);
    ck_assert_int_eq(schedule.steps.at[2].kind, STEP_WAIT);
    schedule_free(&schedule);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_filter_is_not_fused_across_an_exchange);
}

int main(void)
{
    return run_tests("builder", add_tests, true);
}
