/* Seeded random choices, and the running of a suite. Nothing here needs MPI. */
#ifndef TESTS_DRAW_H
#define TESTS_DRAW_H

#include <check.h>
#include <stdbool.h>
#include <stdint.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A number from the environment. TEST_SEED changes the draws, and TEST_EFFORT multiplies them. */
int64_t setting(const char *name, int64_t standard);

uint64_t scramble(uint64_t x);

/* From `least` to `most`, inclusive. All ranks draw the same numbers. */
int64_t draw(int64_t least, int64_t most);
bool toss(void);

/* A length up to `most` with no prime factor above 13. */
int64_t draw_smooth(int64_t most);

/* A length up to `most`: smooth two times in three, and else of any kind. */
int64_t draw_length(int64_t most);

/* Whether no prime factor is above `largest`. */
bool is_smooth(int64_t n, int largest);

/* Adds the turns of a test whose name matches TEST_ONLY, a shell's pattern such as "!(a_gpu*)". The
 * name may be followed by a turn, as in "each_sample:[0-3]". */
void add_chosen(TCase *tests, const TTest *test, int first, int end);

#undef tcase_add_test
#undef tcase_add_loop_test
#define tcase_add_test(tests, test) add_chosen(tests, test, 0, 1)
#define tcase_add_loop_test add_chosen

/* Returns the exit status. */
int run_tests(const char *name, void (*add)(TCase *tests), bool speak);

#endif
