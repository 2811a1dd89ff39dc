#include "plan/inplace/squares.h"

#include <inttypes.h>

#include "base/integer.h"

/* Finds the loops that move, in the order of the memory. Returns whether there are just two. */
static bool find_pair(const struct pass_desc *copy, int pair[2])
{
    int found = 0;
    for (int i = 0; i < copy->loops; i++) {
        if (!loop_moves(&copy->loop[i])) continue;
        if (found == 2) return false;
        pair[found++] = i;
    }
    return found == 2;
}

int64_t squares_side(const struct pass_desc *copy)
{
    const nest_int *origin = copy->pass.nest.origin;
    int pair[2];
    if (origin[FORM_LOAD] != origin[FORM_STORE] || !find_pair(copy, pair)) return 0;
    const struct loop *columns = &copy->loop[pair[0]], *rows = &copy->loop[pair[1]];
    const bool trade = columns->count == rows->count &&
                       columns->step[FORM_STORE] == rows->step[FORM_LOAD] &&
                       columns->step[FORM_LOAD] == rows->step[FORM_STORE];
    return trade ? rows->count : 0;
}

/* The depth runs over the `inner` values within one cell of the square. The tiles get half of the
 * local memory, to leave room for padding and twiddles, or a quarter if there are callbacks. */
static struct square_tile fit_tile(const struct kernel_config *config, int64_t inner)
{
    enum { LEAST_SQUARE = 64, HELD_BYTES = 64 /* of each tile, for a work-item */ };
    const struct tuning *tuning = &config->tuning;
    const int64_t cell = format_bytes(FORMAT_COMPLEX, config->precision);
    const int64_t local = tuning->local_bytes / (config->scratch_bytes ? 2 : 1);
    const int64_t bytes = min64(tuning->mirror_bytes, local / 2);
    const int64_t cells = bytes / (2 * cell);
    const int64_t most =
        tuning->vectors
            ? 1
            : floor_pow2(min64(tuning->max_items, local / max64(1, config->scratch_bytes)));
    const int64_t depth = min64(most, floor_pow2(min64(2 * inner - 1, cells / LEAST_SQUARE)));
    int64_t side = 1;
    while (4 * side * side * depth <= cells)
        side *= 2;
    return (struct square_tile){side, depth,
                                min64(most, depth * max64(1, side * side * cell / HELD_BYTES))};
}

/* Takes the slowest loop, which runs down a column, out of a complete nest. The length of a row
 * moves with it, so that squares of all sizes share a kernel. */
static void separate_rows(struct nest *nest)
{
    const int64_t rows = --nest->shape.loops;
    nest->squares.side = nest->count[rows];
    nest->lines /= nest->count[rows];
    nest->count[rows] = nest->shape.length = 0;
    for (int form = 0; form < FORM_COUNT; form++) {
        nest->squares.row[form] = nest->form[form].loop[rows];
        nest->form[form].loop[rows] = 0;
    }
}

wefft_status squares_add_step(struct in_place *in_place, struct pass_desc copy)
{
    enum { CPU_LOOPS = 5 };
    const struct kernel_config *config = &in_place->context->config;
    struct pass *pass = &copy.pass;
    int pair[2] = {0};
    find_pair(&copy, pair);
    const struct loop rows = copy.loop[pair[1]];
    copy.line = copy.loop[pair[0]];
    int64_t inner = 1;
    for (int i = 0; i < pair[0]; i++)
        inner *= copy.loop[i].count;
    desc_remove_loop(&copy, pair[1]);
    desc_remove_loop(&copy, pair[0]);

    /* Even a CPU builds this kernel for each shape, so pad the loops to keep the shapes few. */
    const bool cpu = config->tuning.vectors;
    while (copy.loops < (cpu ? CPU_LOOPS : 1))
        copy.loop[copy.loops++] = (struct loop){.count = 1};
    copy.loop[copy.loops++] = rows;
    pass->nest.shape.body.kind = BODY_SQUARES;
    pass->square_tile = fit_tile(config, inner);
    pass->nest.shape.arithmetic = pass->nest.shape.twiddled || pass->scale != 1;
    desc_write_nest(&copy, config, &pass->nest);
    nest_choose_width(config, &pass->nest, cpu ? INT64_MAX : 0);
    separate_rows(&pass->nest);

    in_place_announce(in_place, "mirror %" PRId64, rows.count);
    TRY(in_place_add_step(in_place, STEP_PASSES, 0));
    return APPEND(LAST(in_place->schedule->steps)->passes, *pass);
}
