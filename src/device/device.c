#include "device/device.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/integer.h"
#include "base/text.h"
#include "device/cache.h"
#include "device/program.h"
#include "kernels/sources.h"

/* Whether a kernel with this much local memory builds, and computes what it should. */
static bool local_memory_works(struct device *device, int64_t bytes)
{
    struct runtime *runtime = device->runtime;
    const uint32_t last = (uint32_t)(bytes / 4 - 1);
    uint32_t words[2] = {0};
    char options[64];
    snprintf(options, sizeof options, "-DLOCAL_WORDS=%u", last + 1);
    const struct source source = {
        .texts = {runtime->info.dialect, source_probe}, .options = options, .kernel = "fill_local"};
    struct memory *memory = NULL;
    const uint32_t ends[2] = {0, last};
    const struct argument arguments[] = {ARGUMENT(ends), MEMORY_ARGUMENT(memory)};
    struct invocation invocation = {NULL, arguments, COUNT_OF(arguments), 1, COUNT_OF(ends)};
    wefft_status status = program_kernel(device, &source, &invocation.kernel);
    THEN(status, device_allocate(device, sizeof words, &memory));
    THEN(status, runtime->launch(runtime, &invocation, NULL));
    THEN(status, device_read(device, memory, words, sizeof words));
    runtime->free_memory(runtime, memory);
    return status == WEFFT_OK && words[0] == 2 && words[1] == 1;
}

static int64_t find_local_bytes(struct device *device)
{
    static const int64_t trials_kib[] = {200, 160, 96};
    const struct device_info *info = &device->runtime->info;
    for (size_t i = 0; i < COUNT_OF(trials_kib) && info->may_have_more_local_bytes; i++)
        if (local_memory_works(device, trials_kib[i] * 1024)) return trials_kib[i] * 1024;
    return info->local_bytes;
}

wefft_status device_configure(struct device *device)
{
    const struct device_info *info = &device->runtime->info;
    TRY(cache_read_limit(&device->cache_bytes));
    device->limits =
        (struct device_limits){info->cpu,       info->groups_may_wait, find_local_bytes(device),
                               info->max_items, info->wavefront,       info->vector_bytes};
    for (wefft_precision precision = WEFFT_F64; precision <= WEFFT_F32; precision++) {
        struct tuning tuning;
        TRY(tuning_for_device(&device->limits, precision, &tuning));
        if (tuning.vectors && !info->has_vector_types)
            return FAIL(WEFFT_INVALID,
                        "WEFFT_TUNING asks for the CPU's kernels, which CUDA cannot run");
        device->config[precision] =
            (struct kernel_config){.precision = precision, .tuning = tuning};
    }
    return WEFFT_OK;
}

void device_close(struct device *device)
{
    EACH (struct built_kernel, built, device->kernels)
        device->runtime->free_kernel(device->runtime, built->kernel);
    free(device->kernels.at);
    if (device->runtime) device->runtime->close(device->runtime);
    *device = (struct device){0};
}

/* ---- Memory ---- */

/* Waits for it. */
static wefft_status transfer_now(struct runtime *runtime, const struct transfer *transfer)
{
    struct event *done = NULL;
    wefft_status status = runtime->transfer(runtime, runtime->queue, transfer, &done);
    if (done) ALSO(status, runtime->wait(runtime, done));
    runtime->free_event(runtime, done);
    return status;
}

/* NVIDIA's OpenCL promises a quarter of the memory, and honours all of it. The question must take
 * none, as the caller's array may fill the device already. */
int64_t device_largest_buffer(const struct device *device, int64_t wanted)
{
    struct runtime *runtime = device->runtime;
    const int64_t promised = runtime->info.promised_buffer, all = runtime->info.memory_bytes;
    if (wanted <= promised || all <= promised) return promised;
    return runtime->accepts(runtime, wanted <= all ? wanted : promised + 1) ? all : promised;
}

/* A different byte goes to the far end, and to each place where that would land if an offset lost
 * its top bits. All must come back. */
wefft_status device_prove_buffer(const struct device *device, struct memory *memory, int64_t bytes)
{
    struct runtime *runtime = device->runtime;
    bool sound = true;
    for (int round = 0; round < 2 && bytes > runtime->info.promised_buffer; round++) {
        char mark = 1;
        for (int64_t at = bytes - 1; sound && at > 0; at -= floor_pow2(at), mark++) {
            char byte = (char)(round == 0 ? mark : 0);
            const struct transfer transfer = {memory, at, 1, 1, .host = &byte, .up = round == 0};
            sound = transfer_now(runtime, &transfer) == WEFFT_OK && byte == mark;
        }
    }
    if (sound) return WEFFT_OK;
    return FAIL(WEFFT_NO_MEMORY, "%s are more than the %s that one buffer of %s can hold",
                text_of_size(bytes).text, text_of_size(runtime->info.promised_buffer).text,
                runtime->info.name);
}

wefft_status device_allocate(const struct device *device, int64_t bytes, struct memory **memory)
{
    struct runtime *runtime = device->runtime;
    if (runtime->allocate(runtime, bytes, memory) != WEFFT_OK)
        return FAIL(WEFFT_NO_MEMORY, "%s has no room for %s: %s", runtime->info.name,
                    text_of_size(bytes).text, error_text());
    const wefft_status status = device_prove_buffer(device, *memory, bytes);
    if (status != WEFFT_OK) runtime_drop_memory(runtime, memory);
    return status;
}

wefft_status device_copy(const struct device *device, struct place from, struct place to,
                         int64_t bytes)
{
    if (bytes == 0) return WEFFT_OK;
    struct runtime *runtime = device->runtime;
    return runtime->copy(runtime, runtime->queue, from.memory, from.offset, to.memory, to.offset,
                         bytes);
}

wefft_status device_read(const struct device *device, struct memory *memory, void *host,
                         int64_t bytes)
{
    return transfer_now(
        device->runtime,
        &(struct transfer){.memory = memory, .width = bytes, .rows = 1, .host = host});
}

void device_drain(const struct device *device)
{
    if (device->runtime) QUIETLY(device->runtime->finish(device->runtime));
}
