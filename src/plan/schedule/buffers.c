#include "plan/schedule/buffers.h"

#include <stdlib.h>

#include "base/integer.h"

struct assignment {
    struct schedule *schedule;
    const int64_t *callers;
    LIST(struct buffer *) queue; /* those that are to be placed */
    LIST(struct buffer *) live;  /* those that have memory, and live while the one in hand does */
};

/* ---- Lifetimes ---- */

/* The call starts at time 1, and step i runs at time i + FIRST_STEP. */
enum { FIRST_STEP = 2 };

static bool is_field_of(const struct schedule *schedule, const struct buffer *field,
                        const struct buffer *whole)
{
    return whole->kind == BUFFER_FIELDS && field <= LAST(schedule->buffers) &&
           &schedule->buffers.at[field->parent] == whole;
}

static void extend(struct buffer *buffer, size_t time, bool reachable)
{
    if (!buffer->first) buffer->first = time;
    buffer->last = time;
    buffer->reachable |= reachable;
}

static void use(const struct schedule *schedule, size_t number, size_t time, bool reachable)
{
    struct buffer *buffer = &schedule->buffers.at[number];
    extend(buffer, time, reachable);
    extend(&schedule->buffers.at[buffer->parent], time, reachable);
    for (struct buffer *field = buffer + 1; is_field_of(schedule, field, buffer); field++)
        extend(field, time, reachable);
}

static void find_lifetimes(const struct schedule *schedule, const struct rank_context *context)
{
    bool received = context->by_address;
    for (int peer = 0; peer < context->ranks; peer++)
        received |= peer != context->rank && context->slots[peer];
    use(schedule, BUFFER_SOURCE, 1, false);
    EACH (const struct step, step, schedule->steps) {
        const size_t time = (size_t)(step - schedule->steps.at) + FIRST_STEP;
        const bool sent = context->by_address && step->alltoall.sends.count > 0;
        const bool reachable[OPERANDS] = {
            [OPERAND_TO] = received, [OPERAND_SCRATCH] = sent, [OPERAND_BOUNCE] = true};
        for (int i = 0; i < OPERANDS; i++)
            use(schedule, step->buffer[i], time, step->kind == STEP_START && reachable[i]);
    }
    use(schedule, BUFFER_RESULT, SIZE_MAX, false);
}

/* ---- Places ---- */

/* Even an empty buffer takes a byte, so that peers have something to be shown. */
static int64_t end_of(const struct buffer *buffer)
{
    return buffer->offset + max64(1, buffer->bytes);
}

static bool overlap(const struct buffer *a, const struct buffer *b)
{
    return a->allocation != ALLOCATION_NONE && a->allocation == b->allocation &&
           a->offset < end_of(b) && b->offset < end_of(a);
}

/* Whether one buffer dies in the step that makes the other, and that step can overwrite. */
static bool may_coincide(const struct schedule *schedule, const struct buffer *a,
                         const struct buffer *b)
{
    const struct buffer *from = a->first < b->first ? a : b, *to = from == a ? b : a;
    if (from->last != to->first || from->last == SIZE_MAX) return false;
    const struct step *step = &schedule->steps.at[from->last - FIRST_STEP];
    return step->may_overwrite && &schedule->buffers.at[step->buffer[OPERAND_FROM]] == from &&
           &schedule->buffers.at[step->buffer[OPERAND_TO]] == to;
}

/* The bytes by which the workspace must grow if the buffer stays where it is; INT64_MAX if it
 * cannot. Only a buffer at the start may grow an allocation, so that none is larger than its
 * largest buffer. The last allocation takes whatever fits nowhere else. */
static int64_t growth_for(const struct assignment *assignment, const struct buffer *buffer)
{
    const struct schedule *schedule = assignment->schedule;
    EACH (struct buffer *const, live, assignment->live)
        if (overlap(buffer, *live) &&
            (buffer->offset != (*live)->offset || !may_coincide(schedule, buffer, *live)))
            return INT64_MAX;
    const enum allocation where = buffer->allocation;
    if (where < ALLOCATION_WORK)
        return end_of(buffer) <= assignment->callers[where] && !buffer->reachable ? 0 : INT64_MAX;
    const int64_t growth = max64(0, end_of(buffer) - schedule->work_bytes[where]);
    return growth == 0 || buffer->offset == 0 || where == ALLOCATIONS - 1 ? growth : INT64_MAX;
}

struct choice {
    struct buffer *buffer, best;
    int64_t growth;
};

static void consider(const struct assignment *assignment, struct choice *choice,
                     enum allocation allocation, int64_t offset)
{
    choice->buffer->allocation = allocation;
    choice->buffer->offset = offset;
    const int64_t growth = choice->growth > 0 ? growth_for(assignment, choice->buffer) : INT64_MAX;
    if (growth < choice->growth) *choice = (struct choice){choice->buffer, *choice->buffer, growth};
}

/* Among places that cost the same, `dst` is best, then `src`, and then the place of a buffer that
 * this one may overwrite. A buffer starts at an allocation's start, or right behind a live one. */
