/* The descriptor of a pass, before it is fitted to a device: loops in no order, and no tile. */
#ifndef WEFFT_PLAN_PASS_DESC_H
#define WEFFT_PLAN_PASS_DESC_H

#include "plan/schedule/schedule.h"
#include "tuning/tile.h"

struct loop {
    int64_t count;
    int64_t step[FORM_COUNT]; /* what one iteration adds to each form */
    int axis;
    int64_t weight; /* what one iteration adds to the local index on `axis`, as stored */
};

struct pass_desc {
    struct pass pass; /* with the features of its shape and the origins of its forms */
    struct loop line; /* to transform; a copy has a count of 1 here until it is fitted */
    struct loop loop[MAX_LOOPS];
    int loops;
    int64_t elements;   /* that its destination must hold */
    int64_t jump[AXES]; /* what OP_RESUME adds to each local index, as stored */
    axis_set mixed;     /* axes along which values mix anyway, so that two-for-one may pair lines */

    /* A pointwise pass's loops over components and fields. They end up as its last loops. */
    struct loop field_loop[2];
    int field_loops;
    int64_t reach; /* the largest number that it takes beside those of its nest */
};

static inline bool loop_moves(const struct loop *loop)
{
    return loop->step[FORM_LOAD] != loop->step[FORM_STORE];
}

/* Whether two loops could be one. */
bool loop_continues(const struct pass_desc *desc, const struct loop *inner,
                    const struct loop *outer);

/* Leaves so many iterations in `loop`, and returns the loop that repeats them to cover the rest. */
struct loop loop_cut(struct loop *loop, int64_t count);

void desc_remove_loop(struct pass_desc *desc, int i);

/* Keeps only `count` iterations of loop `i`, from iteration `first` on. */
void desc_narrow(struct pass_desc *desc, int i, int64_t first, int64_t count);

/* Drops the loops of one iteration, merges those that it can, and sorts them as they load. */
void desc_tidy(struct pass_desc *desc);

/* The ops, and the kind of table in which they look their roots up. */
nest_int desc_root_table(const struct op_data *data, nest_int ops);

/* Writes the line and the loops into the nest, as they stand. */
void desc_write_nest(const struct pass_desc *desc, const struct kernel_config *config,
                     struct nest *nest);

/* Whether each element is stored where it was loaded. */
bool desc_may_overwrite(const struct pass_desc *desc);

/* Whether each contiguous line starts at the same byte when it is loaded and when it is stored, as
 * a padded row of reals and its modes do. A tile loads all of a line before it stores any, so such
 * a pass can run in place too. */
bool desc_stays_in_lines(const struct pass_desc *desc, wefft_precision precision);

/* Gives the step a copy of its pass's descriptor, as it is before desc_fit, so that a neighbour can
 * be fused or paired with it. */
wefft_status desc_keep(const struct pass_desc *desc, struct step *step);

/* Adds the step that runs the pass. With `may_join`, the step keeps the descriptor. */
wefft_status desc_add_step(struct schedule *schedule, const struct kernel_config *config,
                           struct pass_desc desc, size_t from, size_t to, bool may_join);

/* Orders the loops, chooses the tile and completes `desc->pass`. The loops of a scatter keep their
 * axes; others are merged where they can be. */
wefft_status desc_fit(struct pass_desc *desc, const struct kernel_config *config);

/* The part of that which comes before the nest is written. */
void desc_arrange(struct pass_desc *desc, const struct kernel_config *config);

/* Sets `wide` if any number of the nest, or an address up to `reach`, may pass 31 bits. */
void nest_choose_width(const struct kernel_config *config, struct nest *nest, int64_t reach);

#endif
