/* Load and store callbacks. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "low_memory.h"
#include "problems.h"

/* The callbacks keep both whole arrays in a ledger, found by the indices that they are told, and
 * count their visits. Their names are among those that wefft's own kernels use. */
/* clang-format off */
static const char ledger_source[] =
    "#define WIDTH 8\n"
    "#ifdef __CUDACC__\n"
    "#define atomic_inc(count) atomicAdd(count, 1)\n"
    "char barrier, restrict, get_local_id, uint;\n"
    "#endif\n"
    "typedef char real, cplx, index, integer, value, band, lanes, loose_half, dft8, stage16;\n"
    "struct line { int x; }; union tile { int x; }; struct format { int x; };\n"
    "enum { FORM_LOAD, RIDE_TABLE, CALLBACK_FORWARD, REGISTERS, LANES, DOUBLE, shape_width };\n"
    "WEFFT_CONSTANT char circle3 = 0, weight = 0, multiply = 0;\n"
    "typedef struct { wefft_complex value; int loads, stores, misplaced, unused; } entry;\n"
    "typedef struct { long length[2][WIDTH + 2], first[2], period[2][WIDTH]; entry entries[1]; } ledger;\n"
    "WEFFT_GLOBAL entry *locate(const wefft_access *at, int side) {\n"
    "    WEFFT_GLOBAL ledger *book = (WEFFT_GLOBAL ledger *)at->user;\n"
    "    WEFFT_LOCAL long *number = (WEFFT_LOCAL long *)at->scratch;\n"
    "    *number = at->batch;\n"
    "    for (int axis = 0; axis < WIDTH; axis++)\n"
    "        *number = *number * book->length[side][axis] + at->index[axis];\n"
    "    WEFFT_GLOBAL entry *e = book->entries + book->first[side] + *number * book->length[side][WIDTH] + at->member;\n"
    "    for (int axis = 0; axis < WIDTH; axis++) {\n"
    "        const long n = book->period[side][axis], i = at->index[axis];\n"
    "        e->misplaced += at->wavenumber[axis] != (i > n / 2 ? i - n : i);\n"
    "    }\n"
    "    return e;\n"
    "}\n"
    "wefft_complex load(const wefft_access *at) {\n"
    "    WEFFT_GLOBAL entry *e = locate(at, 0);\n"
    "    atomic_inc(&e->loads);\n"
    "    e->misplaced += wefft_load_real(at) != e->value.x;\n"
    "    return e->value;\n"
    "}\n"
    "void store(const wefft_access *at, wefft_complex z) {\n"
    "    WEFFT_GLOBAL entry *e = locate(at, 1);\n"
    "    atomic_inc(&e->stores);\n"
    "    e->value = z;\n"
    "    wefft_store(at, -z);\n"
    "}\n"
    "wefft_real load_real(const wefft_access *at) { return load(at).x; }\n"
    "void store_real(const wefft_access *at, wefft_real x) { store(at, WEFFT_COMPLEX(x, 0)); }\n";
/* clang-format on */

struct entry {
    double complex value;
    int32_t loads, stores, misplaced, unused;
};

struct ledger {
    int64_t length[2][WEFFT_MAX_DIMS + 2], first[2]; /* for what is loaded, and what is stored */
    int64_t period[2][WEFFT_MAX_DIMS];
    struct entry entries[];
};

struct walk {
    const struct entry *entries;
    double *data;
    bool real;
    int64_t wrong;
};

static void fill_value(void *state, int64_t number, int64_t place)
{
    const struct walk *walk = state;
    walk->data[walk->real ? place : 2 * place] = creal(walk->entries[number].value);
}

/* The loads and the stores of an element must be on the rank that has it. */
static void check_loaded(void *state, int64_t number, int64_t place)
{
    struct walk *walk = state;
    (void)place;
    walk->wrong += walk->entries[number].loads != 1 || walk->entries[number].misplaced;
}

