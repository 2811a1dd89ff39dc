#include "plan/inplace/work.h"

#include <inttypes.h>

#include "plan/inplace/permute.h"

wefft_status in_place_add_work(struct in_place *in_place, struct work work,
                               const struct patch *from, const struct patch *to)
{
    struct chain chain;
    work.stays = true;
    TRY(chain_plan(&in_place->context->config, &work, from, to, &chain));

    /* A chain may end in a copy. Its scale is free on the transform before it. */
    struct draft *last = &chain.draft[chain.count - 1];
    if (chain.count > 1 && last->line.count == 1) {
        last[-1].pass.scale = last->pass.scale;
        last->pass.scale = 1;
    }
    for (struct draft *draft = chain.draft; draft <= last; draft++) {
        struct shape *shape = &draft->pass.nest.shape;
        shape->load_format = shape->store_format =
            work.load.format == FORMAT_REAL ? FORMAT_REAL : in_place->format;
        if (draft->line.count == 1) return permute_add_steps(in_place, *draft);
        in_place_announce(in_place, "fft %" PRId64, draft->line.count);
        TRY(in_place_add_pass(in_place, *draft));
        if (draft_may_overwrite(draft)) TRY(in_place_offer_for_pair(in_place, draft));
    }
    return WEFFT_OK;
}
