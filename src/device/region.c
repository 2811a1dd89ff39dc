#include "device/region.h"

#include <string.h>

#include "base/integer.h"

/* Rows of bytes, `pitch` apart. */
struct block {
    size_t offset, width, rows, pitch;
};

/* The largest block that starts at byte `first` of the region, and has at most `bytes`. */
static struct block next_block(const struct region *region, int64_t first, int64_t bytes)
{
    const int64_t run = region->count[0];
    struct block block = {(size_t)region->offset, (size_t)min64(run - first % run, bytes), 1, 0};
    if (block.width == (size_t)run && region->levels > 1 && region->stride[1] >= run) {
        block.rows = (size_t)min64(region->count[1] - first / run % region->count[1], bytes / run);
        block.pitch = (size_t)region->stride[1];
    }
    for (int level = 0; level < region->levels; first /= region->count[level++])
        block.offset += (size_t)(first % region->count[level] * region->stride[level]);
    return block;
}

struct transfer {
    cl_command_queue queue;
    cl_mem memory;
    bool up;
    cl_event *event;
};

/* Moves `width` bytes of each row from `column` on. On the host, the block lies packed. */
static wefft_status move_columns(const struct transfer *transfer, const struct block *block,
                                 size_t column, size_t width, char *host)
{
    const size_t offset = block->offset + column, pitch = block->pitch;
    cl_command_queue queue = transfer->queue;
    cl_mem memory = transfer->memory;
    cl_event latest = NULL;
    cl_int code = CL_SUCCESS;
    if (block->rows == 1) {
        code = transfer->up ? clEnqueueWriteBuffer(queue, memory, CL_FALSE, offset, width, host, 0,
                                                   NULL, &latest)
                            : clEnqueueReadBuffer(queue, memory, CL_FALSE, offset, width, host, 0,
                                                  NULL, &latest);
    } else {
        const size_t origin[3] = {offset % pitch, offset / pitch, 0}, corner[3] = {column, 0, 0};
        const size_t extent[3] = {width, block->rows, 1};
        code = transfer->up
                   ? clEnqueueWriteBufferRect(queue, memory, CL_FALSE, origin, corner, extent,
                                              pitch, 0, block->width, 0, host, 0, NULL, &latest)
                   : clEnqueueReadBufferRect(queue, memory, CL_FALSE, origin, corner, extent, pitch,
                                             0, block->width, 0, host, 0, NULL, &latest);
    }
    TRY_CL(code, transfer->up ? "an upload" : "a download");
    opencl_drop_event(transfer->event);
    *transfer->event = latest;
    return WEFFT_OK;
}

/* NVIDIA's driver sees a buffer as whole rows from its start, and refuses a rectangle that leaves
 * them. So the last row goes by itself, and rows that would wrap round go in two parts. */
wefft_status region_transfer(cl_command_queue queue, struct place place,
                             const struct region *region, int64_t first, int64_t bytes, bool up,
                             char *packed, cl_event *event)
{
    const struct transfer transfer = {queue, place.memory, up, event};
    for (int64_t done = 0; done < bytes;) {
        struct block block = next_block(region, first + done, bytes - done);
        block.offset += (size_t)place.offset;
        block.rows -= block.rows > 1;
        const size_t room = block.rows > 1 ? block.pitch - block.offset % block.pitch : block.width;
        const size_t left = room < block.width ? room : block.width;
        TRY(move_columns(&transfer, &block, 0, left, packed + done));
        if (left < block.width)
            TRY(move_columns(&transfer, &block, left, block.width - left, packed + done));
        done += (int64_t)(block.width * block.rows);
    }
    return WEFFT_OK;
}

void region_pack(const struct region *region, int64_t first, int64_t bytes, bool packing,
                 char *array, char *packed)
{
    for (int64_t done = 0; done < bytes;) {
        const struct block block = next_block(region, first + done, bytes - done);
        for (size_t row = 0; row < block.rows; row++, done += (int64_t)block.width) {
            char *run = array + block.offset + row * block.pitch;
            memcpy(packing ? packed + done : run, packing ? run : packed + done, block.width);
        }
    }
}
