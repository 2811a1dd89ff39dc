/* Wisdom: which tuning measured fastest, for each device, number of ranks and problem. */
#ifndef WEFFT_TUNING_WISDOM_H
#define WEFFT_TUNING_WISDOM_H

#include <stdio.h>

#include "base/list.h"
#include "problem/summary.h"
#include "tuning/tuning.h"

enum { WISDOM_LINE = 1024, MOST_ENTRIES = 4096 };

struct wisdom_entry {
    char key[WISDOM_LINE - sizeof(struct tuning_text) - 32]; /* "DEVICE | RANKS | PROBLEM" */
    struct tuning_text settings;
};

/* Oldest first. Zeroed, it is empty; free(wisdom.entries.at) disposes of it. */
struct wisdom {
    LIST(struct wisdom_entry) entries;
};

/* The part of a key that names a problem. */
struct problem_text wisdom_problem_text(const struct spec *spec);

/* An entry with no settings yet. */
struct wisdom_entry wisdom_key(const char *device, const struct spec *spec);

/* NULL if no entry has the key of `wanted`. */
const struct wisdom_entry *wisdom_find(const struct wisdom *wisdom,
                                       const struct wisdom_entry *wanted);

/* Replaces the entry with the same key. Past MOST_ENTRIES, the oldest makes room. */
wefft_status wisdom_add_entry(struct wisdom *wisdom, const struct wisdom_entry *entry);

/* Learns all of a file's entries, or none. `name` is for messages. */
wefft_status wisdom_read(struct wisdom *wisdom, FILE *stream, const char *name);

/* Leaves any error in the stream. */
void wisdom_write(const struct wisdom *wisdom, FILE *stream);

#endif
