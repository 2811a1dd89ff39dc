/* The tile of a CPU, and the fast ways between it and memory. A tile is a few bands of LANES lines,
 * with a line in each vector lane and the real parts apart from the imaginary parts. */
#define MOST_LINES (MOST_BANDS * LANES)
#define CACHE_LINE (64 / (int)sizeof(cplx)) /* in elements */
#define SHORT_LINE 512 /* up to this length, a band prefetches the whole of the next */
#define AHEAD 12       /* rows of a band that are prefetched; many more would evict each other */

/* The elements in one vector, when their parts are interleaved. */
#if LANES == 4
#define RUN 2
#elif LANES == 8
#define RUN 4
#else
#define RUN 8
#endif

/* Unless told, LLVM splits 512-bit vectors in two, and then runs out of registers. */
#define OUTLINED static __attribute__((noinline, min_vector_width(512)))

#if defined __x86_64__ || defined __aarch64__
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address), 0, 2)
#else
#define PREFETCH(address) (void)0
#endif

typedef __local value *band;
typedef VECTOR_OF(long, LANES) integers;
#if DOUBLE
typedef VECTOR_OF(double, RUN) half_lanes;
#define CONVERT_LANES VECTOR_OF(convert_double, LANES)
#else
typedef VECTOR_OF(float, RUN) half_lanes;
#define CONVERT_LANES VECTOR_OF(convert_float, LANES)
#endif

/* In memory, vectors need not be aligned. */
typedef lanes loose_lanes __attribute__((aligned(4)));
typedef half_lanes loose_half __attribute__((aligned(4)));

/* A number for each line of a tile. */
union per_line {
    integer of[MOST_LINES];
    integers band[MOST_BANDS];
};

/* What is left to prefetch of the next tile: runs of so many bytes, `step` apart. */
struct lookahead {
    __global char *run;
    long step;
    int runs, bytes, done; /* bytes of the first run */
};

/* A little of this between the butterflies keeps the memory busy while they run. */
INLINE void prefetch_further(struct lookahead *next, int cells)
{
    struct lookahead rest = *next;
    for (int bytes = cells * sizeof(value); bytes > 0 && rest.runs > 0;) {
        const int end = min(rest.bytes, rest.done + bytes);
        for (bytes -= end - rest.done; rest.done < end; rest.done += CACHE_LINE * sizeof(cplx))
            PREFETCH(rest.run + rest.done);
        if (rest.done < rest.bytes) break;
        rest.done = 0;
        rest.run += rest.step;
        rest.runs--;
    }
    *next = rest;
}

/* The last tile may have fewer lines than its bands could hold. Element t is loaded into cell[t] of
 * its band, and stored from cell t. A band has one cell to spare. Until the pass looks at single
 * lines, line[w] is only filled in where a run of the fastest loop begins. */
struct tile {
    int lines, length, pitch;
    band bands;
    __local ushort *cell;
    struct lookahead next;
    struct line line[MOST_LINES];
};

INLINE band band_of(const struct tile *tile, int w)
{
    return tile->bands + (uint)w / LANES * tile->pitch;
}

INLINE cplx get_lane(const struct tile *tile, int w, int cell)
{
    __local const real *parts = (__local real *)(band_of(tile, w) + cell) + (uint)w % LANES;
    return (cplx)(parts[0], parts[LANES]);
}

INLINE void set_lane(const struct tile *tile, int w, int cell, cplx z)
{
    __local real *parts = (__local real *)(band_of(tile, w) + cell) + (uint)w % LANES;
    parts[0] = z.x;
    parts[LANES] = z.y;
}

INLINE value unzip(lanes low, lanes high)
{
    return (value){(lanes)(low.even, high.even), (lanes)(low.odd, high.odd)};
}

INLINE lanes zip(half_lanes re, half_lanes im)
{
    lanes mixed;
    mixed.even = re;
    mixed.odd = im;
    return mixed;
}

/* Each round rotates the bits of (row, lane) by one place, until the two have changed places. */
INLINE void transpose(lanes row[LANES])
{
    UNROLLED (round, LANES == 4 ? 2 : LANES == 8 ? 3 : 4) {
        value pair[LANES / 2];
        UNROLLED (i, LANES / 2)
            pair[i] = unzip(row[2 * i], row[2 * i + 1]);
        UNROLLED (i, LANES / 2) {
            row[i] = pair[i].re;
            row[i + LANES / 2] = pair[i].im;
        }
    }
}

/* ---- Runs of neighbouring elements in memory, as in element.cl ---- */

struct medium {
    __global char *imag;
    long format;
    int element_bytes; /* in one plane */
};

INLINE struct medium medium_of(long format, __global char *imag)
{
    const int bytes = format == FORMAT_COMPLEX       ? sizeof(cplx)
                      : format == FORMAT_NARROW      ? sizeof(float2)
                      : format == FORMAT_NARROW_REAL ? sizeof(float)
                      : format == FORMAT_BYTE        ? 1
                                                     : sizeof(real);
    return (struct medium){imag, format, bytes};
}

