/* Formats, tuples, outer batches, and the caller's own strides and boxes, on every kind. */
#include <stdlib.h>
#include <string.h>

#include "trial.h"

static wefft_format draw_complex_format(void)
{
    return toss() ? WEFFT_PLANAR : WEFFT_INTERLEAVED;
}

static void draw_formats(wefft_problem *problem)
{
    if (problem->kind == WEFFT_R2R || (problem->kind == WEFFT_R2C && problem->in_place)) return;
    problem->output_format = draw_complex_format();
    if (problem->kind == WEFFT_R2C) return;
    problem->input_format = problem->in_place ? problem->output_format : draw_complex_format();
    if (problem->kind == WEFFT_TRANSPOSE && !problem->twiddle && toss())
        problem->input_format = problem->output_format = WEFFT_REALS;
}

static wefft_problem draw_problem(wefft_kind kind)
{
    static const int64_t longest[] = {0, 3000, 50, 14};
    wefft_problem problem = {.kind = kind, .ndim = kind == WEFFT_TRANSPOSE ? 2 : (int)draw(1, 3)};
    for (int axis = 0; axis < problem.ndim; axis++) {
        problem.n[axis] = draw_length(longest[problem.ndim]);
        if (kind == WEFFT_R2R) problem.r2r[axis] = (wefft_r2r_kind)draw(WEFFT_DCT3, WEFFT_DST4);
    }
    draw_options(&problem);
    draw_grid(&problem);
    if (problem.ndim > 1 || kind == WEFFT_C2C) problem.order = draw_order();
    problem.twiddle = kind == WEFFT_TRANSPOSE && toss();
    problem.tuple = toss() ? 0 : draw(1, 5);
    for (int outer = 0; outer < WEFFT_MAX_OUTER; outer++)
        problem.outer_batch[outer] = draw(0, 3) ? 0 : 2;
    if (toss()) draw_formats(&problem);
    return problem;
}

START_TEST(formats_and_tuples)
{
    for (int64_t i = 0; i < 15 * setting("TEST_EFFORT", 1); i++) {
        const wefft_problem problem = draw_problem((wefft_kind)_i);
        verify(&problem);
    }
}
END_TEST

START_TEST(the_callers_strides)
{
    for (int64_t i = 0; i < 20 * setting("TEST_EFFORT", 1); i++) {
        wefft_problem problem = draw_problem((wefft_kind)_i);
        wefft_box boxes[2];
        if (problem.kind == WEFFT_C2C && problem.ndim == 1 && toss()) {
            problem.order = WEFFT_CYCLIC;
            problem.n[0] = (int64_t)ranks * ranks * draw(1, 40);
        }
        for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
            REQUIRE_OK(wefft_problem_box(&problem, ranks, rank, side, &boxes[side]));
            draw_strides(&problem, &boxes[side]);
        }
        problem.input_box = draw(0, 3) ? &boxes[WEFFT_INPUT] : NULL;
        problem.output_box = draw(0, 3) ? &boxes[WEFFT_OUTPUT] : NULL;
        verify(&problem);
    }
}
END_TEST

START_TEST(the_callers_bricks)
{
    for (int64_t i = 0; i < 25 * setting("TEST_EFFORT", 1); i++) {
        wefft_problem problem = draw_problem((wefft_kind)_i);
        wefft_box boxes[2];
        if (problem.ndim == 1) problem.order = WEFFT_NATURAL;
        for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
            boxes[side] = draw_brick(&problem, side);
            if (toss()) draw_strides(&problem, &boxes[side]);
        }
        problem.input_box = draw(0, 3) ? &boxes[WEFFT_INPUT] : NULL;
        problem.output_box = draw(0, 3) ? &boxes[WEFFT_OUTPUT] : NULL;
        verify(&problem);
    }
}
END_TEST

