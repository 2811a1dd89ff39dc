/* Measured planning, and wisdom through the public calls. tune_test.sh covers the file's format. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trial.h"

static const wefft_problem square = {.ndim = 2, .n = {512, 512}};

/* Only rank 0 needs the file, so the others have no name for it. */
struct file {
    char path[FILENAME_MAX], text[4096];
};

static void name_file(struct file *file)
{
    *file = (struct file){0};
    if (rank == 0) snprintf(file->path, sizeof file->path, "tests/wisdom-%ld.tmp", (long)getpid());
}

static void export_and_read(struct file *file)
{
    name_file(file);
    REQUIRE_OK(wefft_wisdom_export(context, file->path));
    FILE *stream = rank == 0 ? fopen(file->path, "r") : NULL;
    if (stream) {
        file->text[fread(file->text, 1, sizeof file->text - 1, stream)] = '\0';
        fclose(stream);
        unlink(file->path);
    }
    MPI_Bcast(file->text, sizeof file->text, MPI_CHAR, 0, MPI_COMM_WORLD);
}

/* Wisdom that cuts the lines of `square` in two, followed by `ending`. A GPU can hold a line in its
 * registers, so it also gets fewer work-items. */
static wefft_status import_short_lines(const char *ending)
{
    struct file file;
    name_file(&file);
    FILE *stream = rank == 0 ? fopen(file.path, "w") : NULL;
    if (stream) {
        fprintf(stream, "wefft wisdom 1\n%s | %d | %s | %s\n%s", wefft_context_device_name(context),
                ranks, "c2c 512x512, double, natural order, out of place",
                "local_bytes=8192,max_items=4,fuses=0", ending);
        fclose(stream);
    }
    const wefft_status status = wefft_wisdom_import(context, file.path);
    unlink(file.path);
    return status;
}

static size_t steps_for(const wefft_problem *problem)
{
    wefft_plan *plan = NULL;
    REQUIRE_OK(wefft_plan_create(context, problem, &plan));
    const size_t steps = wefft_plan_step_count(plan, WEFFT_FORWARD);
    wefft_plan_destroy(plan);
    return steps;
}

START_TEST(all_ranks_follow_the_wisdom_until_it_is_forgotten)
{
    wefft_problem other = square, measured = square;
    other.in_place = measured.measure = true;
    const size_t steps = steps_for(&square), other_steps = steps_for(&other);
    REQUIRE_OK(import_short_lines("end\n"));
    REQUIRE(steps_for(&square) == steps + 2);
    REQUIRE(steps_for(&measured) == steps + 2);
    REQUIRE(steps_for(&other) == other_steps);
    verify(&square);
    wefft_wisdom_forget(context);
    REQUIRE(steps_for(&square) == steps);
}
END_TEST

START_TEST(a_failed_import_changes_nothing)
{
    struct file before, after;
    export_and_read(&before);
    REQUIRE_FAILURE(import_short_lines("\nrubbish\nend\n"), WEFFT_INVALID, "line 4: expected");
    REQUIRE_FAILURE(import_short_lines(""), WEFFT_INVALID, "line 3: the file is cut short");
    REQUIRE_FAILURE(wefft_wisdom_import(context, "no/such/file"), WEFFT_INVALID, "no/such/file");
    REQUIRE_FAILURE(wefft_wisdom_export(context, "no/such/file"), WEFFT_INVALID, "cannot write");
    REQUIRE_FAILURE(wefft_wisdom_import(context, NULL), WEFFT_INVALID, "path is NULL");
    REQUIRE_FAILURE(wefft_wisdom_export(NULL, "file"), WEFFT_INVALID, "context is NULL");
    export_and_read(&after);
    REQUIRE(strcmp(before.text, after.text) == 0);
}
END_TEST

START_TEST(measured_plans_are_right_and_remembered)
{
    const wefft_problem problems[] = {
        {.ndim = 1, .n = {6000}, .in_place = true},
        {.kind = WEFFT_R2C, .ndim = 2, .n = {17, 90}, .caller_workspace = true},
        {.kind = WEFFT_TRANSPOSE, .ndim = 2, .n = {70, 33}}};
    for (size_t i = 0; i < sizeof problems / sizeof *problems; i++) {
        wefft_problem problem = problems[i];
        wefft_memory memory;
        wefft_plan *plan = NULL;
        problem.measure = true;
        REQUIRE_OK(wefft_problem_memory(context, &problem, &memory));
        REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
        REQUIRE(wefft_plan_workspace_bytes(plan) <= memory.workspace_bytes);
        wefft_plan_destroy(plan);
        verify(&problem);
    }
    struct file file;
    export_and_read(&file);
    REQUIRE(strstr(file.text, "| c2c 6000, double, natural order, in place | "));
    REQUIRE(strstr(file.text, "| r2c 17x90, ") && strstr(file.text, "| transpose 70x33, "));
    wefft_wisdom_forget(context);
}
END_TEST

START_TEST(ranks_that_disagree_on_measuring_fail_together)
{
    wefft_problem problem = square;
    wefft_plan *plan = NULL;
    problem.measure = rank == 0;
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_INVALID, "measure");
}
END_TEST

/* A planner that ran this callback would store through a NULL callback_data, and crash. */
START_TEST(measuring_runs_no_callback)
{
    const wefft_problem problem = {
        .ndim = 2,
        .n = {40, 48},
        .measure = true,
        .input_value_bytes = 2,
        .forward_load = "count",
        .callback_source = "wefft_complex count(const wefft_access *at)"
                           "{ return WEFFT_COMPLEX(++*(WEFFT_GLOBAL int *)at->user, 0); }"};
    REQUIRE(steps_for(&problem) > 0);
    wefft_wisdom_forget(context);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, all_ranks_follow_the_wisdom_until_it_is_forgotten);
    tcase_add_test(tests, a_failed_import_changes_nothing);
    tcase_add_test(tests, measured_plans_are_right_and_remembered);
    if (ranks > 1) tcase_add_test(tests, ranks_that_disagree_on_measuring_fail_together);
    tcase_add_test(tests, measuring_runs_no_callback);
}
