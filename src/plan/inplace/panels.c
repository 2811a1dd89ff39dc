/* A tall matrix of m x n, with m = K c + e, is K panels of c rows and a tail of e rows.
 *
 *   1. Each panel is transposed into the place of the one before it, and the first into the
 *      scratch, as is the tail. That leaves K x n lines of c elements.
 *   2. A line swap transposes those to n x K. If there is no tail, it also moves them back up.
 *   3. Otherwise the lines are spread to their rows, last first, and the tail goes in between.
 *
 * A wide matrix takes the same steps backwards. Either way only the short side must fit the
 * scratch, and a line is about as many times shorter than the scratch as that side is long. */
#include "plan/inplace/panels.h"

#include "base/integer.h"
#include "plan/inplace/lines.h"

struct panels {
    struct in_place *in_place;
    struct pass_desc matrix; /* a single one */
    bool wide;
    enum matrix_loop along, across; /* the long side, and the short */
    int64_t m, n, tuple, count, height, tail;
    struct slots slots; /* the first panel's are the spares */
};

/* The height of a panel: one that leaves no tail if there is a fair one, and else the greatest that
 * fits `most` rows together with its tail. */
static int64_t choose_height(int64_t m, int64_t most)
{
    int64_t best = 1;
    for (int64_t count = ceil_div(m, max64(1, most)); m / count > most / 2; count++) {
        const int64_t height = m / count;
        if (m % height == 0) return height;
        if (best == 1 && height + m % height <= most) best = height;
    }
    return max64(best, min64(m, most / 2));
}

static int64_t tail_address(const struct panels *panels)
{
    return SCRATCH + panels->n * panels->slots.width;
}

/* Panel `count` is the tail. */
static wefft_status transpose_panel(const struct panels *panels, int64_t panel)
{
    const bool is_tail = panel == panels->count;
    const int64_t height = is_tail ? panels->tail : panels->height;
    const enum form_name transposed = panels->wide ? FORM_LOAD : FORM_STORE;
    struct pass_desc copy = panels->matrix;
    if (height == 0) return WEFFT_OK;
    desc_narrow(&copy, (int)panels->along, panel * panels->height, height);
    copy.loop[panels->across].step[transposed] = height * panels->tuple;
    copy.pass.nest.origin[transposed] =
        is_tail ? tail_address(panels) : slot_address(&panels->slots, panel * panels->n);
    desc_tidy(&copy);
    return in_place_add_pass(panels->in_place, copy, false);
}

static wefft_status transpose_panels(const struct panels *panels)
{
    in_place_announce(panels->in_place, "transpose panels");
    for (int64_t i = 0; i <= panels->count; i++)
        TRY(transpose_panel(panels, panels->wide ? panels->count - i : i));
    return WEFFT_OK;
}

static wefft_status swap_lines(const struct panels *panels)
{
    struct in_place *in_place = panels->in_place;
    const int64_t n = panels->n, count = panels->count;
    const int64_t taken = (panels->height + panels->tail) * n * panels->tuple;
    const slot_int shift = panels->tail ? 0 : (slot_int)n;
    struct line_swap swap = {.slots = panels->slots,
                             .rule = {.first = panels->wide ? 0 : shift,
                                      .count = (slot_int)(count * n),
                                      .origin = panels->wide ? shift : 0},
                             .repeats = 1,
                             .free_count = in_place->scratch - taken};
    const int64_t fast = panels->wide ? n : count, slow = panels->wide ? count : n;
    swap.slots.cut_address = SCRATCH + taken;
    lines_add_digit(&swap.rule, fast, slow);
    lines_add_digit(&swap.rule, slow, 1);
    return lines_swap(in_place, &swap);
}

/* Between `packed` and element (`column`, `row`) of the transpose of the tall matrix. */
static wefft_status spread_run(const struct panels *panels, int64_t packed, int64_t column,
                               int64_t row, int64_t rows)
{
    const int64_t spread = panels->slots.address + (column * panels->m + row) * panels->tuple;
    return in_place_move(panels->in_place, panels->wide ? spread : packed,
                         panels->wide ? packed : spread, rows * panels->tuple);
}

/* A wave is a panel's worth of lines. They all move up by more than that, and so overwrite only
 * lines of earlier waves. The last wave is the tail. */
static wefft_status spread_wave(const struct panels *panels, int64_t wave, int plane)
{
    const int64_t count = panels->count, height = panels->height;
    TRY(in_place_add_step(panels->in_place, STEP_MOVES, plane));
    for (int64_t i = 0; i < panels->n; i++) {
        const int64_t line = (count - 1 - wave) * panels->n + i;
        if (wave < count)
            TRY(spread_run(panels, slot_address(&panels->slots, line), line / count,
                           line % count * height, height));
        else
            TRY(spread_run(panels, tail_address(panels) + i * panels->tail * panels->tuple, i,
                           count * height, panels->tail));
    }
    in_place_close_moves(panels->in_place);
    return WEFFT_OK;
}

static wefft_status spread_lines(const struct panels *panels)
{
    if (panels->tail == 0) return WEFFT_OK;
    in_place_announce(panels->in_place, panels->wide ? "pack lines" : "spread lines");
    for (int plane = 0; plane < panels->in_place->planes; plane++)
        for (int64_t i = 0; i <= panels->count; i++)
            TRY(spread_wave(panels, panels->wide ? panels->count - i : i, plane));
    return WEFFT_OK;
}

wefft_status panels_add_steps(struct in_place *in_place, const struct pass_desc *matrix)
{
    const bool wide = matrix->loop[COLUMNS].count > matrix->loop[ROWS].count;
    struct panels panels = {.in_place = in_place,
                            .wide = wide,
                            .along = wide ? COLUMNS : ROWS,
                            .across = wide ? ROWS : COLUMNS,
                            .tuple = matrix->loop[TUPLE].count};
    panels.m = matrix->loop[panels.along].count;
    panels.n = matrix->loop[panels.across].count;
    /* A quarter of the scratch is left for cutting the tracks of the line swap. */
    panels.height = choose_height(panels.m, in_place->scratch * 3 / 4 / (panels.n * panels.tuple));
    panels.count = panels.m / panels.height;
    panels.tail = panels.m % panels.height;
    panels.slots = (struct slots){.count = (panels.count + 1) * panels.n,
                                  .width = panels.height * panels.tuple,
                                  .spares = panels.n,
                                  .spare_address = SCRATCH};

    for (int64_t i = 0; i < matrix->loop[MATRICES].count; i++) {
        panels.matrix = *matrix;
        desc_narrow(&panels.matrix, MATRICES, i, 1);
        panels.slots.address = panels.matrix.pass.nest.origin[FORM_LOAD];
        TRY(wide ? spread_lines(&panels) : transpose_panels(&panels));
        TRY(swap_lines(&panels));
        TRY(wide ? transpose_panels(&panels) : spread_lines(&panels));
    }
    return WEFFT_OK;
}
