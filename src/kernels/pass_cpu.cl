/* A pass on a CPU. One work-item takes a whole tile: it loads it, works on one band at a time while
 * that is in the cache, and stores it. Nothing here depends on the shape at build time, so one
 * program serves every pass.
 *
 * The stages are those of pass_gpu.cl, but in place, so that lines twice as long fit the cache. For
 * that, elements are loaded into the cells that have their digits in reverse. */
#define MOST_BLOCK 128 /* cells that are twiddled and transformed together, in L1 */

/* ---- Loading and storing ---- */

/* The fields of a nest for the load or for the store. */
#define ON_SIDE(name) (storing ? SHAPE(store_##name) : SHAPE(load_##name))
#define RIDER (storing ? &nest->store_rider : &nest->load_rider)
#define POSITION(t) (storing ? AT(FORM_STORE_POSITION, t) : AT(FORM_LOAD_POSITION, t))

/* Whether each element of the tile has a place of its own in memory. Then the tile can move by
 * stretches, and any factors can ride apart from that. */
INLINE bool is_plain(__constant struct nest *nest, const struct tile *tile, bool storing)
{
    const int last = tile->length - 1;
    const bool guarded = ON_SIDE(rides) & RIDE_GUARD;
    for (int w = 0; w < tile->lines && (SHAPE(ragged) || guarded); w++) {
        const struct line *line = &tile->line[w];
        if (!exists(nest, line, last) ||
            (guarded && max(POSITION(0), POSITION(last)) >= RIDER->limit))
            return false;
    }
    return !ON_SIDE(callback) && !(ON_SIDE(rides) & (RIDE_SPLIT | RIDE_JOIN));
}

/* Visits element t of line w in the order of the memory on one side. */
#define EACH_ELEMENT(along, statement)                                               \
    for (int outer = 0; outer < (along ? tile->lines : tile->length); outer++)       \
        for (int inner = 0; inner < (along ? tile->length : tile->lines); inner++) { \
            const int w = along ? outer : inner, t = along ? inner : outer;          \
            const struct line *line = &tile->line[w];                                \
            statement;                                                               \
        }

OUTLINED void ride_tile(__constant struct nest *nest, __global const cplx *roots,
                        const struct tile *tile, bool storing)
{
    const long rides = ON_SIDE(rides) & ~RIDE_GUARD;
    if (!rides) return;
    EACH_ELEMENT(false, {
        const int cell = storing ? t : tile->cell[t];
        set_lane(tile, w, cell, ride(RIDER, rides, roots, POSITION(t), get_lane(tile, w, cell)));
    })
}

OUTLINED void load_tile(__constant struct nest *nest, const struct ports *ports,
                        const struct tile *tile)
{
    const bool along = SHAPE(load_along);
    struct stretch all;
    all.medium = medium_of(SHAPE(load_format), ports->in_imag);
    if (tile->lines % LANES != 0) /* idle lanes must not hold slow subnormal numbers */
        for (int t = 0; t < tile->length; t++)
            band_of(tile, tile->lines)[t] = value_of(0);
    if (!is_plain(nest, tile, false)) {
        EACH_ELEMENT(along, {
            prefetch_at(all.medium, ports->in, AT(FORM_LOAD, t + AHEAD));
            set_lane(tile, w, tile->cell[t], load(nest, ports, line, t));
        })
        return;
    }
    all.first = 0;
    all.end = tile->length;
    for (int w = 0; w < tile->lines; w++) {
        all.buffer[w] = ports->in;
        all.start[w] = tile->line[w].base[FORM_LOAD];
        all.step[w] = nest->form[FORM_LOAD].line;
    }
    load_stretch(tile, &all);
    ride_tile(nest, ports->load_roots, tile, false);
}

/* The elements of a line, from t on, that go to one target. */
INLINE long same_target(__constant struct nest *nest, const struct line *line, int t)
{
    const long step = nest->form[FORM_SPLIT].line, divisor = nest->divisor;
    if (!SHAPE(scattered) || step == 0) return SHAPE(length);
    if (nest->cyclic || step < 0) return nest->cyclic && step % divisor == 0 ? SHAPE(length) : 1;
    return (divisor - 1 - AT(FORM_SPLIT, t) % divisor) / step + 1;
}

