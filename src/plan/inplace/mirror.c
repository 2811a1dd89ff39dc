#include "plan/inplace/mirror.h"

#include <inttypes.h>

#include "base/integer.h"

/* Finds the loops that move, in the order of the memory. Returns whether there are just two. */
static bool find_pair(const struct draft *copy, int pair[2])
{
    int found = 0;
    for (int i = 0; i < copy->loops; i++) {
        if (!loop_moves(&copy->loop[i])) continue;
        if (found == 2) return false;
        pair[found++] = i;
    }
    return found == 2;
}

int64_t mirror_side(const struct draft *copy)
{
    const struct form *form = copy->pass.nest.form;
    int pair[2];
    if (form[FORM_LOAD].origin != form[FORM_STORE].origin || !find_pair(copy, pair)) return 0;
    const struct loop *columns = &copy->loop[pair[0]], *rows = &copy->loop[pair[1]];
    const bool mirrored = columns->count == rows->count &&
                          columns->step[FORM_STORE] == rows->step[FORM_LOAD] &&
                          columns->step[FORM_LOAD] == rows->step[FORM_STORE];
    return mirrored ? rows->count : 0;
}

/* A work-group holds two tiles of length x length x width cells. The width runs over the `inner`
 * values that lie within one cell of the square. Padding and twiddles take less than as much again,
 * and callbacks up to half of the local memory. */
static void fit_tile(const struct engine *engine, int64_t inner, struct shape *shape)
{
    enum { LEAST_SQUARE = 64, HELD_BYTES = 64 /* of each tile, for a work-item */ };
    const struct tuning *tuning = &engine->tuning;
    const int64_t cell = format_bytes(FORMAT_COMPLEX, engine->precision);
    const int64_t local = tuning->local_bytes / (engine->scratch_bytes ? 2 : 1);
    const int64_t bytes = min64(tuning->mirror_bytes, local / 2);
    const int64_t cells = bytes / (2 * cell);
    const int64_t most =
        tuning->vectors
            ? 1
            : floor_pow2(min64(tuning->max_items, local / max64(1, engine->scratch_bytes)));
    shape->width = min64(most, floor_pow2(min64(2 * inner - 1, cells / LEAST_SQUARE)));
    shape->length = 1;
    while (4 * shape->length * shape->length * shape->width <= cells)
        shape->length *= 2;
    const int64_t square = shape->length * shape->length;
    shape->items = min64(most, shape->width * max64(1, square * cell / HELD_BYTES));
}

/* The nest's line runs along a row, and its first loop down a column. The kernel takes both in
 * tiles, up to `edge`; `lines` counts the squares. */
wefft_status mirror_add_step(struct room *room, struct draft copy)
{
    enum { CPU_LOOPS = 6 };
    struct nest *nest = &copy.pass.nest;
    int pair[2] = {0};
    find_pair(&copy, pair);
    const struct loop rows = copy.loop[pair[1]];
    copy.line = copy.loop[pair[0]];
    int64_t inner = 1;
    for (int i = 0; i < pair[0]; i++)
        inner *= copy.loop[i].count;
    draft_remove_loop(&copy, pair[1]);
    for (int i = pair[0]; i > 0; i--)
        copy.loop[i] = copy.loop[i - 1];
    copy.loop[0] = rows;

    /* Even a CPU has a kernel for each shape. Padding and wide indices let most mirrors share one.
     */
    const bool cpu = room->engine->tuning.vectors;
    while (cpu && copy.loops < CPU_LOOPS)
        copy.loop[copy.loops++] = (struct loop){.count = 1};
    nest->shape.arithmetic = nest->shape.twiddled || copy.pass.scale != 1;
    draft_write_nest(&copy, room->engine, nest);
    nest_choose_width(room->engine, nest, cpu ? INT64_MAX : 0);
    nest->edge = rows.count;
    nest->count[0] = 1;
    nest->lines /= rows.count;
    fit_tile(room->engine, inner, &nest->shape);
    copy.pass.mirrored = true;

    room_announce(room, "mirror %" PRId64, rows.count);
    TRY(room_add_step(room, STEP_LOCAL, 0));
    return APPEND(LAST(room->schedule->steps)->passes, copy.pass);
}

int64_t mirror_groups(const struct nest *nest)
{
    const int64_t tiles = ceil_div(nest->edge, nest->shape.length);
    return tiles * (tiles / 2 + 1) * ceil_div(nest->lines, nest->shape.width);
}
