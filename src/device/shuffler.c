#include "device/shuffler.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/integer.h"
#include "device/program.h"
#include "kernels/sources.h"

enum { GPU_ITEMS = 64 };

wefft_status shuffler_prepare(struct device *device, const struct kernel_config *config,
                              const struct schedule *schedule, struct shuffler *shuffler)
{
    static const char *const words[] = {"", "uchar", "ushort", "uint", "uint2", "uint4"};
    struct runtime *runtime = device->runtime;
    const struct tuning *tuning = &config->tuning;
    char options[64];
    shuffler->items = tuning->vectors ? 1 : min64(GPU_ITEMS, floor_pow2(tuning->max_items));
    snprintf(options, sizeof options, "-w -DWORD=%s -DITEMS=%" PRId64,
             words[bit_length(schedule->value_bytes)], shuffler->items);
    struct source source = {
        {source_dialect(runtime->info.kind), source_nest, source_move, source_shuffle},
        options,
        "do_moves",
        .gpu_pass = false};
    if (schedule->moves.count > 0) {
        TRY(program_kernel(device, &source, &shuffler->do_moves));
        TRY(runtime->make_table(runtime, schedule->moves.at,
                                schedule->moves.count * sizeof(struct move), &shuffler->moves));
    }
    if (schedule->stops.count == 0) return WEFFT_OK;
    source.kernel = "follow_tracks";
    TRY(program_kernel(device, &source, &shuffler->follow_tracks));
    return runtime->make_table(runtime, schedule->stops.at, schedule->stops.count * sizeof(int64_t),
                               &shuffler->stops);
}

void shuffler_free(struct runtime *runtime, struct shuffler *shuffler)
{
    runtime_drop_memory(runtime, &shuffler->moves);
    runtime_drop_memory(runtime, &shuffler->stops);
}

/* The arguments follow SHUFFLE_PARAMETERS in shuffle.cl. */
wefft_status shuffler_enqueue(struct runtime *runtime, const struct shuffler *shuffler,
                              const struct step *step, struct place buffer, struct place scratch)
{
    const struct shuffle *shuffle = &step->shuffle.launch;
    const bool tracks = step->kind == STEP_LINES;
    struct memory *table = tracks ? shuffler->stops : shuffler->moves;
    const int64_t offsets[2] = {buffer.offset, scratch.offset};
    const struct argument arguments[] = {MEMORY_ARGUMENT(table), ARGUMENT(*shuffle),
                                         MEMORY_ARGUMENT(buffer.memory),
                                         MEMORY_ARGUMENT(scratch.memory), ARGUMENT(offsets)};
    const struct invocation invocation = {
        tracks ? shuffler->follow_tracks : shuffler->do_moves, arguments, COUNT_OF(arguments),
        shuffle->count * shuffle->parts * shuffle->repeats, shuffler->items};
    return runtime->launch(runtime, &invocation, NULL);
}
