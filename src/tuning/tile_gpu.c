/* Tiles for gpu/stages.cl. Every way to split a line into stages and to deal it out to work-items
 * is priced, and the cheapest is taken. */
#include <math.h>
#include <string.h>

#include "tuning/multiprocessor.h"
#include "tuning/radices.h"
#include "tuning/tile_class.h"

enum { GROUP_ITEMS = 256 }; /* no tile is widened for its size alone beyond this many work-items */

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

struct candidate {
    int16_t radix[MAX_STAGES];
    int32_t length, items, width, words;
    struct price price;
};

enum { MOST_CANDIDATES = 192 };

struct search {
    const struct kernel_config *config;
    struct radices menu;
    int64_t radix[MAX_STAGES];
    int stages;
    int64_t pointwise_radix; /* the radix of a pointwise pass's last stage, which follows those;
                                else 0 */
    int64_t lines;           /* of the pass; INT64_MAX for many */
    struct shape shape;
    struct candidate best[MOST_CANDIDATES]; /* the cheapest first */
    int count, wanted;
};

/* Of two that cost the same, the earlier stays ahead. */
static void consider(struct search *search, const struct shape *shape)
{
    struct candidate candidate = {.length = (int32_t)shape->length,
                                  .items = (int32_t)shape->items,
                                  .width = (int32_t)shape->width,
                                  .words = (int32_t)shape->words,
                                  .price =
                                      multiprocessor_price(search->config, shape, search->lines)};
    for (int stage = 0; stage < search->stages + (search->pointwise_radix > 0); stage++)
        candidate.radix[stage] = (int16_t)search->radix[stage];
    int place = 0;
    for (; place < search->count && search->best[place].price.total <= candidate.price.total;
         place++)
        if (memcmp(&search->best[place], &candidate, offsetof(struct candidate, price)) == 0)
            return;
    if (place == search->wanted) return;
    search->count += search->count < search->wanted;
    memmove(search->best + place + 1, search->best + place,
            (size_t)(search->count - 1 - place) * sizeof candidate);
    search->best[place] = candidate;
}

/* The caller then sets the padded length. */
static void pad_for_bluestein(struct shape *shape)
{
    shape->body.kind = BODY_BLUESTEIN;
    shape->body.of.points = shape->length;
}

static void adopt(const struct kernel_config *config, const struct candidate *candidate,
                  struct shape *shape)
{
    int64_t radix[MAX_STAGES];
    for (int stage = 0; stage < MAX_STAGES; stage++)
        radix[stage] = candidate->radix[stage];
    tile_set_radices(shape, radix, MAX_STAGES);
    if (candidate->length != shape->length) pad_for_bluestein(shape);
    shape->length = candidate->length;
    shape->items = candidate->items;
    shape->width = candidate->width;
    shape->words = candidate->words;
    shape->registers = candidate->price.registers;
    shape->prefetch = candidate->price.prefetch;
    shape->order = multiprocessor_order(shape);
    multiprocessor_lay_out(config, shape);
}

/* A pair must find tiles that suit each other, so it tries more; and few lines may want narrow
 * ones. */
static void try_widths(struct search *search, int64_t items)
{
    const struct kernel_config *config = search->config;
    const int64_t spread = search->wanted > 1 ? 2 : 1;
    struct shape shape = search->shape;
    shape.items = items;
    if (shape.body.kind == BODY_PLANE && held_in(&shape, shape.radix0) > shape.radix0 &&
        items % shape_minor(&shape) != 0)
        return; /* the twiddle's exponents would not be sums of an item's and a value's */
    shape.order = multiprocessor_order(&shape);
    const int64_t narrow = search->lines < INT64_MAX
                               ? 1
                               : width_for(config, &shape, config->tuning.run_bytes) / spread;
    for (shape.width = spread * width_for(config, &shape, 2 * config->tuning.run_bytes);
         shape.width > 0; shape.width /= 2) {
        const int64_t most_words = multiprocessor_most_words(config, &shape);
        bool fits = false;
        for (shape.words = 1; shape.words <= most_words; shape.words *= 2) {
            if (!multiprocessor_lay_out(config, &shape)) continue;
            consider(search, &shape);
            fits = true;
        }
        if (fits && shape.width < narrow) break;
    }
}

/* Tries each way to finish the radices with at most `stages` more from `choices`, for `rest`. No
 * stage takes from two axes. */
