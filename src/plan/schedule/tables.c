#include "plan/schedule/tables.h"

#include <string.h>

#include "tuning/tile.h"

/* ---- Roots ---- */

static struct roots roots_of_op(const struct op_data *data, int64_t ops)
{
    if (!(ops & OPS_WITH_ROOTS)) return (struct roots){.kind = ROOTS_NONE};
    return ops & OP_LEVELS ? (struct roots){ROOTS_LEVELLED, ROOTS_IN_LEVELS, .order = data->order}
                           : (struct roots){ROOTS_FLAT, data->order, .order = data->order};
}

/* Bluestein's method has its chirp and the chirp's spectrum after the roots of its stages. */
static struct roots roots_of_body(const struct pass *pass)
{
#define FIELD_OF_SHAPE(name) shape->name
    const struct nest *nest = &pass->nest;
    const struct shape *shape = &nest->shape;
    const int64_t side = pass->square_tile.side, points = shape_points(shape);
    if (shape->body.kind == BODY_SQUARES && shape->twiddled)
        return (struct roots){ROOTS_FOR_SQUARES, side * side, nest->twiddle_order, .side = side,
                              .step = nest->squares.row[FORM_ROW] * nest->form[FORM_COLUMN].line};
    if (shape->radix1 <= 1 && !points) return (struct roots){.kind = ROOTS_NONE};
    return (struct roots){ROOTS_FOR_STAGES,   (points ? 3 : 1) * shape->length,
                          shape->length,      SHAPE_RADICES(FIELD_OF_SHAPE),
                          shape_minor(shape), shape_row(shape),
                          .points = points};
}

static wefft_status list_roots(struct schedule *schedule, struct pass *pass)
{
    const struct nest *nest = &pass->nest;
    const struct pointwise_ops *pointwise = &schedule->pointwise.kernel;
    const struct op_data twiddle = {.order = nest->twiddle_order};
    const struct roots needed[ROOT_USES] = {
        roots_of_body(pass),
        roots_of_op(&twiddle, nest->shape.twiddled ? OP_PHASE | OP_LEVELS : 0),
        roots_of_op(&nest->load_op, nest->shape.load.ops),
        roots_of_op(&nest->store_op, nest->shape.store.ops),
        roots_of_op(&pointwise->there_op, shape_there_ops(&nest->shape)),
        roots_of_op(&pointwise->back_op, shape_back_ops(&nest->shape))};
    for (int use = 0; use < ROOT_USES; use++) {
        size_t *number = &pass->roots[use];
        while (*number < schedule->roots.count &&
               memcmp(&schedule->roots.at[*number], &needed[use], sizeof *needed) != 0)
            ++*number;
        if (*number == schedule->roots.count) TRY(APPEND(schedule->roots, needed[use]));
    }
    return WEFFT_OK;
}

wefft_status tables_list_roots(struct schedule *schedule)
{
    EACH (const struct step, step, schedule->steps)
        EACH (struct pass, pass, step->passes)
            TRY(list_roots(schedule, pass));
    return WEFFT_OK;
}

/* ---- Sizes ---- */

int64_t pass_groups(const struct pass *pass)
{
    const struct pairing *pairing = &pass->pairing;
    if (pass_role(pass) == ROLE_LEADER)
        return pairing->blocks * (pairing->tiles[0] + pairing->tiles[1]);
    if (pass_body(pass) != BODY_SQUARES) return tile_count(&pass->nest, pass->nest.lines);
    const int64_t tiles = ceil_div(pass->nest.squares.side, pass->square_tile.side);
    return tiles * (tiles / 2 + 1) * ceil_div(pass->nest.lines, pass->square_tile.depth);
}

int64_t tables_counter_bytes(const struct pass *leader)
{
    return (COUNTERS_APART + 4 * leader->pairing.blocks) * (int64_t)sizeof(uint32_t);
}

int64_t tables_target_bytes(const struct pass *pass)
{
    return (int64_t)(pass->target_count * TARGET_WORDS((size_t)pass->nest.shape.loops) *
                     sizeof(nest_int));
}

int64_t tables_partial_bytes(const struct spec *spec, const struct pass *pointwise)
{
    return pass_groups(pointwise) * shape_reductions(&pointwise->nest.shape) *
           spec_real_bytes(spec);
}

int64_t tables_folded_bytes(const struct spec *spec)
{
    return spec_real_bytes(spec) * FOLDED_ROWS * (spec->pointwise.sums + spec->pointwise.maxima);
}

int64_t tables_shuffle_bytes(const struct schedule *schedule)
{
    return (int64_t)(LIST_BYTES(schedule->moves) + LIST_BYTES(schedule->tracks) +
                     LIST_BYTES(schedule->sources));
}

/* What launch_prepare makes. */
static int64_t pass_bytes(const struct spec *spec, const struct pass *pass, bool nests)
{
    int64_t bytes = (nests ? (int64_t)sizeof(struct nest) : 0) + tables_target_bytes(pass);
    if (pass_role(pass) == ROLE_LEADER) bytes += tables_counter_bytes(pass);
    if (pass_body(pass) == BODY_POINTWISE)
        bytes += (int64_t)sizeof(struct pointwise_ops) + tables_partial_bytes(spec, pass);
    return bytes;
}

/* Equal chirps share the table of the first. */
static bool is_first(const struct schedule *schedules, const struct chirp *chirp)
{
    for (const struct schedule *schedule = schedules;; schedule++)
        EACH (const struct chirp, other, schedule->chirps)
            if (memcmp(other, chirp, sizeof *chirp) == 0) return other == chirp;
}

static int64_t chirp_bytes(const struct spec *user, int rank, const struct chirp *chirp)
{
    const struct spec spec = spec_of_chirp(user, chirp);
    return (int64_t)spec_box(&spec, WEFFT_OUTPUT, rank).bytes;
}

int64_t tables_bytes(const struct spec *spec, int rank, const struct schedule *schedules,
                     bool nests)
{
    int64_t bytes = tables_folded_bytes(spec);
    for (const struct schedule *own = schedules; own < schedules + spec->tasks; own++) {
        bytes += tables_shuffle_bytes(own) +
                 (int64_t)(LIST_BYTES(own->ghost_pieces) + LIST_BYTES(own->ghost_groups));
        EACH (const struct roots, roots, own->roots)
            bytes += 2 * spec_real_bytes(spec) * roots->count;
        EACH (const struct chirp, chirp, own->chirps)
            if (is_first(schedules, chirp)) bytes += chirp_bytes(spec, rank, chirp);
        EACH (const struct step, step, own->steps)
            EACH (const struct pass, pass, step->passes)
                bytes += pass_bytes(spec, pass, nests);
    }
    return bytes;
}
