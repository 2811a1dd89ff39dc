/* A pass on a CPU. One work-item takes a whole tile, as bands of LANES lines with a line in each
 * vector lane. It loads the tile, works on one band at a time while that is in the cache, and
 * stores the tile. Nothing here depends on the shape at build time, so one program serves every
 * pass.
 *
 * The stages are those of pass_gpu.cl, from one band into a spare one and back. */
#define MOST_BANDS 8

typedef __local value *band;

/* The lines of a tile. The last tile may have fewer than its bands could hold. */
struct tile {
    int lines;
    struct line line[MOST_BANDS * LANES];
    band bands[MOST_BANDS], spare;
};

INLINE __local real *lane_of(const struct tile *tile, int w, int t)
{
    return (__local real *)(tile->bands[w / LANES] + t) + w % LANES;
}

/* Visits element t of line w in the order of the memory on one side. */
#define EACH_ELEMENT(along, statement)                                         \
    for (int outer = 0; outer < (along ? tile->lines : length); outer++)       \
        for (int inner = 0; inner < (along ? length : tile->lines); inner++) { \
            const int w = along ? outer : inner, t = along ? inner : outer;    \
            __local real *lane = lane_of(tile, w, t);                          \
            statement;                                                         \
        }

static void load_tile(__constant struct nest *nest, const struct ports *ports, struct tile *tile)
{
    const int length = SHAPE(length);
    const bool along = SHAPE(load_along);
    if (tile->lines % LANES != 0) /* idle lanes must not hold slow subnormal numbers */
        for (int t = 0; t < length; t++)
            tile->bands[tile->lines / LANES][t] = value_of(0);
    EACH_ELEMENT(along, {
        const cplx z = load(nest, ports, &tile->line[w], t);
        lane[0] = z.x;
        lane[LANES] = z.y;
    })
}

static void store_tile(__constant struct nest *nest, const struct ports *ports,
                       const struct tile *tile)
{
    const int length = SHAPE(length);
    const bool along = SHAPE(store_along);
    EACH_ELEMENT(along, store(nest, ports, &tile->line[w], t, (cplx)(lane[0], lane[LANES])))
}

/* The twiddles at element t of a band's lines, or the ratios between elements that are t apart. */
static value band_roots(__constant struct nest *nest, __global const cplx *twiddles,
                        const struct line *lines, int count, int t, bool ratio)
{
    value roots = value_of(0);
    for (int w = 0; w < count; w++) {
        const struct line *line = &lines[w];
        const index column = AT(FORM_COLUMN, t) - (ratio ? line->base[FORM_COLUMN] : 0);
        const cplx root =
            root_of_unity(twiddles, nest->twiddle_bits, line->base[FORM_ROW] * column);
        ((real *)&roots)[w] = root.x;
        ((real *)&roots)[LANES + w] = root.y;
    }
    return roots;
}

static void twiddle_band(__constant struct nest *nest, __global const cplx *twiddles,
                         const struct line *lines, int count, band data, band ratios)
{
    const int length = SHAPE(length), stretch = (int)sqrt((float)length);
    for (int t = 0; t < stretch; t++)
        ratios[t] = band_roots(nest, twiddles, lines, count, t, true);
    for (int first = 0; first < length; first += stretch) {
        const value root = band_roots(nest, twiddles, lines, count, first, false);
        for (int t = 0; t < min(stretch, length - first); t++)
            data[first + t] = times(data[first + t], times(root, ratios[t]));
    }
}

#define RADICES(X) X(2) X(3) X(4) X(5) X(7) X(8) X(11) X(13) X(16)

#define DEFINE_STAGE(radix)                                                                      \
    static __attribute__((noinline)) void stage##radix(band from, band to, int length, int done, \
                                                       __global const cplx *roots)               \
    {                                                                                            \
        const int butterflies = length / radix;                                                  \
        for (int first = 0; first < butterflies; first += done)                                  \
            for (int k = 0; k < done; k++) {                                                     \
                value v[radix];                                                                  \
                UNROLLED (r, radix)                                                              \
                    v[r] = from[first + k + r * butterflies];                                    \
                if (k > 0)                                                                       \
                    UNROLLED (r, radix - 1)                                                      \
                        v[r + 1] = times(v[r + 1], value_of(roots[(r + 1) * done + k]));         \
                dft##radix(v);                                                                   \
                UNROLLED (r, radix)                                                              \
                    to[first * radix + k + r * done] = v[r];                                     \
            }                                                                                    \
    }
RADICES(DEFINE_STAGE)

#define CALL_STAGE(radix) \
    case radix: stage##radix(*data, *spare, SHAPE(length), done, roots); break;

static void transform_band(__constant struct nest *nest, __global const cplx *roots, band *data,
                           band *spare)
{
    const long radices[MAX_STAGES] = SHAPE_RADICES(SHAPE);
    for (int stage = 0, done = 1; stage < MAX_STAGES && radices[stage] > 1; stage++) {
        switch (radices[stage]) {
            RADICES(CALL_STAGE)
        }
        const band result = *spare;
        *spare = *data;
        *data = result;
        done *= radices[stage];
    }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void wefft_pass(PASS_PARAMETERS, band room)
{
    OPEN_PORTS(1);
    FILL_SLOTS

    const long first_line = get_group_id(0) * SHAPE(width);
    struct tile tile;
    tile.lines = min(SHAPE(width), nest->lines - first_line);
    for (int w = 0; w < tile.lines; w++)
        locate(nest, first_line + w, &tile.line[w]);
    const int bands = (tile.lines + LANES - 1) / LANES;
    for (int b = 0; b < bands; b++)
        tile.bands[b] = room + b * SHAPE(pitch);
    tile.spare = room + bands * SHAPE(pitch);

    load_tile(nest, &ports, &tile);
    for (int b = 0; b < bands && SHAPE(arithmetic); b++) {
        for (int t = 0; t < SHAPE(length) && conjugator != 1; t++)
            tile.bands[b][t] = on_entry(&ports, tile.bands[b][t]);
        if (SHAPE(twiddled))
            twiddle_band(nest, twiddles, &tile.line[b * LANES], min(LANES, tile.lines - b * LANES),
                         tile.bands[b], tile.spare);
        transform_band(nest, roots, &tile.bands[b], &tile.spare);
        for (int t = 0; t < SHAPE(length) && (scale.x != 1 || scale.y != 1); t++)
            tile.bands[b][t] = on_exit(&ports, tile.bands[b][t]);
    }
    store_tile(nest, &ports, &tile);
}
