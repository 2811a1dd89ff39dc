/* Built programs on disk. Nothing here can fail: a cache that is missing, damaged or read-only only
 * costs time. */
#ifndef WEFFT_DEVICE_CACHE_H
#define WEFFT_DEVICE_CACHE_H

#include <limits.h>

#include "runtime/runtime.h"

struct cache_entry {
    uint64_t key;
    char path[PATH_MAX]; /* empty if there is no cache */
    int lock;            /* a descriptor, or -1 */
    bool writable;       /* known after cache_lock */
};

/* The most bytes that the cache may hold, from WEFFT_CACHE_BYTES. Fails if that is not a size. */
wefft_status cache_read_limit(int64_t *bytes);

void cache_open(uint64_t key, struct cache_entry *entry);

/* Takes the entry's lock if it is free. Otherwise waits, for a bounded time, until its holder has
 * finished, and returns without it. So if a build fails, the others try side by side. */
void cache_lock(struct cache_entry *entry);
void cache_unlock(struct cache_entry *entry);

/* The binary has no bytes if the entry is missing or damaged. */
struct binary cache_read(const struct cache_entry *entry);

/* For an entry of a known size. Leaves `record` alone, and returns false, if there is none. */
bool cache_read_record(const struct cache_entry *entry, void *record, size_t size);

/* Readers see the whole entry or none of it. Removes the least recently used entries if the cache
 * has grown past `limit` bytes. */
void cache_write(const struct cache_entry *entry, const struct binary *binary, int64_t limit);

#endif
