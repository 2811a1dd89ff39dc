#include "plan/schedule/schedule.h"

#include <stdlib.h>
#include <string.h>

#include "base/integer.h"

wefft_status schedule_open(const struct spec *spec, const struct task *task, int rank,
                           struct schedule *schedule)
{
    const int64_t src = (int64_t)spec_box(spec, task->source, rank).bytes;
    const int64_t dst = (int64_t)spec_box(spec, task->result, rank).bytes;
    size_t number = 0;
    *schedule = (struct schedule){0};
    TRY(schedule_add_buffer(schedule, BUFFER_ARRAY, 0, &number));
    TRY(schedule_add_buffer(schedule, BUFFER_ARRAY, src, &number));
    LAST(schedule->buffers)->allocation = spec_is_in_place(spec) ? ALLOCATION_DST : ALLOCATION_SRC;
    TRY(schedule_add_buffer(schedule, BUFFER_ARRAY, dst, &number));
    LAST(schedule->buffers)->allocation = ALLOCATION_DST;
    return WEFFT_OK;
}

void step_free(struct step *step)
{
    free(step->desc);
    free(step->passes.at);
    free(step->alltoall.sends.at);
    free(step->alltoall.receives.at);
    free(step->alltoall.copies.at);
    free(step->alltoall.targets.at);
}

void schedule_free(struct schedule *schedule)
{
    EACH (struct step, step, schedule->steps)
        step_free(step);
    void *const owned[] = {schedule->steps.at,        schedule->buffers.at,
                           schedule->chirps.at,       schedule->roots.at,
                           schedule->shifts.at,       schedule->moves.at,
                           schedule->tracks.at,       schedule->sources.at,
                           schedule->ghost_pieces.at, schedule->ghost_groups.at};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    *schedule = (struct schedule){0};
}

wefft_status schedule_add_buffer(struct schedule *schedule, enum buffer_kind kind, int64_t bytes,
                                 size_t *number)
{
    const struct buffer buffer = {kind, .bytes = bytes};
    *number = schedule->buffers.count;
    return APPEND(schedule->buffers, buffer);
}

wefft_status schedule_add_within(struct schedule *schedule, size_t parent, int64_t offset,
                                 int64_t bytes, size_t *number)
{
    const struct buffer *whole = &schedule->buffers.at[parent];
    const struct buffer buffer = {BUFFER_ARRAY, bytes, parent, offset,
                                  .allocation = whole->allocation};
    *number = schedule->buffers.count;
    return APPEND(schedule->buffers, buffer);
}

bool schedule_aliases(const struct schedule *schedule, size_t one, size_t other)
{
    const struct buffer *a = &schedule->buffers.at[one], *b = &schedule->buffers.at[other];
    if (a->allocation == ALLOCATION_DST) return b->allocation == ALLOCATION_DST;
    return one != BUFFER_NONE && (a->parent ? a->parent : one) == (b->parent ? b->parent : other);
}

wefft_status schedule_add_step(struct schedule *schedule, enum step_kind kind, size_t from,
                               size_t to)
{
    const struct step step = {kind, .part = schedule->part, .buffer = {from, to}};
    return APPEND(schedule->steps, step);
}

wefft_status schedule_add_wait(struct schedule *schedule)
{
    const struct step *start = LAST(schedule->steps);
    struct step wait = {STEP_WAIT, .continues = true, .part = start->part, .plane = start->plane};
    memcpy(wait.buffer, start->buffer, sizeof wait.buffer);
    return APPEND(schedule->steps, wait);
}

int64_t schedule_workspace_bytes(const struct schedule *schedule)
{
    int64_t bytes = 0;
    for (enum allocation allocation = ALLOCATION_WORK; allocation < ALLOCATIONS; allocation++)
        bytes += schedule->work_bytes[allocation];
    return bytes;
}
