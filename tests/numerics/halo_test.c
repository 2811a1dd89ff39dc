/* Filling and adding ghost cells, against a serial walk over the cells of all ranks. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "problems.h"

/* ---- The cells of a rank's array: its elements and its ghost cells ---- */

struct cell {
    uint64_t name; /* differs between any two cells of a job */
    int64_t owner; /* the number of the element that it stands for; -1 beyond a wall */
    bool is_ghost;
};

struct walk;
typedef void cell_visitor(struct walk *walk, struct cell cell, int64_t place);

struct walk {
    const wefft_problem *problem;
    const wefft_plan *plan;
    uint64_t seed;
    bool exact_sums; /* whether the values are small integers */
    struct array *array;
    double *totals; /* two for each element of the whole array */
    double product;

    int rank;
    wefft_box box;
    cell_visitor *visit;
};

static void visit_cell(void *state, int64_t number, int64_t place)
{
    struct walk *walk = state;
    const wefft_problem *problem = walk->problem;
    int64_t weight = at_least_1(problem->tuple);
    struct cell cell = {(uint64_t)(number * ranks + walk->rank), number % weight, false};
    bool beyond = false;
    number /= weight;
    for (int axis = problem->ndim - 1; axis >= 0; axis--) {
        const int64_t n = side_length(problem, WEFFT_INPUT, axis), halo = problem->halo[axis];
        const int64_t index = number % (n + 2 * halo) - halo, first = walk->box.start[axis];
        cell.is_ghost |= index < first || index >= first + walk->box.count[axis];
        beyond |= problem->wall[axis] && (index < 0 || index >= n);
        cell.owner += weight * ((index % n + n) % n);
        number /= n + 2 * halo;
        weight *= n;
    }
    cell.owner = beyond ? -1 : cell.owner + weight * number;
    walk->visit(walk, cell, place);
}

/* In C order. */
static void walk_cells(struct walk *walk, int of_rank, cell_visitor *visit)
{
    wefft_problem wide = *walk->problem;
    insist(wefft_plan_box_of(walk->plan, of_rank, WEFFT_INPUT, &walk->box) == WEFFT_OK, "a box");
    wefft_box box = walk->box;
    for (int axis = 0; axis < wide.ndim; axis++) {
        if (box.count[axis] == 0) return;
        wide.n[axis] = wide.points[axis] =
            side_length(walk->problem, WEFFT_INPUT, axis) + 2 * wide.halo[axis];
        box.count[axis] += 2 * wide.halo[axis];
        box.offset -= wide.halo[axis] * box.stride[axis];
    }
    walk->rank = of_rank;
    walk->visit = visit;
    box_walk(&wide, WEFFT_INPUT, &box, visit_cell, walk);
}

/* ---- The reference ---- */

static double rounded(const struct walk *walk, double x)
{
    return walk->problem->precision == WEFFT_F32 ? (float)x : x;
}

/* Unless they are to be exact, sums of these values depend on their order. */
static double value_of(const struct walk *walk, struct cell cell, size_t part)
{
    const uint64_t name = cell.is_ghost ? ~cell.name : (uint64_t)cell.owner;
    const uint64_t bits = scramble(walk->seed + 2 * name + part);
    if (walk->exact_sums || array_real_bytes(walk->array) == 1) return (double)(bits % 100);
    return rounded(walk, ldexp((double)(bits >> 11), -50 - (int)(bits % 8)) - 1);
}

static void set_first_value(struct walk *walk, struct cell cell, int64_t place)
{
    for (size_t part = 0; part < 2; part++)
        array_set(walk->array, place, part, value_of(walk, cell, part));
}

static void set_filled_value(struct walk *walk, struct cell cell, int64_t place)
{
    cell.is_ghost = cell.owner < 0;
    set_first_value(walk, cell, place);
}

static void start_total(struct walk *walk, struct cell cell, int64_t place)
{
    (void)place;
    for (size_t part = 0; part < 2 && !cell.is_ghost; part++)
        walk->totals[2 * (size_t)cell.owner + part] = value_of(walk, cell, part);
}

static void add_to_total(struct walk *walk, struct cell cell, int64_t place)
{
    (void)place;
    for (size_t part = 0; part < 2 && cell.is_ghost && cell.owner >= 0; part++) {
        double *total = &walk->totals[2 * (size_t)cell.owner + part];
        *total = rounded(walk, *total + value_of(walk, cell, part));
    }
}

static void set_added_value(struct walk *walk, struct cell cell, int64_t place)
{
    for (size_t part = 0; part < 2; part++)
        array_set(walk->array, place, part,
                  cell.owner < 0  ? value_of(walk, cell, part)
                  : cell.is_ghost ? 0
                                  : walk->totals[2 * (size_t)cell.owner + part]);
}

