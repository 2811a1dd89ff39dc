#include "exchange/probe.h"

#include "base/integer.h"
#include "device/program.h"
#include "kernels/sources.h"

static wefft_status run(struct transport *transport, const char *name, struct invocation invocation)
{
    struct runtime *runtime = transport->device->runtime;
    const struct source source = {
        {runtime->info.dialect, source_probe}, "", name, .gpu_pass = false};
    TRY(program_kernel(transport->device, &source, &invocation.kernel));
    wefft_status status = runtime->launch(runtime, &invocation, NULL);
    ALSO(status, runtime->finish(runtime));
    return status;
}

wefft_status probe_mark(struct transport *transport, struct memory *memory, uint64_t place,
                        uint64_t word, int64_t count)
{
    const struct argument arguments[] = {MEMORY_ARGUMENT(memory), ARGUMENT(place), ARGUMENT(word)};
    return run(transport, "mark",
               (struct invocation){NULL, arguments, COUNT_OF(arguments), count, 1});
}

wefft_status probe_fill(struct transport *transport, struct memory *memory, int64_t bytes)
{
    enum { GROUPS = 256, ITEMS = 128 };
    const uint64_t count = (uint64_t)bytes / sizeof count, items = (uint64_t)GROUPS * ITEMS;
    const struct argument arguments[] = {MEMORY_ARGUMENT(memory), ARGUMENT(count), ARGUMENT(items)};
    return run(transport, "fill_words",
               (struct invocation){NULL, arguments, COUNT_OF(arguments), GROUPS, ITEMS});
}

wefft_status probe_fetch(struct transport *transport, struct memory *memory, uint64_t *words,
                         int64_t count)
{
    const int64_t bytes = count * (int64_t)sizeof *words;
    struct memory *copy = NULL;
    TRY(device_allocate(transport->device, bytes, &copy));
    const struct argument arguments[] = {MEMORY_ARGUMENT(memory), MEMORY_ARGUMENT(copy)};
    wefft_status status = run(transport, "fetch",
                              (struct invocation){NULL, arguments, COUNT_OF(arguments), count, 1});
    THEN(status, device_read(transport->device, copy, words, bytes));
    runtime_drop_memory(transport->device->runtime, &copy);
    return status;
}
