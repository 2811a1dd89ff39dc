#include "device/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "device/cache_trim.h"

enum { PATIENCE_SECONDS = 60, LARGEST_ENTRY = 1 << 28, SUFFIX_CAPACITY = 16 };

/* Drivers crash on damaged binaries, so each is checked before it is handed over. */
struct header {
    uint64_t key, size, checksum;
};

wefft_status cache_read_limit(int64_t *bytes)
{
    *bytes = INT64_C(256) << 20;
    return text_read_size("WEFFT_CACHE_BYTES", 0, bytes);
}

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

static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

struct path {
    char text[PATH_MAX + SUFFIX_CAPACITY];
};

static struct path path_with(const struct cache_entry *entry, const char *suffix)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s%s", entry->path, suffix);
    return path;
}

/* Also false where the file system has no locks. */
static bool is_held(int file, int sort)
{
    return flock(file, sort | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

void cache_lock(struct cache_entry *entry)
{
    if (!entry->path[0]) return;
    make_parents(entry->path);
    const int file = open(path_with(entry, ".lock").text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    entry->writable = file >= 0;
    if (file < 0 || !is_held(file, LOCK_EX)) {
        entry->lock = file;
        return;
    }
    const double deadline = clock_seconds() + PATIENCE_SECONDS;
    while (is_held(file, LOCK_SH) && clock_seconds() < deadline)
        clock_nap(5000);
    close(file);
}

/* Those who wait have the file open, so its name can go. */
void cache_unlock(struct cache_entry *entry)
{
    if (entry->lock < 0) return;
    unlink(path_with(entry, ".lock").text);
    close(entry->lock);
    entry->lock = -1;
}

static struct binary read_checked(FILE *file, uint64_t key)
{
    struct header header;
    if (fread(&header, sizeof header, 1, file) != 1 || header.key != key || header.size == 0 ||
        header.size > LARGEST_ENTRY)
        return (struct binary){0};
    unsigned char *bytes = malloc(header.size);
    if (bytes && fread(bytes, header.size, 1, file) == 1 &&
        hash_bytes(HASH_SEED, bytes, header.size) == header.checksum)
        return (struct binary){bytes, header.size};
    free(bytes);
    return (struct binary){0};
}

/* Many file systems keep no access times. Setting one costs a write, so it is done seldom. */
static void note_use(int file)
{
    enum { HOUR = 3600 };
    static const struct timespec access_only[] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}};
    struct stat facts;
    if (fstat(file, &facts) == 0 && facts.st_atime < time(NULL) - HOUR) futimens(file, access_only);
}

struct binary cache_read(const struct cache_entry *entry)
{
    FILE *file = fopen(entry->path, "rbe");
    if (!file) return (struct binary){0};
    const struct binary found = read_checked(file, entry->key);
    note_use(fileno(file));
    fclose(file);
    return found;
}

bool cache_read_record(const struct cache_entry *entry, void *record, size_t size)
{
    const struct binary found = cache_read(entry);
    const bool known = found.bytes && found.size == size;
    if (known) memcpy(record, found.bytes, size);
    free(found.bytes);
    return known;
}

/* Listing the folder is slow on a cluster's file system. So a process trims the cache at its first
 * write, and then leaves room for what it will write before it looks again. */
static void trim_if_due(const struct cache_entry *entry, int64_t written, int64_t limit)
{
    static _Atomic int64_t room;
    if (atomic_fetch_sub(&room, written) >= written) return;
    room = limit / 8;
    struct path folder = path_with(entry, "");
    *strrchr(folder.text, '/') = '\0';
    cache_trim(folder.text, limit - limit / 8);
}

void cache_write(const struct cache_entry *entry, const struct binary *binary, int64_t limit)
{
    struct path temporary = path_with(entry, ".XXXXXX");
    const int file = entry->writable ? mkostemp(temporary.text, O_CLOEXEC) : -1;
    if (file < 0) return;
    const struct header header = {entry->key, binary->size,
                                  hash_bytes(HASH_SEED, binary->bytes, binary->size)};
    const bool whole = write(file, &header, sizeof header) == (ssize_t)sizeof header &&
                       write(file, binary->bytes, binary->size) == (ssize_t)binary->size;
    if (close(file) != 0 || !whole || rename(temporary.text, entry->path) != 0)
        unlink(temporary.text);
    trim_if_due(entry, (int64_t)(sizeof header + binary->size), limit);
}
