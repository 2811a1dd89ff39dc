/* On a CPU, one work-item takes a whole tile: it loads it, works on one band at a time while that
 * is in the cache, and stores it. Nothing here depends on the shape at build time. */

/* ---- Lines ---- */

/* How many lines from w on differ only in the counter of the fastest loop. */
INLINE int lines_in_row(__constant struct nest *nest, const struct tile *tile, int w)
{
    return min(nest->first[0] + nest->count[0] - tile->line[w].counter[0], (long)tile->lines - w);
}

/* Short lines cost less to transform than to locate, so most passes locate one in each run of the
 * fastest loop. */
INLINE void locate_lines(__constant struct nest *nest, long first_line, struct tile *tile)
{
    const bool all = SHAPE(ragged) || SHAPE(scattered) || SHAPE(load_ops) || SHAPE(store_ops) ||
                     SHAPE(load_callback) || SHAPE(store_callback) || SHAPE(inputs);
    for (int w = 0, count; w < tile->lines; w += count) {
        locate(nest, first_line + w, &tile->line[w]);
        count = lines_in_row(nest, tile, w);
        for (int i = 1; i < count && all; i++) {
            struct line *line = &tile->line[w + i];
            *line = tile->line[w];
            line->counter[0] += i;
            UNROLLED (form, FORM_COUNT)
                line->base[form] += i * nest->form[form].loop[0];
        }
    }
}

/* A form at the first element of each line, and 0 in idle lanes. */
INLINE void spread(__constant struct nest *nest, const struct tile *tile, int form,
                   union per_line *bases)
{
    const integer step = nest->form[form].loop[0];
    bases->band[(tile->lines - 1) / LANES] = 0;
    for (int w = 0, count; w < tile->lines; w += count) {
        const integer base = tile->line[w].base[form];
        count = lines_in_row(nest, tile, w);
        for (int i = 0; i < count; i++)
            bases->of[w + i] = base + i * step;
    }
}

/* ---- Loading and storing ---- */

/* The fields of a nest for the load or for the store. */
#define ON_SIDE(name) (storing ? SHAPE(store_##name) : SHAPE(load_##name))
#define OP (storing ? &nest->store_op : &nest->load_op)
#define POSITION(t) (storing ? AT(FORM_STORE_POSITION, t) : AT(FORM_LOAD_POSITION, t))

/* Whether each element of the tile has a place of its own in memory. Then the tile can move by
 * stretches, and any factors can be applied apart from that. */
INLINE bool is_plain(__constant struct nest *nest, const struct tile *tile, bool storing)
{
    const int last = tile->length - 1;
    const bool guarded = ON_SIDE(ops) & OP_GUARD;
    for (int w = 0; w < tile->lines && (SHAPE(ragged) || guarded); w++) {
        const struct line *line = &tile->line[w];
        if (!exists(nest, line, last) || (guarded && max(POSITION(0), POSITION(last)) >= OP->limit))
            return false;
    }
    return !ON_SIDE(callback) && !(ON_SIDE(ops) & (OP_SPLIT | OP_JOIN));
}

/* Visits element t of line w in the order of the memory on one side. */
#define EACH_ELEMENT(along, statement)                                               \
    for (int outer = 0; outer < (along ? tile->lines : tile->length); outer++)       \
        for (int inner = 0; inner < (along ? tile->length : tile->lines); inner++) { \
            const int w = along ? outer : inner, t = along ? inner : outer;          \
            const struct line *line = &tile->line[w];                                \
            statement;                                                               \
        }

OUTLINED void apply_ops_to_tile(__constant struct nest *nest, __global const cplx *roots,
                                const struct tile *tile, bool storing)
{
    const long ops = ON_SIDE(ops) & ~OP_GUARD;
    if (!ops) return;
    EACH_ELEMENT(false, {
        const int cell = storing ? t : tile->cell[t];
        set_lane(tile, w, cell, apply_ops(OP, ops, roots, POSITION(t), get_lane(tile, w, cell)));
    })
}

INLINE void span_tile(__constant struct nest *nest, const struct tile *tile, int form,
                      __global char *buffer, struct stretch *all)
{
    all->first = 0;
    all->end = tile->length;
    spread(nest, tile, form, &all->start);
    for (int w = 0; w < tile->lines; w++) {
        all->buffer[w] = buffer;
        all->step.of[w] = nest->form[form].line;
    }
}

