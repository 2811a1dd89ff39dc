/* Transposes and transforms with `low_memory`, against the reference. */
#include <stdlib.h>
#include <string.h>

#include "low_memory.h"

static wefft_problem with_low_memory(wefft_problem problem)
{
    problem.in_place = problem.low_memory = true;
    return problem;
}

/* With any options that can be done in place. */
static wefft_problem varied(wefft_problem problem)
{
    draw_options(&problem);
    problem.single_wire = false;
    problem.twiddle = problem.kind == WEFFT_TRANSPOSE && toss();
    problem.outer_batch[1] = draw(0, 3) ? 0 : 2;
    if (!problem.tuple && !draw(0, 3)) problem.tuple = draw(2, 5);
    if (problem.kind == WEFFT_R2C || problem.kind == WEFFT_R2R) return with_low_memory(problem);
    const bool real = problem.kind == WEFFT_TRANSPOSE && !problem.twiddle && toss();
    problem.input_format = real ? WEFFT_REALS : draw(0, 2) ? WEFFT_INTERLEAVED : WEFFT_PLANAR;
    problem.output_format = problem.input_format;
    return with_low_memory(problem);
}

static void verify_low_memory(wefft_problem problem)
{
    problem = varied(problem);
    verify(&problem);
}

static wefft_problem transpose_of(int64_t rows, int64_t columns)
{
    return (wefft_problem){.kind = WEFFT_TRANSPOSE, .ndim = 2, .n = {rows, columns}};
}

static int64_t effort(void)
{
    return setting("TEST_EFFORT", 1);
}

/* Bit for bit. The quick run takes a sample. */
START_TEST(every_small_shape)
{
    limit_scratch(ranks == 1 ? 1024 : 4096);
    for (int64_t rows = 1; rows <= 40; rows++)
        for (int64_t columns = 1; columns <= 40; columns++) {
            if (effort() == 1 && draw(1, ranks == 1 ? 2 : 40) > 1) continue;
            wefft_problem problem = transpose_of(rows, columns);
            problem.precision = toss() ? WEFFT_F64 : WEFFT_F32;
            for (int placement = effort() == 1 ? 2 : 0; placement < 3; placement++) {
                problem.in_place = placement > 0;
                problem.low_memory = placement > 1;
                verify(&problem);
            }
        }
}
END_TEST

START_TEST(each_way_with_each_format)
{
    limit_scratch(WAY_SCRATCH);
    wefft_problem problem = way_problem(_i);
    require_way(_i, &problem);
    verify(&problem);
    for (wefft_format format = WEFFT_INTERLEAVED; format <= WEFFT_REALS; format++) {
        if (ranks > 1 && effort() == 1 && (int)format != _i % 3) continue;
        problem.input_format = problem.output_format = format;
        problem.twiddle = format != WEFFT_REALS;
        problem.backward_scale = 0.7;
        problem.batch = 1 + format;
        verify(&problem);
    }
    for (int64_t i = 0; i < (ranks == 1 ? 3 : 0) + effort() - 1; i++)
        verify_low_memory(way_problem(_i));
}
END_TEST

static void fill_byte(void *bytes, int64_t number, int64_t place)
{
    const uint64_t lot = scramble((uint64_t)number);
    ((unsigned char *)bytes)[place] = (unsigned char)(lot & 1 ? lot >> 8 : 0xff);
}

START_TEST(each_way_keeps_opaque_bytes)
{
    static const int64_t sizes[] = {3, 12, 16, 5};
    wefft_problem problem = way_problem(_i);
    wefft_plan *plan = NULL;
    wefft_box in, out;
    problem.input_format = problem.output_format = WEFFT_BYTES;
    problem.tuple *= sizes[_i % COUNT(sizes)];
    limit_scratch(WAY_SCRATCH);
    if (!sampled(&problem)) return;
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &in));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_OUTPUT, &out));
    char *data = allocate(in.bytes), *wanted = allocate(out.bytes);
    box_walk(&problem, WEFFT_INPUT, &in, fill_byte, data);
    box_walk(&problem, WEFFT_OUTPUT, &out, fill_byte, wanted);
    REQUIRE_OK(wefft_execute_host(plan, WEFFT_FORWARD, data, data));
    REQUIRE(memcmp(data, wanted, (size_t)(out.count[0] * out.count[1] * problem.tuple)) == 0);
    free(data);
    free(wanted);
    wefft_plan_destroy(plan);
}
END_TEST

START_TEST(random_shapes)
{
    limit_scratch(WAY_SCRATCH);
    for (int64_t i = 0; i < 30 * effort() / ranks; i++) {
        const int64_t rows = draw(1, INT64_C(1) << draw(1, 13));
        wefft_problem problem = transpose_of(rows, draw(1, 1 + 12000 / rows));
        problem = i % 2 ? varied(problem) : with_low_memory(problem);
        verify(&problem);
    }
}
END_TEST

