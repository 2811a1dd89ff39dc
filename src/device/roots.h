/* Tables of roots of unity, computed in extended precision and rounded once. */
#ifndef WEFFT_DEVICE_ROOTS_H
#define WEFFT_DEVICE_ROOTS_H

#include "runtime/runtime.h"
#include "tuning/config.h"

/* For the on-chip stages. After stages whose radices multiply to D, a stage of radix R finds
 * exp(-2 pi i r k / (D R)) at r D + k. The two axes of a plane ignore each other. */
wefft_status roots_for_stages(struct runtime *runtime, const struct shape *shape,
                              wefft_precision precision, struct memory **table);

/* For squares.cl: the twiddle of row y and column x of a tile, if both counted from 0. */
wefft_status roots_for_tile(struct runtime *runtime, const struct nest *nest, int64_t side,
                            wefft_precision precision, struct memory **table);

/* For root_of_unity in prelude.cl. */
wefft_status roots_in_levels(struct runtime *runtime, int64_t order, wefft_precision precision,
                             struct memory **table);

/* All roots of this order. */
wefft_status roots_flat(struct runtime *runtime, int64_t order, wefft_precision precision,
                        struct memory **table);

#endif
