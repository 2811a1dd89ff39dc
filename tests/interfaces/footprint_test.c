/* The memory queries, against what a plan really asks of its runtime and keeps. */
#include "execute/context.h"
#include "features_seen.h"
#include "low_memory.h"
#include "samples.h"

/* ---- A runtime that keeps books ---- */

enum { BOOKS_ROOM = 1 << 14 };

static struct runtime plain;
static struct entry {
    const struct memory *memory;
    size_t bytes;
} entries[BOOKS_ROOM];
static int entry_count;

static void enter(const struct memory *memory, size_t bytes)
{
    insist(entry_count < BOOKS_ROOM, "room in the books");
    entries[entry_count++] = (struct entry){memory, bytes};
}

static wefft_status allocate_entered(struct runtime *self, int64_t bytes, struct memory **memory)
{
    TRY(plain.allocate(self, bytes, memory));
    enter(*memory, (size_t)bytes);
    return WEFFT_OK;
}

static wefft_status make_table_entered(struct runtime *self, const void *data, size_t bytes,
                                       struct memory **memory)
{
    TRY(plain.make_table(self, data, bytes, memory));
    enter(*memory, bytes);
    return WEFFT_OK;
}

static struct memory *create_shared_entered(struct runtime *self, int64_t bytes,
                                            struct memory_export *exported)
{
    struct memory *memory = plain.create_shared(self, bytes, exported);
    enter(memory, (size_t)bytes);
    return memory;
}

static void free_entered(struct runtime *self, struct memory *memory)
{
    for (int i = 0; i < entry_count; i++)
        if (entries[i].memory == memory) entries[i--] = entries[--entry_count];
    plain.free_memory(self, memory);
}

static void open_books(void)
{
    struct runtime *runtime = context->device.runtime;
    plain = *runtime;
    entry_count = 0;
    runtime->allocate = allocate_entered;
    runtime->make_table = make_table_entered;
    runtime->create_shared = create_shared_entered;
    runtime->free_memory = free_entered;
}

/* Returns the bytes that are still held. */
static size_t close_books(void)
{
    size_t bytes = 0;
    *context->device.runtime = plain;
    for (int i = 0; i < entry_count; i++)
        bytes += entries[i].bytes;
    return bytes;
}

/* ---- The tests ---- */

static void require_true_answer(const wefft_problem *problem, const wefft_pointwise *pointwise)
{
    wefft_memory memory = {0};
    wefft_plan *plan = NULL;
    open_books();
    wefft_status status = pointwise ? wefft_operator_memory(context, problem, pointwise, &memory)
                                    : wefft_problem_memory(context, problem, &memory);
    THEN(status, pointwise ? wefft_operator_create(context, problem, pointwise, &plan)
                           : wefft_plan_create(context, problem, &plan));
    const size_t kept = close_books();
    REQUIRE_OK(status);
    wefft_plan_destroy(plan);
    const size_t told =
        memory.table_bytes + (problem->caller_workspace ? 0 : memory.workspace_bytes);
    require(kept == told, "the plan keeps %zu bytes, but the query says %zu", kept, told);
}

START_TEST(each_kind_of_step)
{
    const wefft_problem problem = sample(_i);
    require_true_answer(&problem, NULL);
}
END_TEST

START_TEST(each_way_in_place)
{
    wefft_problem problem = way_problem(_i);
    problem.twiddle = _i == 0;
    limit_scratch(WAY_SCRATCH);
    require_true_answer(&problem, NULL);
}
END_TEST

START_TEST(groups_of_lines_with_chirps)
{
    const wefft_problem problem = {
        .kind = WEFFT_R2C, .ndim = 2, .n = {37, 82}, .low_memory = true, .caller_workspace = true};
    limit_scratch(WAY_SCRATCH);
    require_true_answer(&problem, NULL);
}
END_TEST

START_TEST(an_operator_with_sums)
{
    const wefft_problem problem = {.kind = WEFFT_R2C, .ndim = 2, .n = {12, 12}};
    const wefft_pointwise pointwise = {
        WEFFT_OUTPUT,
        .source = "void f(const wefft_access *at, const wefft_complex *in, wefft_complex *out) {\n"
                  "    wefft_report_sum(at, 0, 1); }\n",
        .function = "f", .sums = 1};
    require_true_answer(&problem, &pointwise);
}
END_TEST

START_TEST(a_pair)
{
    const wefft_problem problem = {.ndim = 3, .n = {6, 60, 72}, .in_place = true};
    retune("gpu,local_bytes=32768,tile_bytes=4096,lag_bytes=4096");
    REQUIRE(features_have_a_pair(&problem, NULL));
    require_true_answer(&problem, NULL);
}
END_TEST

START_TEST(two_workspaces)
{
    const wefft_problem problem = {.ndim = 2, .n = {24, 20}, .order = WEFFT_TRANSPOSED};
    require_true_answer(&problem, NULL);
}
END_TEST

/* Only a CPU has one kernel for all of these, and only a GPU has pairs. */
void add_tests(TCase *tests)
{
    if (on_cuda) {
        tcase_add_test(tests, ranks == 1 ? a_pair : two_workspaces);
        return;
    }
    tcase_add_loop_test(tests, each_kind_of_step, 0, sample_count());
    tcase_add_loop_test(tests, each_way_in_place, 0, WAYS);
    tcase_add_test(tests, groups_of_lines_with_chirps);
    tcase_add_test(tests, an_operator_with_sums);
}
