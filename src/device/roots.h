/* Tables of roots of unity, computed in extended precision and rounded once. */
#ifndef WEFFT_DEVICE_ROOTS_H
#define WEFFT_DEVICE_ROOTS_H

#include "plan/schedule/tables.h"
#include "runtime/runtime.h"

/* Leaves `table` alone for ROOTS_NONE. */
wefft_status roots_make_table(struct runtime *runtime, const struct roots *roots,
                              wefft_precision precision, struct memory **table);

#endif
