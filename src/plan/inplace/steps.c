#include "plan/inplace/steps.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/integer.h"

void in_place_announce(struct in_place *in_place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(in_place->name, sizeof in_place->name, format, arguments);
    va_end(arguments);
    in_place->named = true;
}

wefft_status in_place_renew_scratch(struct in_place *in_place)
{
    return schedule_add_buffer(in_place->schedule, BUFFER_ARRAY, 0, &in_place->scratch_buffer);
}

static void name_last_step(struct in_place *in_place)
{
    struct step *step = LAST(in_place->schedule->steps);
    step->continues = !in_place->named;
    memcpy(step->name, in_place->name, sizeof step->name);
    in_place->named = false;
}

wefft_status in_place_add_step(struct in_place *in_place, enum step_kind kind, int plane)
{
    const size_t buffer = kind == STEP_START ? in_place->scratch_buffer : BUFFER_RESULT;
    TRY(schedule_add_step(in_place->schedule, kind, buffer, buffer));
    struct step *step = LAST(in_place->schedule->steps);
    if (kind != STEP_PASSES) step->buffer[OPERAND_SCRATCH] = in_place->scratch_buffer;
    step->plane = plane;
    step->shuffle =
        (struct shuffle){.first = (int64_t)in_place->schedule->moves.count, .repeats = 1};
    name_last_step(in_place);
    return WEFFT_OK;
}

void in_place_occupy(struct in_place *in_place, int64_t end)
{
    int64_t *bytes = &in_place->schedule->buffers.at[in_place->scratch_buffer].bytes;
    if (end > SCRATCH)
        *bytes = max64(*bytes, round_up((end - SCRATCH) * in_place->value_bytes * in_place->planes,
                                        WORK_ALIGNMENT));
}

/* Returns the buffer in which one side of a pass lies, and makes its origin count from there. */
static size_t find_side(struct in_place *in_place, struct pass_desc *desc, enum form_name side)
{
    nest_int *origin = &desc->pass.nest.origin[side];
    if (*origin < SCRATCH) return BUFFER_RESULT;
    int64_t end = *origin + 1;
    for (int i = 0; i < desc->loops; i++)
        end += (desc->loop[i].count - 1) * desc->loop[i].step[side];
    in_place_occupy(in_place, end);
    *origin -= SCRATCH;
    return in_place->scratch_buffer;
}

wefft_status in_place_add_pass(struct in_place *in_place, struct pass_desc desc, bool whole)
{
    const size_t from = find_side(in_place, &desc, FORM_LOAD),
                 to = find_side(in_place, &desc, FORM_STORE);
    TRY(desc_add_step(in_place->schedule, &in_place->context->config, desc, from, to, whole));
    name_last_step(in_place);
    return WEFFT_OK;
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
static void merge_last_move(struct schedule *schedule, struct shuffle *shuffle)
{
    if (shuffle->count < 2) return;
    struct move *last = LAST(schedule->moves);
    if (!extend(last - 1, last->from, last->to, last->width)) return;
    schedule->moves.count--;
    shuffle->count--;
}

wefft_status in_place_move(struct in_place *in_place, int64_t from, int64_t to, int64_t width)
{
    struct schedule *schedule = in_place->schedule;
    struct step *step = LAST(schedule->steps);
    in_place_occupy(in_place, max64(from, to) + width);
    step->moved_bytes += width * in_place->value_bytes;
    if (step->shuffle.count > 0) {
        struct move *last = LAST(schedule->moves);
        if (from == last->from + last->width && to == last->to + last->width) {
            last->width += width;
            return WEFFT_OK;
        }
    }
    merge_last_move(schedule, &step->shuffle);
    const struct move move = {.from = from, .to = to, .width = width, .rows = 1};
    step->shuffle.count++;
    return APPEND(schedule->moves, move);
}

int64_t in_place_slices(const struct in_place *in_place, int64_t width)
{
    return ceil_div(width * in_place->value_bytes, SLICE_BYTES);
}

/* Each move gets the work-groups that the largest needs, unless most of them would be idle. */
void in_place_close_moves(struct in_place *in_place)
{
    enum { MOST_OVER_MEAN = 4 };
    struct schedule *schedule = in_place->schedule;
    struct step *step = LAST(schedule->steps);
    struct shuffle *shuffle = &step->shuffle;
    if (shuffle->count == 0) {
        in_place->named = !step->continues;
        schedule->steps.count--;
        return;
    }
    merge_last_move(schedule, shuffle);
    int64_t most = 0, all = 0;
    for (int64_t i = 0; i < shuffle->count; i++) {
        const struct move *move = &schedule->moves.at[shuffle->first + i];
        const int64_t slices = move->rows * in_place_slices(in_place, move->width);
        most = max64(most, slices);
        all += slices;
    }
    shuffle->work_groups = min64(most, ceil_div(MOST_OVER_MEAN * all, shuffle->count));
}
