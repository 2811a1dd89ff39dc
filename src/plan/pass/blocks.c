#include "plan/pass/blocks.h"

#include <stdlib.h>

/* The form by which each pass addresses the array between them. A stride is a step of that. */
static const enum form_name between[2] = {FORM_STORE, FORM_LOAD};

static int64_t run_of(const struct kernel_config *config, int64_t format)
{
    return floor_pow2(config->tuning.run_bytes /
                      max64(1, format_bytes((enum format)format, config->precision)));
}

/* Whether an op makes the addresses in that array anything but affine along this loop. */
static bool is_bent(const struct pass_desc *desc, int i, const struct loop *loop)
{
    const struct shape *shape = &desc->pass.nest.shape;
    const int64_t ops = i == 0 ? shape->store.ops : shape->load.ops;
    return ops & (OP_GUARD | OP_SPLIT | OP_JOIN | OP_PERMUTE) &&
           loop->step[i == 0 ? FORM_STORE_POSITION : FORM_LOAD_POSITION];
}

/* ---- The loops that both have ---- */

static void cut_at(struct pass_desc *desc, int i, int64_t stride)
{
    for (struct loop *loop = desc->loop; loop < desc->loop + desc->loops; loop++) {
        const int64_t own = loop->step[between[i]], count = own > 0 ? stride / own : 0;
        if (count > 1 && count * own == stride && count < loop->count && loop->count % count == 0 &&
            desc->loops < MAX_LOOPS)
            desc->loop[desc->loops++] = loop_cut(loop, count);
    }
}

/* One pass may have in digits what the other has whole. */
static void cut_alike(struct blocks *blocks)
{
    for (int i = 0; i < 2; i++) {
        const struct pass_desc *other = &blocks->desc[1 - i];
        for (int k = 0; k < other->loops; k++) {
            const int64_t stride = other->loop[k].step[between[1 - i]];
            cut_at(&blocks->desc[i], i, stride);
            cut_at(&blocks->desc[i], i, stride * other->loop[k].count);
        }
    }
}

static int64_t stride_of(const struct loop common[2])
{
    return common[0].step[FORM_STORE];
}

/* Takes the finest loop that both passes have out of both. Returns false if there is none. */
static bool take_common(struct blocks *blocks, struct loop common[2])
{
    struct pass_desc *first = &blocks->desc[0], *second = &blocks->desc[1];
    int found[2] = {-1, -1};
    for (int a = 0; a < first->loops; a++)
        for (int b = 0; b < second->loops; b++) {
            const struct loop both[2] = {first->loop[a], second->loop[b]};
            if (both[0].count != both[1].count || stride_of(both) != both[1].step[FORM_LOAD] ||
                stride_of(both) <= 0 || is_bent(first, 0, both) || is_bent(second, 1, both + 1) ||
                (found[0] >= 0 && stride_of(both) > stride_of(common)))
                continue;
            found[0] = a;
            found[1] = b;
            common[0] = both[0];
            common[1] = both[1];
        }
    for (int i = 0; i < 2 && found[0] >= 0; i++)
        desc_remove_loop(&blocks->desc[i], found[i]);
    return found[0] >= 0;
}

static void gather_common(struct blocks *blocks)
{
    struct loop next[2];
    while (take_common(blocks, next)) {
        struct loop *last = blocks->loop[max64(0, blocks->loops - 1)];
        const bool merges = blocks->loops > 0 && loop_continues(&blocks->desc[0], last, next) &&
                            loop_continues(&blocks->desc[1], last + 1, next + 1);
        for (int i = 0; i < 2; i++) {
            if (merges) last[i].count *= next[i].count;
            if (!merges) blocks->loop[blocks->loops][i] = next[i];
        }
        blocks->loops += !merges;
    }
}

/* ---- How much of each stays within a block ---- */

/* The iterations that a run takes in, on whichever side has this loop within its runs. */
static int64_t needed_for_runs(const struct kernel_config *config, const struct blocks *blocks,
                               const struct loop common[2])
{
    int64_t needed = 1;
    for (int i = 0; i < 2; i++) {
        const struct shape *shape = &blocks->desc[i].pass.nest.shape;
        for (int store = 0; store < 2; store++) {
            const int64_t step = llabs(common[i].step[store ? FORM_STORE : FORM_LOAD]);
            const int64_t run = run_of(config, store ? shape->store.format : shape->load.format);
            if (step > 0) needed = max64(needed, ceil_div(run, step));
        }
    }
    return min64(needed, common->count);
}

/* A multiple of `unit` that is not much above `wanted`, and divides the count if it can. */
static int64_t strip_of(int64_t count, int64_t unit, int64_t wanted)
{
    wanted = min64(count, round_up(wanted, unit));
    for (int64_t strip = wanted; strip > 0 && (unit == 1 || 2 * strip >= wanted); strip -= unit)
        if (count % strip == 0) return strip;
    return wanted;
}

/* Moves `strip` iterations of a common loop into the blocks. Only one loop may end ragged. */
static void keep_within(struct blocks *blocks, struct loop common[2], int64_t strip)
{
    if (common->count % strip != 0 && blocks->desc->pass.nest.shape.ragged) strip = common->count;
    for (int i = 0; i < 2 && strip > 1; i++) {
        struct pass_desc *desc = &blocks->desc[i];
        struct loop inner = common[i];
        if (inner.count % strip != 0) {
            desc->pass.nest.shape.ragged = RAGGED_ACROSS;
            desc->pass.nest.edge = inner.count;
            inner.step[FORM_EDGE] = 1;
        }
        common[i] = loop_cut(&inner, strip);
        desc->loop[desc->loops++] = inner;
    }
}

