/* Tiles for gpu/stages.cl. Every way to split a line into stages and to deal it out to work-items
 * is priced by a model of one multiprocessor, and the cheapest is taken. The prices are fractions
 * of a copy, fitted to NVIDIA's Hopper. */
#include <math.h>

#include "base/integer.h"
#include "tuning/radices.h"
#include "tuning/tile_class.h"

enum {
    BANK_BYTES = 128, /* one row of the banks of local memory */
    WARP = 32,
    REGISTER_FILE = 1 << 16, /* in words */
    MOST_REGISTERS = 255,
    MOST_HELD = 32, /* values that a work-item can keep in them */
    MOST_RESIDENT_ITEMS = 2048,
    SMALL_TURN =
        4, /* with a larger radix, a function's loads from its tables wait for each other */
    GROUP_ITEMS = 256 /* no tile is widened for its size alone beyond this many work-items */
};

static int64_t held_in(const struct shape *shape, int64_t radix)
{
    return ceil_div(shape->length / radix, shape->items) * radix;
}

static int64_t group_items(const struct shape *shape)
{
    return tile_fields(shape) * shape->width * shape->items;
}

static int64_t local_bytes(const struct kernel_config *config, const struct shape *shape)
{
    const int64_t factors = shape->twiddled ? held_in(shape, shape->radix0) : 0;
    const int64_t pointers = 2 * (int64_t)BANK_BYTES;
    const int64_t cell = tile_cell_bytes(config);
    return shape->width * (tile_fields(shape) * shape->pitch + factors) * cell +
           group_items(shape) * (config->scratch_bytes + shape->reductions * cell / 2) + pointers;
}

/* Spaces the lines so that neighbouring work-items meet different banks, whether they take
 * neighbouring lines or neighbouring butterflies of one line. */
static void pad_for_banks(const struct kernel_config *config, struct shape *shape)
{
    const int64_t banks = BANK_BYTES / tile_cell_bytes(config);
    const bool strided = shape->radix0 % 2 == 0 && (shape->load_along || shape->width < banks);
    shape->gap = strided ? max64(banks, floor_pow2(shape->radix0)) : 0;
    shape->pitch = shape->length + (strided ? (shape->length - 1) / shape->gap : 0);
    const int64_t skew = max64(1, banks / shape->width);
    while (shape->width > 1 && shape->pitch % (2 * skew) != skew)
        shape->pitch++;
}

static bool fits(const struct kernel_config *config, struct shape *shape)
{
    pad_for_banks(config, shape);
    return group_items(shape) <= config->tuning.max_items &&
           local_bytes(config, shape) <= config->tuning.local_bytes;
}

static bool is_along(const struct shape *shape)
{
    return shape->load_along && shape->store_along;
}

/* The width that gives runs of `run_bytes`, or a tile of the wanted size if that is more. */
static int64_t width_for(const struct kernel_config *config, const struct shape *shape,
                         int64_t run_bytes)
{
    const int64_t cell = tile_cell_bytes(config);
    const int64_t for_size =
        min64(config->tuning.tile_bytes / (shape->length * cell), GROUP_ITEMS / shape->items) /
        tile_fields(shape);
    return floor_pow2(max64(is_along(shape) ? 1 : run_bytes / cell, for_size));
}

struct search {
    const struct kernel_config *config;
    struct radices menu;
    int64_t radix[MAX_STAGES];
    int stages;
    int64_t turn; /* the radix of a middle's last stage, which follows those; else 0 */
    struct shape shape, best;
    double least;
};

/* Loads overlap arithmetic only if other work-groups are resident. */
static double price_residence(const struct kernel_config *config, const struct shape *shape,
                              int64_t held)
{
    enum { RESERVED_BYTES = 1024, ENOUGH_WARPS = 12 };
    const int64_t cell = tile_cell_bytes(config), items = round_up(group_items(shape), WARP);
    /* The compiler takes nearly twice the registers that the values need. */
    const int64_t words = max64(40, held * cell * (shape->filtered ? 19 : 15) / 32 - cell / 4);
    const int64_t by_registers =
        words > MOST_REGISTERS ? 0 : REGISTER_FILE / (round_up(words, 8) * items);
    const int64_t by_memory =
        config->tuning.local_bytes * 9 / 8 / (local_bytes(config, shape) + RESERVED_BYTES);
    const int64_t groups =
        max64(1, min64(min64(by_memory, by_registers), MOST_RESIDENT_ITEMS / items));

    const double spills = by_registers == 0 || held > MOST_HELD ? 0.8 : 0;
    const double stalls = groups == 1 ? (shape->twiddled ? 0.3 : 0.2) : groups == 2 ? 0.03 : 0;
    return spills + stalls + 0.02 * (double)max64(0, ENOUGH_WARPS - groups * items / WARP);
}

