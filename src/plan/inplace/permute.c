/* A copy without gaps permutes the digits of an address. The ways to do that in place, best first:
 *
 *   passes
 *     1    two digits of equal count trade places: squares are transposed
 *     1    the fastest digit stays, and is long: a line swap
 *     2    the digits that are fastest before and after have a long common divisor g, as in a
 *          matrix with a ratio of 1:k. The two g trade places, and then comes a swap of lines of g
 *     2    the digits that move span little memory: to the scratch and back, a part at a time
 *   2, 3   any other matrix: by panels
 *
 * Any other permutation is a series of transposes of matrices. */
#include "plan/inplace/permute.h"

#include "base/integer.h"
#include "plan/inplace/lines.h"
#include "plan/inplace/panels.h"
#include "plan/inplace/squares.h"

/* Whether the copy does more to an element than move it. */
static bool has_ops(const struct pass_desc *copy)
{
    const struct shape *shape = &copy->pass.nest.shape;
    return shape->twiddled || IS_CALLBACK(shape->load.kind) || IS_CALLBACK(shape->store.kind) ||
           copy->pass.scale != 1;
}

/* The bare copy from where one side of `copy` has the elements to where another has them. */
static struct pass_desc bare(const struct pass_desc *copy, enum form_name from, enum form_name to)
{
    const struct nest *nest = &copy->pass.nest;
    struct pass_desc plain = {
        .pass = {.sign = copy->pass.sign, .scale = 1}, .line = copy->line, .loops = copy->loops};
    plain.pass.nest.shape.load.format = nest->shape.load.format;
    plain.pass.nest.shape.store.format = nest->shape.store.format;
    plain.pass.nest.origin[FORM_LOAD] = nest->origin[from];
    plain.pass.nest.origin[FORM_STORE] = nest->origin[to];
    for (int i = 0; i < copy->loops; i++) {
        const struct loop *loop = &copy->loop[i];
        plain.loop[i] =
            (struct loop){.count = loop->count,
                          .step = {[FORM_LOAD] = loop->step[from], [FORM_STORE] = loop->step[to]}};
    }
    return plain;
}

static void copy_form(struct pass_desc *to, enum form_name name, const struct pass_desc *from,
                      enum form_name source)
{
    to->pass.nest.origin[name] = from->pass.nest.origin[source];
    for (int i = 0; i < from->loops; i++)
        to->loop[i].step[name] = from->loop[i].step[source];
}

/* The copy, with its ops, storing each element where it loads it. */
static struct pass_desc unmoved(struct pass_desc copy)
{
    copy_form(&copy, FORM_STORE, &copy, FORM_LOAD);
    return copy;
}

static bool moves(const struct pass_desc *copy)
{
    const struct pass_desc plain = bare(copy, FORM_LOAD, FORM_STORE);
    return !desc_may_overwrite(&plain);
}

/* A store callback must see each element at its final place, so it gets a last pass to itself. */
static wefft_status permute_then_call(struct in_place *in_place, struct pass_desc copy)
{
    struct pass_desc call = bare(&copy, FORM_STORE, FORM_STORE);
    const struct pass_desc none = call;
    copy_form(&call, FORM_STORE_NUMBER, &copy, FORM_STORE_NUMBER);
    call.pass.nest.shape.store.kind = copy.pass.nest.shape.store.kind;
    call.pass.nest.store_numbering = copy.pass.nest.store_numbering;
    copy_form(&copy, FORM_STORE_NUMBER, &none, FORM_STORE_NUMBER);
    copy.pass.nest.shape.store.kind = ACCESS_PLAIN;
    TRY(permute_add_steps(in_place, copy));
    return permute_add_steps(in_place, call);
}

/* What is left of `copy` after `first`, which loads as it does and has its loops and ops. */
static struct pass_desc rest_after(const struct pass_desc *first, const struct pass_desc *copy)
{
    struct pass_desc rest = bare(copy, FORM_STORE, FORM_STORE);
    copy_form(&rest, FORM_LOAD, first, FORM_STORE);
    desc_tidy(&rest);
    return rest;
}

static wefft_status permute_by_way_of(struct in_place *in_place, const struct pass_desc *first,
                                      const struct pass_desc *copy)
{
    TRY(permute_add_steps(in_place, *first));
    return permute_add_steps(in_place, rest_after(first, copy));
}

