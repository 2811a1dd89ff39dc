/* Wisdom: which tuning measured fastest, for each device, number of ranks and problem. */
#ifndef WEFFT_PLAN_WISDOM_H
#define WEFFT_PLAN_WISDOM_H

#include <stdio.h>

#include "base/list.h"
#include "plan/problem.h"
#include "plan/tuning.h"

enum { WISDOM_LINE = 1024, MOST_LESSONS = 4096 };

struct lesson {
    char key[WISDOM_LINE - sizeof(struct tuning_text) - 32]; /* "DEVICE | RANKS | PROBLEM" */
    struct tuning_text settings;
};

/* Oldest first. Zeroed, it is empty; free(wisdom.lessons.at) disposes of it. */
struct wisdom {
    LIST(struct lesson) lessons;
};

/* The part of a key that names a checked problem. */
struct problem_text wisdom_problem_text(const wefft_problem *problem);

/* A lesson with no settings yet, for a checked problem. */
struct lesson wisdom_question(const char *device, int ranks, const wefft_problem *problem);

/* NULL if no lesson has the key of `question`. */
const struct lesson *wisdom_find(const struct wisdom *wisdom, const struct lesson *question);

/* Replaces the lesson with the same key. Past MOST_LESSONS, the oldest makes room. */
wefft_status wisdom_learn(struct wisdom *wisdom, const struct lesson *lesson);

/* Learns all of a file's lessons, or none. `name` is for messages. */
wefft_status wisdom_read(struct wisdom *wisdom, FILE *stream, const char *name);

/* Leaves any error in the stream. */
void wisdom_write(const struct wisdom *wisdom, FILE *stream);

#endif