static void check_stored(void *state, int64_t number, int64_t place)
{
    struct walk *walk = state;
    const struct entry *entry = &walk->entries[number];
    walk->wrong += entry->stores != 1 || entry->misplaced ||
                   walk->data[walk->real ? place : 2 * place] != -creal(entry->value);
}

static struct ledger *open_ledger(const wefft_problem *problem, wefft_direction direction,
                                  size_t *bytes)
{
    const wefft_side sides[2] = {side_read(direction), side_written(direction)};
    const int64_t inputs = reference_count(problem, sides[0]);
    *bytes = sizeof(struct ledger) +
             (size_t)(inputs + reference_count(problem, sides[1])) * sizeof(struct entry);
    struct ledger *ledger = allocate(*bytes);
    for (int end = 0; end < 2; end++) {
        for (int axis = 0; axis < WEFFT_MAX_DIMS; axis++)
            ledger->length[end][axis] =
                axis < problem->ndim ? side_length(problem, sides[end], axis) : 1;
        for (int axis = 0; axis < problem->ndim; axis++)
            ledger->period[end][axis] = side_period(problem, sides[end], axis);
        ledger->length[end][WEFFT_MAX_DIMS] = at_least_1(problem->tuple);
    }
    ledger->first[1] = inputs;
    for (int64_t i = 0; i < inputs; i++)
        ledger->entries[i].value = (double complex)reference_input(problem, sides[0], i, 0);
    return ledger;
}

/* Collective. Checks that all ranks together visited each entry once, and stored the right values.
 */
static void audit(const wefft_problem *problem, wefft_direction direction,
                  const struct ledger *ledger)
{
    const int64_t inputs = ledger->first[1],
                  outputs = reference_count(problem, side_written(direction));
    exact *wanted = reference_result(problem, direction, 0);
    double sums[3] = {0}; /* visits, squared errors, squared values */
    for (int64_t i = 0; i < inputs + outputs; i++) {
        const struct entry *entry = &ledger->entries[i];
        sums[0] += entry->loads + entry->stores;
        if (!entry->stores) continue;
        sums[1] += pow((double)cabsl(entry->value - wanted[i - inputs]), 2);
        sums[2] += pow((double)cabsl(wanted[i - inputs]), 2);
    }
    free(wanted);
    MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    REQUIRE(sums[0] == (double)(inputs + outputs));
    require(sqrt(sums[1] / sums[2]) <= reference_bound(problem, direction), "the error is %g",
            sqrt(sums[1] / sums[2]));
}

static void run_with_ledger(const wefft_problem *problem, wefft_plan *plan,
                            wefft_direction direction)
{
    const wefft_side from = side_read(direction), to = side_written(direction);
    wefft_box in, out;
    size_t bytes = 0;
    REQUIRE_OK(wefft_plan_box(plan, from, &in));
    REQUIRE_OK(wefft_plan_box(plan, to, &out));
    struct ledger *ledger = open_ledger(problem, direction, &bytes);
    struct walk loaded = {ledger->entries, allocate(in.bytes), side_is_real(problem, from), 0};
    struct walk stored = {ledger->entries + ledger->first[1], allocate(out.bytes),
                          side_is_real(problem, to), 0};
    box_walk(problem, from, &in, fill_value, &loaded);

    wefft_execution execution = {.direction = direction,
                                 .src = buffer_with(context, loaded.data, in.bytes),
                                 .callback_data = buffer_with(context, ledger, bytes)};
    execution.dst =
        problem->in_place ? execution.src : buffer_with(context, stored.data, out.bytes);
    REQUIRE_OK(execute_with(plan, execution));
    read_buffer(context, execution.callback_data, ledger, bytes);
    read_buffer(context, execution.dst, stored.data, out.bytes);
    box_walk(problem, from, &in, check_loaded, &loaded);
    box_walk(problem, to, &out, check_stored, &stored);
    require(loaded.wrong == 0 && stored.wrong == 0,
            "kind %d, %d axes, n[0] %ld, direction %d: %ld loads and %ld stores are wrong",
            problem->kind, problem->ndim, problem->n[0], direction, loaded.wrong, stored.wrong);
    audit(problem, direction, ledger);

    if (!problem->in_place) free_buffer(execution.dst);
    free_buffer(execution.src);
    free_buffer(execution.callback_data);
    free(loaded.data);
    free(stored.data);
    free(ledger);
}