/* A sum starts with the owner's value. The ghost cells follow by rank, and then in C order. */
static void set_wanted(struct walk *walk, wefft_direction direction)
{
    const size_t count = (size_t)reference_count(walk->problem, WEFFT_INPUT);
    walk->totals = allocate(2 * count * sizeof *walk->totals);
    walk_cells(walk, rank, start_total);
    for (int other = 0; other < ranks && direction == WEFFT_BACKWARD; other++)
        walk_cells(walk, other, add_to_total);
    walk_cells(walk, rank, direction == WEFFT_FORWARD ? set_filled_value : set_added_value);
    free(walk->totals);
}

/* ---- Trials ---- */

/* Returns the array after an execution on the walk's values. The caller frees its data. */
static struct array run_halo(struct walk walk, wefft_plan *plan, wefft_direction direction)
{
    wefft_problem in_place = *walk.problem;
    in_place.in_place = true;
    const struct trial trial = {MPI_COMM_WORLD, context, &in_place, plan,
                                (enum placement)draw(IN_BUFFERS, ASKEW_ON_HOST)};
    wefft_box box;
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &box));
    struct array before = array_of(walk.problem, WEFFT_INPUT, box);
    struct array after = array_of(walk.problem, WEFFT_INPUT, box);
    walk.array = &before;
    walk_cells(&walk, rank, set_first_value);
    trial_execute(&trial, (wefft_execution){.direction = direction}, &before, &after);
    free(before.data);
    return after;
}

/* Every byte counts: gaps, and cells beyond a wall, must be as they were. */
static void check_direction(const wefft_problem *problem, wefft_plan *plan,
                            wefft_direction direction)
{
    struct walk walk = {problem, plan, .seed = (uint64_t)draw(0, INT32_MAX)};
    const struct array got = run_halo(walk, plan, direction);
    struct array wanted = array_of(problem, WEFFT_INPUT, got.box);
    walk.array = &wanted;
    set_wanted(&walk, direction);
    const bool same = memcmp(got.data, wanted.data, got.bytes) == 0;
    free(got.data);
    free(wanted.data);
    require(same, "direction %d, %d axes, n[0] %lld, halo[0] %lld: the array is wrong", direction,
            problem->ndim, (long long)problem->n[0], (long long)problem->halo[0]);
}

static void add_to_product(struct walk *walk, struct cell cell, int64_t place)
{
    for (size_t part = 0; part < 2; part++)
        walk->product += (double)array_get(walk->array, place, part) * value_of(walk, cell, part);
}

/* <fill x, y> = <x, add y>, over all cells of all ranks. */
static void check_adjoint(const wefft_problem *problem, wefft_plan *plan)
{
    const uint64_t seeds[2] = {(uint64_t)draw(0, INT32_MAX), (uint64_t)draw(0, INT32_MAX)};
    double products[2];
    for (int i = 0; i < 2; i++) {
        struct walk walk = {problem, plan, seeds[i], .exact_sums = true};
        struct array result = run_halo(walk, plan, i ? WEFFT_BACKWARD : WEFFT_FORWARD);
        walk.seed = seeds[1 - i];
        walk.array = &result;
        walk_cells(&walk, rank, add_to_product);
        products[i] = walk.product;
        free(result.data);
    }
    MPI_Allreduce(MPI_IN_PLACE, products, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    require(products[0] == products[1], "the products are %.17g and %.17g", products[0],
            products[1]);
}

static void verify_halo(const wefft_problem *problem)
{
    wefft_plan *plan = NULL;
    wefft_box box, transforms;
    REQUIRE_OK(wefft_halo_create(context, problem, &plan));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_OUTPUT, &box));
    if (!problem->input_box && !problem->output_box) {
        REQUIRE_OK(wefft_problem_box(problem, ranks, rank, WEFFT_INPUT, &transforms));
        REQUIRE(box.bytes == transforms.bytes && box.offset == transforms.offset &&
                memcmp(box.stride, transforms.stride, sizeof box.stride) == 0);
    }
    REQUIRE(wefft_plan_step_count(plan, WEFFT_FORWARD) <= 3); /* pack, wait and unpack */
    check_direction(problem, plan, WEFFT_FORWARD);
    if (problem->input_format != WEFFT_BYTES && !problem->input_value_bytes) {
        check_direction(problem, plan, WEFFT_BACKWARD);
        check_adjoint(problem, plan);
    }
    wefft_plan_destroy(plan);
}

/* ---- Tests ---- */

START_TEST(random_halos)
{
    const int64_t count = 120 * setting("TEST_EFFORT", 1) / (setting("TEST_ONE_IN", 1) > 1 ? 4 : 1);
    for (int64_t i = 0; i < count; i++) {
        struct drawn drawn;
        wefft_problem *problem = &drawn.problem;
        do
            draw_any_problem(1500, i % 4 == 1, &drawn);
        while (problem->halo[0] + problem->halo[problem->ndim - 1] == 0);
        verify_halo(problem);
    }
}
END_TEST

