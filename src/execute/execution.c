#include "execute/execution.h"

struct place allocation_place(const wefft_plan *plan, const struct execution *execution,
                              enum allocation allocation)
{
    if (allocation == ALLOCATION_NONE) return (struct place){0};
    if (allocation >= ALLOCATION_WORK) {
        if (!plan->spec.problem.caller_workspace)
            return (struct place){.memory = plan->work[allocation].own,
                                  .offset =
                                      execution->copy * plan->schedules->work_bytes[allocation]};
        struct place place = execution->workspace;
        for (enum allocation earlier = ALLOCATION_WORK; earlier < allocation; earlier++)
            place.offset += plan->schedules->work_bytes[earlier];
        return place;
    }
    const wefft_side side =
        allocation == ALLOCATION_SRC ? execution->task->source : execution->task->result;
    struct place place = allocation == ALLOCATION_SRC ? execution->src : execution->dst;
    if (spec_planes(&plan->spec, side) == 2 && !place.imag) {
        place.imag = place.memory;
        place.imag_offset = (int64_t)((uint64_t)place.offset + plan_box_bytes(plan, side) / 2);
    }
    return place;
}

struct place operand_place(const wefft_plan *plan, const struct execution *execution,
                           const struct step *step, enum operand operand)
{
    const struct buffer *buffer = plan_buffer(plan, execution->task, step->buffer[operand]);
    struct place place = allocation_place(plan, execution, buffer->allocation);
    if (buffer->allocation >= ALLOCATION_WORK) { /* the scratch of a planar array is planar too */
        place.imag = place.memory;
        place.imag_offset = place.offset + buffer->bytes / 2;
    }
    place.offset += buffer->offset;
    place.imag_offset += buffer->offset;
    return step->plane ? (struct place){.memory = place.imag, .offset = place.imag_offset} : place;
}

static bool has_adjacent_lines(const struct step *step)
{
    EACH (const struct pass, pass, step->passes)
        if (pass->nest.shape.adjacent) return true;
    return false;
}

/* A real transform takes arrays that are aligned as reals, but may keep complex values in them.
 * Steps in place move reals for r2r, and complex values for r2c. Any pass may take two adjacent
 * reals as one complex value. */
bool step_is_unaligned(const wefft_plan *plan, const struct execution *execution,
                       const struct step *step)
{
    const wefft_kind kind = plan->spec.problem.kind;
    const bool adjacent = has_adjacent_lines(step);
    int64_t offsets = adjacent ? step->repeat.shift_bits : 0;
    if (!adjacent && kind != WEFFT_R2C && (kind != WEFFT_R2R || step_is_shuffle(step)))
        return false;
    for (enum operand operand = OPERAND_FROM; operand <= OPERAND_BLOCKS; operand++)
        offsets |= operand_place(plan, execution, step, operand).offset;
    return offsets % (2 * spec_real_bytes(&plan->spec)) != 0;
}
