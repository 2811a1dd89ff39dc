/* A model of one multiprocessor of a GPU: what a tile takes there, and what it costs. The prices
 * are fractions of a copy, fitted to NVIDIA's Hopper. */
#ifndef WEFFT_TUNING_MULTIPROCESSOR_H
#define WEFFT_TUNING_MULTIPROCESSOR_H

#include "tuning/tile.h"

enum { MOST_HELD = 32 }; /* values that a work-item can keep in its registers */

/* The values that a work-item holds in a stage of this radix. */
static inline int64_t held_in(const struct shape *shape, int64_t radix)
{
    return ceil_div(shape->length / radix, shape->items) * radix;
}

static inline int64_t group_items(const struct shape *shape)
{
    return tile_fields(shape) * shape->width * shape->items;
}

static inline bool is_along(const struct shape *shape)
{
    return shape->load.along && shape->store.along;
}

/* The most words into which a value may be cut in a tile of this width. Each smaller power of two
 * will do as well.
 */
int64_t multiprocessor_most_words(const struct kernel_config *config, const struct shape *shape);

/* The order that suits the store, once the radices and the work-items are known. */
int64_t multiprocessor_order(const struct shape *shape);

/* Sets the pitch and the gap. Returns whether the tile then fits the device. */
bool multiprocessor_lay_out(const struct kernel_config *config, struct shape *shape);

int64_t multiprocessor_local_bytes(const struct kernel_config *config, const struct shape *shape);

struct price {
    double work;                 /* if enough work-groups are resident */
    double total;                /* with those that are */
    int64_t registers, prefetch; /* for struct shape */
};

/* Of a complete shape, in a pass of so many lines. */
struct price multiprocessor_price(const struct kernel_config *config, const struct shape *shape,
                                  int64_t lines);

/* Of two whose `work` is known, in one kernel; infinite if they do not fit. Sets the pairing's
 * items and cells. */
struct price multiprocessor_price_pair(const struct kernel_config *config,
                                       const struct shape shape[2], double work,
                                       struct pairing *pairing);

#endif