static void verify_with_ledger(wefft_problem problem)
{
    const bool real_in = side_is_real(&problem, WEFFT_INPUT),
               real_out = side_is_real(&problem, WEFFT_OUTPUT);
    wefft_plan *plan = NULL;
    problem.callback_source = ledger_source;
    problem.callback_local_bytes = sizeof(int64_t);
    problem.forward_load = real_in ? "load_real" : "load";
    problem.forward_store = real_out ? "store_real" : "store";
    problem.backward_load = real_out ? "load_real" : "load";
    problem.backward_store = real_in ? "store_real" : "store";
    if (!sampled(&problem)) return;
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    run_with_ledger(&problem, plan, WEFFT_FORWARD);
    run_with_ledger(&problem, plan, WEFFT_BACKWARD);
    wefft_plan_destroy(plan);
}

START_TEST(each_element_is_loaded_and_stored_once)
{
    static const int64_t longest[] = {0, 9000, 90, 14};
    const wefft_kind kind = (wefft_kind)_i;
    for (int64_t i = 0; i < 16 * setting("TEST_EFFORT", 1); i++) {
        wefft_problem problem = {.kind = kind,
                                 .ndim = kind == WEFFT_TRANSPOSE ? 2 : (int)draw(1, 3),
                                 .batch = draw(1, 2),
                                 .in_place = toss(),
                                 .twiddle = kind == WEFFT_TRANSPOSE && toss(),
                                 .forward_scale = toss() ? 1 : 0.3,
                                 .tuple = toss() ? 1 : 3,
                                 .outer_batch = {1, draw(1, 2)}};
        for (int axis = 0; axis < problem.ndim; axis++) {
            problem.n[axis] = draw_length(longest[problem.ndim]);
            if (kind == WEFFT_R2R) problem.r2r[axis] = (wefft_r2r_kind)draw(WEFFT_DCT3, WEFFT_DST4);
        }
        wefft_box bricks[2] = {draw_brick(&problem, WEFFT_INPUT),
                               draw_brick(&problem, WEFFT_OUTPUT)};
        if (i % 4 == 3) {
            draw_strides(&problem, &bricks[WEFFT_INPUT]);
            problem.input_box = &bricks[WEFFT_INPUT];
            problem.output_box = &bricks[WEFFT_OUTPUT];
        } else if (problem.ndim > 1 || kind == WEFFT_C2C) {
            problem.order = draw_order();
        }
        verify_with_ledger(problem);
    }
    if (kind == WEFFT_C2C)
        verify_with_ledger(
            (wefft_problem){.ndim = 1, .n = {6L * ranks * ranks}, .order = WEFFT_CYCLIC});
}
END_TEST

/* The numbers of modes are odd, as a Nyquist mode that is ignored need not be loaded. */
START_TEST(likewise_with_any_axes)
{
    for (int64_t i = 0; i < 40 * setting("TEST_EFFORT", 1); i++) {
        static const int64_t longest[] = {0, 3000, 60, 14};
        wefft_problem problem = {.kind = (wefft_kind)draw(WEFFT_C2C, WEFFT_R2R),
                                 .ndim = (int)draw(1, 3),
                                 .batch = draw(1, 2),
                                 .in_place = toss(),
                                 .tuple = toss() ? 1 : 3};
        for (int axis = 0; axis < problem.ndim; axis++)
            problem.n[axis] = draw_length(longest[problem.ndim]);
        if (problem.ndim > 1 || problem.kind == WEFFT_C2C) problem.order = draw_order();
        draw_axes(&problem);
        for (int axis = 0; axis < problem.ndim; axis++)
            problem.modes[axis] -= problem.modes[axis] > 0 && problem.modes[axis] % 2 == 0;
        verify_with_ledger(problem);
    }
}
END_TEST

