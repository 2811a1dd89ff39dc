#include "plan/schedule/tables.h"

#include <string.h>

#include "plan/inplace/squares.h"
#include "tuning/tile.h"

int64_t pass_groups(const struct pass *pass)
{
    const struct pairing *pairing = &pass->pairing;
    if (pass_role(pass) == ROLE_LEADER)
        return pairing->blocks * (pairing->tiles[0] + pairing->tiles[1]);
    return pass_body(pass) == BODY_SQUARES ? squares_groups(pass)
                                           : tile_count(&pass->nest, pass->nest.lines);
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

static int64_t roots_of_op(const struct op_data *data, int64_t ops)
{
    return !(ops & OPS_WITH_ROOTS) ? 0 : ops & OP_LEVELS ? ROOTS_IN_LEVELS : data->order;
}

static int64_t roots_of_pass(const struct pass *pass, const struct pointwise_ops *pointwise)
{
    const struct nest *nest = &pass->nest;
    const struct shape *shape = &nest->shape;
    const int64_t side = pass_body(pass) == BODY_SQUARES ? pass->square_tile.side : 0;
    return (shape->radix1 > 1 || shape_points(shape) ? tables_stage_roots(shape) : 0) +
           (shape->twiddled ? ROOTS_IN_LEVELS + side * side : 0) +
           roots_of_op(&nest->load_op, shape->load.ops) +
           roots_of_op(&nest->store_op, shape->store.ops) +
           roots_of_op(&pointwise->there_op, shape_there_ops(shape)) +
           roots_of_op(&pointwise->back_op, shape_back_ops(shape));
}

/* What launch_prepare makes. */
static int64_t pass_bytes(const struct spec *spec, const struct schedule *schedule,
                          const struct pass *pass, bool nests)
{
    int64_t bytes = 2 * spec_real_bytes(spec) * roots_of_pass(pass, &schedule->pointwise.kernel);
    if (nests) bytes += (int64_t)sizeof(struct nest);
    if (IS_SCATTER(pass->nest.shape.store.kind)) bytes += tables_target_bytes(pass);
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
        bytes +=
            (int64_t)(LIST_BYTES(own->moves) + LIST_BYTES(own->tracks) + LIST_BYTES(own->sources));
        EACH (const struct chirp, chirp, own->chirps)
            if (is_first(schedules, chirp)) bytes += chirp_bytes(spec, rank, chirp);
        EACH (const struct step, step, own->steps)
            EACH (const struct pass, pass, *step_passes(step))
                bytes += pass_bytes(spec, own, pass, nests);
    }
    return bytes;
}
