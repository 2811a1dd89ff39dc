#include "plan/strategy/balance.h"

#include <math.h>

#include "base/integer.h"
#include "plan/strategy/axes.h"

/* A line may be a matrix on one side, and the components of a complex value count as members. */
axis_set balance_free_axes(const struct spec *spec, axis_set transformed)
{
    const bool components = axes_with(spec, TRANSFORM_R2R) && spec->problem.kind != WEFFT_R2R;
    if (spec->problem.ndim == 1 && transformed) transformed |= AXIS(1);
    return (AXIS(AXES) - 1) & ~transformed & ~(components ? AXIS(TUPLE_AXIS) : 0);
}

struct cuts {
    int64_t ranks[AXES];
    double share; /* the largest, of the whole */
};

/* Each axis in turn takes all the ranks that it can; the first at most `most`. */
static struct cuts cut_greedily(const int64_t count[AXES], const int *axes, int used, int64_t ranks,
                                int64_t most)
{
    struct cuts cuts = {.share = 1};
    for (int i = 0; i < used; i++) {
        const int64_t n = count[axes[i]], block = ceil_div(n, min64(i ? ranks : most, n));
        cuts.ranks[i] = ceil_div(n, block);
        cuts.share *= (double)block / (double)n;
        ranks /= cuts.ranks[i];
    }
    return cuts;
}

/* A second cut makes more and shorter pieces, so it must be worth that. */
static struct cuts choose_cuts(const int64_t count[AXES], const int *axes, int used, int ranks)
{
    static const double worth = 0.9;
    struct cuts best = cut_greedily(count, axes, used, ranks, ranks);
    for (int64_t most = best.ranks[0] - 1; most > 0 && best.share * worth * ranks > 1;) {
        const struct cuts cuts = cut_greedily(count, axes, used, ranks, most);
        if (cuts.share < best.share * sqrt(worth)) best = cuts;
        most = cuts.ranks[0] - 1;
    }
    return best;
}

/* Neighbouring ranks differ along the longest axis, so that one pass serves many of them. */
struct layout balance_layout(const struct spec *spec, const struct layout *like,
                             const struct subset *subset, axis_set whole)
{
    const axis_set axes = balance_free_axes(spec, 0) & ~whole;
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
    const struct cuts cuts = choose_cuts(count, longest, used, spec->ranks);
    for (int i = 0; i < used; i++) {
        layout = layout_cut(layout, longest[i], (int)cuts.ranks[i], layout.distribution.ranks);
        layout.distribution.ranks *= (int)cuts.ranks[i];
    }
    return layout_packed(layout, like->storage.order);
}

/* Cuts round their blocks up, so without given boxes the first rank has them all. */
void balance_largest_box(const struct layout *layout, int ranks, int64_t count[AXES])
{
    for (int axis = 0; axis < AXES; axis++)
        count[axis] = 0;
    for (int rank = 0; rank < (layout->distribution.given ? ranks : 1); rank++) {
        const struct box box = layout_box(layout, rank);
        for (int axis = 0; axis < AXES && box_volume(&box) > 0; axis++)
            count[axis] = max64(count[axis], box.range[axis].count);
    }
}

double balance_largest_volume(const struct layout *layout, int ranks)
{
    int64_t count[AXES];
    double volume = 1;
    balance_largest_box(layout, ranks, count);
    for (int axis = 0; axis < AXES; axis++)
        volume *= (double)count[axis];
    return volume;
}
