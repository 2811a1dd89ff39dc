#include "api/check_execution.h"

#include <stdio.h>

#include "base/integer.h"
#include "exchange/peer_buffers.h"

wefft_status check_direction(const wefft_plan *plan, wefft_direction direction,
                             const struct task **task)
{
    const struct spec *spec = &plan->spec;
    const struct task *found = *task = spec_task(spec, direction);
    if (!found && direction == WEFFT_BACKWARD)
        return FAIL(WEFFT_INVALID, "direction is WEFFT_BACKWARD, but %s",
                    spec->is_halo ? "a halo cannot add opaque values"
                                  : "an operator only runs forward");
    if (!found)
        return FAIL(WEFFT_INVALID, "direction is %d, which is not a wefft_direction",
                    (int)direction);

    /* A transform can reach a side in a type of the caller's own only through a callback. */
    if (spec->is_halo) return WEFFT_OK;
    if ((spec_own_value_bytes(spec, found->source) && !found->load_callback) ||
        (spec_own_value_bytes(spec, found->result) && !found->store_callback))
        return FAIL(WEFFT_INVALID,
                    "a side has its value_bytes set, but no callback in this direction");
    return WEFFT_OK;
}

wefft_status check_runtime(const struct runtime *runtime, wefft_runtime handles)
{
    if (runtime->info.kind == handles) return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "%s",
                handles == WEFFT_CUDA
                    ? "the context is on OpenCL, and takes a cl_mem; for device pointers, make it "
                      "with wefft_context_create_on and WEFFT_CUDA"
                    : "the context is on CUDA, and takes no cl_mem; use wefft_execute_device, "
                      "wefft_malloc or the fields for pointers");
}

/* ---- Placement ---- */

/* Where a caller's array lies: in which allocation, and at which bytes of it. */
struct span {
    const void *whole;
    size_t first, bytes;
};

static bool overlap(struct span a, struct span b)
{
    return a.whole == b.whole && a.bytes > 0 && b.bytes > 0 && a.first < b.first + b.bytes &&
           b.first < a.first + a.bytes;
}

static wefft_status check_placement(const wefft_plan *plan, struct span src, struct span dst)
{
    const bool in_place = spec_is_in_place(&plan->spec);
    if (in_place && (src.whole != dst.whole || src.first != dst.first))
        return FAIL(WEFFT_INVALID, "the plan is in place, but src is not dst");
    if (!in_place && overlap(src, dst))
        return FAIL(WEFFT_INVALID, "the plan is out of place, but src and dst overlap");
    return WEFFT_OK;
}

/* ---- Device memory ---- */

/* What is asked of one of the caller's buffers. */
struct need {
    const char *name;
    size_t bytes, alignment;
    enum { ANY_ACCESS, READING, SCRATCH_ACCESS } access;
};

static wefft_status check_buffer(const wefft_plan *plan, struct need need, struct memory **memory,
                                 int64_t *start, struct span *span)
{
    struct runtime *runtime = plan_runtime(plan);
    const size_t offset = (size_t)*start;
    struct extent extent = {0};
    if (!*memory) return FAIL(WEFFT_INVALID, "%s is NULL", need.name);
    TRY(runtime->inspect(runtime, need.name, *memory, &extent));
    if (offset > extent.size || extent.size - offset < need.bytes)
        return FAIL(WEFFT_INVALID, "%s has %zu bytes, but needs %zu from offset %zu on", need.name,
                    extent.size, need.bytes, offset);
    if (extent.by_address && ((uintptr_t)*memory + offset) % need.alignment != 0)
        return FAIL(WEFFT_INVALID, "%s is at %p, which is not a multiple of %zu bytes", need.name,
                    (void *)((char *)*memory + offset), need.alignment);
    if (!extent.by_address && offset % need.alignment != 0)
        return FAIL(WEFFT_INVALID, "the offset of %s is %zu, which is not a multiple of %zu",
                    need.name, offset, need.alignment);
    if ((need.access == READING && !extent.readable) ||
        (need.access == SCRATCH_ACCESS && !extent.unrestricted))
        return FAIL(WEFFT_INVALID, "%s was created with flags that bar the access that it needs",
                    need.name);
    *span = (struct span){extent.whole, extent.first + offset, need.bytes};
    if (!extent.by_address) return WEFFT_OK;

    struct extent end = {0};
    if (need.bytes > 0 && extent.may_have_holes)
        TRY(runtime->inspect(runtime, need.name,
                             (struct memory *)((char *)*memory + offset + need.bytes - 1), &end));
    *memory = (struct memory *)extent.whole;
    *start = (int64_t)span->first;
    return WEFFT_OK;
}

