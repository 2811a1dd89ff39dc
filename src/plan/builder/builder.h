/* The builder turns the moves and transforms of one part into steps. It defers local work until the
 * data must move, so that twiddles, ops, scaling and packing join passes that are needed anyway. */
#ifndef WEFFT_PLAN_BUILDER_BUILDER_H
#define WEFFT_PLAN_BUILDER_BUILDER_H

#include "plan/builder/array.h"
#include "plan/inplace/steps.h"
#include "plan/schedule/interleave.h"

/* What the steps are for, and where they go. */
struct build {
    const struct spec *spec;
    const struct rank_context *context;
    struct schedule *schedule; /* NULL for a dry run, which only follows the layouts */
    struct in_place *in_place; /* if set, all work and all exchanges stay within BUFFER_RESULT */

    /* The steps will be repeated with the source and the result shifted against each other, so no
     * pass may store into the buffer that it loads from. */
    bool shifts;

    /* If the context is that of a virtual rank, the builder splits every layout along this batch
     * axis, or with NO_AXIS along one that is cut. It lists the phases if `phases` is set. */
    int split_axis;
    phase_list *phases;
};

struct builder;
typedef wefft_status builder_moves(struct builder *builder, void *state);

/* Calls `moves`, and then makes the last move, into `to`, and multiplies by `scale`. */
wefft_status builder_run(const struct build *build, const struct array *from,
                         const struct array *to, double scale, builder_moves *moves, void *state);

/* ---- Questions ---- */

const struct build *builder_build(const struct builder *builder);

/* The boxes, and whether the elements are complex, real or bytes, after all moves so far. */
const struct layout *builder_layout(const struct builder *builder);
enum format builder_format(const struct builder *builder);

/* The array as it lies in memory, ahead of the deferred work. */
struct array builder_array(const struct builder *builder);

/* Whether any transform has been deferred. */
bool builder_transforms(const struct builder *builder);

/* Where the array must end. */
const struct layout *builder_result(const struct builder *builder);

/* ---- Moves ---- */

/* Gives each rank its box of `layout`. If all ranks have theirs already, this costs nothing, and
 * the order in memory stays. The batch axes keep their lengths. */
wefft_status builder_move(struct builder *builder, const struct layout *layout);

/* The axes must be whole, and of lengths for which the radices suffice. */
wefft_status builder_transform(struct builder *builder, axis_set axes, int sign);

/* Multiplies element (j, k) of these two axes by exp(sign 2 pi i jk / order). */
wefft_status builder_twiddle(struct builder *builder, int axis, int other, int64_t order, int sign);

/* Applies ops ahead of the next transforms; the elements become complex. */
wefft_status builder_add_load_op(struct builder *builder, const struct axis_op *op);

/* Applies ops to the result of the transforms, of which `format` is kept. */
wefft_status builder_add_store_op(struct builder *builder, const struct axis_op *op,
                                  enum format format);

/* Applies an OP_SPLIT to the transform along `axis`, which must be the latest. */
wefft_status builder_add_split(struct builder *builder, int axis, struct axis_op split);

/* Gives a whole axis a new length: after a load op, the one that it is transformed at, and after a
 * store op, the one that is kept. */
void builder_resize(struct builder *builder, int axis, int64_t length);

/* Gives the chirp's spectrum to the last load op, as its table. */
wefft_status builder_use_table(struct builder *builder, struct chirp chirp);

/* The pointwise pass of an operator, which must outlive the builder. */
wefft_status builder_pointwise(struct builder *builder, const struct pointwise *pointwise);

/* Does the deferred work, unless that is only a load. */
wefft_status builder_flush(struct builder *builder);

/* For a caller that applies the scale itself. */
double builder_take_scale(struct builder *builder);

/* ---- Other ways to see the same memory ---- */

/* Take each two neighbouring reals on `axis` for one complex element: in the present array, or in
 * the result. False if the reals do not lie that way, or if a callback must see them. */
bool builder_read_as_complex(struct builder *builder, int axis);
bool builder_write_as_complex(struct builder *builder, int axis);

/* Between these, the real and imaginary components of each element are reals in a tuple twice as
 * long. The second call must follow a store op that keeps reals. */
wefft_status builder_split_components(struct builder *builder);
void builder_join_components(struct builder *builder);

/* Does the deferred work into `before`, and from then on takes that memory for `after`. If `before`
 * is NULL, it is the present boxes, packed in the order of `after`. */
wefft_status builder_reinterpret(struct builder *builder, const struct layout *before,
                                 const struct layout *after, enum format format);

#endif
