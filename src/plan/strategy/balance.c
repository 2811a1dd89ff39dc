#include "plan/strategy/balance.h"

#include <math.h>

#include "base/integer.h"

struct cuts {
    int64_t parts[AXES];
    double share; /* the largest, of the whole */
};

/* Each axis in turn takes all the ranks that it can; the first at most `most`. */
static struct cuts cut_greedily(const int64_t count[AXES], const int *axes, int used, int64_t ranks,
                                int64_t most)
{
    struct cuts cuts = {.share = 1};
    for (int i = 0; i < used; i++) {
        const int64_t n = count[axes[i]], block = ceil_div(n, min64(i ? ranks : most, n));
        cuts.parts[i] = ceil_div(n, block);
        cuts.share *= (double)block / (double)n;
        ranks /= cuts.parts[i];
    }
    return cuts;
}

/* A second cut makes more and shorter pieces, so it must be worth that. */
static struct cuts choose_cuts(const int64_t count[AXES], const int *axes, int used, int ranks)
{
    static const double worth = 0.9;
    struct cuts best = cut_greedily(count, axes, used, ranks, ranks);
    for (int64_t most = best.parts[0] - 1; most > 0 && best.share * worth * ranks > 1;) {
        const struct cuts cuts = cut_greedily(count, axes, used, ranks, most);
        if (cuts.share < best.share * sqrt(worth)) best = cuts;
        most = cuts.parts[0] - 1;
    }
    return best;
}

/* Neighbouring ranks differ along the longest axis, so that one pass serves many of them. */
struct layout balance_shares(const struct layout *like, const struct subset *subset, axis_set axes,
                             int ranks)
{
    struct layout layout = {.distribution = {.ranks = 1, .dealt = *subset}};
    int64_t count[AXES];
    int longest[AXES], used = 0;
    for (int axis = 0; axis < AXES; axis++) {
        layout.n[axis] = like->n[axis];
        layout = layout_cut(layout, axis, 1, 1);
        count[axis] = subset_range(subset, axis, like->n[axis]).count;
        if (!(axes & AXIS(axis)) || count[axis] <= 1) continue;
        int place = used++;
        for (; place > 0 && count[longest[place - 1]] < count[axis]; place--)
            longest[place] = longest[place - 1];
        longest[place] = axis;
    }
    const struct cuts cuts = choose_cuts(count, longest, used, ranks);
    for (int i = 0; i < used; i++) {
        layout = layout_cut(layout, longest[i], (int)cuts.parts[i], layout.distribution.ranks);
        layout.distribution.ranks *= (int)cuts.parts[i];
    }
    return layout_packed(layout, like->storage.order);
}

/* Cuts round their blocks up, so without given boxes the first rank has them all. */
void balance_largest_share(const struct layout *layout, int ranks, int64_t count[AXES])
{
    for (int axis = 0; axis < AXES; axis++)
        count[axis] = 0;
    for (int rank = 0; rank < (layout->distribution.given ? ranks : 1); rank++) {
        const struct box share = layout_box(layout, rank);
        for (int axis = 0; axis < AXES && box_volume(&share) > 0; axis++)
            count[axis] = max64(count[axis], share.range[axis].count);
    }
}

double balance_largest_volume(const struct layout *layout, int ranks)
{
    int64_t count[AXES];
    double volume = 1;
    balance_largest_share(layout, ranks, count);
    for (int axis = 0; axis < AXES; axis++)
        volume *= (double)count[axis];
    return volume;
}