INLINE bool has_runs(long format)
{
    return format == FORMAT_COMPLEX || format == FORMAT_PLANAR || format == FORMAT_REAL ||
           (format == FORMAT_NARROW && DOUBLE);
}

#define PLACE_IN(plane) ((plane) + address * medium.element_bytes)
#define HALF_IN(plane) (*(__global loose_half *)PLACE_IN(plane))

INLINE void prefetch_at(struct medium medium, __global char *buffer, integer address)
{
    PREFETCH(PLACE_IN(buffer));
    if (medium.format == FORMAT_PLANAR) PREFETCH(PLACE_IN(medium.imag));
}

INLINE lanes read_run(struct medium medium, __global char *buffer, integer address)
{
    if (medium.format == FORMAT_COMPLEX) return *(__global loose_lanes *)PLACE_IN(buffer);
#if DOUBLE
    if (medium.format == FORMAT_NARROW)
        return CONVERT_LANES(VECTOR_OF(as_float, LANES)(HALF_IN(buffer)));
#endif
    return zip(HALF_IN(buffer), medium.format == FORMAT_PLANAR ? HALF_IN(medium.imag) : 0);
}

INLINE void write_run(struct medium medium, __global char *buffer, integer address, lanes run)
{
    if (medium.format == FORMAT_COMPLEX) {
        *(__global loose_lanes *)PLACE_IN(buffer) = run;
#if DOUBLE
    } else if (medium.format == FORMAT_NARROW) {
        HALF_IN(buffer) = VECTOR_OF(as_double, RUN)(VECTOR_OF(convert_float, LANES)(run));
#endif
    } else {
        HALF_IN(buffer) = run.even;
        if (medium.format == FORMAT_PLANAR) HALF_IN(medium.imag) = run.odd;
    }
}

/* ---- Stretches ---- */

/* A dropped element loads as 0, and is not stored. A zeroed one is stored as 0. */
enum fate { FATE_DROPPED, FATE_KEPT, FATE_ZEROED };

/* Elements `first` to `end` of all lines, where each line's share a fate, and are evenly spaced in
 * one buffer. Those that are dropped have no buffer, and a start and a step of 0. */
struct stretch {
    struct medium medium;
    int first, end;
    __global char *buffer[MOST_LINES];
    union per_line start, step;
    uchar fate[MOST_LINES];
};

INLINE bool is_kept(const struct tile *tile, const struct stretch *stretch, int w)
{
    return w < tile->lines && stretch->fate[w] != FATE_DROPPED;
}

INLINE bool is_band_dropped(const struct tile *tile, const struct stretch *stretch, int w)
{
    for (int i = w; i < w + LANES; i++)
        if (is_kept(tile, stretch, i)) return false;
    return true;
}

/* How many whole bands from line w on are neighbours in memory, element by element. */
INLINE int bands_abreast(const struct tile *tile, const struct stretch *stretch, int w)
{
    int end = w;
    for (; end + LANES <= tile->lines; end += LANES) {
        integer misfit = 0;
        for (int i = end; i < end + LANES; i++)
            misfit |= ((size_t)stretch->buffer[i] ^ (size_t)stretch->buffer[w]) |
                      ((stretch->start.of[i] - i) ^ (stretch->start.of[w] - w)) |
                      (stretch->step.of[i] ^ stretch->step.of[w]);
        if (misfit) break;
    }
    return (end - w) / LANES;
}

INLINE bool lies_along(const struct tile *tile, const struct stretch *stretch, int w)
{
    for (int i = w; i < w + LANES; i++)
        if (i == tile->lines || stretch->step.of[i] != 1) return false;
    return true;
}

/* Moves bands that lie abreast row by row, so that the runs in memory are long. */
INLINE void move_across(const struct tile *tile, const struct stretch *stretch, int w, int bands,
                        long format, bool storing)
{
    const struct medium medium = medium_of(format, stretch->medium.imag);
    const integer step = stretch->step.of[w];
    const int pitch = tile->pitch, end = stretch->end, rows_ahead = max(2, AHEAD / bands);
    const band cells = band_of(tile, w);
    __global char *buffer = stretch->buffer[w];
    integer row = stretch->start.of[w];
    for (int t = stretch->first; t < end; t++, row += step) {
        band cell = cells + (storing ? t : tile->cell[t]);
        const integer ahead =
            t + rows_ahead < end ? rows_ahead * step : tile->lines; /* next tile */
        for (integer at = row; at < row + bands * LANES; at += LANES, cell += pitch) {
            UNROLLED (i, LANES / CACHE_LINE)
                prefetch_at(medium, buffer, at + ahead + i * CACHE_LINE);
            if (storing) {
                const value v = *cell;
                write_run(medium, buffer, at, zip(v.re.lo, v.im.lo));
                write_run(medium, buffer, at + RUN, zip(v.re.hi, v.im.hi));
            } else {
                *cell = unzip(read_run(medium, buffer, at), read_run(medium, buffer, at + RUN));
            }
        }
    }
}

