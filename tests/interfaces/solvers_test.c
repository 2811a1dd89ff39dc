/* What a solver asks about its arrays: owners, weights, and datatypes for checkpoints. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "problems.h"

struct survey {
    const wefft_plan *plan;
    struct array array;
    int rank;
    int64_t wrong;
    double sum;
};

static struct survey survey_of(const wefft_problem *problem, const wefft_plan *plan,
                               wefft_side side)
{
    wefft_box box;
    REQUIRE_OK(wefft_plan_box(plan, side, &box));
    struct survey survey = {plan, array_of(problem, side, box), .rank = rank};
    array_fill(&survey.array, 5);
    return survey;
}

static void find_indices(const struct array *array, int64_t number, int64_t *index)
{
    number /= at_least_1(array->problem->tuple);
    for (int axis = array->problem->ndim - 1; axis >= 0; axis--) {
        const int64_t length = side_length(array->problem, array->side, axis);
        index[axis] = number % length;
        number /= length;
    }
}

/* ---- Owners ---- */

/* Asks for the element, and for its copies one period up and two periods down on some axis. */
static void check_owner(void *state, int64_t number, int64_t place)
{
    struct survey *survey = state;
    const wefft_problem *problem = survey->array.problem;
    const wefft_side side = survey->array.side;
    const int axis = (int)(place % problem->ndim);
    const int64_t periods[3] = {0, 1, -2};
    int64_t indices[3 * WEFFT_MAX_DIMS], *index = indices;
    int owners[3];
    for (int i = 0; i < 3; i++, index += problem->ndim) {
        find_indices(&survey->array, number, index);
        index[axis] += periods[i] * side_length(problem, side, axis);
    }
    const int far = side == WEFFT_INPUT && !problem->wall[axis] ? survey->rank : -1;
    survey->wrong += wefft_plan_owners(survey->plan, side, 3, indices, owners) != WEFFT_OK ||
                     owners[0] != survey->rank || owners[1] != far || owners[2] != far;
}

static void check_owners(struct survey survey)
{
    for (survey.rank = 0; survey.rank < ranks; survey.rank++) {
        wefft_box box;
        REQUIRE_OK(wefft_plan_box_of(survey.plan, survey.rank, survey.array.side, &box));
        box_walk(survey.array.problem, survey.array.side, &box, check_owner, &survey);
    }
    require(survey.wrong == 0, "%lld owners are wrong", (long long)survey.wrong);
}

/* ---- Checkpoints ---- */

static void transfer(const struct survey *survey, const char *path, void *data, bool writes)
{
    MPI_Datatype memory = MPI_DATATYPE_NULL, view = MPI_DATATYPE_NULL;
    MPI_File file = MPI_FILE_NULL;
    REQUIRE_OK(wefft_plan_datatypes(survey->plan, survey->array.side, &memory, &view));
    REQUIRE(MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDWR | MPI_MODE_CREATE, MPI_INFO_NULL,
                          &file) == MPI_SUCCESS);
    REQUIRE(MPI_File_set_view(file, 0, MPI_BYTE, view, "native", MPI_INFO_NULL) == MPI_SUCCESS);
    REQUIRE((writes ? MPI_File_write_all(file, data, 1, memory, MPI_STATUS_IGNORE)
                    : MPI_File_read_all(file, data, 1, memory, MPI_STATUS_IGNORE)) == MPI_SUCCESS);
    REQUIRE(MPI_File_close(&file) == MPI_SUCCESS);
    MPI_Type_free(&memory);
    MPI_Type_free(&view);
}

/* The whole array in C order, as one rank would hold it. */
static struct array whole_array(const struct array *share)
{
    const wefft_problem *problem = share->problem;
    const size_t count = (size_t)reference_count(problem, share->side);
    const size_t parts = side_is_real(problem, share->side) ? 1 : 2;
    struct array whole = array_of(problem, share->side,
                                  (wefft_box){.bytes = count * parts * array_real_bytes(share)});
    for (int64_t number = 0; number < (int64_t)count; number++) {
        const exact value = reference_input(problem, share->side, number, share->seed);
        array_set(&whole, number, 0, creall(value));
        array_set(&whole, number, 1, cimagl(value));
    }
    return whole;
}

static void check_checkpoint(const struct survey *survey)
{
    const struct array *array = &survey->array;
    const struct array whole = whole_array(array);
    const struct array back = array_of(array->problem, array->side, array->box);
    char path[256], *bytes = allocate(whole.bytes);
    snprintf(path, sizeof path, "%s/checkpoint", getenv("TMPDIR"));
    transfer(survey, path, array->data, true);
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fread(bytes, 1, whole.bytes, file) == whole.box.bytes);
    REQUIRE(memcmp(bytes, whole.data, whole.box.bytes) == 0);
    transfer(survey, path, back.data, false);
    REQUIRE(memcmp(back.data, array->data, array->bytes) == 0);
    REQUIRE(file && fclose(file) == 0 && (rank > 0 || unlink(path) == 0));
    free(bytes);
    free(whole.data);
    free(back.data);
}

