#include "peer.h"

#include <stdlib.h>

#include "verify/definition.h"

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

bool entry_open(struct entry *entry, const struct peer *peer, wefft_context *context,
                const struct bench_case *asked)
{
    *entry = (struct entry){.peer = peer,
                            .asked = asked,
                            .problem = asked->problem,
                            .kept = &entry->problem,
                            .context = context,
                            .state = calloc(1, peer->state_bytes + 1)};
    entry_reset_boxes(entry);
    return entry_agree(entry, entry->state || entry_fail(entry, "out of memory"));
}

void entry_close(struct entry *entry, bool planned)
{
    if (planned && entry->peer->release) entry->peer->release(entry);
    for (enum array array = INPUT; array < ARRAYS; array++)
        if (array == INPUT || entry->array[array] != entry->array[INPUT])
            entry->peer->memory->free(entry, entry->array[array]);
    free(entry->state);
}

bool entry_has(const struct entry *entry, enum array array)
{
    if (array == TABLE) return entry->asked->pointwise.tables[0] != WEFFT_TABLE_NONE;
    return array != RETURNED || !(case_features(entry->asked) & (OPERATOR | TRANSPOSE));
}

wefft_side side_of(const struct entry *entry, enum array array)
{
    const wefft_pointwise *pointwise = &entry->asked->pointwise;
    if (!pointwise->function) return array == OUTPUT ? WEFFT_OUTPUT : WEFFT_INPUT;
    if (array == TABLE) return pointwise->side;
    return pointwise->side == WEFFT_INPUT ? WEFFT_OUTPUT : WEFFT_INPUT;
}

bool side_is_real(const wefft_problem *problem, wefft_side side)
{
    return problem->kind == WEFFT_R2R || (problem->kind == WEFFT_R2C && side == WEFFT_INPUT);
}

int64_t side_length(const wefft_problem *problem, wefft_side side, int axis)
{
    const bool halved =
        problem->kind == WEFFT_R2C && side == WEFFT_OUTPUT && axis == problem->ndim - 1;
    return halved ? axis_held(problem, side, axis) / 2 + 1 : axis_held(problem, side, axis);
}

int64_t entry_fields(const struct entry *entry, enum array array)
{
    const wefft_pointwise *pointwise = &entry->asked->pointwise;
    if (!pointwise->function) return entry->problem.batch;
    return array == INPUT ? pointwise->inputs : array == OUTPUT ? pointwise->outputs : 1;
}

void entry_set_slab(struct entry *entry, enum array array, int axis, int64_t start, int64_t count)
{
    const wefft_problem *problem = &entry->problem;
    const wefft_side side = side_of(entry, array);
    wefft_box *box = &entry->box[array];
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
    box->bytes =
        (size_t)(elements * entry_fields(entry, array) * (side_is_real(problem, side) ? 1 : 2)) *
        (problem->precision == WEFFT_F64 ? sizeof(double) : sizeof(float));
}

void entry_reset_boxes(struct entry *entry)
{
    int ranks = 1;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (enum array array = INPUT; array < ARRAYS; array++)
        entry_set_slab(entry, array, 0, 0,
                       side_length(&entry->problem, side_of(entry, array), 0) / ranks);
}

static bool lies_in_input(const struct entry *entry, enum array array)
{
    return entry->problem.in_place && (array == OUTPUT || array == RETURNED);
}

/* The driver, the kernels and the plan's tables need some of the memory too. */
bool entry_fits(struct entry *entry)
{
    const double room = 0.95 * context_memory_bytes(entry->context);
    double bytes = (double)entry->workspace_bytes;
    char reason[NOTE_SIZE];
    entry->box[RETURNED] = entry->box[INPUT];
    for (enum array array = INPUT; array < ARRAYS; array++)
        if (entry_has(entry, array) && !lies_in_input(entry, array))
            bytes += (double)entry->box[array].bytes;
    snprintf(reason, sizeof reason, "it needs at least %.1f GiB, and the device has room for %.1f",
             bytes * 0x1p-30, room * 0x1p-30);
    return entry_agree(entry, bytes <= room || entry_fail(entry, reason)) ||
           entry_decline(entry, reason);
}

bool entry_allocate(struct entry *entry)
{
    bool well = entry_fits(entry);
    for (enum array array = INPUT; array < ARRAYS && well; array++) {
        if (!entry_has(entry, array)) continue;
        if (lies_in_input(entry, array))
            entry->array[array] = entry->array[INPUT];
        else
            well = entry_agree(entry, entry->peer->memory->allocate(entry, entry->box[array].bytes,
                                                                    &entry->array[array]));
    }
    return well;
}

struct opencl opencl_of(const wefft_context *context)
{
    struct opencl cl = {.queue = wefft_context_queue(context)};
    clGetCommandQueueInfo(cl.queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &cl.context, NULL);
    clGetCommandQueueInfo(cl.queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &cl.device, NULL);
    return cl;
}