/* Whether each loop steps over just the loops that are faster on that side. */
static bool is_packed(const struct pass_desc *copy, enum form_name side)
{
    for (int i = 0; i < copy->loops; i++) {
        int64_t faster = 1;
        for (int j = 0; j < copy->loops; j++)
            if (copy->loop[j].step[side] < copy->loop[i].step[side]) faster *= copy->loop[j].count;
        if (copy->loop[i].step[side] != faster) return false;
    }
    return true;
}

/* The loops up to the last that moves, and the values that they span. */
static int moving_loops(const struct pass_desc *copy, int64_t *span)
{
    int loops = copy->loops;
    while (!loop_moves(&copy->loop[loops - 1]))
        loops--;
    *span = copy->loop[loops - 1].count * copy->loop[loops - 1].step[FORM_LOAD];
    return loops;
}

/* The loop of a packed copy that has this step where it stores. */
static int stored_with_step(const struct pass_desc *copy, int64_t step)
{
    int i = 0;
    while (copy->loop[i].step[FORM_STORE] != step)
        i++;
    return i;
}

/* The neighbouring values that stay together. */
static int64_t tuple_of(const struct pass_desc *copy)
{
    return loop_moves(copy->loop) ? 1 : copy->loop[0].count;
}

static bool suits_lines(const struct in_place *in_place, const struct pass_desc *copy)
{
    int64_t span = 0;
    const int64_t tuple = tuple_of(copy);
    return tuple > 1 && moving_loops(copy, &span) <= 1 + MOST_SLOT_DIGITS &&
           lines_are_suitable(in_place, span / tuple, tuple);
}

/* ---- The ways. Each takes a tidy copy with at most one loop beyond those that move. ---- */

static wefft_status swap_lines(struct in_place *in_place, const struct pass_desc *copy)
{
    int64_t span = 0;
    const int loops = moving_loops(copy, &span);
    const int64_t width = copy->loop[0].count;
    struct line_swap swap = {.slots = {.count = span / width,
                                       .width = width,
                                       .address = copy->pass.nest.origin[FORM_LOAD],
                                       .cut_address = SCRATCH},
                             .rule = {.count = (slot_int)(span / width)},
                             .repeats = loops < copy->loops ? copy->loop[loops].count : 1,
                             .stride = span,
                             .free_count = in_place->scratch};
    for (int64_t step = width; step < span;) {
        const struct loop *loop = &copy->loop[stored_with_step(copy, step)];
        lines_add_digit(&swap.rule, loop->count, loop->step[FORM_LOAD] / width);
        step *= loop->count;
    }
    return lines_swap(in_place, &swap);
}

static wefft_status through_scratch(struct in_place *in_place, const struct pass_desc *copy)
{
    int64_t span = 0;
    const int outer = moving_loops(copy, &span);
    const int64_t count = outer < copy->loops ? copy->loop[outer].count : 1;
    const int64_t most = in_place->scratch / span;
    in_place_announce(in_place, "transpose in scratch");
    for (int64_t first = 0; first < count; first += most) {
        struct pass_desc there = *copy;
        if (count > 1) desc_narrow(&there, outer, first, min64(most, count - first));
        struct pass_desc back = bare(&there, FORM_STORE, FORM_STORE);
        there.pass.nest.origin[FORM_STORE] = back.pass.nest.origin[FORM_LOAD] = SCRATCH;
        desc_tidy(&there);
        desc_tidy(&back);
        TRY(in_place_add_pass(in_place, there, false));
        TRY(in_place_add_pass(in_place, back, false));
    }
    return WEFFT_OK;
}

/* Finds the squares that bring the longest run of the result together. Returns whether one more
 * pass would do the rest, and then leaves `copy` with their loops. */
static bool find_squares(const struct in_place *in_place, struct pass_desc *copy,
                         struct pass_desc *squares)
{
    const int64_t tuple = tuple_of(copy);
    const int columns = tuple > 1, rows = stored_with_step(copy, tuple);
    const int64_t side = common_divisor(copy->loop[columns].count, copy->loop[rows].count);
    struct pass_desc cut = *copy;
    if (side == 1 || copy->loops + 2 > MAX_LOOPS || !lines_are_suitable(in_place, 1, side * tuple))
        return false;
    cut.loop[cut.loops++] = loop_cut(&cut.loop[columns], side);
    cut.loop[cut.loops++] = loop_cut(&cut.loop[rows], side);
    *squares = unmoved(cut);
    squares->loop[columns].step[FORM_STORE] = cut.loop[rows].step[FORM_LOAD];
    squares->loop[rows].step[FORM_STORE] = cut.loop[columns].step[FORM_LOAD];
    const struct pass_desc rest = rest_after(squares, &cut);
    if (moves(&rest) && !squares_side(&rest) && !suits_lines(in_place, &rest)) return false;
    *copy = cut;
    return true;
}

