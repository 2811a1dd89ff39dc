/* What the GPU's kernels are built for: each field of struct shape takes a few kinds of value, and
 * each such kind is a feature. All of these calls are collective, and give all ranks the same. */
#ifndef TESTS_FEATURES_SEEN_H
#define TESTS_FEATURES_SEEN_H

#include <wefft.h>

enum { FEATURE_CAPACITY = 64 };

struct features {
    uint64_t kinds[FEATURE_CAPACITY]; /* a set for each field */
    int64_t kernels;                  /* that differ, on the rank that has the most */
};

/* Those of the kernels that `context` would build for the problem; none if it would refuse it. */
struct features features_of(const wefft_problem *problem, const wefft_pointwise *pointwise);

bool features_have_body(const wefft_problem *problem, int kind);
bool features_have_order(const wefft_problem *problem, int order);
bool features_have_adjacent_lines(const wefft_problem *problem);
bool features_have_a_pair(const wefft_problem *problem, const wefft_pointwise *pointwise);
bool features_have_a_paired_scatter(const wefft_problem *problem, const wefft_pointwise *pointwise);

/* Lets the context plan pairs, for kernels that are only written. */
void features_allow_pairs(void);

/* How many have not been noted. */
int features_new(const struct features *features);
void features_add(const struct features *features);

bool features_are_new(const wefft_problem *problem, const wefft_pointwise *pointwise);
void features_note(const wefft_problem *problem, const wefft_pointwise *pointwise);

/* Those that a job of this size can have, but that have not been noted, in words. */
const char *features_missing(void);

/* Writes each kernel of the problem to NAME.cl in the folder, and its options to NAME.options. For
 * a single pass, NAME.local has the bytes of local memory that the planner expects. */
void features_write_kernels(const wefft_problem *problem, const wefft_pointwise *pointwise,
                            const char *folder);

/* The same for one rank with this tuning and no device, so the problem can have any size. */
void features_write_kernels_on_paper(const wefft_problem *problem, const char *tuning,
                                     const char *folder);

#endif
