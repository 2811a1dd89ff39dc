#include "plan/pass/pair.h"

#include <stdlib.h>

#include "plan/pass/blocks.h"

static int64_t cell_bytes(const struct kernel_config *config)
{
    return format_bytes(FORMAT_COMPLEX, config->precision);
}

bool pair_is_worth_it(const struct kernel_config *config, int64_t elements)
{
    enum { LAGS = 4 };
    return config_pairs(config) && elements >= LAGS * config->tuning.lag_bytes / cell_bytes(config);
}

static bool is_one_fft(const struct pass_desc *desc)
{
    const int64_t body = pass_body(&desc->pass);
    return body == BODY_FFT || body == BODY_PLANE || body == BODY_PACKED;
}

static bool may_pair(const struct pass_desc *first, const struct pass_desc *second)
{
    const struct nest *front = &first->pass.nest, *back = &second->pass.nest;
    return is_one_fft(first) && is_one_fft(second) && front->shape.store.format == FORMAT_COMPLEX &&
           back->shape.load.format == FORMAT_COMPLEX && front->origin[FORM_STORE] == 0 &&
           back->origin[FORM_LOAD] == 0;
}

/* Writes the nest of one pass, with the loops that count the blocks outermost. Returns the lines of
 * a block, or 0 if there are too many loops. */
static int64_t write_nest(const struct kernel_config *config, struct blocks *blocks, int i)
{
    struct pass_desc *desc = &blocks->desc[i];
    struct nest *nest = &desc->pass.nest;
    int64_t lines = 1;
    desc_arrange(desc, config);
    if (desc->loops + blocks->loops > MAX_LOOPS) return 0;
    for (int loop = 0; loop < desc->loops; loop++)
        lines *= desc->loop[loop].count;
    for (int loop = 0; loop < blocks->loops; loop++)
        desc->loop[desc->loops++] = blocks->loop[loop][i];
    if (!nest->shape.sectioned) nest->section = lines;
    nest->shape.sectioned = true;
    nest->shape.role = i == 0 ? ROLE_LEADER : ROLE_FOLLOWER;
    desc_write_nest(desc, config, nest);
    return lines;
}

/* The second pass starts on a block once the first has surely finished it, and the first on a slot
 * once the second has. Large blocks need less of a margin, as their first tiles go ahead. */
static void set_distances(const struct kernel_config *config, int64_t block, bool buffered,
                          struct pairing *pairing)
{
    const int64_t tiles = pairing->tiles[0], lag = config->tuning.lag_bytes;
    const int64_t lead = block + max64(lag / 2, lag - block / 2),
                  margin = max64(0, lag * 4 / 5 - block);
    pairing->lead = min64(ceil_div(lead * tiles, block), tiles * pairing->blocks);
    const int64_t ahead = pairing->lead + 1 + margin * tiles / block;
    pairing->slots = buffered ? min64(pairing->blocks, 1 + ceil_div(ahead, tiles)) : 0;
}

void pair_plan(const struct kernel_config *config, const struct pass_desc *first,
               const struct pass_desc *second, struct pair *pair)
{
    enum { SLOT_ALIGNMENT = 256, MOST_TICKETS = INT32_MAX };
    struct blocks blocks;
    struct pairing pairing = {0};
    pair->gain = 0;
    if (!may_pair(first, second) || !pair_is_worth_it(config, first->elements) ||
        !blocks_find(config, first, second, &blocks))
        return;
    const int64_t block_bytes = ceil_div(first->elements, blocks.count) * cell_bytes(config);
    double gain = tile_pair_gain(config, block_bytes);
    const bool buffered = !desc_may_overwrite(second) || first->elements > second->elements ||
                          second->pass.nest.shape.store.ops & OP_GUARD;
    const int64_t slot = buffered ? blocks_pack(config, &blocks) : 0;
    if (gain == 0 || (buffered && slot == 0)) return;

    struct nest *const nest[2] = {&blocks.desc[0].pass.nest, &blocks.desc[1].pass.nest};
    const int64_t lines[2] = {write_nest(config, &blocks, 0), write_nest(config, &blocks, 1)};
    if (!lines[0] || !lines[1]) return;
    gain -= tile_fit_pair(config, (struct shape *[]){&nest[0]->shape, &nest[1]->shape}, &pairing);
    if (gain <= 0) return;
    pairing.blocks = blocks.count;
    pairing.slot_bytes = round_up(slot * cell_bytes(config), SLOT_ALIGNMENT);
    for (int i = 0; i < 2; i++) {
        pairing.tiles[i] = tile_count(nest[i], lines[i]);
        nest_choose_width(config, nest[i], blocks.desc[i].reach);
    }
    nest[0]->shape.wide = nest[1]->shape.wide |= nest[0]->shape.wide;
    set_distances(config, block_bytes, buffered, &pairing);
    if (pairing.blocks * (pairing.tiles[0] + pairing.tiles[1]) > MOST_TICKETS ||
        pairing.slots == pairing.blocks)
        return;

    *pair = (struct pair){{blocks.desc[0], blocks.desc[1]},
                          gain,
                          desc_may_overwrite(first) && desc_may_overwrite(second),
                          pairing.slots * pairing.slot_bytes};
    pair->desc[0].pass.pairing = pairing;
}
