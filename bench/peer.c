#include "peer.h"

bool entry_refuse(struct entry *entry, const char *reason)
{
    if (!*entry->note) snprintf(entry->note, sizeof entry->note, "%s", reason);
    return false;
}

bool entry_check(struct entry *entry, int code, const char *what)
{
    if (code == 0) return true;
    char reason[NOTE_SIZE];
    snprintf(reason, sizeof reason, "%s gave error %d", what, code);
    return entry_refuse(entry, reason);
}

bool entry_check_wefft(struct entry *entry, wefft_status status)
{
    return status == WEFFT_OK || entry_refuse(entry, wefft_error_message());
}

void entry_set_slab(struct entry *entry, wefft_side side, int axis, int64_t start, int64_t count)
{
    const wefft_problem *problem = &entry->problem;
    wefft_box *box = &entry->box[side];
    int64_t elements = 1;
    box->ndim = problem->ndim;
    for (int place = problem->ndim - 1; place >= 0; place--) {
        const int k = place < 2 ? place ^ axis : place;
        box->start[k] = place == 0 ? start : 0;
        box->count[k] = place == 0 ? count : problem->n[k];
        box->step[k] = 1;
        box->stride[k] = elements;
        elements *= box->count[k];
    }
    box->bytes = (size_t)elements *
                 (problem->precision == WEFFT_F64 ? sizeof(cl_double2) : sizeof(cl_float2));
}

bool entry_allocate(struct entry *entry)
{
    bool well = true;
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT && well; side++)
        well = entry_check_wefft(entry, wefft_buffer_create(entry->context, entry->box[side].bytes,
                                                            &entry->buffer[side]));
    return well;
}

struct opencl opencl_of(const wefft_context *context)
{
    struct opencl cl = {.queue = wefft_context_queue(context)};
    clGetCommandQueueInfo(cl.queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &cl.context, NULL);
    clGetCommandQueueInfo(cl.queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &cl.device, NULL);
    return cl;
}
