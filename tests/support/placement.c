#include "placement.h"

#include <stdlib.h>
#include <string.h>

/* An array on the device. AT_OFFSETS, it starts after a fence, and its planes lie apart. */
struct upload {
    cl_mem buffer, imag;
    size_t offset, split; /* `imag` has the array's bytes from `split` on */
};

static cl_mem fenced_buffer(const struct trial *trial, size_t offset, const char *data,
                            size_t bytes)
{
    char *all = memset(allocate(offset + bytes), POISON, offset);
    cl_mem buffer = NULL;
    memcpy(all + offset, data, bytes);
    if (trial->memory == IN_BUFFERS) {
        buffer = buffer_with(trial->context, all, offset + bytes);
    } else {
        REQUIRE_OK(create_reachable(trial->context, offset + bytes, &buffer));
        write_buffer(trial->context, buffer, all, offset + bytes);
    }
    free(all);
    return buffer;
}

static void empty_buffer(const struct trial *trial, cl_mem buffer, size_t offset, char *data,
                         size_t bytes)
{
    char *all = allocate(offset + bytes);
    read_buffer(trial->context, buffer, all, offset + bytes);
    memcpy(data, all + offset, bytes);
    const bool fenced = is_poison(all, offset);
    free(all);
    require(fenced, "bytes before the offset have changed");
    if (trial->memory == IN_BUFFERS)
        free_buffer(buffer);
    else
        wefft_buffer_destroy(trial->context, buffer);
}

static struct upload send_up(const struct trial *trial, const struct array *array)
{
    const bool odd = trial->memory == AT_ODD_OFFSETS, apart = odd || trial->memory == AT_OFFSETS;
    const wefft_kind kind = trial->problem->kind;
    const size_t least = kind == WEFFT_R2C || kind == WEFFT_R2R ? array_real_bytes(array) : 16;
    const int64_t units = draw(1, 5) + rank;

    /* At odd offsets, one array or rank in three is aligned after all. */
    struct upload up = {.offset = !apart             ? 0
                                  : odd && units % 3 ? least * (size_t)(2 * units + 1)
                                                     : 16 * (size_t)units,
                        .split =
                            apart && array_is_planar(array) ? array->box.bytes / 2 : array->bytes};
    up.buffer = fenced_buffer(trial, up.offset, array->data, up.split);
    if (up.split < array->bytes)
        up.imag = fenced_buffer(trial, 2 * up.offset, (char *)array->data + up.split,
                                array->bytes - up.split);
    return up;
}

static void bring_down(const struct trial *trial, struct upload up, struct array *array)
{
    empty_buffer(trial, up.buffer, up.offset, array->data, up.split);
    if (up.imag)
        empty_buffer(trial, up.imag, 2 * up.offset, (char *)array->data + up.split,
                     array->bytes - up.split);
}

/* The short call serves unless the execution brings something. */
static void execute_on_host(const struct trial *trial, wefft_execution execution, struct array *src,
                            struct array *dst)
{
    const size_t skew = trial->memory == ASKEW_ON_HOST ? sizeof(double) : 0;
    char *from = allocate(skew + src->bytes), *to = allocate(skew + dst->bytes);
    memcpy(from + skew, src->data, src->bytes);
    memcpy(to + skew, dst->data, dst->bytes);
    execution.src_host = (trial->problem->in_place ? to : from) + skew;
    execution.dst_host = to + skew;
    if (execution.values[0] != 0 || execution.workspace)
        REQUIRE_OK(execute_with(trial->plan, execution));
    else
        REQUIRE_OK(
            wefft_execute_host(trial->plan, execution.direction, execution.src_host, to + skew));
    memcpy(src->data, from + skew, src->bytes);
    memcpy(dst->data, to + skew, dst->bytes);
    free(from);
    free(to);
}

/* Draws the fields that leave the result as it is, and runs. */
static void execute_with_extras(const struct trial *trial, wefft_execution execution)
{
    const size_t steps = wefft_plan_step_count(trial->plan, execution.direction);
    double *seconds =
        memset(allocate((steps + 1) * sizeof(double)), POISON, (steps + 1) * sizeof(double));
    cl_event before = NULL, done = NULL;
    if (draw(0, 3) == 0) execution.step_seconds = seconds;
    if (draw(0, 3) == 0 && !on_cuda) execution.done = &done;
    if (draw(0, 3) == 0 && !on_cuda) {
        clEnqueueMarkerWithWaitList(wefft_context_queue(trial->context), 0, NULL, &before);
        execution.wait_count = 1;
        execution.wait_list = &before;
    }
    REQUIRE_OK(execute_with(trial->plan, execution));
    bool sound = is_poison(&seconds[steps], sizeof(double));
    for (size_t step = 0; step < steps && execution.step_seconds; step++)
        sound = sound && seconds[step] >= 0;
    if (execution.done) sound = done && clWaitForEvents(1, &done) == CL_SUCCESS && sound;
    free(seconds);
    if (before) clReleaseEvent(before);
    if (done) clReleaseEvent(done);
    require(sound, "the times of the steps, or the event, are wrong");
}

static void execute_on_device(const struct trial *trial, wefft_execution execution,
                              struct array *src, struct array *dst)
{
    const bool in_place = trial->problem->in_place;
    const struct upload to = send_up(trial, dst), from = in_place ? to : send_up(trial, src);
    execution.src = from.buffer;
    execution.dst = to.buffer;
    execution.src_imag = from.imag;
    execution.dst_imag = to.imag;
    execution.src_offset = from.offset;
    execution.dst_offset = to.offset;
    execution.src_imag_offset = from.imag ? 2 * from.offset : 0;
    execution.dst_imag_offset = to.imag ? 2 * to.offset : 0;
    execute_with_extras(trial, execution);
    bring_down(trial, to, dst);
    if (!in_place) bring_down(trial, from, src);
}

void trial_execute(const struct trial *trial, wefft_execution execution, struct array *src,
                   struct array *dst)
{
    const wefft_problem *problem = trial->problem;
    const size_t given_up = problem->destroy_input ? src->box.bytes : 0;
    require(!problem->in_place || src->bytes == dst->bytes, "in place, the boxes' bytes differ");
    char *original = memcpy(allocate(src->bytes), src->data, src->bytes);
    if (problem->in_place) memcpy(dst->data, src->data, src->bytes);
    execution.workspace_offset = 256 * (size_t)rank;
    if (problem->caller_workspace)
        REQUIRE_OK(create_reachable(trial->context,
                                    execution.workspace_offset +
                                        wefft_plan_workspace_bytes(trial->plan) + 1,
                                    &execution.workspace));
    (trial->memory >= ON_HOST ? execute_on_host : execute_on_device)(trial, execution, src, dst);
    wefft_buffer_destroy(trial->context, execution.workspace);
    const bool kept =
        memcmp((char *)src->data + given_up, original + given_up, src->bytes - given_up) == 0;
    free(original);
    require(kept, "src has changed");
}
