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
    bool writable;       /* known once it has been locked */
};

void cache_open(uint64_t key, struct cache_entry *entry);

/* Waits, for a bounded time, until no other process is building this entry. */
void cache_lock(struct cache_entry *entry);
void cache_unlock(struct cache_entry *entry);

/* False if the entry is missing or damaged. A binary with no bytes says that it did not build. */
bool cache_read(const struct cache_entry *entry, struct binary *found);

/* Readers see the whole entry or none of it. */
void cache_write(const struct cache_entry *entry, const struct binary *binary);

#endif