INLINE index destination(__constant struct nest *nest, const struct ports *ports,
                         const struct line *line, int t, __global char **buffer)
{
    *buffer = ports->out;
    return SHAPE(scattered) ? aim(nest, ports, line, t, buffer) : AT(FORM_STORE, t);
}

OUTLINED void store_tile(__constant struct nest *nest, const struct ports *ports,
                         const struct tile *tile)
{
    const bool along = SHAPE(store_along);
    struct stretch part;
    part.medium = medium_of(SHAPE(store_format), ports->out_imag);
    if (!is_plain(nest, tile, true)) {
        EACH_ELEMENT(along, {
            if (!SHAPE(scattered)) prefetch_at(part.medium, ports->out, AT(FORM_STORE, t + AHEAD));
            store(nest, ports, line, t, get_lane(tile, w, t));
        })
        return;
    }
    ride_tile(nest, ports->store_roots, tile, true);
    for (part.first = 0; part.first < tile->length; part.first = part.end) {
        long count = tile->length - part.first;
        for (int w = 0; w < tile->lines; w++)
            count = min(count, same_target(nest, &tile->line[w], part.first));
        part.end = part.first + count;
        for (int w = 0; w < tile->lines; w++) {
            const struct line *line = &tile->line[w];
            const index next =
                destination(nest, ports, line, part.first + (count > 1), &part.buffer[w]);
            part.start[w] = destination(nest, ports, line, part.first, &part.buffer[w]);
            part.step[w] = next - part.start[w];
        }
        store_stretch(tile, &part);
    }
}

/* ---- Arithmetic ---- */

/* Stage s joins radix[s] transforms of span[s] cells each. */
struct stages {
    int count, radix[MAX_STAGES], span[MAX_STAGES + 1];
    int block; /* a span near the square root of the length; a copy has none, and any will do */
};

INLINE struct stages stages_of(__constant struct nest *nest)
{
    const long radices[MAX_STAGES] = SHAPE_RADICES(SHAPE);
    struct stages stages = {.span = {1}, .block = sqrt((float)SHAPE(length))};
    for (int s = 0; s < MAX_STAGES && radices[s] > 1; stages.count = ++s) {
        stages.radix[s] = radices[s];
        const int span = stages.span[s + 1] = stages.span[s] * radices[s];
        if (s == 0 || (span <= MOST_BLOCK && span * span <= 4 * SHAPE(length))) stages.block = span;
    }
    return stages;
}

/* Fills tile->cell. The last stage's digit is the fastest in t, and the slowest among the cells. */
INLINE void reverse_digits(const struct stages *stages, const struct tile *tile)
{
    __local ushort *cell = tile->cell;
    for (int t = 0; t < (stages->count > 0 ? 1 : tile->length); t++)
        cell[t] = t;
    for (int s = stages->count - 1, known = 1; s >= 0; known *= stages->radix[s--])
        for (int t = known; t < known * stages->radix[s]; t++)
            cell[t] = cell[t - known] + stages->span[s];
}

/* The inverse of that. For a cell in a block, it is the sum of those of the block's first cell and
 * of the place within the block. */
INLINE int element_in(const struct stages *stages, uint cell)
{
    int t = 0;
    for (int s = 0; s < stages->count; cell /= stages->radix[s++])
        t = t * stages->radix[s] + cell % stages->radix[s];
    return t + cell;
}

/* The twiddles at element t of a band's lines, or the ratios between elements that are t apart. */
OUTLINED value band_roots(__constant struct nest *nest, __global const cplx *twiddles,
                          const struct line *lines, int count, int t, bool ratio)
{
    value roots = value_of(0);
    index known = -1;
    cplx root;
    for (int w = 0; w < count; w++) {
        const struct line *line = &lines[w];
        const index column = AT(FORM_COLUMN, t) - (ratio ? line->base[FORM_COLUMN] : 0);
        const index exponent = line->base[FORM_ROW] * column;
        if (exponent != known) root = root_of_unity(twiddles, nest->twiddle_bits, exponent);
        known = exponent;
        ((real *)&roots)[w] = root.x;
        ((real *)&roots)[LANES + w] = root.y;
    }
    return roots;
}

#define RADICES(X) X(2) X(3) X(4) X(5) X(7) X(8) X(11) X(13) X(16)