START_TEST(one_axis_in_each_order)
{
    limit_scratch(WAY_SCRATCH);
    for (int64_t i = 0; i < 45 * effort() / ranks; i++) {
        const wefft_order order = (wefft_order)(i % 3);
        const int64_t factor = order == WEFFT_CYCLIC ? ranks * ranks : 1;
        verify_low_memory(
            (wefft_problem){.ndim = 1,
                            .n = {factor * draw_smooth(1 + (1 << draw(1, 15)) / factor)},
                            .order = order});
    }
}
END_TEST

START_TEST(more_axes_on_any_grid)
{
    static const int64_t longest[] = {0, 0, 120, 24, 10};
    limit_scratch(WAY_SCRATCH);
    for (int64_t i = 0; i < 45 * effort() / ranks; i++) {
        wefft_problem problem = {.ndim = (int)draw(2, 4), .order = draw_order()};
        for (int axis = 0; axis < problem.ndim; axis++)
            problem.n[axis] = draw_smooth(longest[problem.ndim]);
        if (i % 5 == 0) problem = (wefft_problem){.ndim = 2, .n = {3, 3}, .order = problem.order};
        if (i % 5 == 0) problem.n[draw(0, 1)] = draw_smooth(6000);
        draw_grid(&problem);
        verify_low_memory(problem);
    }
}
END_TEST

/* With a scratch so small that the lines go in groups. */
START_TEST(real_axes_and_any_lengths)
{
    static const int64_t longest[] = {0, 200, 100, 22, 9};
    static const wefft_kind kinds[] = {WEFFT_R2C, WEFFT_R2C, WEFFT_R2R, WEFFT_C2C};
    limit_scratch(WAY_SCRATCH);
    for (int64_t i = 0; i < 72 * effort() / ranks; i++) {
        wefft_problem problem = {.kind = kinds[i % COUNT(kinds)],
                                 .ndim = (int)draw(ranks > 1 ? 2 : 1, 4)};
        for (int axis = 0; axis < problem.ndim; axis++) {
            const bool mixed = problem.kind != WEFFT_R2R && axis < problem.ndim - 1 && !draw(0, 4);
            problem.n[axis] = draw(1, longest[problem.ndim]);
            if (mixed) problem.axis[axis] = WEFFT_AXIS_R2R;
            if (mixed || problem.kind == WEFFT_R2R)
                problem.r2r[axis] = (wefft_r2r_kind)draw(0, WEFFT_DST4);
            if (problem.r2r[axis] == WEFFT_DCT1) problem.n[axis]++;
        }
        if (problem.ndim > 1) problem.order = draw_order();
        draw_grid(&problem);
        verify_low_memory(problem);
    }
}
END_TEST

/* Each way with a real row, by a word of its step and the workspace that it may take. */
static const struct {
    wefft_problem problem;
    const char *step;
    size_t workspace;
} real_rows[] = {
    {{.ndim = 2, .n = {30, 96}}, "split", 0},
    {{.ndim = 2, .n = {30, 75}}, "fft 75", 0},
    {{.ndim = 2, .n = {75, 26}, .tuple = 2}, "at a time", WAY_SCRATCH},
    {{.ndim = 2, .n = {9, 74}, .batch = 5}, "axis of 74", WAY_SCRATCH},
    {{.ndim = 1, .n = {131072}}, "from both ends", WAY_SCRATCH},
    {{.ndim = 2, .n = {3, 101250}, .batch = 2}, "fft", WAY_SCRATCH},
};

/* Arrays that are aligned only as reals take other kernels. */
START_TEST(each_way_with_a_real_row)
{
    wefft_problem problem = with_low_memory(real_rows[_i].problem);
    wefft_plan *plan = NULL;
    problem.kind = WEFFT_R2C;
    problem.forward_scale = 0.3;
    problem.backward_scale = -7;
    limit_scratch(WAY_SCRATCH);
    if (!sampled(&problem)) return;
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    require_step(plan, real_rows[_i].step);
    require(wefft_plan_workspace_bytes(plan) <= real_rows[_i].workspace, "the workspace is %zu",
            wefft_plan_workspace_bytes(plan));
    wefft_plan_destroy(plan);
    verify_in(&problem, IN_BUFFERS);
    verify_in(&problem, AT_ODD_OFFSETS);
}
END_TEST

/* Those with gaps are small enough for a workspace. */
START_TEST(the_callers_boxes)
{
    limit_scratch(WAY_SCRATCH);
    for (int64_t i = 0; i < 40 * effort() / ranks; i++) {
        wefft_problem problem = transpose_of(draw_smooth(70), draw_smooth(70));
        wefft_box boxes[2];
        if (toss()) problem = (wefft_problem){.ndim = 1, .n = {draw_smooth(9000)}};
        if (problem.ndim == 2 && toss()) problem.kind = WEFFT_C2C;
        problem = varied(problem);
        for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
            boxes[side] = draw_brick(&problem, side);
            if (toss()) draw_strides(&problem, &boxes[side]);
        }
        problem.input_box = &boxes[WEFFT_INPUT];
        problem.output_box = &boxes[WEFFT_OUTPUT];
        verify(&problem);
    }
}
END_TEST

