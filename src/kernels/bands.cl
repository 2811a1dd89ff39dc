/* The tile of a CPU, and the fast ways between it and memory. A tile is a few bands of LANES lines,
 * with a line in each vector lane and the real parts apart from the imaginary parts. */
#if VECTORS
#define MOST_LINES (MOST_BANDS * LANES)
#define PER_VECTOR (LANES / 2) /* interleaved elements */
#define AHEAD 3072             /* bytes of a tile that are prefetched */

/* Unless told, LLVM splits 512-bit vectors in two, and then runs out of registers. */
#define OUTLINED static __attribute__((noinline, min_vector_width(512)))

#if defined __x86_64__ || defined __aarch64__
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address), 0, 2)
#else
#define PREFETCH(address)
#endif

typedef __local value *band;
typedef lanes loose_lanes __attribute__((aligned(sizeof(real))));

/* The last tile may have fewer lines than its bands could hold. Element t is loaded into cell[t] of
 * its band, and stored from cell t. */
struct tile {
    int lines, length, pitch;
    band bands;
    __local ushort *cell;
    struct line line[MOST_LINES];
};

INLINE band band_of(const struct tile *tile, int w)
{
    return tile->bands + (uint)w / LANES * tile->pitch;
}

INLINE __local real *lane_of(const struct tile *tile, int w, int cell)
{
    return (__local real *)(band_of(tile, w) + cell) + (uint)w % LANES;
}

/* Elements `first` to `end` of all lines, where each line's are evenly spaced in one buffer. */
struct stretch {
    int first, end;
    __global cplx *start[MOST_LINES];
    long step[MOST_LINES];
};

/* How the lines of a band lie in memory. */
enum lie { LIE_ANYHOW, LIE_ACROSS, LIE_ALONG };

INLINE enum lie lie_of(const struct tile *tile, const struct stretch *stretch, int w)
{
    if (w + LANES > tile->lines) return LIE_ANYHOW;
    bool across = true, along = true;
    for (int i = w; i < w + LANES; i++) {
        across &= stretch->start[i] == stretch->start[w] + (i - w) &&
                  stretch->step[i] == stretch->step[w];
        along &= stretch->step[i] == 1;
    }
    return across ? LIE_ACROSS : along ? LIE_ALONG : LIE_ANYHOW;
}

INLINE value unzip(lanes low, lanes high)
{
    return (value){(lanes)(low.even, high.even), (lanes)(low.odd, high.odd)};
}

INLINE lanes zip(value v, bool high)
{
    lanes mixed;
    mixed.even = high ? v.re.hi : v.re.lo;
    mixed.odd = high ? v.im.hi : v.im.lo;
    return mixed;
}

/* Each round rotates the bits of (row, lane) by one place, until the two have changed places. */
INLINE void transpose(lanes row[LANES])
{
    UNROLLED (round, LANES == 8 ? 3 : 4) {
        value pair[LANES / 2];
        UNROLLED (i, LANES / 2)
            pair[i] = unzip(row[2 * i], row[2 * i + 1]);
        UNROLLED (i, LANES / 2) {
            row[i] = pair[i].re;
            row[i + LANES / 2] = pair[i].im;
        }
    }
}

INLINE __global loose_lanes *vector_at(__global cplx *address)
{
    return (__global loose_lanes *)address;
}

/* Moves the bands from line `first` to line `end` row by row, so that runs in memory are long. The
 * hardware cannot guess the next row, and far more rows in flight would evict each other. */
INLINE void move_across(const struct tile *tile, const struct stretch *stretch, int first, int end,
                        bool storing)
{
    const int ahead = max(2, AHEAD / 2 / (int)sizeof(cplx) / (end - first));
    const long step = stretch->step[first];
    const int pitch = tile->pitch, last = stretch->end;
    __local const ushort *cells = tile->cell;
    const band bands = band_of(tile, first);
    __global cplx *row = stretch->start[first];
    for (int t = stretch->first; t < last; t++, row += step) {
        band cell = bands + (storing ? t : cells[t]);
        for (__global cplx *at = row; at < row + (end - first); at += LANES, cell += pitch) {
            PREFETCH(at + ahead * step);
            PREFETCH(at + ahead * step + PER_VECTOR);
            if (storing) {
                const value v = *cell;
                vector_at(at)[0] = zip(v, false);
                vector_at(at)[1] = zip(v, true);
            } else {
                *cell = unzip(vector_at(at)[0], vector_at(at)[1]);
            }
        }
    }
}

/* Moves whole vectors of each line of a band, and returns the first element that is left. */
INLINE int move_along(const struct tile *tile, const struct stretch *stretch, int w, bool storing)
{
    const int ahead = AHEAD / sizeof(cplx) / LANES, first = stretch->first, end = stretch->end;
    const band cells = band_of(tile, w);
    int t = first;
    for (; t + PER_VECTOR <= end; t += PER_VECTOR) {
        lanes row[LANES];
        UNROLLED (i, LANES) {
            __global cplx *at = stretch->start[w + i] + (t - first);
            PREFETCH(at + ahead);
            row[i] = storing ? ((__local lanes *)(cells + t))[i] : *vector_at(at);
        }
        transpose(row);
        UNROLLED (i, LANES) {
            if (storing)
                *vector_at(stretch->start[w + i] + (t - first)) = row[i];
            else
                ((__local lanes *)(cells + tile->cell[t + i / 2]))[i % 2] = row[i];
        }
    }
    return t;
}

INLINE void move_singly(const struct tile *tile, const struct stretch *stretch, int first_line,
                        int t, bool storing)
{
    const int end_line = min(first_line + LANES, tile->lines);
    for (; t < stretch->end; t++)
        for (int w = first_line; w < end_line; w++) {
            __global cplx *at = stretch->start[w] + (t - stretch->first) * stretch->step[w];
            __local real *lane = lane_of(tile, w, storing ? t : tile->cell[t]);
            if (storing) {
                *at = (cplx)(lane[0], lane[LANES]);
            } else {
                lane[0] = at->x;
                lane[LANES] = at->y;
            }
        }
}

INLINE void move_stretch(const struct tile *tile, const struct stretch *stretch, bool storing)
{
    for (int w = 0, end = LANES; w < tile->lines; w = end, end += LANES) {
        const enum lie lie = lie_of(tile, stretch, w);
        if (lie == LIE_ACROSS) {
            while (lie_of(tile, stretch, end) == LIE_ACROSS &&
                   stretch->start[end] == stretch->start[w] + (end - w) &&
                   stretch->step[end] == stretch->step[w])
                end += LANES;
            move_across(tile, stretch, w, end, storing);
        } else {
            const int t = lie == LIE_ALONG ? move_along(tile, stretch, w, storing) : stretch->first;
            move_singly(tile, stretch, w, t, storing);
        }
    }
}

OUTLINED void load_stretch(const struct tile *tile, const struct stretch *stretch)
{
    move_stretch(tile, stretch, false);
}

OUTLINED void store_stretch(const struct tile *tile, const struct stretch *stretch)
{
    move_stretch(tile, stretch, true);
}
#endif