START_TEST(likewise_with_low_memory)
{
    limit_scratch(WAY_SCRATCH);
    for (int way = 0; way < WAYS; way++) {
        wefft_problem problem = way_problem(way);
        problem.twiddle = toss();
        problem.batch = draw(1, 2);
        problem.forward_scale = toss() ? 1 : 0.3;
        verify_with_ledger(problem);
    }
    for (int64_t i = 0; i < 6 * setting("TEST_EFFORT", 1); i++) {
        wefft_problem problem = {.ndim = 1, .in_place = true, .low_memory = true};
        problem.order = (wefft_order)(i % 3);
        problem.n[0] = (int64_t)ranks * ranks * draw_smooth(1000);
        if (problem.order != WEFFT_CYCLIC && i % 2) {
            problem.ndim = 2;
            problem.n[0] = draw_smooth(90);
            problem.n[1] = draw_smooth(90);
        }
        verify_with_ledger(problem);
    }
    limit_scratch(0);
}
END_TEST

START_TEST(a_callback_reads_its_own_type)
{
    const wefft_problem problem = {.kind = WEFFT_R2C,
                                   .precision = WEFFT_F32,
                                   .ndim = 2,
                                   .n = {2L * ranks, 16},
                                   .callback_source =
                                       "float at(const wefft_access *at) { return ((WEFFT_GLOBAL "
                                       "short *)at->data)[at->offset]; }",
                                   .forward_load = "at",
                                   .input_value_bytes = sizeof(int16_t)};
    int16_t samples[2 * 16];
    float complex modes[2 * 9];
    wefft_plan *plan = NULL;
    wefft_box box;
    for (int i = 0; i < COUNT(samples); i++)
        samples[i] = i % 2 ? -100 : 300;
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &box));
    REQUIRE(box.bytes == sizeof samples);
    REQUIRE_OK(wefft_execute_host(plan, WEFFT_FORWARD, samples, modes));
    for (int i = 0; i < COUNT(modes); i++) {
        const int mean = rank > 0 ? 0 : i == 0 ? 100 : i == 8 ? 200 : 0;
        REQUIRE(cabsf(modes[i] / (float)(32 * ranks) - (float)mean) < 1e-4);
    }
    REQUIRE_FAILURE(wefft_execute_host(plan, WEFFT_BACKWARD, modes, samples), WEFFT_INVALID,
                    "no callback in this direction");
    wefft_plan_destroy(plan);
}
END_TEST

START_TEST(bad_callbacks_are_refused_at_planning)
{
    wefft_problem problem = {.ndim = 1, .n = {64}, .forward_load = "f"};
    wefft_plan *plan = NULL;
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_INVALID,
                    "callback_source is NULL");
    problem.callback_source = "wefft_complex f(const wefft_access *at)\n{ return misspelt; }";
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_DEVICE_ERROR, "misspelt");
    require(strstr(wefft_error_message(), "callback_source:2:") ||
                strstr(wefft_error_message(), "callback_source(2)"),
            "the line is not named: %s", wefft_error_message());
    problem.callback_local_bytes = 1 << 30;
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_UNSUPPORTED, "local memory");
    problem.forward_load = "f -DX";
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_INVALID,
                    "not the name of a function");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_element_is_loaded_and_stored_once, WEFFT_C2C,
                        WEFFT_TRANSPOSE + 1);
    tcase_add_test(tests, likewise_with_any_axes);
    tcase_add_test(tests, likewise_with_low_memory);
    tcase_add_test(tests, a_callback_reads_its_own_type);
    tcase_add_test(tests, bad_callbacks_are_refused_at_planning);
}
