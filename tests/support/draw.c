#include "draw.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "leaks.h"

static uint64_t draws;

int64_t setting(const char *name, int64_t standard)
{
    const char *text = getenv(name);
    return text && *text ? strtoll(text, NULL, 10) : standard;
}

uint64_t scramble(uint64_t x)
{
    x = (x + 1) * UINT64_C(0xd1342543de82ef95);
    x = (x ^ x >> 32) * UINT64_C(0xd1342543de82ef95);
    x = (x ^ x >> 29) * UINT64_C(0xd1342543de82ef95);
    return x ^ x >> 32;
}

int64_t draw(int64_t least, int64_t most)
{
    return least + (int64_t)(scramble(draws++) % (uint64_t)(most - least + 1));
}

bool toss(void)
{
    return draw(0, 1);
}

bool is_smooth(int64_t n, int largest)
{
    for (int factor = 2; factor <= largest; factor++)
        while (n % factor == 0)
            n /= factor;
    return n == 1;
}

int64_t draw_smooth(int64_t most)
{
    int64_t n = draw(1, most);
    while (!is_smooth(n, 13))
        n--;
    return n;
}

int64_t draw_length(int64_t most)
{
    return draw(0, 2) ? draw_smooth(most) : draw(1, most);
}

/* So that a test draws the same whether or not the others run. */
static void rewind_draws(void)
{
    draws = scramble((uint64_t)setting("TEST_SEED", 1));
}

void add_chosen(TCase *tests, const TTest *test, int first, int end)
{
    const char *pattern = getenv("TEST_ONLY");
    for (int turn = first; turn < end; turn++) {
        char name[128];
        snprintf(name, sizeof name, "%s:%d", test->name, turn);
        if (!pattern || !fnmatch(pattern, strchr(pattern, ':') ? name : test->name, FNM_EXTMATCH))
            _tcase_add_test(tests, test, 0, 0, turn, turn + 1);
    }
}

int run_tests(const char *name, void (*add)(TCase *tests), bool speak)
{
    Suite *suite = suite_create(name);
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, rewind_draws, NULL);
    add(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, speak ? CK_VERBOSE : CK_SILENT);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    LEAKS(do_leak_check); /* not at exit, when MPI has unloaded the modules that are to blame */
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
