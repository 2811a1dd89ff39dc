#include "plan/schedule/buffers.h"

#include <stdlib.h>

#include "base/integer.h"

/* When a buffer is first and last used, or 0 if never. The call starts at time 1, and step i runs
 * at time i + 2. */
struct lifetime {
    size_t first, last;
    bool reachable; /* other ranks or MPI access it, so wefft must own its memory */
};

struct assignment {
    struct schedule *schedule;
    const int64_t *callers;
    struct lifetime *lifetime; /* for each buffer */
    struct buffer **queue;     /* those that are to be placed */
    size_t *live, live_count;  /* those that have memory, and live as long as the one in hand */
};

/* ---- Lifetimes ---- */

static void extend(struct lifetime *lifetime, size_t step, bool reachable)
{
    *lifetime = (struct lifetime){lifetime->first ? lifetime->first : step, step,
                                  lifetime->reachable || reachable};
}

static void use(const struct assignment *assignment, size_t buffer, size_t step, bool reachable)
{
    const struct buffer *buffers = assignment->schedule->buffers.at;
    extend(&assignment->lifetime[buffer], step, reachable);
    extend(&assignment->lifetime[buffers[buffer].parent], step, reachable);
    for (size_t field = buffer + 1;
         buffers[buffer].kind == BUFFER_FIELDS && field < assignment->schedule->buffers.count &&
         buffers[field].parent == buffer;
         field++)
        extend(&assignment->lifetime[field], step, reachable);
}

static void find_lifetimes(const struct assignment *assignment, const struct rank_context *context)
{
    const struct schedule *schedule = assignment->schedule;
    bool received = context->by_address;
    for (int peer = 0; peer < context->ranks; peer++)
        received |= peer != context->rank && context->slots[peer];
    use(assignment, BUFFER_SOURCE, 1, false);
    for (size_t i = 0; i < schedule->steps.count; i++) {
        const struct step *step = &schedule->steps.at[i];
        const bool reachable[OPERANDS] = {
            false, received, context->by_address && step->alltoall.sends.count > 0, true};
        for (int operand = 0; operand < OPERANDS; operand++)
            use(assignment, step->buffer[operand], i + 2,
                step->kind == STEP_START && reachable[operand]);
    }
    use(assignment, BUFFER_RESULT, SIZE_MAX, false);
}

/* ---- Places ---- */

static bool overlap(const struct buffer *a, const struct buffer *b)
{
    return a->allocation != ALLOCATION_NONE && a->allocation == b->allocation &&
           a->offset < b->offset + max64(1, b->bytes) && b->offset < a->offset + max64(1, a->bytes);
}

/* Whether one of the buffers dies in the step that makes the other, and that step can overwrite. */
static bool may_coincide(const struct assignment *assignment, size_t from, size_t to)
{
    const size_t last = assignment->lifetime[from].last;
    if (last != assignment->lifetime[to].first || last == SIZE_MAX) return false;
    const struct step *step = &assignment->schedule->steps.at[last - 2];
    return step->may_overwrite && step->buffer[OPERAND_FROM] == from &&
           step->buffer[OPERAND_TO] == to;
}

/* The bytes by which the workspace must grow if the buffer lies there; INT64_MAX if it cannot. So
 * that no allocation is larger than its largest buffer, only a buffer at the start may grow it. The
 * last allocation takes whatever is left. */
static int64_t growth_for(const struct assignment *assignment, size_t number,
                          const struct buffer *place)
{
    const struct schedule *schedule = assignment->schedule;
    for (const size_t *live = assignment->live; live < assignment->live + assignment->live_count;
         live++)
        if (overlap(place, &schedule->buffers.at[*live]) &&
            (place->offset != schedule->buffers.at[*live].offset ||
             !(may_coincide(assignment, number, *live) || may_coincide(assignment, *live, number))))
            return INT64_MAX;
    const int64_t end = place->offset + max64(1, place->bytes);
    if (place->allocation < ALLOCATION_WORK)
        return end <= assignment->callers[place->allocation] &&
                       !assignment->lifetime[number].reachable
                   ? 0
                   : INT64_MAX;
    const int64_t growth = max64(0, end - schedule->work_bytes[place->allocation]);
    return growth == 0 || place->offset == 0 || place->allocation == ALLOCATIONS - 1 ? growth
                                                                                     : INT64_MAX;
}

struct choice {
    struct buffer place;
    int64_t growth;
};

static void consider(const struct assignment *assignment, size_t number, enum allocation allocation,
                     int64_t offset, struct choice *best)
{
    struct buffer place = best->place;
    place.allocation = allocation;
    place.offset = offset;
    const int64_t growth = best->growth > 0 ? growth_for(assignment, number, &place) : INT64_MAX;
    if (growth < best->growth) *best = (struct choice){place, growth};
}

/* Among places that cost the same, `dst` is best, then `src`, and then the place of the buffer that
 * this one is turned into. A buffer starts at an allocation's start, or right behind a live one. */
static struct buffer choose_place(const struct assignment *assignment, size_t number)
{
    enum { WIDEST_ELEMENT = 16 };
    const struct buffer *buffers = assignment->schedule->buffers.at;
    const size_t *live = assignment->live;
    struct choice best = {buffers[number], INT64_MAX};
    consider(assignment, number, ALLOCATION_DST, 0, &best);
    consider(assignment, number, ALLOCATION_SRC, 0, &best);
    for (size_t i = 0; i < assignment->live_count; i++)
        if (may_coincide(assignment, number, live[i]) || may_coincide(assignment, live[i], number))
            consider(assignment, number, buffers[live[i]].allocation, buffers[live[i]].offset,
                     &best);
    for (enum allocation allocation = ALLOCATION_WORK; allocation < ALLOCATIONS; allocation++)
        consider(assignment, number, allocation, 0, &best);
    for (size_t i = 0; i < assignment->live_count; i++) {
        const struct buffer *other = &buffers[live[i]];
        const int64_t unit = other->parent != BUFFER_NONE ? WIDEST_ELEMENT : WORK_ALIGNMENT;
        consider(assignment, number, other->allocation,
                 round_up(other->offset + max64(1, other->bytes), unit), &best);
    }
    return best.place;
}

