/* The arithmetic on the bands of a CPU's tile. The stages are those of gpu/stages.cl, but in place,
 * so that lines twice as long fit the cache. For that, elements are loaded into the cells that have
 * their digits in reverse. */
#define MOST_BLOCK 128 /* cells that are twiddled and transformed together, in L1 */

/* Stage s joins radix[s] transforms of span[s] cells each. */
struct stages {
    int count, radix[MAX_STAGES], span[MAX_STAGES + 1];
    int block; /* a span near the square root of the length; a copy has none, and any will do */
    bool twiddled;
};

INLINE struct stages stages_of(__constant struct nest *nest)
{
    const long radices[MAX_STAGES] = SHAPE_RADICES(SHAPE);
    struct stages stages = {
        .span = {1}, .block = sqrt((float)SHAPE(length)), .twiddled = SHAPE(twiddled)};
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

INLINE value gather(__global const cplx *table, integers at)
{
    lanes pairs[2];
    UNROLLED (w, LANES)
        ((cplx *)pairs)[w] = table[((integer *)&at)[w]];
    return unzip(pairs[0], pairs[1]);
}

/* root_of_unity in each lane. */
OUTLINED value roots_of_unity(__global const cplx *table, int bits, integers k)
{
    const long size = 1 << TWIDDLE_BITS;
    const int high = max(bits - TWIDDLE_BITS, 0), low = max(high - TWIDDLE_BITS, 0);
    const value coarse = gather(table, (k >> high) & (size - 1));
    const value fine = gather(table + size, (k & ((1L << high) - 1)) >> low);
    const lanes angle = CONVERT_LANES(k & ((1L << low) - 1)) * table[2 * size].x;
    const value rest = {SERIES(angle, angle * angle)};
    return plus(coarse, times(coarse, plus(plus(fine, rest), times(fine, rest))));
}

#define DEFINE_STAGE(radix, on_cpu, method, a, b, points)                                        \
    OUTLINED void wefft_stage##radix(band cells, band end, int span, __global const cplx *roots) \
    {                                                                                            \
        for (; cells < end; cells += radix * span)                                               \
            for (long k = 0; k < span; k++) {                                                    \
                value v[radix];                                                                  \
                UNROLLED (r, radix)                                                              \
                    v[r] = cells[k + r * (long)span];                                            \
                if (k > 0)                                                                       \
                    UNROLLED (r, radix - 1)                                                      \
                        v[r + 1] = times(v[r + 1], value_of(roots[(r + 1L) * span + k]));        \
                wefft_dft##radix(v);                                                             \
                UNROLLED (r, radix)                                                              \
                    cells[k + r * (long)span] = v[r];                                            \
            }                                                                                    \
    }
RADICES(DEFINE_STAGE)

/* ODD_PRIME with loops, for the primes that would take too long to build unrolled. A few outputs
 * share each load of the inputs. Those past the middle only repeat earlier ones. */
OUTLINED void prime_stage(band cells, band end, int span, __global const cplx *roots, int radix,
                          __constant real (*table)[2])
{
    enum { LARGEST = 31, TOGETHER = 3 };
    const int pairs = radix / 2;
    cplx circle[LARGEST];
    for (int m = 0; m < radix; m++)
        circle[m] = constant_root(table, radix, m);
    for (; cells < end; cells += radix * span)
        for (long k = 0; k < span; k++) {
            const band v = cells + k;
            const value first = v[0];
            value total = first, sum[LARGEST / 2], difference[LARGEST / 2];
            for (long j = 0; j < pairs; j++) {
                const long near = (j + 1) * span, far = (radix - 1 - j) * span;
                value a = v[near], b = v[far];
                if (k > 0) {
                    a = times(a, value_of(roots[near + k]));
                    b = times(b, value_of(roots[far + k]));
                }
                sum[j] = plus(a, b);
                difference[j] = times_minus_i(minus(a, b));
                total = plus(total, sum[j]);
            }
            v[0] = total;
            for (uint out = 1; out <= pairs; out += TOGETHER) {
                value even[TOGETHER], odd[TOGETHER];
                uint m[TOGETHER] = {0};
                UNROLLED (i, TOGETHER) {
                    even[i] = first;
                    odd[i] = value_of(0);
                }
                for (int j = 0; j < pairs; j++)
                    UNROLLED (i, TOGETHER) {
                        m[i] = min(m[i] + out + i, m[i] + out + i - radix);
                        even[i] = plus_scaled(even[i], circle[m[i]].x, sum[j]);
                        odd[i] = plus_scaled(odd[i], circle[m[i]].y, difference[j]);
                    }
                UNROLLED (i, TOGETHER) {
                    v[(out + i) * span] = minus(even[i], odd[i]);
                    v[(radix - out - i) * span] = plus(even[i], odd[i]);
                }
            }
        }
}

/* A stage that is never called is never compiled. */
#define STAGE_0(radix, ...)
#define STAGE_1(radix, ...) wefft_stage##radix(__VA_ARGS__)
#define STAGE_2(radix, ...) prime_stage(__VA_ARGS__, radix, wefft_roots##radix)
#define CALL_STAGE(radix, on_cpu, method, a, b, points) \
    case radix: STAGE_##on_cpu(radix, cells, cells + size, stages->span[s], roots); break;

INLINE void run_stage(const struct stages *stages, int s, __global const cplx *roots, band cells,
                      int size)
{
    switch (stages->radix[s]) {
        RADICES(CALL_STAGE)
    }
}

/* Runs every stage whose inputs are complete once the block that ends at cell `end` is. That walks
 * the transform depth first, and so suits every level of the cache. */
INLINE void finish_block(const struct stages *stages, __global const cplx *roots, band cells,
                         int end)
{
    for (int s = 0; s < stages->count; s++) {
        const int size = max(stages->block, stages->span[s + 1]);
        if (size > stages->block && end % size != 0) return;
        run_stage(stages, s, roots, cells + end - size, size);
    }
}

/* The twiddle of a cell is that of its block's first cell, times a ratio that all blocks share. */
INLINE void transform_band(__constant struct nest *nest, const struct kernel_args *args,
                           __global const cplx *roots, __global const cplx *twiddles,
                           const struct stages *stages, band cells, integers row, integers column,
                           struct lookahead *next)
{
    const int length = SHAPE(length), block = stages->block, bits = nest->twiddle_bits;
    const integers origin = row * column, step = row * nest->form[FORM_COLUMN].line;
    value ratios[MOST_BLOCK];
    for (int i = 1; i < block && stages->twiddled; i++)
        ratios[i] = roots_of_unity(twiddles, bits, step * (integer)element_in(stages, i));

    for (int first = 0; first < length; first += block) {
        const int end = min(first + block, length);
        for (int i = first; i < end && args->conjugator != 1; i++)
            cells[i] = on_entry(args, cells[i]);
        if (stages->twiddled) {
            const value root =
                roots_of_unity(twiddles, bits, origin + step * (integer)element_in(stages, first));
            cells[first] = times(cells[first], root);
            for (int i = first + 1; i < end; i++)
                cells[i] = times(cells[i], times(root, ratios[i - first]));
        }
        prefetch_further(next, end - first);
        finish_block(stages, roots, cells, end);
    }
}

/* Lines of one butterfly gain nothing from blocks. Their bands take each step together, which hides
 * the latency of the roots. */
INLINE void transform_short_bands(__constant struct nest *nest, const struct kernel_args *args,
                                  __global const cplx *roots, __global const cplx *twiddles,
                                  const struct stages *stages, const struct tile *tile,
                                  const integers *rows, const integers *columns)
{
    const int bands = (tile->lines + LANES - 1) / LANES, pitch = tile->pitch, length = tile->length;
    const int bits = nest->twiddle_bits;
    for (int t = 0; t < length; t++) {
        const integer along = ALONG(FORM_COLUMN, t);
        const band cells = tile->bands + t;
        for (int b = 0; b < bands && args->conjugator != 1; b++)
            cells[b * pitch] = on_entry(args, cells[b * pitch]);
        for (int b = 0; b < bands && stages->twiddled; b++) {
            const integers k = rows[b] * (columns[b] + along);
            if (any(k != 0))
                cells[b * pitch] = times(cells[b * pitch], roots_of_unity(twiddles, bits, k));
        }
    }
    for (int b = 0; b < bands; b++)
        run_stage(stages, 0, roots, tile->bands + b * pitch, length);
}