static const wefft_problem chosen[] = {
    {.ndim = 3, .n = {40, 36, 50}, .kind = WEFFT_R2C, .halo = {2, 2, 2}}, /* many work-groups */
    {.ndim = 1, .n = {3}, .halo = {11}},                      /* several periods, and empty ranks */
    {.ndim = 2, .n = {8, 1}, .halo = {5, 2}, .wall = {true}}, /* wider than a neighbour's box */
    {.ndim = 2, .n = {6, 5}, .halo = {0, 1}},                 /* nothing to exchange */
    {.ndim = 2, .n = {6, 5}, .halo = {1, 1}, .wall = {true, true}},
    {.ndim = 2, .n = {6, 5}},
    {.ndim = 1, .n = {1}},
    {.ndim = 8,
     .n = {3, 2, 2, 2, 2, 2, 2, 2},
     .halo = {1, 0, 1, 0, 0, 1, 0, 1},
     .batch = 2,
     .outer_batch = {2, 2, 2},
     .input_format = WEFFT_PLANAR,
     .tuple = 2},
    {.ndim = 2,
     .n = {9, 4},
     .kind = WEFFT_TRANSPOSE,
     .halo = {1, 2},
     .tuple = 3,
     .input_format = WEFFT_BYTES,
     .output_format = WEFFT_BYTES},
};

START_TEST(chosen_halos)
{
    verify_halo(&chosen[_i]);
}
END_TEST

/* As for an array of more than 2^30 words. */
START_TEST(wide_indices)
{
    retune("wide=1");
    verify_halo(&chosen[0]);
    retune("");
}
END_TEST

START_TEST(bad_input)
{
    const struct {
        wefft_problem problem;
        wefft_status status;
        const char *words;
    } cases[] = {
        {{.ndim = 1, .n = {8}, .halo = {-1}}, WEFFT_INVALID, "halo[0] is -1"},
        {{.ndim = 1, .n = {8}, .halo = {1, 1}}, WEFFT_INVALID, "halo[1] is set, but ndim is 1"},
        {{.ndim = 1, .n = {8}, .wall = {0, 1}}, WEFFT_INVALID, "wall[1] is set"},
        {{.ndim = 2, .n = {8, 8}, .halo = {INT64_MAX, 1}}, WEFFT_INVALID, "more than 2^54"},
        {{.ndim = 1, .n = {2}, .halo = {1 << 20}}, WEFFT_UNSUPPORTED, "periodic copies"},
        {{.ndim = 1, .n = {4L * ranks * ranks}, .order = WEFFT_CYCLIC, .halo = {1}},
         WEFFT_UNSUPPORTED,
         "cyclic"},
        {{.ndim = 2, .n = {64, 64}, .halo = {2, 2}, .workspace_limit = 8},
         WEFFT_UNSUPPORTED,
         "the least that would do"},
    };
    wefft_plan *plan = NULL;
    for (int i = 0; i < COUNT(cases); i++)
        REQUIRE_FAILURE(wefft_halo_create(context, &cases[i].problem, &plan), cases[i].status,
                        cases[i].words);

    const wefft_box tight = {.ndim = 2, .count = {rank ? 0 : 4, 4}, .stride = {4, 1}};
    wefft_problem problem = {.ndim = 2, .n = {4, 4}, .halo = {0, 1}, .input_box = &tight};
    REQUIRE_FAILURE(wefft_halo_create(context, &problem, &plan), WEFFT_INVALID, "input_box");

    unsigned char bytes[512] = {0}, other[512] = {0};
    REQUIRE_OK(wefft_halo_create(context, &chosen[COUNT(chosen) - 1], &plan));
    REQUIRE_FAILURE(wefft_execute_host(plan, WEFFT_BACKWARD, bytes, bytes), WEFFT_INVALID,
                    "cannot add opaque values");
    REQUIRE_FAILURE(wefft_execute_host(plan, WEFFT_FORWARD, bytes, other), WEFFT_INVALID,
                    "in place");
    wefft_plan_destroy(plan);
}
END_TEST

START_TEST(ranks_that_disagree)
{
    wefft_problem problem = {.ndim = 1, .n = {8}, .halo = {1 + is_culprit()}};
    wefft_plan *plan = NULL;
    REQUIRE_FAILURE(wefft_halo_create(context, &problem, &plan), WEFFT_INVALID, "halo");
    problem.halo[0] = 1;
    REQUIRE_FAILURE(
        (is_culprit() ? wefft_halo_create : wefft_plan_create)(context, &problem, &plan),
        WEFFT_INVALID, "kind of plan");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, chosen_halos, 0, COUNT(chosen));
    tcase_add_test(tests, random_halos);
    tcase_add_test(tests, wide_indices);
    tcase_add_test(tests, bad_input);
    if (ranks > 1) tcase_add_test(tests, ranks_that_disagree);
}
