#include "device/region.h"

#include "base/integer.h"

/* A box of bytes that one command can move. */
struct block {
    size_t offset, extent[3], pitch[2];
};

/* The largest block that starts at byte `first` of the region, and has at most `bytes`. */
static struct block next_block(const struct region *region, int64_t first, int64_t bytes)
{
    struct block block = {.offset = (size_t)region->offset, .extent = {1, 1, 1}};
    bool whole = true; /* whether the block spans all of the levels so far */
    for (int level = 0; level < region->levels; level++) {
        const int64_t count = region->count[level], index = first % count;
        block.offset += (size_t)(index * region->stride[level]);
        whole = whole && level < 3 && bytes > 0 &&
                (level < 2 || region->stride[2] % region->stride[1] == 0);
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

static cl_int upload_block(cl_command_queue queue, cl_mem memory, const struct block *block,
                           const char *host, cl_event *event)
{
    const size_t *extent = block->extent, row = block->pitch[0], plane = block->pitch[1];
    if (extent[1] * extent[2] == 1)
        return clEnqueueWriteBuffer(queue, memory, CL_FALSE, block->offset, extent[0], host, 0,
                                    NULL, event);
    const size_t origin[3] = {block->offset % row, block->offset / row, 0}, corner[3] = {0};
    return clEnqueueWriteBufferRect(queue, memory, CL_FALSE, origin, corner, extent, row,
                                    extent[2] > 1 ? plane : 0, 0, 0, host, 0, NULL, event);
}

wefft_status region_upload(cl_command_queue queue, struct place place, const struct region *region,
                           int64_t first, int64_t bytes, const char *host, cl_event *event)
{
    for (int64_t done = 0; done < bytes;) {
        struct block block = next_block(region, first + done, bytes - done);
        cl_event latest = NULL;
        block.offset += (size_t)place.offset;
        TRY_CL(upload_block(queue, place.memory, &block, host + done, &latest), "an upload");
        opencl_drop_event(event);
        *event = latest;
        done += (int64_t)(block.extent[0] * block.extent[1] * block.extent[2]);
    }
    return WEFFT_OK;
}
