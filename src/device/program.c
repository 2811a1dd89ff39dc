#include "device/program.h"

#include <sched.h>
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

/* A program that has once built is not recorded as a failure: the trouble must be a passing one. */
static wefft_status compile(struct runtime *runtime, const struct source *source,
                            const struct cache_entry *entry, bool has_built, struct kernel **kernel)
{
    struct binary binary = {0};
    const wefft_status status =
        runtime->compile(runtime, source, kernel, entry->writable ? &binary : NULL);
    const bool rejected = status == WEFFT_INVALID;
    if ((rejected && !has_built) || binary.bytes) cache_write(entry, &binary);
    free(binary.bytes);
    if (!rejected) return status;
    return FAIL(WEFFT_DEVICE_ERROR, "a kernel does not build for %s:\n%s", runtime->info.name,
                error_text());
}

/* The first rank to want a program builds it while the others wait. The lock is held for nothing
 * else, so they all load it at once. If that rank has failed, they all try for themselves at once,
 * as each needs the log; only a trial takes its word. */
static wefft_status obtain(struct runtime *runtime, const struct source *source, bool trial,
                           struct kernel **kernel)
{
    struct cache_entry entry;
    struct binary found;
    cache_open(program_key(runtime, source), &entry);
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
    const wefft_status status = compile(runtime, source, &entry, found.size > 0, kernel);
    cache_unlock(&entry);
    return status;
}

static uint64_t kernel_key(const struct runtime *runtime, const struct source *source)
{
    return hash_text(program_key(runtime, source), source->kernel);
}

static struct kernel *known_kernel(const struct device *device, uint64_t key)
{
    EACH (const struct built_kernel, known, device->kernels)
        if (known->key == key) return known->kernel;
    return NULL;
}

/* Frees the kernel if it cannot. */
static wefft_status keep(struct device *device, struct built_kernel built)
{
    const wefft_status status = APPEND(device->kernels, built);
    if (status != WEFFT_OK) device->runtime->free_kernel(device->runtime, built.kernel);
    return status;
}

static wefft_status find(struct device *device, const struct source *source, bool trial,
                         struct kernel **kernel)
{
    struct built_kernel built = {.key = kernel_key(device->runtime, source)};
    built.kernel = known_kernel(device, built.key);
    if (!built.kernel) {
        TRY(obtain(device->runtime, source, trial, &built.kernel));
        TRY(keep(device, built));
    }
    *kernel = built.kernel;
    return WEFFT_OK;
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

/* ---- On a thread of its own ---- */

/* Launchers bind a rank to one core by default, while the others of a GPU's node idle. The system
 * narrows this set to the cores that the job may use. */
static void *run_job(void *argument)
{
    struct program_job *job = argument;
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
    obtain(job->device->runtime, &job->source, false, &job->kernel);
    return NULL;
}

void program_start(struct program_job *job)
{
    job->running = !known_kernel(job->device, kernel_key(job->device->runtime, &job->source)) &&
                   pthread_create(&job->thread, NULL, run_job, job) == 0;
}

void program_join(struct program_job *job)
{
    if (!job->running) return;
    pthread_join(job->thread, NULL);
    const struct built_kernel built = {kernel_key(job->device->runtime, &job->source), job->kernel};
    if (built.kernel) QUIETLY(keep(job->device, built));
}
