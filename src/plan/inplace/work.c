#include "plan/inplace/work.h"

#include <inttypes.h>

#include "plan/inplace/permute.h"

wefft_status in_place_add_work(struct in_place *in_place, struct work work, const struct box *from,
                               const struct box *to)
{
    struct chain chain;
    work.stays = true;
    TRY(in_place_renew_scratch(in_place));
    TRY(chain_plan(&in_place->context->config, &work, from, to, &chain));

    /* A chain may end in a copy. Its scale is free on the transform before it. */
    struct pass_desc *last = &chain.desc[chain.count - 1];
    if (chain.count > 1 && last->line.count == 1) {
        last[-1].pass.scale = last->pass.scale;
        last->pass.scale = 1;
    }
    for (struct pass_desc *desc = chain.desc; desc <= last; desc++) {
        struct shape *shape = &desc->pass.nest.shape;
        shape->load.format = shape->store.format =
            work.load.format == FORMAT_REAL ? FORMAT_REAL : in_place->format;
        if (desc->line.count == 1) return permute_add_steps(in_place, *desc);
        in_place_announce(in_place, "fft %" PRId64, desc->line.count);
        TRY(in_place_add_pass(in_place, *desc, desc_may_overwrite(desc)));
    }
    return WEFFT_OK;
}