#define DEFINE_STAGE(radix)                                                                \
    OUTLINED void stage##radix(band cells, band end, int span, __global const cplx *roots) \
    {                                                                                      \
        for (; cells < end; cells += radix * span)                                         \
            for (long k = 0; k < span; k++) {                                              \
                value v[radix];                                                            \
                UNROLLED (r, radix)                                                        \
                    v[r] = cells[k + r * (long)span];                                      \
                if (k > 0)                                                                 \
                    UNROLLED (r, radix - 1)                                                \
                        v[r + 1] = times(v[r + 1], value_of(roots[(r + 1L) * span + k]));  \
                dft##radix(v);                                                             \
                UNROLLED (r, radix)                                                        \
                    cells[k + r * (long)span] = v[r];                                      \
            }                                                                              \
    }
RADICES(DEFINE_STAGE)

#define CALL_STAGE(radix) \
    case radix: stage##radix(cells + end - size, cells + end, stages->span[s], roots); break;

/* Runs every stage whose inputs are complete once the block that ends at cell `end` is. That walks
 * the transform depth first, and so suits every level of the cache. */
INLINE void finish_block(const struct stages *stages, __global const cplx *roots, band cells,
                         int end)
{
    for (int s = 0; s < stages->count; s++) {
        const int size = max(stages->block, stages->span[s + 1]);
        if (size > stages->block && end % size != 0) return;
        switch (stages->radix[s]) {
            RADICES(CALL_STAGE)
        }
    }
}

OUTLINED void transform_band(__constant struct nest *nest, const struct ports *ports,
                             __global const cplx *roots, __global const cplx *twiddles,
                             const struct stages *stages, const struct tile *tile, int w)
{
    const band cells = band_of(tile, w);
    const struct line *lines = &tile->line[w];
    const int count = min(LANES, tile->lines - w), length = tile->length, block = stages->block;
    value ratios[MOST_BLOCK];
    for (int i = 0; i < block && SHAPE(twiddled); i++)
        ratios[i] = band_roots(nest, twiddles, lines, count, element_in(stages, i), true);

    for (int first = 0; first < length; first += block) {
        const int end = min(first + block, length);
        for (int i = first; i < end && ports->conjugator != 1; i++)
            cells[i] = on_entry(ports, cells[i]);
        if (SHAPE(twiddled)) {
            const value root =
                band_roots(nest, twiddles, lines, count, element_in(stages, first), false);
            for (int i = first; i < end; i++)
                cells[i] = times(cells[i], times(root, ratios[i - first]));
        }
        finish_block(stages, roots, cells, end);
    }
    for (int t = 0; t < length && (ports->scale.x != 1 || ports->scale.y != 1); t++)
        cells[t] = on_exit(ports, cells[t]);
}

/* Most lines are one turn of the fastest loop after the last, which needs no division. */
INLINE void locate_lines(__constant struct nest *nest, long number, struct tile *tile)
{
    for (struct line *line = tile->line; line < tile->line + tile->lines; line++, number++) {
        if (line == tile->line || line[-1].counter[0] + 1 == nest->first[0] + nest->count[0]) {
            locate(nest, number, line);
            continue;
        }
        *line = line[-1];
        line->counter[0]++;
        UNROLLED (form, FORM_COUNT)
            line->base[form] += nest->form[form].loop[0];
    }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void wefft_pass(PASS_PARAMETERS, band room)
{
    OPEN_PORTS(1);
    FILL_SLOTS

    const long first_line = get_group_id(0) * SHAPE(width);
    const struct stages stages = stages_of(nest);
    struct tile tile;
    tile.lines = min(SHAPE(width), nest->lines - first_line);
    tile.length = SHAPE(length);
    tile.pitch = SHAPE(pitch);
    tile.bands = room;
    tile.cell = (__local ushort *)band_of(&tile, SHAPE(width));
    locate_lines(nest, first_line, &tile);
    reverse_digits(&stages, &tile);

    load_tile(nest, &ports, &tile);
    for (int w = 0; w < tile.lines && SHAPE(arithmetic); w += LANES)
        transform_band(nest, &ports, roots, twiddles, &stages, &tile, w);
    store_tile(nest, &ports, &tile);
}
