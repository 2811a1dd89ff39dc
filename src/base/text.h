/* Small helpers for reading and writing text. */
#ifndef WEFFT_BASE_TEXT_H
#define WEFFT_BASE_TEXT_H

#include "base/error.h"

/* Adds to the string in `text`, cutting it short rather than passing `capacity` bytes. */
void text_append(char *text, size_t capacity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Reads decimal digits. Returns what follows them, or NULL if there are none or they pass 63 bits.
 */
const char *text_read_count(const char *text, int64_t *count);

/* The value of an environment variable; NULL if it is unset or empty. */
const char *text_from_environment(const char *name);

/* A variable that takes 0 or 1. Leaves `value` alone if it is not set. */
wefft_status text_read_switch(const char *name, int *value);

/* A variable that takes a number of bytes, such as 61440, 60K or 4 MiB, of at least `least`.
 * Leaves `bytes` alone if it is not set. */
wefft_status text_read_size(const char *name, int64_t least, int64_t *bytes);

struct size_text {
    char text[32];
};

/* A size for people to read, such as "1.5 GiB". */
struct size_text text_of_size(int64_t bytes);

/* Start from HASH_SEED, and chain the calls. The values may change with any release. */
#define HASH_SEED UINT64_C(0xcbf29ce484222325)
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);

#endif