/* The two sides of a real transform may share an array, so both take any offset that suits a real.
 */
static size_t alignment_of(const struct spec *spec, wefft_side side)
{
    const bool as_real = spec->real_axis != NO_AXIS && !spec_own_value_bytes(spec, side);
    const size_t value = (size_t)(as_real ? spec_real_bytes(spec) : spec_value_bytes(spec, side));
    return value & -value;
}

static wefft_status check_array(const wefft_plan *plan, struct execution *execution,
                                enum allocation buffer, struct span planes[2])
{
    const bool src = buffer == ALLOCATION_SRC;
    const wefft_side side = src ? execution->task->source : execution->task->result;
    const bool planar = spec_planes(&plan->spec, side) == 2;
    struct place *place = src ? &execution->src : &execution->dst;
    struct need need = {src ? "src" : "dst", plan_box_bytes(plan, side) / (planar ? 2 : 1),
                        alignment_of(&plan->spec, side),
                        src && !plan->spec.problem.destroy_input ? READING : SCRATCH_ACCESS};
    if (place->imag_offset && !place->imag)
        return FAIL(WEFFT_INVALID, "%s_imag_offset is set, but %s_imag is NULL", need.name,
                    need.name);
    *place = allocation_place(plan, execution, buffer);
    TRY(check_buffer(plan, need, &place->memory, &place->offset, &planes[0]));
    if (!planar && place->imag)
        return FAIL(WEFFT_INVALID, "%s_imag is set, but that side is not WEFFT_PLANAR", need.name);
    if (!planar) return WEFFT_OK;
    need.name = src ? "the imaginary plane of src" : "the imaginary plane of dst";
    TRY(check_buffer(plan, need, &place->imag, &place->imag_offset, &planes[1]));
    if (overlap(planes[0], planes[1]))
        return FAIL(WEFFT_INVALID, "%s overlaps the real one", need.name);
    return WEFFT_OK;
}

static wefft_status check_workspace(const wefft_plan *plan, struct place *workspace,
                                    struct span *span)
{
    const struct transport *transport = &plan->context->transport;
    const struct need need = {"workspace", (size_t)plan_workspace_bytes(plan), WORK_ALIGNMENT,
                              SCRATCH_ACCESS};
    if (!plan->spec.problem.caller_workspace)
        return workspace->memory
                   ? FAIL(WEFFT_INVALID, "workspace is set, but the plan has no caller_workspace")
                   : WEFFT_OK;
    if (need.bytes == 0) return WEFFT_OK;
    TRY(check_buffer(plan, need, &workspace->memory, &workspace->offset, span));
    if (transport->all.size > 1 && !peer_buffer_find(transport, workspace->memory))
        return FAIL(
            WEFFT_INVALID,
            "on several ranks, workspace must come from wefft_buffer_create or wefft_malloc "
            "with the plan's own context; this buffer is an ordinary one, "
            "or that of another context");
    return WEFFT_OK;
}

static wefft_status check_events(struct runtime *runtime, const struct execution *execution)
{
    if (execution->wait_count > UINT32_MAX || (execution->wait_count > 0 && !execution->wait_list))
        return FAIL(WEFFT_INVALID, "wait_count is %zu, but wait_list has no such events",
                    execution->wait_count);
    for (size_t i = 0; i < execution->wait_count; i++)
        if (!runtime->owns_event(runtime, execution->wait_list[i]))
            return FAIL(WEFFT_INVALID,
                        "wait_list[%zu] is not an event of the queue's OpenCL context", i);
    return WEFFT_OK;
}

