/* What is timed. A case is one word, such as 512^3:r2c:single, and a group is a list of them. */
#ifndef WEFFT_BENCH_CASES_H
#define WEFFT_BENCH_CASES_H

#include <wefft.h>

enum { WORD_SIZE = 96, MOST_LISTED = 10, MOST_DRAWN = 100 };

struct group {
    const char *name;
    bool cpu;                           /* whether it is a default on a CPU, or else on a GPU */
    const char *words[MOST_LISTED + 1]; /* and then NULL */
};

extern const struct group groups[]; /* and then one without a name */

struct bench_case {
    wefft_problem problem;
    bool has_precision, has_order; /* whether the word gives them */
};

/* False if the word is no case. */
bool case_read(const char *word, struct bench_case *read);

/* Draws the words of up to `count` different cases that are like the group's own, but none of them.
 * The same seed gives the same cases. Returns their number. */
size_t group_draw(const struct group *group, uint64_t seed, size_t count, char words[][WORD_SIZE]);

#endif
