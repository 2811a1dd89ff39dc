#include "device/cache_trim.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/list.h"

enum { KEY_DIGITS = 16, ABANDONED_AFTER_SECONDS = 3600 };

struct file {
    char name[KEY_DIGITS + sizeof ".bin"];
    int64_t bytes;
    double used;
};

/* What follows KEY.bin in the name of one of the cache's files; NULL for any other file. */
static const char *suffix_of(const char *name)
{
    if (strspn(name, "0123456789abcdef") != KEY_DIGITS ||
        strncmp(name + KEY_DIGITS, ".bin", 4) != 0)
        return NULL;
    const char *suffix = name + KEY_DIGITS + 4;
    const bool is_temporary = *suffix == '.' && strlen(suffix) == strlen(".XXXXXX");
    return !*suffix || is_temporary || strcmp(suffix, ".lock") == 0 ? suffix : NULL;
}

static int latest_first(const void *a, const void *b)
{
    const struct file *first = a, *second = b;
    return (first->used < second->used) - (first->used > second->used);
}

void cache_trim(const char *folder, int64_t bytes)
{
    LIST(struct file) files = {0};
    DIR *listing = opendir(folder);
    if (!listing) return;
    for (const struct dirent *found = NULL; (found = readdir(listing));) {
        const char *suffix = suffix_of(found->d_name);
        struct stat facts;
        if (!suffix || fstatat(dirfd(listing), found->d_name, &facts, 0) != 0) continue;
        struct file file = {.bytes = facts.st_size,
                            .used = (double)facts.st_atim.tv_sec +
                                    1e-9 * (double)facts.st_atim.tv_nsec};
        memcpy(file.name, found->d_name, sizeof file.name - 1);
        if (!*suffix)
            QUIETLY(APPEND(files, file));
        else if (facts.st_mtime < time(NULL) - ABANDONED_AFTER_SECONDS)
            unlinkat(dirfd(listing), found->d_name, 0);
    }
    if (files.at) qsort(files.at, files.count, sizeof *files.at, latest_first);
    EACH (const struct file, file, files) {
        bytes -= file->bytes;
        if (bytes < 0) unlinkat(dirfd(listing), file->name, 0);
    }
    free(files.at);
    closedir(listing);
}
