#include "problem/peers.h"

#include "base/integer.h"

/* Whether the axis is cut into blocks, and the view leaves its indices as they are. */
static bool has_plain_blocks(const struct layout *layout, int axis)
{
    const struct cut cut = layout->distribution.cut[axis];
    const int viewed = layout_is_folded(layout) ? layout->view.fold.flat : 0;
    return !layout->distribution.given && cut.ranks > 1 && !cut.cyclic &&
           (axis != viewed || layout->view.kind == VIEW_PLAIN);
}

struct peers peers_of(const struct layout *layout, int ranks, const struct box *boxes, int count)
{
    struct peers peers = {.ranks = ranks};
    for (int axis = 0; axis < AXES; axis++) {
        if (!has_plain_blocks(layout, axis)) continue;
        const struct cut cut = layout->distribution.cut[axis];
        const struct range all = subset_range(&layout->distribution.dealt, axis, layout->n[axis]);
        const int64_t span = max64(1, ceil_div(all.count, cut.ranks)) * all.step;
        int64_t first = INT64_MAX, last = -1;
        for (const struct box *box = boxes; box < boxes + count; box++) {
            const struct range own = box->range[axis];
            first = min64(first, max64(0, own.start - all.start) / span);
            last = max64(last, (own.start + (own.count - 1) * own.step - all.start) / span);
        }
        peers.cut[peers.cuts].every = (int64_t)cut.every * layout_split_count(layout);
        peers.cut[peers.cuts].pieces = cut.ranks;
        peers.cut[peers.cuts].first = first;
        peers.cut[peers.cuts++].last = min64(last, cut.ranks - 1);
    }
    return peers;
}

int peers_next(const struct peers *peers, int rank)
{
    int64_t next = rank;
    for (int i = 0; i < peers->cuts && next < peers->ranks; i++) {
        const int64_t every = peers->cut[i].every, pieces = peers->cut[i].pieces;
        const int64_t first = peers->cut[i].first, piece = next / every % pieces;
        if (first > peers->cut[i].last) return peers->ranks;
        if (piece >= first && piece <= peers->cut[i].last) continue;

        /* Skips to the next rank that suits this cut, and tests all cuts again. */
        next = (next / every + first - piece + (piece > first ? pieces : 0)) * every;
        i = -1;
    }
    return (int)min64(next, peers->ranks);
}
