/* A device's memory: arrays from wefft, or plain CUDA arrays. All contexts of a
 * runtime share one queue or stream. The library's runtime builds and launches the sweep. */
#include "../peer.h"

#include "device/program.h"
#include "execute/context.h"
#include "tool/arrays.h"

extern const char source_sweep[], source_judge[];

/* On several ranks, wefft's own arrays save the copy after a last exchange. */
static bool is_from_wefft(const struct entry *entry)
{
    return wefft_context_runtime(entry->context) == WEFFT_OPENCL ||
           entry->context->transport.all.size > 1;
}

static bool allocate(struct entry *entry, size_t bytes, void **array)
{
    *array = array_create(entry->context, bytes, is_from_wefft(entry));
    return *array ||
           entry_fail(entry, is_from_wefft(entry) ? wefft_error_message() : "out of memory");
}

static void free_array(struct entry *entry, void *array)
{
    array_destroy(entry->context, array, is_from_wefft(entry));
}

static bool copy(struct entry *entry, void *from, void *to, size_t bytes)
{
    return array_copy(entry->context, from, to, bytes) || entry_fail(entry, "a copy failed");
}

static bool finish(struct entry *entry)
{
    struct runtime *runtime = entry->context->device.runtime;
    return entry_check_wefft(entry, runtime->finish(runtime));
}

static size_t run_sweep(struct entry *entry, const struct sweep *sweep, void *array,
                        struct sums *parts)
{
    struct device *device = &entry->context->device;
    struct runtime *runtime = device->runtime;
    const struct source source = {{source_sweep, source_judge}, "-w", .kernel = "sweep_array"};
    const int64_t items = runtime->info.cpu ? 1 : GPU_GROUP_ITEMS,
                  most = runtime->info.cpu ? CPU_GROUPS : GPU_GROUPS,
                  count = sweep->elements < most * items ? sweep->elements / items + 1 : most,
                  bytes = count * items * (int64_t)sizeof *parts;
    struct memory *sums = NULL;
    const struct argument arguments[] = {ARGUMENT(*sweep), ARGUMENT(count), MEMORY_ARGUMENT(array),
                                         MEMORY_ARGUMENT(sums)};
    struct invocation call = {NULL, arguments, sizeof arguments / sizeof *arguments, count, items};
    if (!runtime->info.has_double) return entry_fail(entry, "the checks need double precision");
    wefft_status status = program_kernel(device, &source, &call.kernel);
    THEN(status, device_allocate(device, bytes, &sums));
    THEN(status, runtime->launch(runtime, &call, NULL));
    THEN(status, device_read(device, sums, parts, bytes));
    runtime->free_memory(runtime, sums);
    return entry_check_wefft(entry, status) ? (size_t)(count * items) : 0;
}

const struct memory_ops memory_opencl = {WEFFT_OPENCL, allocate, free_array,
                                         copy,         finish,   run_sweep},
                        memory_cuda = {WEFFT_CUDA, allocate, free_array, copy, finish, run_sweep};

bool context_is_on_cpu(const wefft_context *context)
{
    return context->device.runtime->info.cpu;
}

double context_memory_bytes(const wefft_context *context)
{
    return (double)context->device.runtime->info.memory_bytes;
}
