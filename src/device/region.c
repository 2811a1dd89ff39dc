#include "device/region.h"

#include <string.h>

#include "base/integer.h"

/* A box of bytes that one command can move. */
struct block {
    size_t offset, extent[3], pitch[2];
};

/* Whether OpenCL can describe the levels up to this one. */
static bool is_rectangular(const struct region *region, int level)
{
    const int64_t *count = region->count, *stride = region->stride;
    return level == 0 || (level < 3 && stride[level] >= count[level - 1] * stride[level - 1] &&
                          stride[level] % stride[level - 1] == 0);
}

/* The largest block that starts at byte `first` of the region, and has at most `bytes`. */
static struct block next_block(const struct region *region, int64_t first, int64_t bytes)
{
    struct block block = {.offset = (size_t)region->offset, .extent = {1, 1, 1}};
    bool whole = true; /* whether the block spans all of the levels so far */
    for (int level = 0; level < region->levels; level++) {
        const int64_t count = region->count[level], index = first % count;
        block.offset += (size_t)(index * region->stride[level]);
        whole = whole && bytes > 0 && is_rectangular(region, level);
        if (whole) {
            block.extent[level] = (size_t)min64(count - index, bytes);
            if (level > 0) block.pitch[level - 1] = (size_t)region->stride[level];
            whole = block.extent[level] == (size_t)count;
        }
        first /= count;
        bytes /= count;
    }
    return block;
}

static int64_t block_bytes(const struct block *block)
{
    return (int64_t)(block->extent[0] * block->extent[1] * block->extent[2]);
}

/* On the host, the block lies packed. */
static cl_int move_block(cl_command_queue queue, cl_mem memory, const struct block *block, bool up,
                         char *host, cl_event *event)
{
    const size_t *extent = block->extent, row = block->pitch[0],
                 plane = extent[2] > 1 ? block->pitch[1] : 0;
    if (extent[1] * extent[2] == 1)
        return up ? clEnqueueWriteBuffer(queue, memory, CL_FALSE, block->offset, extent[0], host, 0,
                                         NULL, event)
                  : clEnqueueReadBuffer(queue, memory, CL_FALSE, block->offset, extent[0], host, 0,
                                        NULL, event);
    const size_t origin[3] = {block->offset % row, block->offset / row, 0}, corner[3] = {0};
    return up ? clEnqueueWriteBufferRect(queue, memory, CL_FALSE, origin, corner, extent, row,
                                         plane, 0, 0, host, 0, NULL, event)
              : clEnqueueReadBufferRect(queue, memory, CL_FALSE, origin, corner, extent, row, plane,
                                        0, 0, host, 0, NULL, event);
}

wefft_status region_transfer(cl_command_queue queue, struct place place,
                             const struct region *region, int64_t first, int64_t bytes, bool up,
                             char *packed, cl_event *event)
{
    for (int64_t done = 0; done < bytes;) {
        struct block block = next_block(region, first + done, bytes - done);
        cl_event latest = NULL;
        block.offset += (size_t)place.offset;
        TRY_CL(move_block(queue, place.memory, &block, up, packed + done, &latest),
               up ? "an upload" : "a download");
        opencl_drop_event(event);
        *event = latest;
        done += block_bytes(&block);
    }
    return WEFFT_OK;
}

void region_pack(const struct region *region, int64_t first, int64_t bytes, bool packing,
                 char *array, char *packed)
{
    for (int64_t done = 0; done < bytes;) {
        const struct block block = next_block(region, first + done, bytes - done);
        for (size_t plane = 0; plane < block.extent[2]; plane++)
            for (size_t row = 0; row < block.extent[1]; row++, packed += block.extent[0]) {
                char *run = array + block.offset + plane * block.pitch[1] + row * block.pitch[0];
                memcpy(packing ? packed : run, packing ? run : packed, block.extent[0]);
            }
        done += block_bytes(&block);
    }
}
