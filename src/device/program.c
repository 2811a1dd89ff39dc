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

static wefft_status compile(const struct device *device, const struct source *source,
                            const struct cache_entry *entry, struct kernel **kernel)
{
    struct runtime *runtime = device->runtime;
    struct binary binary = {0};
    const wefft_status status =
        runtime->compile(runtime, source, kernel, entry->writable ? &binary : NULL);
    if (binary.bytes) cache_write(entry, &binary, device->cache_bytes);
    free(binary.bytes);
    if (status != WEFFT_INVALID) return status;
    return FAIL(WEFFT_DEVICE_ERROR, "a kernel does not build for %s:\n%s", runtime->info.name,
                error_text());
}

/* The first rank to want a program builds it while the others wait, and then they all load it at
 * once. A failure is never recorded, since its cause may pass. */
static wefft_status obtain(const struct device *device, const struct source *source,
                           struct kernel **kernel)
{
    struct runtime *runtime = device->runtime;
    struct cache_entry entry;
    cache_open(program_key(runtime, source), &entry);
    struct binary found = cache_read(&entry);
    if (!found.bytes) {
        cache_lock(&entry);
        found = cache_read(&entry);
        if (found.bytes) cache_unlock(&entry);
    }
    *kernel = found.bytes ? runtime->load(runtime, source, &found) : NULL;
    entry.writable |= found.bytes != NULL;
    free(found.bytes);
    const wefft_status status = *kernel ? WEFFT_OK : compile(device, source, &entry, kernel);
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

wefft_status program_kernel(struct device *device, const struct source *source,
                            struct kernel **kernel)
{
    struct built_kernel built = {.key = kernel_key(device->runtime, source)};
    built.kernel = known_kernel(device, built.key);
    if (!built.kernel) {
        TRY(obtain(device, source, &built.kernel));
        TRY(keep(device, built));
    }
    *kernel = built.kernel;
    return WEFFT_OK;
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
    obtain(job->device, &job->source, &job->kernel);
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
