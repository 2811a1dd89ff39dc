#include "tuning/multiprocessor.h"

#include <math.h>

#include "tuning/tile_class.h"

enum {
    BANK_BYTES = 128, /* one row of the banks of local memory */
    REGISTERS_PER_LANE = 2048,
    MOST_REGISTERS = 255,
    MOST_RESIDENT_ITEMS = 2048,
    MULTIPROCESSORS = 132
};

/* In registers of 4 bytes. A multiprocessor has a lane for each work-item of a wavefront. */
static int64_t register_file(const struct kernel_config *config)
{
    return REGISTERS_PER_LANE * config->tuning.wavefront;
}

/* ---- Local memory ---- */

/* In whole values, with the factors of the twiddle. */
static int64_t tile_cells(const struct shape *shape)
{
    const int64_t factors = shape->twiddled ? held_in(shape, shape->radix0) : 0;
    return ceil_div(shape->width * tile_fields(shape) * shape->pitch, shape->words) +
           shape->width * factors;
}

static int64_t bytes_for(const struct kernel_config *config, int64_t cells, int64_t items,
                         int64_t reductions)
{
    const int64_t pointers = 2 * (int64_t)BANK_BYTES, cell = tile_cell_bytes(config);
    return cells * cell + items * (config->scratch_bytes + reductions * cell / 2) + pointers;
}

int64_t multiprocessor_local_bytes(const struct kernel_config *config, const struct shape *shape)
{
    return bytes_for(config, tile_cells(shape), group_items(shape), shape_reductions(shape));
}

/* Between its trips through local memory a tile lives in the registers, and can fill about half of
 * them. So words only help where local memory is smaller than that, and for tiles up to that size.
 * An operator's function reads straight from the cells, so a pointwise pass needs whole values. */
int64_t multiprocessor_most_words(const struct kernel_config *config, const struct shape *shape)
{
    const int64_t cell = tile_cell_bytes(config), room = register_file(config) * 4 / 2;
    return config->tuning.local_bytes < room && shape->width * shape->length * cell <= room &&
                   !shape_inputs(shape)
               ? cell / 4
               : 1;
}

/* Neighbouring work-items should meet different banks, whether they take neighbouring lines or
 * neighbouring butterflies of one line. */
bool multiprocessor_lay_out(const struct kernel_config *config, struct shape *shape)
{
    const int64_t banks = BANK_BYTES * shape->words / tile_cell_bytes(config);
    const bool strided = shape->radix0 % 2 == 0 && (shape->load.along || shape->width < banks);
    shape->gap = strided ? max64(banks, floor_pow2(shape->radix0)) : 0;
    shape->pitch = shape->length + (strided ? (shape->length - 1) / shape->gap : 0);
    if (shape_row(shape))
        shape->pitch =
            max64(shape->pitch, shape->length / shape_minor(shape) * (shape_minor(shape) | 1));
    const int64_t skew = max64(1, banks / shape->width);
    while (shape->width > 1 && shape->pitch % (2 * skew) != skew)
        shape->pitch++;
    return group_items(shape) <= config->tuning.max_items &&
           multiprocessor_local_bytes(config, shape) <= config->tuning.local_bytes;
}

/* ---- Stages ---- */

/* The last stage of a pointwise pass, its turn, is not counted among them. */
struct stages {
    int count;
    int64_t first, last, pointwise_radix; /* radices */
    int64_t most_held, all_held;
};

static struct stages stages_of(const struct shape *shape)
{
#define FIELD_OF_SHAPE(name) shape->name
    const int64_t radix[MAX_STAGES] = SHAPE_RADICES(FIELD_OF_SHAPE);
    struct stages stages = {.first = radix[0]};
    while (stages.count < MAX_STAGES && radix[stages.count])
        stages.count++;
    if (shape_inputs(shape) && stages.count > 0) stages.pointwise_radix = radix[--stages.count];
    stages.most_held = stages.pointwise_radix * tile_fields(shape);
    for (int stage = 0; stage < stages.count; stage++) {
        stages.last = radix[stage];
        stages.most_held = max64(stages.most_held, held_in(shape, radix[stage]));
        stages.all_held += held_in(shape, radix[stage]);
    }
    return stages;
}

static bool transforms_twice(const struct shape *shape)
{
    return shape->body.kind == BODY_FILTER || shape->body.kind == BODY_BLUESTEIN;
}

/* A single stage is placed for the load, and so is the last of a pointwise pass. */
int64_t multiprocessor_order(const struct shape *shape)
{
    const int64_t body = shape->body.kind, ops = shape->store.ops;
    if (!shape->radix1 || body == BODY_POINTWISE) return ORDER_PLAIN;
    if (ops & OP_SPLIT && shape->length % (2 * shape->items * stages_of(shape).last) == 0)
        return ORDER_MIRRORED;
    const bool permutes = ops & OP_PERMUTE && (body == BODY_FFT || body == BODY_TWO_REAL_RESULTS);
    return shape->store.along && (permutes || body == BODY_TYPE_IV) ? ORDER_INTERLEAVED
                                                                    : ORDER_PLAIN;
}