static double price(const struct search *search, const struct shape *shape)
{
    const struct kernel_config *config = search->config;
    const double cell = (double)tile_cell_bytes(config);
    int64_t most_held = 0, all_held = 0;
    for (int stage = 0; stage < search->stages; stage++) {
        most_held = max64(most_held, held_in(shape, search->radix[stage]));
        all_held += held_in(shape, search->radix[stage]);
    }
    most_held = max64(most_held, search->turn * tile_fields(shape));
    const double idle =
        1 - (double)(search->stages * shape->length) / (double)(all_held * shape->items);
    const double runs =
        is_along(shape) ? 0 : (double)config->tuning.run_bytes / (cell * (double)shape->width);
    const int64_t lookups =
        shape->twiddled ? ceil_div(held_in(shape, shape->radix0), shape->items) : 0;
    const int exchanges =
        (search->stages - !search->turn) * (shape->filtered || search->turn ? 2 : 1) +
        (shape->filtered && search->radix[0] != search->radix[search->stages - 1]);
    return 1 + exchanges * (0.02 + 0.4 / cell) + 0.4 * idle + 0.06 * runs * runs +
           0.02 * (double)lookups + 0.01 * (double)max64(0, search->turn - SMALL_TURN) +
           0.003 * (double)max64(0, most_held - config->tuning.elements) * cell / 4 +
           price_residence(config, shape, most_held);
}

static void try_widths(struct search *search, int64_t items)
{
    const struct kernel_config *config = search->config;
    struct shape shape = search->shape;
    shape.items = items;
    if (shape.minor && held_in(&shape, shape.radix0) > shape.radix0 && items % shape.minor != 0)
        return; /* the twiddle's exponents would not be sums of an item's and a value's */
    const int64_t plain = width_for(config, &shape, config->tuning.run_bytes);
    for (shape.width = width_for(config, &shape, 2 * config->tuning.run_bytes); shape.width > 0;
         shape.width /= 2) {
        if (!fits(config, &shape)) continue;
        const double cost = price(search, &shape);
        if (cost < search->least) {
            search->least = cost;
            search->best = shape;
        }
        if (shape.width < plain) break;
    }
}

/* Tries each way to finish the radices with at most `stages` more from `choices`, for `rest`. */
static void try_radices(struct search *search, int64_t rest, const int64_t *choices, int stages)
{
    const struct shape *shape = &search->shape;
    if (rest == shape->minor) choices = search->menu.at; /* no stage takes from both digits */
    const int64_t digit = shape->minor && rest > shape->minor ? rest / shape->minor : rest;
    if (rest == 1) {
        if (search->turn) search->radix[search->stages] = search->turn;
        tile_set_radices(&search->shape, search->radix, search->stages + (search->turn > 0));
        for (int stage = 0; stage < search->stages; stage++)
            for (int64_t rounds = 1; rounds <= 2; rounds++)
                try_widths(search, ceil_div(search->shape.length / search->radix[stage], rounds));
        return;
    }
    for (; stages > 0 && *choices; choices++) {
        if (digit % *choices != 0) continue;
        search->radix[search->stages++] = *choices;
        try_radices(search, rest / *choices, choices, stages - 1);
        search->stages--;
    }
}

/* A work-item holds the last stage's butterfly of every field at once. */
static void try_turns(struct search *search, int stages)
{
    const int64_t length = search->shape.length;
    for (const int64_t *choice = search->menu.at; stages > 1; choice++) {
        search->turn = max64(1, *choice);
        if (length % search->turn == 0 && length > search->turn &&
            (search->turn == 1 || search->turn * tile_fields(&search->shape) <= MOST_HELD))
            try_radices(search, length / search->turn, search->menu.at, stages - 1);
        if (search->turn == 1) return;
    }
}

/* The fewest stages that fit, and one more, are worth trying. */
static double fit_transform(const struct kernel_config *config, struct shape *shape)
{
    struct search search = {
        .config = config, .menu = radices_of(&config->tuning), .shape = *shape, .least = INFINITY};
    for (int stages = 1, tries = 0; stages <= MAX_STAGES && tries < 2; stages++) {
        if (shape->inputs)
            try_turns(&search, stages);
        else
            try_radices(&search, shape->length, search.menu.at, stages);
        tries += isfinite(search.least) != 0;
    }
    if (isfinite(search.least)) *shape = search.best;
    return search.least;
}

static bool fit_copy(const struct kernel_config *config, struct shape *shape)
{
    enum { COPY_ELEMENTS = 8 };
    shape->items = min64(ceil_div(shape->length, COPY_ELEMENTS),
                         max64(1, config->tuning.max_items / tile_fields(shape)));
    for (shape->width = width_for(config, shape, config->tuning.run_bytes); shape->width > 0;
         shape->width /= 2)
        if (fits(config, shape)) return true;
    return false;
}

const struct tile_class tile_gpu = {fit_transform, fit_copy, local_bytes};
