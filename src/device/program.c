#include "device/program.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "device/cache.h"

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text) + 1);
}

static uint64_t program_key(const struct runtime *runtime, const struct source *source)
{
    uint64_t key = hash_text(runtime->info.identity, source->options);
    for (int i = 0; i < MOST_TEXTS && source->texts[i]; i++)
        key = hash_text(key, source->texts[i]);
    return key;
}

static wefft_status compile(struct runtime *runtime, const struct source *source,
                            const struct cache_entry *entry, struct kernel **kernel)
{
    struct binary binary = {0};
    const wefft_status status =
        runtime->compile(runtime, source, kernel, entry->writable ? &binary : NULL);
    const bool rejected = status == WEFFT_INVALID;
    if (rejected || binary.bytes) cache_write(entry, &binary);
    free(binary.bytes);
    if (!rejected) return status;
    return FAIL(WEFFT_DEVICE_ERROR, "a kernel does not build for %s:\n%s", runtime->info.name,
                error_text());
}

/* The first rank to want a program builds it while the others wait. The lock is held for nothing
 * else, so they all load it at once. If that rank has failed, they all try for themselves at once,
 * as each needs the log; only a trial takes its word. */
static wefft_status obtain(struct runtime *runtime, const struct source *source, uint64_t key,
                           bool trial, struct kernel **kernel)
{
    struct cache_entry entry;
    struct binary found;
    cache_open(key, &entry);
    bool known = cache_read(&entry, &found);
    if (!known) {
        cache_lock(&entry);
        known = cache_read(&entry, &found);
        if (known) cache_unlock(&entry);
    }
    *kernel = found.bytes ? runtime->load(runtime, source, &found) : NULL;
    free(found.bytes);
    if (*kernel) return WEFFT_OK;
    if (known && found.size == 0 && trial)
        return FAIL(WEFFT_DEVICE_ERROR, "a trial kernel is known not to build for %s",
                    runtime->info.name);
    entry.writable |= known;
    const wefft_status status = compile(runtime, source, &entry, kernel);
    cache_unlock(&entry);
    return status;
}

static wefft_status find(struct device *device, const struct source *source, bool trial,
                         struct kernel **kernel)
{
    const uint64_t key = program_key(device->runtime, source);
    struct built_kernel built = {.key = hash_text(key, source->kernel)};
    EACH (const struct built_kernel, known, device->kernels) {
        if (known->key != built.key) continue;
        *kernel = known->kernel;
        return WEFFT_OK;
    }
    TRY(obtain(device->runtime, source, key, trial, &built.kernel));
    const wefft_status status = APPEND(device->kernels, built);
    if (status == WEFFT_OK)
        *kernel = built.kernel;
    else
        device->runtime->free_kernel(device->runtime, built.kernel);
    return status;
}

wefft_status program_kernel(struct device *device, const struct source *source,
                            struct kernel **kernel)
{
    return find(device, source, false, kernel);
}

wefft_status program_try_kernel(struct device *device, const struct source *source,
                                struct kernel **kernel)
{
    return find(device, source, true, kernel);
}
