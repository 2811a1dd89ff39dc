/* Long jobs do not grow. */
#include <stdlib.h>
#include <unistd.h>

#include "fault.h"
#include "samples.h"
#include "trial.h"

static int64_t resident_bytes(void)
{
    char line[128] = "", *rest = NULL;
    FILE *pages = fopen("/proc/self/statm", "r");
    REQUIRE(pages && fgets(line, sizeof line, pages));
    if (pages) fclose(pages);
    strtoll(line, &rest, 10);
    return strtoll(rest, NULL, 10) * sysconf(_SC_PAGESIZE);
}

static void cycle_plan(wefft_context *in, int64_t turn)
{
    const wefft_problem problem = sample((int)(turn % sample_count()));
    wefft_plan *plan = NULL;
    wefft_box from, to;
    REQUIRE_OK(wefft_plan_create(in, &problem, &plan));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &from));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_OUTPUT, &to));
    char *data = allocate(from.bytes + to.bytes);
    REQUIRE_OK(
        wefft_execute_host(plan, WEFFT_FORWARD, data, problem.in_place ? data : data + from.bytes));
    free(data);
    wefft_plan_destroy(plan);
}

static void plan_cycle(int64_t turn)
{
    cycle_plan(context, turn);
}

static void context_cycle(int64_t turn)
{
    wefft_context *fresh = NULL;
    (void)turn;
    REQUIRE_OK(open_context(MPI_COMM_WORLD, context, &fresh));
    cycle_plan(fresh, 0);
    wefft_context_destroy(fresh);
}

/* What the library holds is counted exactly. The process's size would show what it makes MPI or the
 * driver hold, and is given `slack` for their pools. NVIDIA's OpenCL keeps a known amount for each
 * buffer that it has imported. */
static void endure(void (*cycle)(int64_t turn), int64_t turns, int64_t warming, int64_t slack)
{
    enum { BYTES_PER_IMPORT = 270 };
    for (int64_t turn = 0; turn < warming; turn++)
        cycle(turn);
    const int64_t held = fault_held(), before = resident_bytes();
    fault_arm((struct fault){.only = "clCreateBufferWithProperties"});
    for (int64_t turn = 0; turn < turns; turn++)
        cycle(turn);
    slack += fault_count() * BYTES_PER_IMPORT;
    fault_disarm();
    const int64_t growth = resident_bytes() - before;
    if (rank == 0) printf("%lld cycles: %lld bytes more\n", (long long)turns, (long long)growth);
    require(fault_settles_at(held), "something has leaked; the newest is from %s", fault_newest());
#ifdef __SANITIZE_ADDRESS__ /* which keeps freed memory aside, and finds leaks by itself */
    slack = INT64_MAX;
#endif
    require(growth <= slack, "the process has grown by %lld bytes", (long long)growth);
}

START_TEST(plans_come_and_go)
{
    endure(plan_cycle, 1000 * setting("TEST_EFFORT", 1), 10L * sample_count(), 2 << 20);
}
END_TEST

START_TEST(contexts_come_and_go)
{
    endure(context_cycle, 10 * setting("TEST_EFFORT", 1), 3, 64 << 20);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, plans_come_and_go);
    tcase_add_test(tests, contexts_come_and_go);
}