/* The padding of their rows is a gap, which uneven output boxes cover in part, or not at all. */
START_TEST(the_callers_real_rows)
{
    limit_scratch(WAY_SCRATCH);
    for (int64_t i = 0; i < 24 * effort(); i++) {
        wefft_problem problem =
            with_low_memory((wefft_problem){.kind = WEFFT_R2C,
                                            .ndim = 3,
                                            .n = {draw(1, 7), draw(1, 7), 1 + i % 8},
                                            .order = WEFFT_TRANSPOSED,
                                            .tuple = i % 3 + 1});
        wefft_box boxes[2];
        draw_grid(&problem);
        for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++)
            REQUIRE_OK(wefft_problem_box(&problem, ranks, rank, side, &boxes[side]));
        if (toss()) boxes[WEFFT_OUTPUT] = draw_brick(&problem, WEFFT_OUTPUT);
        problem.input_box = &boxes[WEFFT_INPUT];
        problem.output_box = &boxes[WEFFT_OUTPUT];
        verify(&problem);
    }
}
END_TEST

/* Half of the first rank's buffer is padding, and its output box is empty. */
START_TEST(too_much_padding_to_save)
{
    const int64_t rows = (INT64_C(1) << 24) * (ranks - 1), more = rows / (ranks - 1) * ranks;
    const wefft_box in = {.ndim = 2, .start = {rank * rows}, .count = {rows, 2}, .stride = {4, 1}};
    const wefft_box out = {
        .ndim = 2, .start = {rank ? (rank - 1) * more : 0}, .count = {rank ? more : 0, 2}};
    const wefft_problem problem = with_low_memory((wefft_problem){.kind = WEFFT_R2C,
                                                                  .ndim = 2,
                                                                  .n = {rows * ranks, 2},
                                                                  .axis = {WEFFT_AXIS_SKIP},
                                                                  .input_box = &in,
                                                                  .output_box = &out});
    wefft_plan *plan = NULL;
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_UNSUPPORTED,
                    "must save the padding");
}
END_TEST

/* Each rank has squares of its own: stacked or side by side, and with or without gaps. */
START_TEST(squares_need_no_workspace)
{
    const int64_t side = 45, batch = 3, gap = _i & 1 ? 5 : 0;
    const bool stacked = _i & 2;
    const int64_t pitch = (stacked ? side : batch * side) + gap;
    const wefft_box in = {.ndim = 2,
                          .count = {side, side},
                          .stride = {pitch, 1},
                          .batch_stride = stacked ? side * pitch + gap : side};
    wefft_box out = in;
    out.stride[0] = 1;
    out.stride[1] = pitch;
    wefft_problem problem = transpose_of(side, side);
    problem.batch = batch;
    problem.in_place = true;
    problem.twiddle = _i & 4;
    problem.input_box = &in;
    problem.output_box = &out;

    struct trial trial = {MPI_COMM_SELF, NULL, &problem, NULL, IN_BUFFERS};
    REQUIRE_OK(open_context(MPI_COMM_SELF, context, &trial.context));
    REQUIRE_OK(wefft_plan_create(trial.context, &problem, &trial.plan));
    REQUIRE(wefft_plan_workspace_bytes(trial.plan) == 0);
    REQUIRE(wefft_plan_step_count(trial.plan, WEFFT_FORWARD) == 1);
    trial_run(&trial, WEFFT_FORWARD);
    trial_run(&trial, WEFFT_BACKWARD);
    wefft_context_destroy(trial.context);
}
END_TEST

/* What has no way in place may take a workspace, as long as that is within the allowance. */
START_TEST(small_problems_of_other_kinds)
{
    const wefft_problem problems[] = {
        with_low_memory((wefft_problem){.ndim = 1, .n = {1009}}),
        with_low_memory((wefft_problem){.kind = WEFFT_R2C, .ndim = 1, .n = {120}}),
        with_low_memory((wefft_problem){.ndim = 2, .n = {12, 10}, .modes = {7}})};
    for (int i = 0; i < COUNT(problems); i++)
        verify(&problems[i]);

    const wefft_problem large =
        with_low_memory((wefft_problem){.ndim = 1, .n = {4099L * 401 * ranks}});
    wefft_plan *plan = NULL;
    REQUIRE_FAILURE(wefft_plan_create(context, &large, &plan), WEFFT_UNSUPPORTED,
                    "has a prime factor above 31");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_small_shape);
    tcase_add_loop_test(tests, each_way_with_each_format, 0, WAYS);
    tcase_add_loop_test(tests, each_way_keeps_opaque_bytes, 0, WAYS);
    tcase_add_test(tests, random_shapes);
    tcase_add_test(tests, one_axis_in_each_order);
    tcase_add_test(tests, more_axes_on_any_grid);
    tcase_add_test(tests, real_axes_and_any_lengths);
    if (ranks == 1) tcase_add_loop_test(tests, each_way_with_a_real_row, 0, COUNT(real_rows));
    tcase_add_test(tests, the_callers_boxes);
    tcase_add_test(tests, the_callers_real_rows);
    if (ranks > 3) tcase_add_test(tests, too_much_padding_to_save);
    tcase_add_loop_test(tests, squares_need_no_workspace, 0, ranks == 1 ? 8 : 1);
    tcase_add_test(tests, small_problems_of_other_kinds);
}
