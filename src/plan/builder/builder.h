/* The builder turns a strategy's moves into steps. It puts work off until the data must move, so
 * that twiddles, ops, scaling and packing go with the passes that are needed anyway. */
#ifndef WEFFT_PLAN_BUILDER_BUILDER_H
#define WEFFT_PLAN_BUILDER_BUILDER_H

#include "plan/builder/array.h"
#include "plan/builder/build.h"

struct builder;

/* Makes all of a task's moves but the last, into the result's layout. */
typedef wefft_status builder_moves(const struct spec *spec, const struct task *task,
                                   struct builder *builder);

/* On failure the schedule is left empty. */
wefft_status builder_run(const struct build *build, const struct spec *spec,
                         const struct task *task, builder_moves *moves);

/* The same in parts. The steps follow any that the schedule has. free() disposes of the builder. */
wefft_status builder_open(const struct build *build, const struct spec *spec,
                          const struct array *start, const struct array *end,
                          struct builder **builder);
wefft_status builder_finish(struct builder *builder, double scale);

/* Does any work that was put off, unless it is only a load. */
wefft_status builder_flush(struct builder *builder);

/* Where that has left the array. Returns false if it is still at the start. */
bool builder_rests_at(const struct builder *builder, struct array *place);

/* ---- Questions ---- */

const struct rank_context *builder_context(const struct builder *builder);

/* The shares, and whether the elements are complex, real or bytes, after all moves so far. */
const struct layout *builder_layout(const struct builder *builder);
enum format builder_format(const struct builder *builder);

/* Whether any transform has been put off. */
bool builder_transforms(const struct builder *builder);

/* Whether all is done within the caller's buffer. */
bool builder_is_in_place(const struct builder *builder);

/* Where the task must leave the array. */
const struct layout *builder_result(const struct builder *builder);

/* ---- Moves ---- */

/* Gives each rank its share of `layout`. If it has it already, the order in memory stays. The
 * batch axes keep their lengths. */
wefft_status builder_move(struct builder *builder, const struct layout *layout);

/* The axes must be whole, and of lengths for which the radices suffice. */
wefft_status builder_transform(struct builder *builder, axis_set axes, int sign);

/* Multiplies element (j, k) of axes 0 and 1, or of these, by exp(sign 2 pi i jk / order). */
wefft_status builder_twiddle(struct builder *builder, int64_t order, int sign);
wefft_status builder_twiddle_axes(struct builder *builder, int axis, int other, int64_t order,
                                  int sign);

/* Applies ops ahead of the next transforms; the elements become complex. */
wefft_status builder_add_load_op(struct builder *builder, const struct axis_op *op);

/* Applies ops to the result of the transforms, of which `format` is kept. */
wefft_status builder_add_store_op(struct builder *builder, const struct axis_op *op,
                                  enum format format);

/* Applies an OP_SPLIT to the transform along `axis`, which is the last move. */
wefft_status builder_add_split(struct builder *builder, int axis, struct axis_op split);

/* Gives a whole axis a new length: after a load op, the one that it is transformed at, and after a
 * store op, the one that is kept. */
void builder_resize(struct builder *builder, int axis, int64_t length);

/* Adds the chirp's table to the schedule, and gives it to the last load op. */
wefft_status builder_use_table(struct builder *builder, struct chirp chirp);

/* The pointwise pass of an operator. The turn must outlive the builder. */
wefft_status builder_pointwise(struct builder *builder, const struct pointwise *pointwise);

/* ---- Other ways to see the same memory ---- */

/* Sees a 1D source, or result, as rows of `length` that run along `axis`. */
void builder_fold_source(struct builder *builder, int64_t length, int axis);
void builder_fold_result(struct builder *builder, int64_t length, int axis);

/* Sees neighbouring reals on an axis of even length as complex elements, if they lie that way and
 * no callback must see them. Returns whether it does. */
bool builder_read_as_complex(struct builder *builder, int axis);
bool builder_write_as_complex(struct builder *builder, int axis);

/* Between these, the two parts of each complex element are reals in a tuple twice as long. The
 * second follows a store op that keeps reals. */
wefft_status builder_split_components(struct builder *builder);
void builder_join_components(struct builder *builder);

/* Does the work that was put off, and from then on takes the array for one of this packed layout.
 */
wefft_status builder_reinterpret(struct builder *builder, const struct layout *layout,
                                 enum format format);

/* From now on the rows that are held stand only for themselves. */
void builder_drop_hermitian_view(struct builder *builder);

#endif
