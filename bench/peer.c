#include "peer.h"

bool entry_fail(struct entry *entry, const char *reason)
{
    if (!*entry->note) snprintf(entry->note, sizeof entry->note, "%s", reason);
    return false;
}

bool entry_decline(struct entry *entry, const char *reason)
{
    entry->declined = true;
    return entry_fail(entry, reason);
}

bool entry_agree(struct entry *entry, bool well)
{
    int all = well;
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return all || entry_fail(entry, "it failed on another rank");
}

bool entry_check(struct entry *entry, int code, const char *what)
{
    if (code == 0) return true;
    char reason[NOTE_SIZE];
    snprintf(reason, sizeof reason, "%s gave error %d", what, code);
    return entry_fail(entry, reason);
}

bool entry_check_wefft(struct entry *entry, wefft_status status)
{
    return status == WEFFT_OK || entry_fail(entry, wefft_error_message());
}

wefft_side side_of(enum array array)
{
    return array == OUTPUT ? WEFFT_OUTPUT : WEFFT_INPUT;
}

bool side_is_real(const wefft_problem *problem, wefft_side side)
{
    return problem->kind == WEFFT_R2R || (problem->kind == WEFFT_R2C && side == WEFFT_INPUT);
}

int64_t side_length(const wefft_problem *problem, wefft_side side, int axis)
{
    const bool halved =
        problem->kind == WEFFT_R2C && side == WEFFT_OUTPUT && axis == problem->ndim - 1;
    return halved ? problem->n[axis] / 2 + 1 : problem->n[axis];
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
        box->count[k] = place == 0 ? count : side_length(problem, side, k);
        box->step[k] = 1;
        box->stride[k] = elements;
        elements *= box->count[k];
    }
    box->batch_stride = elements;
    box->bytes = (size_t)(elements * problem->batch * (side_is_real(problem, side) ? 1 : 2)) *
                 (problem->precision == WEFFT_F64 ? sizeof(double) : sizeof(float));
}

bool entry_allocate(struct entry *entry)
{
    bool well = true;
    for (enum array array = INPUT; array < ARRAYS && well; array++)
        well =
            entry_agree(entry, entry->peer->memory->allocate(
                                   entry, entry->box[side_of(array)].bytes, &entry->array[array]));
    return well;
}

struct opencl opencl_of(const wefft_context *context)
{
    struct opencl cl = {.queue = wefft_context_queue(context)};
    clGetCommandQueueInfo(cl.queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &cl.context, NULL);
    clGetCommandQueueInfo(cl.queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &cl.device, NULL);
    return cl;
}

bool context_is_on_cpu(const wefft_context *context)
{
    cl_device_type type = 0;
    if (wefft_context_runtime(context) == WEFFT_OPENCL)
        clGetDeviceInfo(opencl_of(context).device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return type & CL_DEVICE_TYPE_CPU;
}
