/* The builder's exchanges, with the work that was put off done on the way. */
#ifndef WEFFT_PLAN_BUILDER_REDISTRIBUTE_H
#define WEFFT_PLAN_BUILDER_REDISTRIBUTE_H

#include "plan/builder/deferred.h"

enum format redistribute_format(const struct builder *builder); /* on the wire */

/* Gives each rank its share of `layout`. `into_result` says that this is the caller's array. */
wefft_status redistribute(struct builder *builder, const struct layout *layout, bool into_result);

#endif
