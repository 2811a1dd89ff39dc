/* Moves that no strategy makes yet, but that the builder must take. */
#include "draw.h"
#include "plan/builder/builder.h"

static const uint8_t slots[2] = {1, 0};

static struct rank_context gpu_context(void)
{
    return (struct rank_context){
        0, 2, {WEFFT_F64, tuning_default(false, WEFFT_F64), 0}, slots, .messages = true};
}

static struct spec square_spec(void)
{
    const wefft_problem problem = {.ndim = 2, .n = {64, 64}, .order = WEFFT_TRANSPOSED};
    struct spec spec;
    ck_assert_int_eq(spec_create(&problem, 2, &spec), WEFFT_OK);
    return spec;
}

/* The filter meets lines just like those of the pass before the exchange. */
static wefft_status filter_after_exchange(const struct spec *spec, const struct task *task,
                                          struct builder *builder)
{
    const struct axis_op filter = {.ops = OP_TABLE};
    TRY(builder_transform(builder, AXIS(1), task->sign));
    TRY(builder_reinterpret(builder, &spec->side[WEFFT_INPUT], FORMAT_COMPLEX));
    TRY(builder_move(builder, &spec->side[WEFFT_OUTPUT]));
    TRY(builder_add_load_op(builder, &filter));
    return builder_transform(builder, AXIS(0), -task->sign);
}

START_TEST(a_filter_is_not_fused_across_an_exchange)
{
    const struct spec spec = square_spec();
    const struct rank_context context = gpu_context();
    struct schedule schedule = {0};
    const struct build build = {.context = &context, .schedule = &schedule};
    ck_assert_int_eq(builder_run(&build, &spec, spec.task, filter_after_exchange), WEFFT_OK);
    ck_assert_uint_eq(schedule.steps.count, 3);
    ck_assert_int_eq(schedule.steps.at[1].kind, STEP_EXCHANGE);
    schedule_free(&schedule);
}
END_TEST

static wefft_status to_and_fro(const struct spec *spec, const struct task *task,
                               struct builder *builder)
{
    for (int i = 0; i <= MOST_INTERMEDIATES; i++)
        TRY(builder_move(builder, &spec->side[i % 2 ? task->source : task->result]));
    return WEFFT_OK;
}

START_TEST(too_many_intermediates_are_refused)
{
    const struct spec spec = square_spec();
    const struct rank_context context = gpu_context();
    struct schedule schedule = {0};
    struct intermediates noted = {0};
    const struct build build = {
        .context = &context, .schedule = &schedule, .intermediates = &noted};
    ck_assert_int_eq(builder_run(&build, &spec, spec.task, to_and_fro), WEFFT_UNSUPPORTED);
    ck_assert_int_eq(noted.count, MOST_INTERMEDIATES);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_filter_is_not_fused_across_an_exchange);
    tcase_add_test(tests, too_many_intermediates_are_refused);
}

int main(void)
{
    return run_tests("builder", add_tests, true);
}