/* Brings the digit that should be the slowest of those that move to its place. */
static wefft_status by_slowest_digit(struct in_place *in_place, const struct pass_desc *copy)
{
    int64_t span = 0;
    const int loops = moving_loops(copy, &span);
    int slowest = 0;
    for (int i = 1; i < loops; i++)
        if (copy->loop[i].step[FORM_STORE] > copy->loop[slowest].step[FORM_STORE]) slowest = i;
    struct pass_desc first = unmoved(*copy);
    first.loop[slowest].step[FORM_STORE] = copy->loop[slowest].step[FORM_STORE];
    for (int i = slowest + 1; i < loops; i++)
        first.loop[i].step[FORM_STORE] /= copy->loop[slowest].count;
    return permute_by_way_of(in_place, &first, copy);
}

/* ---- The choice ---- */

/* Whether the copy transposes matrices. If so, gives it with the loops of enum matrix_loop. */
static bool as_matrix(const struct pass_desc *copy, struct pass_desc *matrix)
{
    const struct loop *loop = copy->loop, *end = loop + copy->loops;
    *matrix = *copy;
    matrix->loops = MATRIX_LOOPS;
    for (int i = 0; i < MATRIX_LOOPS; i++) {
        const bool fits = loop < end && loop_moves(loop) == (i == COLUMNS || i == ROWS);
        matrix->loop[i] = fits ? *loop++ : (struct loop){.count = 1};
    }
    return loop == end;
}

static wefft_status permute_packed(struct in_place *in_place, struct pass_desc *copy)
{
    struct pass_desc matrix, squares;
    int64_t span = 0;
    moving_loops(copy, &span);
    const bool is_matrix = as_matrix(copy, &matrix), by_lines = suits_lines(in_place, copy);
    const struct pass_desc ops = unmoved(*copy);
    if (has_ops(copy) && (by_lines || !is_matrix)) return permute_by_way_of(in_place, &ops, copy);
    if (by_lines) return swap_lines(in_place, copy);
    if (find_squares(in_place, copy, &squares)) return permute_by_way_of(in_place, &squares, copy);
    if (!in_place->spec->problem.low_memory)
        return FAIL(WEFFT_UNSUPPORTED, "a workspace is faster than any way in place");
    if (span <= in_place->scratch) return through_scratch(in_place, copy);
    if (!is_matrix) return by_slowest_digit(in_place, copy);
    /* A load callback must see each element where it started, but a wide matrix moves first. */
    if (IS_CALLBACK(copy->pass.nest.shape.load.kind) &&
        matrix.loop[COLUMNS].count > matrix.loop[ROWS].count)
        return permute_by_way_of(in_place, &ops, copy);
    return panels_add_steps(in_place, &matrix);
}

wefft_status permute_add_steps(struct in_place *in_place, struct pass_desc copy)
{
    if (!has_ops(&copy)) copy = bare(&copy, FORM_LOAD, FORM_STORE);
    desc_tidy(&copy);
    if (!moves(&copy)) {
        if (!has_ops(&copy)) return WEFFT_OK;
        in_place_announce(in_place, "copy");
        return in_place_add_pass(in_place, copy, false);
    }
    if (copy.pass.nest.shape.load.format != in_place->format)
        return FAIL(WEFFT_UNSUPPORTED,
                    "the reals of a real transform cannot be reordered in place");
    const nest_int *origin = copy.pass.nest.origin;
    const bool packed = is_packed(&copy, FORM_LOAD) && is_packed(&copy, FORM_STORE) &&
                        origin[FORM_LOAD] == origin[FORM_STORE];
    const int64_t side = squares_side(&copy);
    int64_t span = 0;
    if (packed) moving_loops(&copy, &span);
    /* The tiles of a square would be mostly empty if a whole row is shorter than a run. */
    if (side > 0 && (!packed || span / side * in_place->value_bytes >=
                                    in_place->context->config.tuning.run_bytes))
        return squares_add_step(in_place, copy);
    if (!packed) return FAIL(WEFFT_UNSUPPORTED, BUDGET_GAPS_OBSTACLE);
    return IS_CALLBACK(copy.pass.nest.shape.store.kind) ? permute_then_call(in_place, copy)
                                                        : permute_packed(in_place, &copy);
}