/* Whether a work-item holds a partner beside each of its values; see SHARE_LINE in cells.cl. */
static bool holds_partners(const struct shape *shape)
{
    return shape->words > 1 &&
           (IS_TWO_FOR_ONE(shape->body.kind) || shape->load.kind == LOAD_PARTNERS_IN_LINE ||
            (shape->store.ops & OP_SPLIT && shape->order != ORDER_MIRRORED));
}

static double price_work(const struct kernel_config *config, const struct shape *shape,
                         const struct stages *stages)
{
    enum { SMALL_RADIX = 4 }; /* with a larger radix, a function's loads wait for each other */
    const double cell = (double)tile_cell_bytes(config);
    const bool twice = transforms_twice(shape);
    const double idle =
        1 - (double)(stages->count * shape->length) / (double)(stages->all_held * shape->items);
    const double runs =
        is_along(shape) ? 0 : (double)config->tuning.run_bytes / (cell * (double)shape->width);
    const int64_t lookups =
        shape->twiddled ? ceil_div(held_in(shape, stages->first), shape->items) : 0;
    const int exchanges =
        (stages->count - !stages->pointwise_radix) * (twice || stages->pointwise_radix ? 2 : 1) +
        (twice && stages->first != stages->last) +
        (shape_row(shape) || IS_TWO_FOR_ONE(shape->body.kind));

    /* Singles gain more from fewer stages, as twice as many work-items meet at each barrier. A
     * pointwise pass does not, since its last stage would then hold too much. */
    const double exchange = (cell < 16 && !stages->pointwise_radix ? 0.8 : 0.4) / cell;
    const double padding = fmax(1, (double)shape->length / (double)tile_points(shape));
    return 1 + (exchanges * (0.02 * (double)shape->words + exchange) + 0.4 * idle) * padding +
           0.5 * (padding - 1) +
           0.2 * fmax(0, 1 - (double)group_items(shape) / (double)config->tuning.wavefront) +
           0.06 * runs * runs + 0.02 * (double)lookups +
           0.01 * (double)max64(0, stages->pointwise_radix - SMALL_RADIX);
}

/* ---- Residence ---- */

/* The work-groups for which a multiprocessor has local memory. The driver reserves a little for
 * each, and lets one group take all the rest. Only on Hopper does the tuning allow a group less. */
static int64_t groups_by_memory(const struct kernel_config *config, const struct shape *shape)
{
    enum { RESERVED = 1 << 10, HOPPER_LIMIT = 200 << 10, HOPPER = 225 << 10 };
    const int64_t limit = config->tuning.local_bytes;
    return max64(limit + RESERVED, limit >= HOPPER_LIMIT ? HOPPER : 0) /
           (multiprocessor_local_bytes(config, shape) + RESERVED);
}

/* The work-groups of so many items that share a multiprocessor; 0 if the registers do not suffice
 * for one. The compiler takes about twice as many as the values need: so many `eighths` of that. */
static int64_t resident_groups(const struct kernel_config *config, const struct shape *shape,
                               int64_t held, int64_t items)
{
    const int64_t cell = tile_cell_bytes(config),
                  padded = round_up(items, config->tuning.wavefront);
    const int64_t eighths = holds_partners(shape) ? 22 : transforms_twice(shape) ? 19 : 15;
    const int64_t registers = max64(40, held * cell * eighths / 32 - cell / 4);
    const int64_t by_registers =
        registers > MOST_REGISTERS ? 0 : register_file(config) / (round_up(registers, 8) * padded);
    return min64(min64(groups_by_memory(config, shape), by_registers),
                 MOST_RESIDENT_ITEMS / padded);
}

/* Where only a few work-groups fit, the compiler must not take a few registers more and lose one.
 * Each quarter of a multiprocessor has its own, and deals them out in eights. */
static int64_t register_limit(const struct kernel_config *config, int64_t groups, int64_t items)
{
    enum { FEW_GROUPS = 4, FEWEST_REGISTERS = 64, QUARTERS = 4, GRANULE = 8 };
    if (groups < 2 || groups > FEW_GROUPS) return 0;
    const int64_t waves = round_up(groups * ceil_div(items, config->tuning.wavefront), QUARTERS);
    const int64_t registers = REGISTERS_PER_LANE / waves / GRANULE * GRANULE;
    return registers >= FEWEST_REGISTERS && registers < MOST_REGISTERS ? registers : 0;
}

/* Loads overlap arithmetic only if other work-groups are resident. To keep the memory busy also
 * takes a certain number of work-items, whatever the size of a wavefront. A plain FFT that has the
 * multiprocessor to itself may as well fill the registers with half as many. A join holds each
 * value's partner too. */