/* ---- Buffers and tables ---- */

/* What messages call one of an execution's buffers and tables: "table" and 0, for example. */
struct label {
    const char *noun;
    int number;
};

static struct label label_of(int i)
{
    return i < FIRST_TABLE ? (struct label){"buffer", i} : (struct label){"table", i - FIRST_TABLE};
}

/* Nothing is known of a plain buffer's size or type. */
static struct need need_of(const wefft_plan *plan, int i)
{
    if (i < FIRST_TABLE) return (struct need){NULL, 0, 1, ANY_ACCESS};
    const wefft_pointwise *pointwise = &plan->spec.pointwise;
    const struct table_box *table = &plan->schedules->pointwise.table;
    const bool is_complex = pointwise->tables[i - FIRST_TABLE] == WEFFT_TABLE_COMPLEX;
    const int64_t entry = spec_real_bytes(&plan->spec) * (is_complex ? 2 : 1);
    const int64_t entries = table->kernel_box.items * pointwise->components[i - FIRST_TABLE];
    return (struct need){NULL, (size_t)(entries * entry), (size_t)entry, READING};
}

/* `present` has a bit for each buffer and table that the execution brings, wherever it lies. */
static wefft_status check_complete(const wefft_plan *plan, const struct task *task,
                                   unsigned present)
{
    const unsigned used = plan_executable(plan, task)->buffers_used;
    const int tables = spec_table_count(&plan->spec);
    for (int table = 0; table < WEFFT_MAX_TABLES; table++) {
        const bool is_there = present >> (FIRST_TABLE + table) & 1;
        if (is_there && table >= tables)
            return FAIL(WEFFT_INVALID, "table %d is given, but the plan declares %d", table,
                        tables);
        if (!is_there && table < tables && need_of(plan, FIRST_TABLE + table).bytes > 0)
            return FAIL(WEFFT_INVALID, "the operator declares table %d, but it is not given",
                        table);
    }

    /* The code may use some of its buffers only now and then, so one of them is enough. */
    if (used == 0 || used & present) return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "the plan's function or callbacks use at->buffers, but the "
                               "execution brings none of the buffers that they name");
}

/* Checks those that are on the device, and sets their bits in `present`. `written` has `count`
 * spans that the execution writes to. */
static wefft_status check_given(const wefft_plan *plan, const struct given *given,
                                const struct span *written, size_t count, unsigned *present)
{
    struct place data = {.memory = given->user};
    struct span span = {0};
    if (data.memory)
        TRY(check_buffer(plan, (struct need){"callback_data", 0, 1, ANY_ACCESS}, &data.memory,
                         &data.offset, &span));
    for (int i = 0; i < BUFFERS_AND_TABLES; i++) {
        if (!given->buffers[i]) continue;
        char name[32];
        struct need need = need_of(plan, i);
        snprintf(name, sizeof name, "%ss[%d]", label_of(i).noun, label_of(i).number);
        need.name = name;
        data = (struct place){.memory = given->buffers[i]};
        TRY(check_buffer(plan, need, &data.memory, &data.offset, &span));
        for (size_t other = 0; other < count; other++)
            if (overlap(span, written[other]))
                return FAIL(WEFFT_INVALID, "%s overlaps an array that the plan writes to", name);
        *present |= 1U << i;
    }
    return WEFFT_OK;
}

static wefft_status check_capture(const wefft_plan *plan)
{
    const char *why_waits = plan->context->transport.why_waits;
    struct runtime *runtime = plan_runtime(plan);
    if (!*why_waits || runtime->check_live(runtime) == WEFFT_OK) return WEFFT_OK;
    return FAIL(WEFFT_UNSUPPORTED,
                "the stream is being captured, but this job's exchanges must wait for it (%s); a "
                "graph can hold only the direct route and NCCL",
                why_waits);
}