static void place(struct assignment *assignment, size_t number)
{
    struct schedule *schedule = assignment->schedule;
    struct buffer *buffers = schedule->buffers.at, *buffer = &buffers[number];
    const struct lifetime *lifetime = assignment->lifetime;
    assignment->live_count = 0;
    for (size_t other = BUFFER_SOURCE; other < schedule->buffers.count; other++)
        if (buffers[other].allocation != ALLOCATION_NONE && buffers[other].kind != BUFFER_FIELDS &&
            lifetime[other].first <= lifetime[number].last &&
            lifetime[number].first <= lifetime[other].last)
            assignment->live[assignment->live_count++] = other;
    *buffer = choose_place(assignment, number);
    int64_t *bytes = &schedule->work_bytes[buffer->allocation];
    if (buffer->allocation >= ALLOCATION_WORK)
        *bytes = max64(*bytes, round_up(buffer->offset + max64(1, buffer->bytes), WORK_ALIGNMENT));
}

static void place_within_parents(const struct schedule *schedule)
{
    EACH (struct buffer, buffer, schedule->buffers) {
        const struct buffer *parent = &schedule->buffers.at[buffer->parent];
        if (buffer->allocation != ALLOCATION_NONE) continue;
        buffer->allocation = parent->allocation;
        buffer->offset += parent->offset;
    }
}

/* The largest goes first, so that smaller ones fill the gaps. Of equal ones the last does, so that
 * a chain of steps ends in `dst`. */
static int by_size(const void *one, const void *other)
{
    const struct buffer *a = *(struct buffer *const *)one, *b = *(struct buffer *const *)other;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes) : (a < b) - (a > b);
}

static void place_all(struct assignment *assignment, bool temporary)
{
    const struct schedule *schedule = assignment->schedule;
    size_t count = 0;
    EACH (struct buffer, buffer, schedule->buffers) {
        const struct lifetime *lifetime = &assignment->lifetime[buffer - schedule->buffers.at];
        if ((buffer->kind == BUFFER_TEMPORARY) == temporary &&
            buffer->allocation == ALLOCATION_NONE && buffer->parent == BUFFER_NONE &&
            buffer != schedule->buffers.at && lifetime->first > 0 &&
            (buffer->bytes > 0 || lifetime->reachable))
            assignment->queue[count++] = buffer;
    }
    qsort(assignment->queue, count, sizeof(struct buffer *), by_size);
    for (size_t i = 0; i < count; i++) {
        place(assignment, (size_t)(assignment->queue[i] - schedule->buffers.at));
        if (assignment->queue[i]->kind == BUFFER_FIELDS) place_within_parents(schedule);
    }
}

/* The workspace that the buffers take which have been placed so far. */
static int64_t placed_bytes(const struct schedule *schedule)
{
    int64_t end[ALLOCATIONS] = {0}, bytes = 0;
    EACH (const struct buffer, buffer, schedule->buffers)
        end[buffer->allocation] = max64(end[buffer->allocation], buffer->offset + buffer->bytes);
    for (enum allocation allocation = ALLOCATION_WORK; allocation < ALLOCATIONS; allocation++)
        bytes += end[allocation];
    return bytes;
}

/* ---- Dependencies ---- */

/* Whether the step writes the buffer's memory or, if `written`, also whether it reads it. */
static bool conflicts(const struct schedule *schedule, const struct step *step,
                      const struct buffer *buffer, bool written)
{
    for (int operand = written ? OPERAND_FROM : OPERAND_TO; operand < OPERANDS; operand++)
        if (overlap(buffer, &schedule->buffers.at[step->buffer[operand]])) return true;
    return false;
}

static void find_dependencies(const struct schedule *schedule)
{
    EACH (struct step, step, schedule->steps)
        for (int operand = 0; operand < OPERANDS; operand++) {
            const struct buffer *buffer = &schedule->buffers.at[step->buffer[operand]];
            size_t after =
                buffer->allocation != ALLOCATION_NONE ? (size_t)(step - schedule->steps.at) : 0;
            while (after > 0 && !conflicts(schedule, &schedule->steps.at[after - 1], buffer,
                                           operand != OPERAND_FROM))
                after--;
            step->after[operand] = after;
        }
}

wefft_status buffers_assign(struct schedule *schedule, const struct rank_context *context,
                            const int64_t callers[ALLOCATION_WORK])
{
    const size_t count = schedule->buffers.count;
    struct assignment assignment = {schedule,
                                    callers,
                                    calloc(count, sizeof(struct lifetime)),
                                    calloc(count, sizeof(struct buffer *)),
                                    calloc(count, sizeof(size_t)),
                                    0};
    const bool allocated = assignment.lifetime && assignment.queue && assignment.live;
    if (allocated) {
        find_lifetimes(&assignment, context);
        place_within_parents(schedule);
        place_all(&assignment, false);
        schedule->array_bytes = placed_bytes(schedule);
        place_all(&assignment, true);
        find_dependencies(schedule);
    }
    free(assignment.lifetime);
    free(assignment.queue);
    free(assignment.live);
    return allocated ? WEFFT_OK : OUT_OF_HOST_MEMORY();
}
