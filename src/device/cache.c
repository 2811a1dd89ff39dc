#include "device/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

enum { PATIENCE_SECONDS = 60, LARGEST_ENTRY = 1 << 28, SUFFIX_CAPACITY = 16 };

/* Drivers crash on damaged binaries, so each is checked before it is handed over. */
struct header {
    uint64_t key, size, checksum; /* a size of 0 records that the build failed */
};

void cache_open(uint64_t key, struct cache_entry *entry)
{
    static const struct {
        const char *variable, *below;
    } homes[] = {{"WEFFT_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/wefft"}, {"HOME", "/.cache/wefft"}};
    *entry = (struct cache_entry){.key = key, .lock = -1};
    for (size_t i = 0; i < sizeof homes / sizeof *homes; i++) {
        const char *home = text_from_environment(homes[i].variable);
        if (!home) continue;
        const int length = snprintf(entry->path, sizeof entry->path, "%s%s/%016" PRIx64 ".bin",
                                    home, homes[i].below, key);
        if (length < 0 || length >= PATH_MAX - SUFFIX_CAPACITY) entry->path[0] = '\0';
        return;
    }
}

void cache_unlock(struct cache_entry *entry)
{
    if (entry->lock >= 0) close(entry->lock);
    entry->lock = -1;
}

static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

void cache_lock(struct cache_entry *entry)
{
    char path[PATH_MAX + SUFFIX_CAPACITY];
    if (!entry->path[0]) return;
    make_parents(entry->path);
    snprintf(path, sizeof path, "%s.lock", entry->path);
    entry->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    entry->writable = entry->lock >= 0;
    const double deadline = clock_seconds() + PATIENCE_SECONDS;
    while (entry->lock >= 0 && flock(entry->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           clock_seconds() < deadline)
        clock_nap(5000);
}

static bool read_checked(FILE *file, uint64_t key, struct binary *found)
{
    struct header header;
    if (fread(&header, sizeof header, 1, file) != 1 || header.key != key ||
        header.size > LARGEST_ENTRY)
        return false;
    unsigned char *bytes = header.size ? malloc(header.size) : NULL;
    const bool whole = header.size == 0 || (bytes && fread(bytes, header.size, 1, file) == 1);
    if (!whole || hash_bytes(HASH_SEED, bytes, header.size) != header.checksum) {
        free(bytes);
        return false;
    }
    *found = (struct binary){bytes, header.size};
    return true;
}

bool cache_read(const struct cache_entry *entry, struct binary *found)
{
    *found = (struct binary){0};
    FILE *file = fopen(entry->path, "rbe");
    if (!file) return false;
    const bool sound = read_checked(file, entry->key, found);
    fclose(file);
    return sound;
}

void cache_write(const struct cache_entry *entry, const struct binary *binary)
{
    char path[PATH_MAX + SUFFIX_CAPACITY];
    const unsigned char *bytes = binary->bytes;
    const size_t size = binary->size;
    if (!entry->writable) return;
    snprintf(path, sizeof path, "%s.XXXXXX", entry->path);
    const int file = mkostemp(path, O_CLOEXEC);
    if (file < 0) return;
    const struct header header = {entry->key, size, hash_bytes(HASH_SEED, bytes, size)};
    const bool whole = write(file, &header, sizeof header) == (ssize_t)sizeof header &&
                       (size == 0 || write(file, bytes, size) == (ssize_t)size);
    if (close(file) != 0 || !whole || rename(path, entry->path) != 0) unlink(path);
}
