#include "plan/inplace/exchange.h"

#include <string.h>

#include "base/integer.h"
#include "plan/inplace/budget.h"
#include "plan/inplace/swap.h"

/* Moves `axes` to the front of `order`, as they come or reversed. */
static void put_first(axis_set axes, bool reversed, const int order[AXES], int *result)
{
    for (int place = 0; place < AXES; place++) {
        const int axis = order[reversed ? AXES - 1 - place : place];
        if (axes & AXIS(axis)) *result++ = axis;
    }
    for (int place = 0; place < AXES; place++)
        if (!(axes & AXIS(order[place]))) *result++ = order[place];
}

/* Any order but the present one costs a permutation, so it is taken only if pieces would otherwise
 * come in short runs. They are longest if the axes that are cut are the slowest. All ranks must
 * choose alike, so they judge by the rank with the most to give. */
wefft_status in_place_choose_order(const struct in_place *in_place, const struct layout *from,
                                   const struct layout *to, int order[AXES])
{
    enum { ORDERS = 4, LONG_RUN = 1024, MOST_SHORT_RUNS = 1 << 20 };
    const axis_set cut = ~(layout_whole_axes(from) & layout_whole_axes(to)) |
                         (layout_is_folded(from) || layout_is_folded(to) ? AXIS(0) | AXIS(1) : 0);
    int orders[ORDERS][AXES], judge = 0;
    memcpy(orders[0], from->storage.order, sizeof orders[0]);
    memcpy(orders[1], to->storage.order, sizeof orders[1]);
    put_first(cut, false, from->storage.order, orders[2]);
    put_first(cut, true, from->storage.order, orders[3]);
    for (int rank = 1; rank < in_place->context->ranks; rank++)
        if (layout_volume(from, rank) > layout_volume(from, judge)) judge = rank;

    int64_t runs[ORDERS], fewest = INT64_MAX;
    for (int i = 0; i < ORDERS; i++) {
        const struct layout here = layout_packed(*from, orders[i]);
        const struct layout there = layout_packed(*to, orders[i]);
        TRY(swap_count_runs(&(struct swap){in_place->context, &here, &there, 1}, judge, &runs[i]));
        fewest = min64(fewest, runs[i]);
    }
    const int64_t enough = layout_volume(from, judge) * in_place->value_bytes / LONG_RUN;
    if (fewest > max64(enough, MOST_SHORT_RUNS))
        return FAIL(WEFFT_UNSUPPORTED, "the boxes of its ranks interleave too finely");
    int choice = 0;
    while (choice < ORDERS - 1 && runs[choice] > max64(enough, 2 * fewest))
        choice++;
    memcpy(order, orders[choice], sizeof orders[choice]);
    return WEFFT_OK;
}

bool in_place_needs_digit_axis(const struct layout *to)
{
    const struct cut cut = to->distribution.cut[0];
    return !to->distribution.given && !layout_is_folded(to) && cut.cyclic && cut.ranks > 1 &&
           to->n[1] > 1;
}

/* Only 1D arrays are dealt out so, as a matrix, which leaves axis 2 free. */
struct layout in_place_with_digit_axis(struct layout layout, int digit)
{
    enum { DIGIT_AXIS = 2 };
    const struct layout plain = layout;
    const struct cut *cut = plain.distribution.cut;
    layout.n[0] /= digit;
    layout.n[DIGIT_AXIS] = digit;
    layout = layout_cut(layout_cut(layout, 0, 1, 1), DIGIT_AXIS, cut[0].ranks, cut[0].every);
    int *next = layout.storage.order;
    for (const int *axis = plain.storage.order; axis < plain.storage.order + AXES; axis++) {
        if (*axis != DIGIT_AXIS) *next++ = *axis;
        if (*axis == 0) *next++ = DIGIT_AXIS;
    }
    return layout;
}

wefft_status in_place_add_exchange(struct in_place *in_place, const struct layout *from,
                                   const struct layout *to)
{
    const struct rank_context *context = in_place->context;
    struct swap swap = {context, from, to, 1};
    TRY(in_place_renew_scratch(in_place));
    for (int rank = 0; rank < context->ranks; rank++) {
        const int64_t values = layout_volume(from, rank) + layout_volume(to, rank);
        const int64_t scratch = budget_scratch(&in_place->budget, &context->config.tuning, rank);
        swap.rounds = max64(swap.rounds, swap_rounds(values, scratch));
    }
    return swap_add_steps(in_place, &swap);
}