/* They must not hold slow subnormal numbers. */
INLINE void clear_idle_lanes(const struct tile *tile)
{
    for (int t = 0; t < tile->length && tile->lines % LANES != 0; t++)
        band_of(tile, tile->lines)[t] = value_of(0);
}

OUTLINED void load_tile(__constant struct nest *nest, const struct ports *ports,
                        const struct tile *tile)
{
    const bool along = SHAPE(load_along);
    struct stretch all;
    all.medium = medium_of(SHAPE(load_format), ports->in_imag);
    clear_idle_lanes(tile);
    if (!is_plain(nest, tile, false)) {
        EACH_ELEMENT(along, {
            prefetch_at(all.medium, ports->in, AT(FORM_LOAD, t + AHEAD));
            set_lane(tile, w, tile->cell[t], load(nest, ports, line, t));
        })
        return;
    }
    span_tile(nest, tile, FORM_LOAD, ports->in, &all);
    load_stretch(tile, &all);
    apply_ops_to_tile(nest, ports->load_roots, tile, false);
}

/* The elements of a line, from t on, that go to one target. */
INLINE long same_target(__constant struct nest *nest, const struct line *line, int t)
{
    const long step = nest->form[FORM_SPLIT].line, divisor = nest->divisor;
    if (step == 0) return SHAPE(length);
    if (nest->cyclic || step < 0) return nest->cyclic && step % divisor == 0 ? SHAPE(length) : 1;
    return (divisor - 1 - AT(FORM_SPLIT, t) % divisor) / step + 1;
}

/* Finds how far from part->first on no line changes its target, and where the elements go. */
INLINE void aim_stretch(__constant struct nest *nest, const struct ports *ports,
                        const struct tile *tile, struct stretch *part)
{
    long count = tile->length - part->first;
    for (int w = 0; w < tile->lines; w++)
        count = min(count, same_target(nest, &tile->line[w], part->first));
    part->end = part->first + count;
    for (int w = 0; w < tile->lines; w++) {
        const struct line *line = &tile->line[w];
        const integer next = aim(nest, ports, line, part->first + (count > 1), &part->buffer[w]);
        part->start.of[w] = aim(nest, ports, line, part->first, &part->buffer[w]);
        part->step.of[w] = next - part->start.of[w];
    }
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
    apply_ops_to_tile(nest, ports->store_roots, tile, true);
    for (part.first = 0; part.first < tile->length; part.first = part.end) {
        if (SHAPE(scattered))
            aim_stretch(nest, ports, tile, &part);
        else
            span_tile(nest, tile, FORM_STORE, ports->out, &part);
        store_stretch(tile, &part);
    }
}

/* ---- Arithmetic ---- */

OUTLINED void transform_tile(__constant struct nest *nest, const struct ports *ports,
                             __global const cplx *roots, __global const cplx *twiddles,
                             const struct stages *stages, const struct tile *tile)
{
    const bool scales = ports->scale.x != 1 || ports->scale.y != 1 || ports->boost != 1;
    union per_line rows, columns;
    spread(nest, tile, FORM_ROW, &rows);
    spread(nest, tile, FORM_COLUMN, &columns);
    if (stages->count == 1)
        transform_short_bands(nest, ports, roots, twiddles, stages, tile, rows.band, columns.band);
    for (int w = 0; w < tile->lines; w += LANES) {
        const band cells = band_of(tile, w);
        if (stages->count != 1)
            transform_band(nest, ports, roots, twiddles, stages, cells, rows.band[w / LANES],
                           columns.band[w / LANES]);
        for (int t = 0; t < tile->length && scales; t++)
            cells[t] = on_exit(ports, cells[t]);
    }
}

/* The bands of so many fields start at `memory`, and the table of cells follows them. */
INLINE void open_tile(__constant struct nest *nest, const struct stages *stages, band memory,
                      int fields, struct tile *tile)
{
    tile->lines = min(SHAPE(width), nest->lines - (long)get_group_id(0) * SHAPE(width));
    tile->length = SHAPE(length);
    tile->pitch = SHAPE(pitch);
    tile->bands = memory;
    tile->cell = (__local ushort *)band_of(tile, fields * SHAPE(width));
    reverse_digits(stages, tile);
}