static double price_residence(const struct kernel_config *config, const struct shape *shape,
                              int64_t held, int64_t groups)
{
    enum { WARP = 32, ENOUGH_WARPS = 12, ENOUGH_ALONE = 8 };
    const bool joins = shape->load.kind == LOAD_PARTNERS_IN_LINE;
    const bool alone = groups == 1 && shape->body.kind == BODY_FFT && !joins;
    const int64_t warps = max64(1, groups) * ceil_div(group_items(shape), WARP);
    const int64_t excess = alone ? 0 : max64(0, held - config->tuning.elements) * (1 + joins);
    const double spills = groups == 0 || held > MOST_HELD ? 0.8 : 0;
    const double stalls = groups <= 1 ? (shape->twiddled ? 0.3 : 0.2) : groups == 2 ? 0.03 : 0;
    return spills + stalls + 0.003 * (double)(excess * tile_cell_bytes(config)) / 4 +
           0.02 * (double)max64(0, (alone ? ENOUGH_ALONE : ENOUGH_WARPS) - warps);
}

/* With only one or two resident groups, it pays to prefetch, by a little less than a pair's lag.
 * Short runs would only double the misses in the TLB, and an array that fits the cache is there
 * already. */
static int64_t prefetch_distance(const struct kernel_config *config, const struct shape *shape,
                                 int64_t groups, int64_t lines)
{
    enum { FEW_GROUPS = 2, LEAST_ROUNDS = 10 };
    const int64_t run = shape->width * tile_cell_bytes(config),
                  tiles = ceil_div(config->tuning.lag_bytes * 3 / 4, run * shape->length);
    const bool is_plain =
        (IS_TWO_FOR_ONE(shape->body.kind) ? shape->adjacent
                                          : shape->load.format == FORMAT_COMPLEX) &&
        !IS_CALLBACK(shape->load.kind) && !shape->sectioned && !shape_inputs(shape);
    return is_plain && groups <= FEW_GROUPS && lines / tile_lines(shape) >= LEAST_ROUNDS * tiles &&
                   (shape->load.along || run >= config->tuning.run_bytes)
               ? tiles
               : 0;
}

/* A pass with few tiles takes as long as one of them does. */
static double price_scarcity(const struct shape *shape, int64_t held, int64_t lines)
{
    enum {
        ENOUGH_GROUPS = 2 * MULTIPROCESSORS,
        ENOUGH_ITEMS = 512 * MULTIPROCESSORS,
        FEW_HELD = 8
    };
    const double groups = (double)ceil_div(lines, tile_lines(shape));
    return 1e-4 * (double)(shape->width * shape->length) * fmax(0, 1 - groups / ENOUGH_GROUPS) +
           0.02 * (double)max64(0, held - FEW_HELD) *
               fmax(0, 1 - groups * (double)group_items(shape) / ENOUGH_ITEMS);
}

struct price multiprocessor_price(const struct kernel_config *config, const struct shape *shape,
                                  int64_t lines)
{
    const struct stages stages = stages_of(shape);
    const int64_t held = stages.most_held, items = group_items(shape);
    const int64_t groups = resident_groups(config, shape, held, items);
    const double work = price_work(config, shape, &stages);
    return (struct price){work,
                          work + price_residence(config, shape, held, groups) +
                              price_scarcity(shape, held, lines),
                          shape_inputs(shape) ? 0 : register_limit(config, groups, items),
                          prefetch_distance(config, shape, groups, lines)};
}

/* Both passes get the work-items, the registers and the local memory of the more demanding. A
 * work-group also waits for its ticket, which only others can hide, and which small tiles do often.
 * So work-items that hold many values, and are thus few, cost more here than in a single pass. */
struct price multiprocessor_price_pair(const struct kernel_config *config,
                                       const struct shape shape[2], double work,
                                       struct pairing *pairing)
{
    const double enough = 0.64 * (double)config->tuning.local_bytes; /* in all resident tiles */
    const int64_t items = pairing->items = max64(group_items(shape), group_items(shape + 1));
    const int64_t held[2] = {stages_of(shape).most_held, stages_of(shape + 1).most_held};
    const int64_t groups = min64(resident_groups(config, shape, held[0], items),
                                 resident_groups(config, shape + 1, held[1], items));
    struct price price = {work, work, .registers = register_limit(config, groups, items)};
    pairing->cells = max64(tile_cells(shape), tile_cells(shape + 1));
    if (bytes_for(config, pairing->cells, items, 0) > config->tuning.local_bytes)
        price.total = INFINITY;
    for (int i = 0; i < 2; i++) {
        const double bytes = (double)(shape[i].width * shape[i].length * tile_cell_bytes(config));
        price.total += price_residence(config, shape + i, held[i], groups) +
                       0.1 * (1 - (double)group_items(shape + i) /
                                      (double)round_up(items, config->tuning.wavefront)) +
                       0.4 * fmax(0, 1 - (double)groups * bytes / enough) +
                       0.04 * fmax(0, enough / 4 / bytes - 1) +
                       0.01 * (double)max64(0, held[i] - config->tuning.elements) +
                       0.2 / (double)max64(1, groups * groups);
    }
    return price;
}