START_TEST(owners_and_checkpoints_of_random_problems)
{
    for (int64_t i = 0; i < 60 * setting("TEST_EFFORT", 1); i++) {
        struct drawn drawn;
        wefft_plan *plan = NULL;
        do
            draw_any_problem(500, i % 3 == 1, &drawn);
        while (drawn.problem.callback_source);
        REQUIRE_OK(wefft_plan_create(context, &drawn.problem, &plan));
        for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
            const struct survey survey = survey_of(&drawn.problem, plan, side);
            check_owners(survey);
            check_checkpoint(&survey);
            free(survey.array.data);
        }
        wefft_plan_destroy(plan);
    }
}
END_TEST

/* A row of more than 2 GiB. No array is allocated, but the device must be able to hold one. */
START_TEST(datatypes_count_beyond_an_int)
{
    const int64_t each = (INT64_C(1) << 29) + 3;
    const wefft_problem problem = {
        .kind = WEFFT_R2R, .ndim = 2, .n = {ranks, each}, .halo = {0, 1}, .precision = WEFFT_F32};
    wefft_plan *plan = NULL;
    MPI_Datatype types[2];
    REQUIRE_OK(wefft_halo_create(context, &problem, &plan));
    REQUIRE_OK(wefft_plan_datatypes(plan, WEFFT_INPUT, &types[0], &types[1]));
    for (int i = 0; i < 2; i++) {
        MPI_Count size = 0, first = 0, extent = 0;
        MPI_Type_size_x(types[i], &size);
        MPI_Type_get_true_extent_x(types[i], &first, &extent);
        MPI_Type_free(&types[i]);
        REQUIRE(size == 4 * each && extent == size && first == (i ? rank * size : 4));
    }
    wefft_plan_destroy(plan);
}
END_TEST

/* ---- Weights ---- */

static void add_square(void *state, int64_t number, int64_t place)
{
    struct survey *survey = state;
    int64_t index[WEFFT_MAX_DIMS];
    find_indices(&survey->array, number, index);
    const double weight =
        survey->array.side == WEFFT_OUTPUT ? wefft_plan_weight(survey->plan, index) : 1;
    for (size_t part = 0; part < 2; part++)
        survey->sum += weight * pow((double)array_get(&survey->array, place, part), 2);
}

static const struct {
    wefft_problem problem;
    double points; /* of the transformed axes */
} spectra[] = {
    {{.kind = WEFFT_R2C, .ndim = 3, .n = {6, 5, 8}, .order = WEFFT_TRANSPOSED}, 240},
    {{.kind = WEFFT_R2C, .ndim = 2, .n = {4, 7}, .halo = {1, 1}}, 28},
    {{.kind = WEFFT_R2C, .ndim = 2, .n = {10, 3}, .axis = {0, WEFFT_AXIS_SKIP}}, 10},
    {{.kind = WEFFT_R2C, .ndim = 1, .n = {30}}, 30},
    {{.ndim = 2, .n = {4, 6}}, 24},
};

START_TEST(weights_satisfy_parsevals_theorem)
{
    const wefft_problem *problem = &spectra[_i].problem;
    wefft_plan *plan = NULL;
    double sums[2];
    REQUIRE_OK(wefft_plan_create(context, problem, &plan));
    struct survey sides[2] = {survey_of(problem, plan, WEFFT_INPUT),
                              survey_of(problem, plan, WEFFT_OUTPUT)};
    REQUIRE_OK(wefft_execute_host(plan, WEFFT_FORWARD, sides[0].array.data, sides[1].array.data));
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        box_walk(problem, side, &sides[side].array.box, add_square, &sides[side]);
        MPI_Allreduce(&sides[side].sum, &sums[side], 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        free(sides[side].array.data);
    }
    REQUIRE(fabs(sums[1] / sums[0] / spectra[_i].points - 1) < 1e-14);
    wefft_plan_destroy(plan);
}
END_TEST

START_TEST(bad_input)
{
    const int64_t index[3] = {0};
    wefft_plan *plan = NULL;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    int owner = 0;
    REQUIRE_OK(wefft_plan_create(context, &spectra[0].problem, &plan));
    REQUIRE_OK(wefft_plan_owners(plan, WEFFT_INPUT, 0, NULL, NULL));
    REQUIRE_FAILURE(wefft_plan_owners(NULL, WEFFT_INPUT, 1, index, &owner), WEFFT_INVALID, "plan");
    REQUIRE_FAILURE(wefft_plan_owners(plan, WEFFT_INPUT, 1, NULL, &owner), WEFFT_INVALID,
                    "indices");
    REQUIRE_FAILURE(wefft_plan_owners(plan, 2, 1, index, &owner), WEFFT_INVALID, "side is 2");
    REQUIRE_FAILURE(wefft_plan_datatypes(plan, WEFFT_INPUT, &type, NULL), WEFFT_INVALID, "file");
    REQUIRE_FAILURE(wefft_plan_datatypes(plan, 2, &type, &type), WEFFT_INVALID, "side is 2");
    wefft_plan_destroy(plan);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, owners_and_checkpoints_of_random_problems);
    tcase_add_test(tests, datatypes_count_beyond_an_int);
    tcase_add_loop_test(tests, weights_satisfy_parsevals_theorem, 0, COUNT(spectra));
    tcase_add_test(tests, bad_input);
}
