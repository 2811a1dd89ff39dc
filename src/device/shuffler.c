#include "device/shuffler.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/integer.h"
#include "device/program.h"
#include "kernels/sources.h"

enum { GPU_ITEMS = 64 };

wefft_status shuffler_prepare(struct device *device, const struct engine *engine,
                              const struct schedule *schedule, struct shuffler *shuffler)
{
    static const char *const words[] = {"", "uchar", "ushort", "uint", "uint2", "uint4"};
    const struct tuning *tuning = &engine->tuning;
    char options[64];
    shuffler->items = tuning->vectors ? 1 : min64(GPU_ITEMS, floor_pow2(tuning->max_items));
    snprintf(options, sizeof options, "-w -DWORD=%s -DITEMS=%" PRId64,
             words[bit_length(schedule->value_bytes)], shuffler->items);
    struct recipe recipe = {{source_nest, source_move, source_shuffle}, options, "do_moves", false};
    if (schedule->moves.count > 0) {
        TRY(program_kernel(device, &recipe, &shuffler->do_moves));
        TRY(device_table(device, schedule->moves.at, schedule->moves.count * sizeof(struct move),
                         &shuffler->moves));
    }
    if (schedule->stops.count == 0) return WEFFT_OK;
    recipe.kernel = "follow_tracks";
    TRY(program_kernel(device, &recipe, &shuffler->follow_tracks));
    return device_table(device, schedule->stops.at, schedule->stops.count * sizeof(int64_t),
                        &shuffler->stops);
}

void shuffler_free(struct shuffler *shuffler)
{
    opencl_drop_memory(&shuffler->moves);
    opencl_drop_memory(&shuffler->stops);
}

/* The arguments follow SHUFFLE_PARAMETERS in shuffle.cl. */
wefft_status shuffler_enqueue(const struct device *device, const struct shuffler *shuffler,
                              const struct step *step, struct place buffer, struct place scratch)
{
    const struct shuffle *shuffle = &step->shuffle;
    const bool tracks = step->kind == STEP_LINES;
    cl_mem table = tracks ? shuffler->stops : shuffler->moves;
    const cl_long2 offsets = {{buffer.offset, scratch.offset}};
    const struct argument arguments[] = {MEMORY_ARGUMENT(table), ARGUMENT(*shuffle),
                                         MEMORY_ARGUMENT(buffer.memory),
                                         MEMORY_ARGUMENT(scratch.memory), ARGUMENT(offsets)};
    return program_run(device, tracks ? shuffler->follow_tracks : shuffler->do_moves, arguments,
                       COUNT_OF(arguments), shuffle->count * shuffle->parts * shuffle->repeats,
                       shuffler->items, NULL);
}
