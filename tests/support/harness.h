/* Check under MPI. An assertion that failed on one rank would leave the others waiting, so every
 * condition is reduced first, and all ranks fail together. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <check.h>
#include <wefft.h>

#include "draw.h"
#include "runtimes.h"

extern int rank, ranks;        /* in MPI_COMM_WORLD */
extern wefft_context *context; /* on MPI_COMM_WORLD */

/* Each suite defines this. A test that requires nothing fails. */
void add_tests(TCase *tests);

/* A suite may define this, to ask MPI for more than one thread. */
extern int thread_level;

/* The rank on which a test makes things go wrong. */
static inline bool is_culprit(void)
{
    return rank == ranks - 1;
}

/* Collective. The last error must name that rank. */
void require_culprit_named(void);

/* Collective. Fails on all ranks, with the message of the first for which `holds` is false. */
void require(bool holds, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define REQUIRE(condition) require(condition, "line %d: %s", __LINE__, #condition)
#define REQUIRE_OK(call) require_ok(call, #call)
void require_ok(wefft_status status, const char *call);

/* Collective. The call must have failed with this status, and these words in its message. */
#define REQUIRE_FAILURE(call, status, words) require_failure(call, status, words, #call)
void require_failure(wefft_status status, wefft_status wanted, const char *words, const char *call);

/* Collective. Whether to run a problem. Kernels for a GPU are slow to build, so with TEST_ONE_IN
 * that is only the first of a test, each with a new kernel feature, and one in so many of the rest.
 */
bool sampled(const wefft_problem *problem);
bool sampled_either(const wefft_problem *problem, const wefft_pointwise *pointwise); /* or NULL */

/* Puts these settings on top of WEFFT_TUNING, in place of those last added. "" restores it. */
void add_tuning(const char *settings);

/* Collective. Replaces `context` with one that has these settings on top of WEFFT_TUNING. */
void retune(const char *settings);

/* Zeroed; ends the job if there is no memory. */
void *allocate(size_t bytes);

#endif