/* Where rows are not aligned, neighbouring strips each store a part of the same sectors. That costs
 * more than a pair gains, unless the cache holds several of the narrowest blocks. */
static bool stores_part_of_sectors(const struct kernel_config *config, const struct loop common[2],
                                   int64_t unit, int64_t elements)
{
    enum { CACHED_BLOCKS = 4 };
    const int64_t bytes = elements * format_bytes(FORMAT_COMPLEX, config->precision);
    return common->count % unit != 0 && common[1].step[FORM_STORE] == 1 &&
           bytes > config->tuning.pair_bytes / CACHED_BLOCKS;
}

bool blocks_find(const struct kernel_config *config, const struct pass_desc *first,
                 const struct pass_desc *second, struct blocks *blocks)
{
    enum { LEAST_SHARE = 4 }; /* of the lag, that a block should be */
    const int64_t least =
        config->tuning.lag_bytes / LEAST_SHARE / format_bytes(FORMAT_COMPLEX, config->precision);
    int64_t unit[MAX_LOOPS], elements = first->elements;
    *blocks = (struct blocks){{*first, *second}, .count = 1};
    cut_alike(blocks);
    gather_common(blocks);
    for (int k = 0; k < blocks->loops; k++) {
        unit[k] = needed_for_runs(config, blocks, blocks->loop[k]);
        elements = elements / blocks->loop[k]->count * unit[k];
    }
    const int loops = blocks->loops;
    blocks->loops = 0;
    for (int k = 0; k < loops; k++) {
        struct loop *common = blocks->loop[k];
        if (!config->pairs_unaligned && stores_part_of_sectors(config, common, unit[k], elements))
            return false;

        /* Strips across rows that are not aligned share their edges, so they had better be wide. */
        const int64_t growth =
            floor_pow2(least * (common->count % unit[k] ? 2 : 1) / max64(1, elements));
        const int64_t strip = strip_of(common->count, unit[k], unit[k] * growth);
        elements = elements / unit[k] * strip;
        keep_within(blocks, common, strip);
        blocks->count *= common->count;
        for (int i = 0; i < 2; i++)
            blocks->loop[blocks->loops][i] = common[i];
        blocks->loops += common->count > 1;
    }
    return blocks->count > 1;
}

/* ---- Packing ---- */

/* Runs over the line and the loops of both passes, with `stride` pointing to the step of each. */
#define EACH_STRIDE(...)                                                                  \
    for (int i = 0; i < 2; i++)                                                           \
        for (int k = -1; k < blocks->desc[i].loops; k++) {                                \
            struct loop *loop = k < 0 ? &blocks->desc[i].line : &blocks->desc[i].loop[k]; \
            int64_t *stride = &loop->step[between[i]];                                    \
            __VA_ARGS__;                                                                  \
        }

/* The least stride above `floor`, or 0. */
static int64_t next_stride(struct blocks *blocks, int64_t floor)
{
    int64_t next = 0;
    EACH_STRIDE(if (*stride > floor && (next == 0 || *stride < next)) next = *stride)
    return next;
}

/* The elements that all strides below `limit` reach over. A split or a join has one mode more. */
static int64_t extent_below(struct blocks *blocks, int64_t limit)
{
    int64_t extent = 1;
    EACH_STRIDE({
        const struct shape *shape = &blocks->desc[i].pass.nest.shape;
        const bool more = k < 0 && (i ? shape->load.ops & OP_JOIN : shape->store.ops & OP_SPLIT);
        if (*stride < limit) extent = max64(extent, *stride * (loop->count + more));
    })
    return extent;
}

/* Makes `from`, and its multiples in proportion, `to`. Returns false if a larger stride is none. */
static bool rescale(struct blocks *blocks, int64_t from, int64_t to)
{
    EACH_STRIDE(if (*stride > from && *stride % from != 0) return false)
    EACH_STRIDE(if (*stride >= from) *stride = *stride / from * to)
    return true;
}

static void rescale_op(struct op_data *data, int64_t from, int64_t to)
{
    data->stride = data->stride / from * to;
    data->address_jump = data->address_jump / from * to;
}

int64_t blocks_pack(const struct kernel_config *config, struct blocks *blocks)
{
    struct pass_desc *first = &blocks->desc[0], *second = &blocks->desc[1];
    const int64_t lines[2] = {first->line.step[FORM_STORE], second->line.step[FORM_LOAD]};
    EACH_STRIDE({
        const struct shape *shape = &blocks->desc[i].pass.nest.shape;
        if (*stride <= 0 || (k >= 0 && is_bent(&blocks->desc[i], i, loop)) ||
            shape->body.kind == BODY_PLANE)
            return 0;
    })
    for (int k = blocks->loops - 1; k >= 0; k--) {
        const int64_t stride = stride_of(blocks->loop[k]), above = next_stride(blocks, stride);
        if (above > 0 && !rescale(blocks, above, stride)) return 0;
        for (int i = 0; i < 2; i++)
            blocks->loop[k][i].step[between[i]] = 0;
    }
    const int64_t run = run_of(config, FORMAT_COMPLEX), row = next_stride(blocks, 1);
    if (row > 4 * run && extent_below(blocks, row) <= row) rescale(blocks, row, round_up(row, run));
    rescale_op(&first->pass.nest.store_op, lines[0], first->line.step[FORM_STORE]);
    rescale_op(&second->pass.nest.load_op, lines[1], second->line.step[FORM_LOAD]);
    return extent_below(blocks, INT64_MAX);
}
