/* On a CPU, one work-item takes a whole tile: it loads it, works on one band at a time while that
 * is in the cache, and stores it. Nothing here depends on the shape at build time. */

/* The fields of a nest for the load or for the store. */
#define ON_SIDE(name) (storing ? SHAPE(store_##name) : SHAPE(load_##name))
#define OP (storing ? &nest->store_op : &nest->load_op)
#define POSITION_FORM (storing ? FORM_STORE_POSITION : FORM_LOAD_POSITION)

/* ---- Lines ---- */

/* How many lines from w on differ only in the counter of the fastest loop. */
INLINE int lines_in_row(__constant struct nest *nest, const struct tile *tile, int w)
{
    return min(nest->first[0] + nest->count[0] - tile->line[w].counter[0], (long)tile->lines - w);
}

INLINE void next_line(__constant struct nest *nest, const struct line *line, struct line *next)
{
    *next = *line;
    next->counter[0]++;
    UNROLLED (form, FORM_COUNT)
        next->base[form] += nest->form[form].loop[0];
}

/* Short lines cost less to transform than to locate, so this locates one in each run of the fastest
 * loop. */
INLINE void locate_lines(__constant struct nest *nest, long first_line, struct tile *tile)
{
    for (int w = 0; w < tile->lines; w += lines_in_row(nest, tile, w))
        locate(nest, first_line + w, &tile->line[w]);
}

OUTLINED void locate_other_lines(__constant struct nest *nest, struct tile *tile)
{
    for (int w = 0, count; w < tile->lines; w += count) {
        count = lines_in_row(nest, tile, w);
        for (int i = w + 1; i < w + count; i++)
            next_line(nest, &tile->line[i - 1], &tile->line[i]);
    }
}

/* A form at the first element of each line, and 0 in idle lanes. */
OUTLINED void spread(__constant struct nest *nest, const struct tile *tile, int form,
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

/* Visits element t of line w in the order of the memory on one side. All lines must be located. */
#define EACH_ELEMENT(along, length, statement)                                 \
    for (int outer = 0; outer < (along ? tile->lines : length); outer++)       \
        for (int inner = 0; inner < (along ? length : tile->lines); inner++) { \
            const int w = along ? outer : inner, t = along ? inner : outer;    \
            const struct line *line = &tile->line[w];                          \
            statement;                                                         \
        }

/* They must not hold slow subnormal numbers. */
INLINE void clear_idle_lanes(const struct tile *tile)
{
    for (int t = 0; t < tile->pitch && tile->lines % LANES != 0; t++)
        band_of(tile, tile->lines)[t] = value_of(0);
}

/* ---- Arithmetic ---- */

OUTLINED void transform_tile(__constant struct nest *nest, const struct kernel_args *restrict args,
                             __global const cplx *roots, __global const cplx *twiddles,
                             const struct stages *restrict stages, struct tile *restrict tile)
{
    const bool scales = args->scale.x != 1 || args->scale.y != 1 || args->boost != 1;
    union per_line rows, columns;
    spread(nest, tile, FORM_ROW, &rows);
    spread(nest, tile, FORM_COLUMN, &columns);
    if (stages->count == 1)
        transform_short_bands(nest, args, roots, twiddles, stages, tile, rows.band, columns.band);
    for (int w = 0; w < tile->lines; w += LANES) {
        const band cells = band_of(tile, w);
        if (stages->count != 1)
            transform_band(nest, args, roots, twiddles, stages, cells, rows.band[w / LANES],
                           columns.band[w / LANES], &tile->next);
        for (band cell = cells, end = cells + tile->length; cell < end && scales; cell++)
            *cell = on_exit(args, *cell);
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
    tile->cell[tile->length] = tile->length;
}
