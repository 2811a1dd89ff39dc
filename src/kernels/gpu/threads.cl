/* The tile of a GPU. A work-group takes `width` lines of each field, and `items` work-items share
 * each line. In a stage of radix R, butterfly j takes the elements j + r length/R. */
#define LENGTH shape_length
#define WIDTH shape_width
#define ITEMS shape_items
#define FIELDS LARGER(LARGER(shape_inputs, shape_outputs), 1)
#define TILE_LINES (FIELDS * WIDTH)
#define GROUP_ITEMS (TILE_LINES * ITEMS)

#define BUTTERFLIES(radix) (LENGTH / (radix))
#define ROUNDS(radix) ((BUTTERFLIES(radix) + ITEMS - 1) / ITEMS)
#define HELD(radix) ((radix) ? ROUNDS((radix) ? (radix) : 1) * (radix) : 0)
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define MOST_HELD                                                                      \
    LARGER(LARGER(LARGER(HELD(shape_radix0), HELD(shape_radix1)), HELD(shape_radix2)), \
           LARGER(LARGER(HELD(shape_radix3), HELD(shape_radix4)), HELD(shape_radix5)))
enum { REGISTERS = MOST_HELD, FIRST_HELD = HELD(shape_radix0) };

/* The number of a work-item's butterfly b, out of a stage's `count`; see ORDER_PLAIN. */
INLINE int butterfly_of(struct thread thread, int count, int b)
{
    const int plain = thread.item + b * ITEMS, lower = thread.item + b / 2 * ITEMS;
    if (thread.order == ORDER_MIRRORED)
        return b % 2 == 0 ? lower : lower ? count - lower : count / 2;
    if (thread.order == ORDER_INTERLEAVED) return plain & 1 ? count - 1 - (plain >> 1) : plain >> 1;
    return plain;
}

/* Runs over this work-item's butterflies j in a stage; the values of each start at v[b * radix]. */
#define EACH_BUTTERFLY(radix, ...)                                            \
    UNROLLED (b, ROUNDS(radix)) {                                             \
        const int j = butterfly_of(thread, BUTTERFLIES(radix), b);            \
        if (!thread.idle && ((b + 1) * ITEMS <= BUTTERFLIES(radix) ||         \
                             thread.item + b * ITEMS < BUTTERFLIES(radix))) { \
            __VA_ARGS__;                                                      \
        }                                                                     \
    }
#define EACH_VALUE(radix, ...) EACH_BUTTERFLY(radix, UNROLLED (r, radix) __VA_ARGS__)
#define VALUE(radix) v[b * (radix) + r]
#define TAKEN(radix) (j + r * BUTTERFLIES(radix))

#define IS_SPARE (GROUP_ITEMS < PAIR_ITEMS && get_local_id(0) >= GROUP_ITEMS)

INLINE struct thread locate_thread(natural group, bool along, bool idle)
{
    const uint field = FIELDS > 1 ? (uint)get_local_id(0) / (WIDTH * ITEMS) : 0;
    const uint id = get_local_id(0) - field * (WIDTH * ITEMS);
    const struct thread thread = {group,
                                  (int)field,
                                  (int)(along ? id / ITEMS : id % WIDTH),
                                  (int)(along ? id % ITEMS : id / WIDTH),
                                  ORDER_PLAIN,
                                  idle};
    return thread;
}

/* Its place in the last stage. */
INLINE struct thread placed_for_store(struct thread thread)
{
    thread = locate_thread(thread.group, shape_store_along, thread.idle);
    thread.order = shape_order;
    return thread;
}

/* The thread's line, or with `second` the other line of a two-for-one FFT. Returns whether there is
 * one. */
INLINE bool find_line(__constant struct nest *nest, struct thread thread, int second,
                      struct line *line)
{
    const natural taken = IS_TWO_FOR_ONE(shape_body) ? 2 * WIDTH : WIDTH;
    const natural lines = (natural)(shape_sectioned ? KNOWN(nest)->section : HEAD->lines);
    const natural tiles = (lines + taken - 1) / taken;
    const natural section = shape_sectioned ? thread.group / tiles : 0;
    const natural turn = thread.group - section * tiles;
    const natural place = shape_load != LOAD_PARTNERS_OPPOSITE ? turn
                          : turn % 2                           ? tiles - 1 - turn / 2
                                                               : turn / 2;
    const natural number =
        place * taken + (shape_adjacent ? 2 * thread.line + second : second * WIDTH + thread.line);
    locate(nest, thread.field * (natural)HEAD->lines + section * lines + number, line);
    return ((FIXED & FIXED_COUNTS && lines % taken == 0) || number < lines) &&
           (shape_ragged != RAGGED_ACROSS || line->base[FORM_EDGE] < (integer)KNOWN(nest)->edge);
}