wefft_status check_execution(const wefft_plan *plan, struct execution *execution)
{
    struct runtime *runtime = plan_runtime(plan);
    struct span src[2] = {0}, dst[2] = {0}, workspace = {0};
    TRY(check_array(plan, execution, ALLOCATION_SRC, src));
    TRY(check_array(plan, execution, ALLOCATION_DST, dst));
    TRY(check_workspace(plan, &execution->workspace, &workspace));
    for (int plane = 0; plane < 2; plane++) {
        TRY(check_placement(plan, src[plane], dst[plane]));
        if (!spec_is_in_place(&plan->spec)) TRY(check_placement(plan, src[plane], dst[1 - plane]));
        if (overlap(workspace, src[plane]) || overlap(workspace, dst[plane]))
            return FAIL(WEFFT_INVALID, "workspace overlaps src or dst");
    }
    const struct span written[] = {workspace, dst[0], dst[1], src[0], src[1]};
    const size_t kept = plan->spec.problem.destroy_input ? 0 : COUNT_OF(src);
    unsigned present = 0;
    TRY(check_given(plan, &execution->given, written, COUNT_OF(written) - kept, &present));
    TRY(check_complete(plan, execution->task, present));
    TRY(execution->step_seconds ? runtime->check_live(runtime) : check_capture(plan));
    return check_events(runtime, execution);
}

/* ---- Host arrays ---- */

static struct span host_span(const void *address, size_t bytes)
{
    return (struct span){NULL, (uintptr_t)address, address ? bytes : 0};
}

/* A device works on copies, so a change to one array would not show in another. */
static wefft_status check_host_buffer(const wefft_plan *plan, const struct host_arrays *host, int i,
                                      struct span src, struct span dst)
{
    const struct host_buffer *buffer = &host->buffers[i];
    const struct span own = host_span(buffer->bytes, buffer->size);
    const struct label label = label_of(i);
    const size_t least = need_of(plan, i).bytes;
    if (buffer->size == 0 || buffer->size > INT64_MAX)
        return FAIL(WEFFT_INVALID, "host_%ss[%d] is set, but host_%s_bytes[%d] is %zu", label.noun,
                    label.number, label.noun, label.number, buffer->size);
    if (buffer->size < least)
        return FAIL(WEFFT_INVALID, "host_%ss[%d] has %zu bytes, but needs %zu", label.noun,
                    label.number, buffer->size, least);
    if (overlap(own, dst) ||
        (overlap(own, src) && (!buffer->read_only || plan->spec.problem.destroy_input)))
        return FAIL(WEFFT_INVALID, "host_%ss[%d] overlaps src or dst", label.noun, label.number);
    for (int k = 0; k < i; k++) {
        const struct host_buffer *other = &host->buffers[k];
        if (overlap(own, host_span(other->bytes, other->size)) &&
            !(buffer->read_only && other->read_only))
            return FAIL(WEFFT_INVALID, "host_%ss[%d] overlaps host_%ss[%d]", label.noun,
                        label.number, label_of(k).noun, label_of(k).number);
    }
    return WEFFT_OK;
}

wefft_status check_host_execution(const wefft_plan *plan, struct execution *execution,
                                  const struct host_arrays *host)
{
    const struct span src = host_span(host->src, plan_box_bytes(plan, execution->task->source)),
                      dst = host_span(host->dst, plan_box_bytes(plan, execution->task->result));
    struct span workspace = {0};
    if (!host->src || !host->dst)
        return FAIL(WEFFT_INVALID, "%s is NULL", host->src ? "dst" : "src");
    TRY(check_workspace(plan, &execution->workspace, &workspace));
    unsigned present = 0;
    TRY(check_given(plan, &execution->given, &workspace, 1, &present));
    for (int i = 0; i < BUFFERS_AND_TABLES; i++) {
        if (!host->buffers[i].bytes) continue;
        if (execution->given.buffers[i])
            return FAIL(WEFFT_INVALID, "%s %d is given both on the host and on the device",
                        label_of(i).noun, label_of(i).number);
        TRY(check_host_buffer(plan, host, i, src, dst));
        present |= 1U << i;
    }
    TRY(check_complete(plan, execution->task, present));
    TRY(plan_runtime(plan)->check_live(plan_runtime(plan)));
    return check_placement(plan, src, dst);
}
