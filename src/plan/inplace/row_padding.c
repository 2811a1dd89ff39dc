#include "plan/inplace/row_padding.h"

/* Between the caller's buffer, on the side `own` of the copy, and BUFFER_FIELDS from `kept` on. */
static wefft_status copy_gaps(struct in_place *in_place, enum form_name own, struct gaps gaps,
                              int64_t kept)
{
    const bool saving = own == FORM_LOAD;
    const enum form_name other = saving ? FORM_STORE : FORM_LOAD;
    struct pass_desc copy = {.pass = {.sign = WEFFT_FORWARD, .scale = 1},
                             .line = {.count = 1},
                             .loop = {{.count = gaps.width}, {.count = gaps.count}},
                             .loops = 2};
    if (gaps.count == 0) return WEFFT_OK;
    copy.pass.nest.shape.load.format = copy.pass.nest.shape.store.format = FORMAT_REAL;
    copy.pass.nest.origin[own] = gaps.first;
    copy.pass.nest.origin[other] = kept;
    copy.loop[0].step[own] = copy.loop[0].step[other] = 1;
    copy.loop[1].step[own] = gaps.pitch;
    copy.loop[1].step[other] = gaps.width;
    TRY(in_place_add_pass(in_place, copy));
    LAST(in_place->schedule->steps)->from = saving ? BUFFER_DST : BUFFER_FIELDS;
    LAST(in_place->schedule->steps)->to = saving ? BUFFER_FIELDS : BUFFER_DST;
    return WEFFT_OK;
}

static wefft_status copy_padding(struct in_place *in_place, enum form_name own, const char *name)
{
    const struct row_padding padding = budget_row_padding(in_place->spec, in_place->context->rank);
    in_place->schedule->work_bytes[BUFFER_FIELDS] = padding.bytes;
    if (padding.bytes == 0) return WEFFT_OK;
    in_place_announce(in_place, "%s the padding of rows", name);
    TRY(copy_gaps(in_place, own, padding.first_row, 0));
    return copy_gaps(in_place, own, padding.later_rows, padding.first_row.width);
}

wefft_status row_padding_save(struct in_place *in_place)
{
    return copy_padding(in_place, FORM_LOAD, "save");
}

wefft_status row_padding_restore(struct in_place *in_place)
{
    return copy_padding(in_place, FORM_STORE, "restore");
}
