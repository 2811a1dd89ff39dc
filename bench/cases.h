/* What is timed. A case is one word, such as 512^3:r2c:single, and a group is a list of them. */
#ifndef WEFFT_BENCH_CASES_H
#define WEFFT_BENCH_CASES_H

#include "../src/tool/operators.h"

enum { WORD_SIZE = 96, MOST_LISTED = 48, MOST_DRAWN = 100 };

struct group {
    const char *name;
    bool cpu;                           /* whether it is a default on a CPU, or else on a GPU */
    const char *words[MOST_LISTED + 1]; /* and then NULL */
};

extern const struct group groups[]; /* and then one without a name */

struct bench_case {
    wefft_problem problem;
    wefft_pointwise pointwise;       /* it has a function only if the case is an operator, */
    enum standard_operator standard; /* and then this is which */
    const char *tuning;              /* that it adds to WEFFT_TUNING, or NULL */
    bool has_precision, has_order;   /* whether the word gives them */
};

/* What a case has beyond one complex FFT, as bits. */
enum {
    REAL = 1,
    DCT = 2,
    BATCH = 4,
    PRUNED = 8,
    OPERATOR = 16,
    TRANSPOSE = 32,
    ALL_FEATURES = 2 * TRANSPOSE - 1
};
unsigned case_features(const struct bench_case *read);

/* The place of the text in a list that ends with NULL; or -1. */
int find_name(const char *text, const char *const *choices);

/* NULL, or why the word is no case. */
const char *case_read(const char *word, struct bench_case *read);

/* Draws the words of up to `count` different cases that are like the group's own, but none of them.
 * The same seed gives the same cases. Returns their number. */
size_t group_draw(const struct group *group, uint64_t seed, size_t count, char words[][WORD_SIZE]);

#endif
