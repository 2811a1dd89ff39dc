/* The yardstick for transposes: a plain copy of the same array, under OpenCL. */
#include "../peer.h"

static bool plan(struct entry *entry)
{
    if (entry->problem.kind != WEFFT_TRANSPOSE) return entry_decline(entry, "only for transposes");
    entry->problem.twiddle = entry->problem.in_place = false;
    return entry_allocate(entry);
}

static bool start(struct entry *entry, enum array from)
{
    return memory_opencl.copy(entry, entry->array[from], entry->array[from + 1],
                              entry->box[from].bytes);
}

const struct peer peer_copy = {.name = "copy",
                               .device = CL_DEVICE_TYPE_ALL,
                               .memory = &memory_opencl,
                               .features = TRANSPOSE | BATCH,
                               .plan = plan,
                               .start = start};