static void fill_byte(void *bytes, int64_t number, int64_t place)
{
    /* Half of the bytes are 0xff or 0, which makes NaNs and subnormal numbers of many words. */
    const uint64_t lot = scramble((uint64_t)number);
    ((unsigned char *)bytes)[place] = (unsigned char)(lot & 1 ? lot >> 8 : lot & 2 ? 0xff : 0);
}

START_TEST(opaque_elements_keep_every_bit)
{
    static const int64_t sizes[] = {1, 2, 3, 4, 8, 12, 16, 24, 37};
    const wefft_problem problem = {.kind = WEFFT_TRANSPOSE,
                                   .ndim = 2,
                                   .n = {41, 70},
                                   .batch = 2,
                                   .in_place = _i % 2,
                                   .input_format = WEFFT_BYTES,
                                   .output_format = WEFFT_BYTES,
                                   .tuple = sizes[_i]};
    wefft_plan *plan = NULL;
    wefft_box in, out;
    if (!sampled(&problem)) return;
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &in));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_OUTPUT, &out));
    char *given = allocate(in.bytes), *wanted = allocate(out.bytes);
    char *got = problem.in_place ? given : allocate(out.bytes);
    box_walk(&problem, WEFFT_INPUT, &in, fill_byte, given);
    box_walk(&problem, WEFFT_OUTPUT, &out, fill_byte, wanted);
    REQUIRE_OK(wefft_execute_host(plan, WEFFT_FORWARD, given, got));
    REQUIRE(memcmp(got, wanted, (size_t)(2 * out.count[0] * out.count[1] * problem.tuple)) == 0);
    if (got != given) free(got);
    free(given);
    free(wanted);
    wefft_plan_destroy(plan);
}
END_TEST

static void require_refused(wefft_box box, wefft_status status, const char *words)
{
    const wefft_problem problem = {.ndim = 2, .n = {4L * ranks, 6}, .output_box = &box};
    wefft_plan *plan = NULL;
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), status, words);
}

START_TEST(bad_boxes_are_refused)
{
    const wefft_box sound = {.ndim = 2, .start = {4L * rank}, .count = {4, 6}};
    const bool last = rank == ranks - 1;
    char words[128];
    wefft_box box = sound;
    box.ndim += last;
    require_refused(box, WEFFT_INVALID, "output_box has 3 axes instead of 2");
    box = sound;
    box.count[1] += last;
    require_refused(box, WEFFT_INVALID, "count 7 and step 0 on axis 1, whose length is 6");
    box = sound;
    box.stride[0] = 6 - last;
    box.stride[1] = 1;
    require_refused(box, WEFFT_INVALID, "the strides of output_box overlap");
    box.stride[0] = last ? INT64_MAX : 6;
    require_refused(box, WEFFT_INVALID, "span more than");
    box = sound;
    box.step[1] = 2;
    box.count[1] = 3;
    require_refused(box, WEFFT_UNSUPPORTED, "step above 1");
    box = sound;
    box.count[1] -= last;
    snprintf(words, sizeof words, "holds element (%d, 5); that of rank", 4 * ranks - 4);
    require_refused(box, WEFFT_INVALID, words);
    if (ranks == 1) return;
    box = sound;
    box.start[0] -= last;
    snprintf(words, sizeof words, "of rank %d overlaps that of rank %d", ranks - 2, ranks - 1);
    require_refused(box, WEFFT_INVALID, words);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, formats_and_tuples, WEFFT_C2C, WEFFT_TRANSPOSE + 1);
    tcase_add_loop_test(tests, the_callers_strides, WEFFT_C2C, WEFFT_TRANSPOSE + 1);
    tcase_add_loop_test(tests, the_callers_bricks, WEFFT_C2C, WEFFT_TRANSPOSE + 1);
    tcase_add_loop_test(tests, opaque_elements_keep_every_bit, 0, 9);
    tcase_add_test(tests, bad_boxes_are_refused);
}
