/* The builder's exchanges, with the deferred work done on the way. */
#ifndef WEFFT_PLAN_BUILDER_REDISTRIBUTE_H
#define WEFFT_PLAN_BUILDER_REDISTRIBUTE_H

#include "plan/builder/deferred.h"

enum format redistribute_format(const struct builder *builder); /* on the wire */

/* Gives each rank its box of `layout`. With a `result`, the array ends in that buffer, unless it is
 * also sent from there. Without one, it may get another order in memory. */
wefft_status redistribute(struct builder *builder, const struct layout *layout, size_t result);

#endif
