/* Between the public wefft_box and the planner's patches. */
#ifndef WEFFT_PLAN_BOXES_H
#define WEFFT_PLAN_BOXES_H

#include "plan/spec.h"
#include "wefft_cl.h"

wefft_box spec_box(const struct spec *spec, wefft_side side, int rank);

wefft_kernel_box spec_kernel_box(const struct spec *spec, wefft_side side, int rank);

/* From the start of the buffer to the end of the side's last element, in one plane. */
int64_t spec_used_bytes(const struct spec *spec, wefft_side side, int rank);

/* The size of one member of a tuple in the caller's buffer, in one plane. */
int64_t spec_value_bytes(const struct spec *spec, wefft_side side);

/* Checks one rank's own box, alone. */
wefft_status boxes_read(const struct spec *spec, wefft_side side, const wefft_box *box,
                        struct patch *patch);

/* Makes the patches of all ranks the layout of a side; they must outlive the spec. Each rank finds
 * the overlaps with its own box, so the ranks must then agree on the outcome. */
wefft_status boxes_adopt(struct spec *spec, wefft_side side, const struct patch *patches, int rank);

#endif
