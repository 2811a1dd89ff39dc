#include "plan/inplace/row_padding.h"

/* Copies between the caller's buffer (side `own` of the pass) and the scratch at `kept`. */
static wefft_status copy_gaps(struct in_place *in_place, enum form_name own, struct gaps gaps,
                              int64_t kept)
{
    const enum form_name other = own == FORM_LOAD ? FORM_STORE : FORM_LOAD;
    struct pass_desc copy = {.pass = {.sign = WEFFT_FORWARD, .scale = 1},
                             .line = {.count = 1},
                             .loop = {{.count = gaps.width}, {.count = gaps.count}},
                             .loops = 2};
    if (gaps.count == 0) return WEFFT_OK;
    copy.pass.nest.shape.load.format = copy.pass.nest.shape.store.format = FORMAT_REAL;
    copy.pass.nest.origin[own] = gaps.first;
    copy.pass.nest.origin[other] = SCRATCH + kept;
    copy.loop[0].step[own] = copy.loop[0].step[other] = 1;
    copy.loop[1].step[own] = gaps.pitch;
    copy.loop[1].step[other] = gaps.width;
    return in_place_add_pass(in_place, copy, false);
}

static wefft_status copy_padding(struct in_place in_place, size_t saved, enum form_name own)
{
    const struct row_padding padding = budget_row_padding(in_place.spec, in_place.context->rank);
    in_place.scratch_buffer = saved;
    in_place.value_bytes = spec_real_bytes(in_place.spec);
    in_place_announce(&in_place, "%s the padding of rows", own == FORM_LOAD ? "save" : "restore");
    TRY(copy_gaps(&in_place, own, padding.first_row, 0));
    return copy_gaps(&in_place, own, padding.later_rows, padding.first_row.width);
}

wefft_status row_padding_save(struct in_place *in_place, size_t *saved)
{
    TRY(in_place_renew_scratch(in_place));
    *saved = in_place->scratch_buffer;
    return copy_padding(*in_place, *saved, FORM_LOAD);
}

wefft_status row_padding_restore(struct in_place *in_place, size_t saved)
{
    return copy_padding(*in_place, saved, FORM_STORE);
}
