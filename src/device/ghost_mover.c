#include "device/ghost_mover.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/integer.h"
#include "device/program.h"
#include "kernels/sources.h"

enum { GPU_ITEMS = 128 };

wefft_status ghost_mover_prepare(struct device *device, const struct kernel_config *config,
                                 const struct schedule *schedule, struct ghost_mover *mover)
{
    static const char *const words[] = {"", "uchar", "ushort", "float", "double"};
    struct runtime *runtime = mover->runtime = device->runtime;
    char options[96];
    if (schedule->ghost_pieces.count == 0) return WEFFT_OK;
    mover->items =
        config->tuning.vectors ? 1 : min64(GPU_ITEMS, floor_pow2(config->tuning.max_items));
    const struct ghost_launch *launch = &schedule->steps.at->ghosts;
    const bool wide = config->tuning.wide || launch->reach > INT32_MAX / 2;
    snprintf(options, sizeof options,
             "-DWORD=%s -DINDEX=%s -DAXES=%" PRId64 " -DADDS=%" PRId64 " -DITEMS=%" PRId64,
             words[bit_length(schedule->value_bytes)], wide ? "long" : "int", launch->axes,
             launch->adds, mover->items);
    const struct source source = {
        {runtime->info.dialect, source_nest, source_ghosts, source_move_ghosts},
        options,
        "move_ghosts",
        .gpu_pass = false};
    TRY(program_kernel(device, &source, &mover->kernel));
    TRY(runtime->make_table(runtime, schedule->ghost_groups.at, LIST_BYTES(schedule->ghost_groups),
                            &mover->groups));
    return runtime->make_table(runtime, schedule->ghost_pieces.at,
                               LIST_BYTES(schedule->ghost_pieces), &mover->pieces);
}

wefft_status ghost_mover_enqueue(const struct ghost_mover *mover, const struct ghost_launch *launch,
                                 const struct kernel_args *args, struct event **done)
{
    enum { OWN_ARGUMENTS = 7 };
    const bool packs = !launch->unpacks;
    const struct place *array = packs ? &args->in : &args->out,
                       *buffer = packs ? &args->out : &args->in;
    struct ghost_offsets offsets = {{array->offset, array->imag_offset}, {buffer->offset}};
    struct argument arguments[OWN_ARGUMENTS + MAX_DIRECT] = {MEMORY_ARGUMENT(mover->pieces),
                                                             MEMORY_ARGUMENT(mover->groups),
                                                             ARGUMENT(*launch),
                                                             ARGUMENT(offsets),
                                                             MEMORY_ARGUMENT(array->memory),
                                                             MEMORY_ARGUMENT(array->imag),
                                                             MEMORY_ARGUMENT(buffer->memory)};
    for (int i = 0; i < MAX_DIRECT; i++) {
        offsets.slots[1 + i] = args->peer[i].offset;
        arguments[OWN_ARGUMENTS + i] = MEMORY_ARGUMENT(args->peer[i].memory);
    }
    const struct invocation invocation = {mover->kernel, arguments, COUNT_OF(arguments),
                                          launch->groups, mover->items};
    return mover->runtime->launch(mover->runtime, &invocation, done);
}
