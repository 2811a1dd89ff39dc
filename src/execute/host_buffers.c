#include "execute/host_buffers.h"

static wefft_status move(const wefft_plan *plan, const struct host_buffer *buffer,
                         struct memory *memory, bool up)
{
    const struct region region = {.levels = 1, .count = {(int64_t)buffer->size}, .stride = {1}};
    TRY(host_transfer_open(plan_runtime(plan), &plan->context->host_transfer));
    return host_transfer_move(&plan->context->host_transfer, memory, &region, up, buffer->bytes);
}

wefft_status host_buffers_open(const wefft_plan *plan, const struct host_buffer *buffers,
                               struct given *given)
{
    struct runtime *runtime = plan_runtime(plan);
    for (int i = 0; i < BUFFERS_AND_TABLES; i++) {
        const struct host_buffer *buffer = &buffers[i];
        struct memory **memory = &given->buffers[i];
        if (!buffer->bytes) continue;
        if (host_can_lend(plan, buffer->bytes)) {
            TRY(runtime->borrow(runtime, buffer->bytes, buffer->size, !buffer->read_only, memory));
        } else {
            TRY(device_allocate(&plan->context->device, (int64_t)buffer->size, memory));
            TRY(runtime->finish(runtime));
            TRY(move(plan, buffer, *memory, true));
        }
    }
    return WEFFT_OK;
}

wefft_status host_buffers_fetch(const wefft_plan *plan, const struct host_buffer *buffers,
                                const struct given *given)
{
    struct runtime *runtime = plan_runtime(plan);
    for (int i = 0; i < BUFFERS_AND_TABLES; i++) {
        const struct host_buffer *buffer = &buffers[i];
        if (!buffer->bytes || buffer->read_only) continue;
        if (host_can_lend(plan, buffer->bytes)) {
            TRY(runtime->reclaim(runtime, given->buffers[i], buffer->size));
            TRY(runtime->finish(runtime));
        } else {
            TRY(move(plan, buffer, given->buffers[i], false));
        }
    }
    return WEFFT_OK;
}

void host_buffers_close(const wefft_plan *plan, const struct host_buffer *buffers,
                        struct given *given)
{
    for (int i = 0; i < BUFFERS_AND_TABLES; i++) {
        if (!buffers[i].bytes || !given->buffers[i]) continue;
        device_drain(&plan->context->device);
        runtime_drop_memory(plan_runtime(plan), &given->buffers[i]);
    }
}
