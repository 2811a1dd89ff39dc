#include "plan/schedule/schedule.h"

#include <stdlib.h>
#include <string.h>

#include "base/integer.h"

wefft_status schedule_open(const struct spec *spec, const struct task *task, int rank,
                           struct schedule *schedule)
{
    const struct buffer fixed[] = {
        [BUFFER_SOURCE] = {BUFFER_ARRAY, (int64_t)spec_box(spec, task->source, rank).bytes,
                           .allocation = spec->problem.in_place ? ALLOCATION_DST : ALLOCATION_SRC},
        [BUFFER_RESULT] = {BUFFER_ARRAY, (int64_t)spec_box(spec, task->result, rank).bytes,
                           .allocation = ALLOCATION_DST}};
    *schedule = (struct schedule){0};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        TRY(APPEND(schedule->buffers, fixed[i]));
    return WEFFT_OK;
}

void step_free(struct step *step)
{
    void *const owned[] = {step->desc,
                           step->passes.at,
                           step->alltoall.sends.at,
                           step->alltoall.receives.at,
                           step->alltoall.copies.at,
                           step->alltoall.targets.at};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}

void schedule_free(struct schedule *schedule)
{
    EACH (struct step, step, schedule->steps)
        step_free(step);
    void *const owned[] = {schedule->steps.at,  schedule->buffers.at, schedule->chirps.at,
                           schedule->roots.at,  schedule->shifts.at,  schedule->moves.at,
                           schedule->tracks.at, schedule->sources.at};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    *schedule = (struct schedule){0};
}

wefft_status schedule_add_buffer(struct schedule *schedule, struct buffer buffer, size_t *number)
{
    *number = schedule->buffers.count;
    return APPEND(schedule->buffers, buffer);
}

static size_t outermost(const struct schedule *schedule, size_t buffer)
{
    const size_t parent = schedule->buffers.at[buffer].parent;
    return parent != BUFFER_NONE ? parent : buffer;
}

enum allocation schedule_allocation(const struct schedule *schedule, size_t buffer)
{
    return schedule->buffers.at[outermost(schedule, buffer)].allocation;
}

bool schedule_aliases(const struct schedule *schedule, size_t buffer, size_t other)
{
    if (schedule_allocation(schedule, buffer) == ALLOCATION_DST)
        return schedule_allocation(schedule, other) == ALLOCATION_DST;
    return buffer != BUFFER_NONE && outermost(schedule, buffer) == outermost(schedule, other);
}

wefft_status schedule_add_step(struct schedule *schedule, enum step_kind kind, size_t from,
                               size_t to)
{
    const struct step step = {kind, .part = schedule->part, .buffer = {from, to}};
    return APPEND(schedule->steps, step);
}

wefft_status schedule_add_wait(struct schedule *schedule)
{
    struct step wait = {STEP_WAIT, .continues = true, .part = schedule->part,
                        .plane = LAST(schedule->steps)->plane};
    memcpy(wait.buffer, LAST(schedule->steps)->buffer, sizeof wait.buffer);
    return APPEND(schedule->steps, wait);
}

int64_t schedules_work_bytes(const struct schedule *schedules, int count,
                             enum allocation allocation)
{
    int64_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes = max64(bytes, schedules[i].work_bytes[allocation]);
    return bytes;
}

int64_t schedules_workspace_bytes(const struct schedule *schedules, int count)
{
    int64_t bytes = 0;
    for (enum allocation allocation = ALLOCATION_WORK; allocation < ALLOCATIONS; allocation++)
        bytes += schedules_work_bytes(schedules, count, allocation);
    return bytes;
}
