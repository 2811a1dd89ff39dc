#include "plan/inplace/room.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/integer.h"

void room_announce(struct room *room, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(room->name, sizeof room->name, format, arguments);
    va_end(arguments);
    room->named = true;
}

wefft_status room_add_step(struct room *room, enum step_kind kind, int plane)
{
    TRY(schedule_add_step(room->schedule, kind, 0));
    struct step *step = LAST(room->schedule->steps);
    step->from = step->to = BUFFER_DST;
    step->may_overwrite = true;
    step->continues = !room->named;
    step->plane = plane;
    step->shuffle = (struct shuffle){.first = (int64_t)room->schedule->moves.count, .repeats = 1};
    memcpy(step->name, room->name, sizeof step->name);
    room->named = false;
    return WEFFT_OK;
}

void room_occupy(struct room *room, int64_t end)
{
    int64_t *bytes = &room->schedule->work_bytes[BUFFER_WORK];
    if (end > SCRATCH) *bytes = max64(*bytes, (end - SCRATCH) * room->value_bytes * room->planes);
}

/* Returns the buffer in which one side of a draft lies, and makes its origin count from there. */
static enum buffer find_side(struct room *room, struct draft *draft, enum form_name side)
{
    nest_int *origin = &draft->pass.nest.form[side].origin;
    if (*origin < SCRATCH) return BUFFER_DST;
    int64_t end = *origin + 1;
    for (int i = 0; i < draft->loops; i++)
        end += (draft->loop[i].count - 1) * draft->loop[i].step[side];
    room_occupy(room, end);
    *origin -= SCRATCH;
    return BUFFER_WORK;
}

wefft_status room_add_pass(struct room *room, struct draft draft)
{
    TRY(room_add_step(room, STEP_LOCAL, 0));
    struct step *step = LAST(room->schedule->steps);
    step->from = find_side(room, &draft, FORM_LOAD);
    step->to = find_side(room, &draft, FORM_STORE);
    TRY(draft_fit(&draft, room->engine));
    return APPEND(step->passes, draft.pass);
}

/* Whether the run is the move's next row. Extends the move if so. */
static bool extend(struct move *move, int64_t from, int64_t to, int64_t width)
{
    if (width != move->width) return false;
    if (move->rows == 1) {
        move->from_pitch = from - move->from;
        move->to_pitch = to - move->to;
    }
    const bool next = from == move->from + move->rows * move->from_pitch &&
                      to == move->to + move->rows * move->to_pitch;
    move->rows += next;
    return next;
}

/* A run may come in several parts, so it is only whole, and can join the move before it, when the
 * next one begins. */
static void settle_last_move(struct schedule *schedule, struct shuffle *shuffle)
{
    if (shuffle->count < 2) return;
    struct move *last = LAST(schedule->moves);
    if (!extend(last - 1, last->from, last->to, last->width)) return;
    schedule->moves.count--;
    shuffle->count--;
}

wefft_status room_move(struct room *room, int64_t from, int64_t to, int64_t width)
{
    struct schedule *schedule = room->schedule;
    struct step *step = LAST(schedule->steps);
    room_occupy(room, max64(from, to) + width);
    step->moved_bytes += width * room->value_bytes;
    if (step->shuffle.count > 0) {
        struct move *last = LAST(schedule->moves);
        if (from == last->from + last->width && to == last->to + last->width) {
            last->width += width;
            return WEFFT_OK;
        }
    }
    settle_last_move(schedule, &step->shuffle);
    const struct move move = {.from = from, .to = to, .width = width, .rows = 1};
    step->shuffle.count++;
    return APPEND(schedule->moves, move);
}

int64_t room_slices(const struct room *room, int64_t width)
{
    return ceil_div(width * room->value_bytes, SLICE_BYTES);
}

/* Each move gets the work-groups that the largest needs, unless most of them would be idle. */
void room_close_moves(struct room *room)
{
    enum { MOST_OVER_MEAN = 4 };
    struct schedule *schedule = room->schedule;
    struct step *step = LAST(schedule->steps);
    struct shuffle *shuffle = &step->shuffle;
    if (shuffle->count == 0) {
        room->named = !step->continues;
        schedule->steps.count--;
        return;
    }
    settle_last_move(schedule, shuffle);
    int64_t most = 0, all = 0;
    for (int64_t i = 0; i < shuffle->count; i++) {
        const struct move *move = &schedule->moves.at[shuffle->first + i];
        const int64_t slices = move->rows * room_slices(room, move->width);
        most = max64(most, slices);
        all += slices;
    }
    shuffle->parts = min64(most, ceil_div(MOST_OVER_MEAN * all, shuffle->count));
}
