#include "device/shuffler.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/integer.h"
#include "device/program.h"
#include "kernels/sources.h"

enum { GPU_ITEMS = 64 };

static wefft_status find_kernel(const struct shuffler *shuffler, bool unaligned, const char *name,
                                struct kernel **kernel)
{
    static const char *const words[] = {"", "uchar", "ushort", "uint", "uint2", "uint4"};
    char options[64];
    if (*kernel) return WEFFT_OK;
    snprintf(options, sizeof options, "-w -D%s=%s -DITEMS=%" PRId64, unaligned ? "HALF" : "WORD",
             words[bit_length(shuffler->value_bytes) - unaligned], shuffler->items);
    const struct source source = {
        {shuffler->device->runtime->info.dialect, source_nest, source_move, source_shuffle},
        options,
        name,
        .gpu_pass = false};
    return program_kernel(shuffler->device, &source, kernel);
}

wefft_status shuffler_find_kernels(struct shuffler *shuffler, bool unaligned)
{
    if (shuffler->moves)
        TRY(find_kernel(shuffler, unaligned, "do_moves", &shuffler->do_moves[unaligned]));
    if (!shuffler->tracks) return WEFFT_OK;
    return find_kernel(shuffler, unaligned, "follow_tracks", &shuffler->follow_tracks[unaligned]);
}

static wefft_status upload(struct runtime *runtime, const void *data, size_t bytes,
                           struct memory **table)
{
    return bytes > 0 ? runtime->make_table(runtime, data, bytes, table) : WEFFT_OK;
}

wefft_status shuffler_prepare(struct device *device, const struct kernel_config *config,
                              const struct schedule *schedule, struct shuffler *shuffler)
{
    struct runtime *runtime = device->runtime;
    const struct tuning *tuning = &config->tuning;
    shuffler->device = device;
    shuffler->value_bytes = schedule->value_bytes;
    shuffler->items = tuning->vectors ? 1 : min64(GPU_ITEMS, floor_pow2(tuning->max_items));
    TRY(upload(runtime, schedule->moves.at, LIST_BYTES(schedule->moves), &shuffler->moves));
    TRY(upload(runtime, schedule->tracks.at, LIST_BYTES(schedule->tracks), &shuffler->tracks));
    TRY(upload(runtime, schedule->sources.at, LIST_BYTES(schedule->sources), &shuffler->sources));
    return shuffler_find_kernels(shuffler, false);
}

void shuffler_free(struct runtime *runtime, struct shuffler *shuffler)
{
    runtime_drop_memory(runtime, &shuffler->moves);
    runtime_drop_memory(runtime, &shuffler->tracks);
    runtime_drop_memory(runtime, &shuffler->sources);
}

/* The arguments follow SHUFFLE_PARAMETERS in shuffle.cl. Only tracks take the last. */
wefft_status shuffler_enqueue(const struct shuffler *shuffler, const struct step *step,
                              struct place buffer, struct place scratch, bool unaligned)
{
    struct runtime *runtime = shuffler->device->runtime;
    const struct shuffle *shuffle = &step->shuffle;
    const bool tracks = step->kind == STEP_LINES;
    struct memory *table = tracks ? shuffler->tracks : shuffler->moves;
    const int64_t offsets[2] = {buffer.offset, scratch.offset};
    const struct argument arguments[] = {
        MEMORY_ARGUMENT(table),          ARGUMENT(*shuffle), MEMORY_ARGUMENT(buffer.memory),
        MEMORY_ARGUMENT(scratch.memory), ARGUMENT(offsets),  MEMORY_ARGUMENT(shuffler->sources)};
    const struct invocation invocation = {
        (tracks ? shuffler->follow_tracks : shuffler->do_moves)[unaligned], arguments,
        COUNT_OF(arguments) - !tracks, shuffle->count * shuffle->work_groups * shuffle->repeats,
        shuffler->items};
    return runtime->launch(runtime, &invocation, NULL);
}