/* Moves a band whose lines are contiguous, a run of each at a time: transposed, those are the real
 * and the imaginary parts of RUN cells. Returns the first element that is left. */
INLINE int move_along(const struct tile *tile, const struct stretch *stretch, int w, long format,
                      bool storing)
{
    const struct medium medium = medium_of(format, stretch->medium.imag);
    const int first = stretch->first, end = stretch->end;
    const band cells = band_of(tile, w);
    __local const ushort *cell = tile->cell;
    __global char *buffer[LANES];
    integer origin[LANES];
    UNROLLED (i, LANES) {
        buffer[i] = stretch->buffer[w + i];
        origin[i] = stretch->start.of[w + i] - first;
    }
    const integer ahead =
        end - first <= SHORT_LINE ? LANES * (origin[1] - origin[0]) : AHEAD / 2 * CACHE_LINE;
    const bool prefetches = storing || tile->next.runs == 0;
    int t = first;
    for (; t + RUN <= end; t += RUN) {
        lanes row[LANES];
        UNROLLED (i, LANES)
            if (prefetches && t % CACHE_LINE < RUN)
                prefetch_at(medium, buffer[i], origin[i] + t + ahead);
        UNROLLED (i, LANES)
            row[i] = storing ? ((__local lanes *)(cells + t))[i]
                             : read_run(medium, buffer[i], origin[i] + t);
        transpose(row);
        UNROLLED (i, LANES) {
            if (storing)
                write_run(medium, buffer[i], origin[i] + t, row[i]);
            else
                ((__local lanes *)(cells + cell[t + i / 2]))[i % 2] = row[i];
        }
    }
    return t;
}

/* Moves the lines from `first_line` to `end_line` from element t on, however they lie. */
INLINE void move_singly(const struct tile *tile, const struct stretch *stretch, int first_line,
                        int end_line, int t, long format, bool storing)
{
    const struct medium medium = medium_of(format, stretch->medium.imag);
    const int rows_ahead = max(2, AHEAD * LANES / max(LANES, end_line - first_line));
    for (; t < stretch->end; t++) {
        const int cell = storing ? t : tile->cell[t], row = t - stretch->first;
        for (int w = first_line; w < end_line; w++) {
            __global char *buffer = stretch->buffer[w];
            const integer step = stretch->step.of[w], at = stretch->start.of[w] + row * step;
            if (stretch->fate[w] == FATE_DROPPED) {
                if (!storing) set_lane(tile, w, cell, 0);
                continue;
            }
            prefetch_at(medium, buffer, at + rows_ahead * step);
            if (storing)
                write_element(buffer, medium.imag, at, format, get_lane(tile, w, cell));
            else
                set_lane(tile, w, cell, read_element(buffer, medium.imag, at, format));
        }
    }
}

/* Bands that fit neither fast way move together, as their elements may still share cache lines. */
INLINE void move_stretch(const struct tile *tile, const struct stretch *stretch, long format,
                         bool storing)
{
    const bool runs = has_runs(format);
    for (int w = 0, end; w < tile->lines; w = end) {
        const int bands = runs ? bands_abreast(tile, stretch, w) : 0;
        int t = stretch->first;
        end = w + max(1, bands) * LANES;
        if (is_band_dropped(tile, stretch, w)) {
            for (; t < stretch->end && !storing; t++)
                band_of(tile, w)[tile->cell[t]] = value_of(0);
            continue;
        }
        if (bands > 0) {
            move_across(tile, stretch, w, bands, format, storing);
            continue;
        }
        if (runs && lies_along(tile, stretch, w))
            t = move_along(tile, stretch, w, format, storing);
        else
            while (end < tile->lines && !is_band_dropped(tile, stretch, end) &&
                   !(runs && (bands_abreast(tile, stretch, end) || lies_along(tile, stretch, end))))
                end += LANES;
        move_singly(tile, stretch, w, min(end, tile->lines), t, format, storing);
    }
}

/* Formats are told apart outside the loops only for the one that matters most. */
INLINE void move_any_stretch(const struct tile *tile, const struct stretch *stretch, bool storing)
{
    if (stretch->medium.format == FORMAT_COMPLEX)
        move_stretch(tile, stretch, FORMAT_COMPLEX, storing);
    else
        move_stretch(tile, stretch, stretch->medium.format, storing);
}

OUTLINED void load_stretch(const struct tile *tile, const struct stretch *stretch)
{
    move_any_stretch(tile, stretch, false);
}

OUTLINED void store_stretch(const struct tile *tile, const struct stretch *stretch)
{
    move_any_stretch(tile, stretch, true);
}