static wefft_status place(struct assignment *assignment, struct buffer *buffer)
{
    enum { WIDEST_ELEMENT = 16 };
    struct schedule *schedule = assignment->schedule;
    struct choice choice = {buffer, .growth = INT64_MAX};
    assignment->live.count = 0;
    EACH (struct buffer, other, schedule->buffers)
        if (other->allocation != ALLOCATION_NONE && other->kind != BUFFER_FIELDS &&
            other->first <= buffer->last && buffer->first <= other->last)
            TRY(APPEND(assignment->live, other));
    consider(assignment, &choice, ALLOCATION_DST, 0);
    consider(assignment, &choice, ALLOCATION_SRC, 0);
    EACH (struct buffer *const, live, assignment->live)
        if (may_coincide(schedule, buffer, *live))
            consider(assignment, &choice, (*live)->allocation, (*live)->offset);
    for (enum allocation allocation = ALLOCATION_WORK; allocation < ALLOCATIONS; allocation++)
        consider(assignment, &choice, allocation, 0);
    EACH (struct buffer *const, live, assignment->live) {
        const int64_t unit = (*live)->parent != BUFFER_NONE ? WIDEST_ELEMENT : WORK_ALIGNMENT;
        consider(assignment, &choice, (*live)->allocation, round_up(end_of(*live), unit));
    }
    *buffer = choice.best;
    for (struct buffer *field = buffer + 1; is_field_of(schedule, field, buffer); field++) {
        field->allocation = buffer->allocation;
        field->offset += buffer->offset;
    }
    schedule->work_bytes[buffer->allocation] += round_up(choice.growth, WORK_ALIGNMENT);
    return WEFFT_OK;
}

/* Arrays go before temporaries. Of each kind the largest goes first, so that smaller ones fill the
 * gaps; and of equal ones the last, so that a chain of steps ends in `dst`. Rows go between the two
 * and in the order of time, so that each takes the memory that has just become free. */
static int by_priority(const void *one, const void *other)
{
    static const int turn[] = {[BUFFER_ROW] = 1, [BUFFER_TEMPORARY] = 2, [BUFFER_FIELDS] = 0};
    const struct buffer *a = *(struct buffer *const *)one, *b = *(struct buffer *const *)other;
    if (turn[a->kind] != turn[b->kind]) return turn[a->kind] - turn[b->kind];
    if (a->kind == BUFFER_ROW) return (a->first > b->first) - (a->first < b->first);
    const int smaller = (a->bytes < b->bytes) - (a->bytes > b->bytes);
    return smaller ? smaller : (a < b) - (a > b);
}

static wefft_status place_all(struct assignment *assignment)
{
    struct schedule *schedule = assignment->schedule;
    int64_t arrays_end[ALLOCATIONS] = {0};
    EACH (struct buffer, buffer, schedule->buffers)
        if (buffer > &schedule->buffers.at[BUFFER_RESULT] && buffer->parent == BUFFER_NONE &&
            buffer->first > 0 && (buffer->bytes > 0 || buffer->reachable))
            TRY(APPEND(assignment->queue, buffer));
    if (!assignment->queue.at) return WEFFT_OK;
    qsort(assignment->queue.at, assignment->queue.count, sizeof(struct buffer *), by_priority);
    EACH (struct buffer *const, next, assignment->queue) {
        TRY(place(assignment, *next));
        if ((*next)->kind == BUFFER_TEMPORARY || (*next)->allocation < ALLOCATION_WORK) continue;
        const int64_t more = max64(0, end_of(*next) - arrays_end[(*next)->allocation]);
        arrays_end[(*next)->allocation] += more;
        schedule->array_bytes += more;
    }
    return WEFFT_OK;
}

/* ---- Dependencies ---- */

/* The number of steps up to the last before `step` that conflicts with one of its operands. Two
 * steps that both only read do not conflict. */
static size_t dependency(const struct schedule *schedule, const struct step *step, int operand)
{
    const struct buffer *buffers = schedule->buffers.at, *buffer = &buffers[step->buffer[operand]];
    size_t count = (size_t)(step - schedule->steps.at);
    while (buffer->allocation != ALLOCATION_NONE && count-- > 0)
        for (int i = operand == OPERAND_FROM ? OPERAND_TO : OPERAND_FROM; i < OPERANDS; i++)
            if (overlap(buffer, &buffers[schedule->steps.at[count].buffer[i]])) return count + 1;
    return 0;
}

wefft_status buffers_assign(struct schedule *schedule, const struct rank_context *context,
                            const int64_t callers[ALLOCATION_WORK])
{
    struct assignment assignment = {schedule, .callers = callers};
    find_lifetimes(schedule, context);
    const wefft_status status = place_all(&assignment);
    EACH (struct step, step, schedule->steps)
        for (int operand = 0; operand < OPERANDS; operand++)
            step->after[operand] = dependency(schedule, step, operand);
    free(assignment.queue.at);
    free(assignment.live.at);
    return status;
}
