#include "plan/inplace/steps.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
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

wefft_status in_place_add_step(struct in_place *in_place, enum step_kind kind, int plane)
{
    TRY(schedule_add_step(in_place->schedule, kind, 0));
    struct step *step = LAST(in_place->schedule->steps);
    step->from = step->to = in_place->schedule->home;
    step->may_overwrite = true;
    step->continues = !in_place->named;
    if (kind == STEP_SWAP) step->swap.plane = plane;
    if (kind == STEP_MOVES || kind == STEP_LINES)
        step->shuffle = (struct shuffle_step){
            .plane = plane,
            .launch = {.first = (int64_t)in_place->schedule->moves.count, .repeats = 1}};
    memcpy(step->name, in_place->name, sizeof step->name);
    in_place->named = false;
    return WEFFT_OK;
}

void in_place_occupy(struct in_place *in_place, int64_t end)
{
    int64_t *bytes = &in_place->schedule->work_bytes[BUFFER_WORK];
    if (end > SCRATCH)
        *bytes = max64(*bytes, (end - SCRATCH) * in_place->value_bytes * in_place->planes);
}

/* Returns the buffer in which one side of a description lies, and makes its origin count from
 * there. */
static enum buffer find_side(struct in_place *in_place, struct pass_desc *desc, enum form_name side)
{
    nest_int *origin = &desc->pass.nest.origin[side];
    if (*origin < SCRATCH) return in_place->schedule->home;
    int64_t end = *origin + 1;
    for (int i = 0; i < desc->loops; i++)
        end += (desc->loop[i].count - 1) * desc->loop[i].step[side];
    in_place_occupy(in_place, end);
    *origin -= SCRATCH;
    return BUFFER_WORK;
}

wefft_status in_place_add_pass(struct in_place *in_place, struct pass_desc desc)
{
    TRY(in_place_add_step(in_place, STEP_LOCAL, 0));
    struct step *step = LAST(in_place->schedule->steps);
    step->from = find_side(in_place, &desc, FORM_LOAD);
    step->to = find_side(in_place, &desc, FORM_STORE);
    TRY(desc_fit(&desc, &in_place->context->config));
    return APPEND(step->local, desc.pass);
}

wefft_status in_place_offer_for_pair(struct in_place *in_place, const struct pass_desc *desc)
{
    return desc_keep_in(LAST(in_place->schedule->steps), desc);
}

void in_place_repeat(struct in_place *in_place, size_t first_step, size_t first_offset)
{
    struct schedule *schedule = in_place->schedule;
    const size_t count = schedule->group_offsets.count - first_offset;
    if (count == 1 && schedule->group_offsets.at[first_offset] == 0) return;
    for (size_t i = first_step; i < schedule->steps.count; i++) {
        struct step *step = &schedule->steps.at[i];
        step->groups = (struct groups){first_offset, count, schedule->steps.count - i};
        step->continues |= i > first_step;
        free(step->desc);
        step->desc = NULL;
    }
}

wefft_status in_place_copy(struct in_place *in_place, enum buffer from, enum buffer to,
                           enum format format, int64_t count)
{
    struct pass_desc copy = {
        .pass = {.sign = WEFFT_FORWARD, .scale = 1},
        .line = {.count = 1},
        .loop = {{.count = count, .step = {[FORM_LOAD] = 1, [FORM_STORE] = 1}}},
        .loops = 1};
    copy.pass.nest.shape.load.format = copy.pass.nest.shape.store.format = format;
    if (count == 0) return WEFFT_OK;
    in_place_announce(in_place, "copy");
    TRY(in_place_add_pass(in_place, copy));
    LAST(in_place->schedule->steps)->from = from;
    LAST(in_place->schedule->steps)->to = to;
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
    step->shuffle.moved_bytes += width * in_place->value_bytes;
    if (step->shuffle.launch.count > 0) {
        struct move *last = LAST(schedule->moves);
        if (from == last->from + last->width && to == last->to + last->width) {
            last->width += width;
            return WEFFT_OK;
        }
    }
    merge_last_move(schedule, &step->shuffle.launch);
    const struct move move = {.from = from, .to = to, .width = width, .rows = 1};
    step->shuffle.launch.count++;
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
    struct shuffle *shuffle = &step->shuffle.launch;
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
