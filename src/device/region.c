#include "device/region.h"

#include <string.h>

#include "base/integer.h"

/* Rows of bytes, `pitch` apart. */
struct block {
    int64_t offset, width, rows, pitch;
};

/* The largest block that starts at byte `first` of the region, and has at most `bytes`. */
static struct block next_block(const struct region *region, int64_t first, int64_t bytes)
{
    const int64_t run = region->count[0];
    struct block block = {region->offset, min64(run - first % run, bytes), 1, 0};
    if (block.width == run && region->levels > 1 && region->stride[1] >= run) {
        block.rows = min64(region->count[1] - first / run % region->count[1], bytes / run);
        block.pitch = region->stride[1];
    }
    for (int level = 0; level < region->levels; first /= region->count[level++])
        block.offset += (first % region->count[level] * region->stride[level]);
    return block;
}

wefft_status region_transfer(struct runtime *runtime, struct queue *queue, struct place place,
                             const struct region *region, int64_t first, int64_t bytes, bool up,
                             char *packed, struct event **done)
{
    for (int64_t moved = 0; moved < bytes;) {
        const struct block block = next_block(region, first + moved, bytes - moved);
        struct transfer transfer = {.memory = place.memory,
                                    .offset = place.offset + block.offset,
                                    .width = block.width,
                                    .rows = block.rows,
                                    .pitch = block.pitch,
                                    .up = up};
        transfer.host = packed + moved;
        TRY(runtime->transfer(runtime, queue, &transfer, done));
        moved += block.width * block.rows;
    }
    return WEFFT_OK;
}

void region_pack(const struct region *region, int64_t first, int64_t bytes, bool packing,
                 char *array, char *packed)
{
    for (int64_t done = 0; done < bytes;) {
        const struct block block = next_block(region, first + done, bytes - done);
        for (int64_t row = 0; row < block.rows; row++, done += block.width) {
            char *run = array + block.offset + row * block.pitch;
            memcpy(packing ? packed + done : run, packing ? run : packed + done,
                   (size_t)block.width);
        }
    }
}