static void try_radices(struct search *search, int64_t rest, const int64_t *choices, int stages)
{
    const struct shape *shape = &search->shape;
    if (rest == shape_minor(shape) || rest == shape_row(shape)) choices = search->menu.at;
    const int64_t later = rest > shape_minor(shape) ? shape_minor(shape)
                          : rest > shape_row(shape) ? shape_row(shape)
                                                    : 0;
    const int64_t digit = rest / max64(1, later);
    if (rest == 1) {
        if (search->pointwise_radix) search->radix[search->stages] = search->pointwise_radix;
        tile_set_radices(&search->shape, search->radix,
                         search->stages + (search->pointwise_radix > 0));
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
static void try_pointwise_radices(struct search *search, int stages)
{
    const int64_t length = search->shape.length;
    for (const int64_t *choice = search->menu.at; stages > 1; choice++) {
        search->pointwise_radix = max64(1, *choice);
        if (length % search->pointwise_radix == 0 && length > search->pointwise_radix &&
            (search->pointwise_radix == 1 ||
             search->pointwise_radix * tile_fields(&search->shape) <= MOST_HELD))
            try_radices(search, length / search->pointwise_radix, search->menu.at, stages - 1);
        if (search->pointwise_radix == 1) return;
    }
}

/* The fewest stages that fit, and one more, are worth trying. */
static void try_stages(struct search *search)
{
    const int before = search->count;
    for (int stages = 1, tries = 0; stages <= MAX_STAGES && tries < 2; stages++) {
        if (shape_inputs(&search->shape))
            try_pointwise_radices(search, stages);
        else
            try_radices(search, search->shape.length, search->menu.at, stages);
        tries += search->count > before;
    }
}

/* A length for which the radices do not suffice is padded to a power of two, or to a little less.
 */
static void explore(const struct kernel_config *config, const struct shape *shape, int64_t lines,
                    int wanted, struct search *search)
{
    enum { EIGHTHS = 8, LONGEST_PADDED = 2048 };
    search->config = config;
    search->menu = radices_of(&config->tuning);
    search->shape = *shape;
    search->lines = lines;
    search->wanted = wanted;
    search->stages = search->count = 0;
    search->pointwise_radix = 0;
    if (radices_suffice(shape->length)) {
        try_stages(search);
        return;
    }
    const int64_t least = 2 * shape->length - 1, step = ceil_div(2 * floor_pow2(least), EIGHTHS);
    if (shape->body.kind != BODY_FFT || least > LONGEST_PADDED) return;
    pad_for_bluestein(&search->shape);
    for (int64_t padded = round_up(least, step); padded <= EIGHTHS * step; padded += step) {
        search->shape.length = padded;
        try_stages(search);
    }
}

static double fit_transform(const struct kernel_config *config, int64_t lines, struct shape *shape)
{
    struct search search;
    explore(config, shape, lines, 1, &search);
    if (search.count == 0) return INFINITY;
    adopt(config, search.best, shape);
    return search.best->price.total;
}

double tile_fit_pair(const struct kernel_config *config, struct shape *const shapes[2],
                     struct pairing *pairing)
{
    static const double usual = 2.4,
                        felt = 0.6; /* a pair's price, and how much of any more shows */
    const struct shape given[2] = {*shapes[0], *shapes[1]};
    struct search search[2];
    double least = INFINITY;
    for (int i = 0; i < 2; i++) {
        explore(config, given + i, INT64_MAX, MOST_CANDIDATES, search + i);
        if (search[i].count == 0) return INFINITY;
    }
    for (int at = 0; at < search[0].count * search[1].count; at++) {
        const struct candidate *const candidate[2] = {&search[0].best[at / search[1].count],
                                                      &search[1].best[at % search[1].count]};
        const double work = candidate[0]->price.work + candidate[1]->price.work;
        if (work >= least) continue;
        struct shape trial[2] = {given[0], given[1]};
        struct pairing sizes = *pairing;
        for (int i = 0; i < 2; i++)
            adopt(config, candidate[i], trial + i);
        const struct price price = multiprocessor_price_pair(config, trial, work, &sizes);
        if (price.total >= least) continue;
        least = price.total;
        *pairing = sizes;
        for (int i = 0; i < 2; i++) {
            *shapes[i] = trial[i];
            shapes[i]->registers = price.registers;
            shapes[i]->prefetch = price.prefetch;
        }
    }

    /* What a small device loses in every pass is not the pair's fault. */
    const double apart = search[0].best->price.total + search[1].best->price.total;
    return isfinite(least) ? felt * fmax(0, least - fmax(usual, apart)) : INFINITY;
}

static bool fit_copy(const struct kernel_config *config, struct shape *shape)
{
    enum { COPY_ELEMENTS = 8 };
    shape->words = 1;
    shape->items = min64(ceil_div(shape->length, COPY_ELEMENTS),
                         max64(1, config->tuning.max_items / tile_fields(shape)));
    for (shape->width = width_for(config, shape, config->tuning.run_bytes); shape->width > 0;
         shape->width /= 2)
        if (multiprocessor_lay_out(config, shape)) return true;
    return false;
}

const struct tile_class tile_gpu = {fit_transform, fit_copy, multiprocessor_local_bytes};
