/* Folds the partial sums and maxima of many work-groups into those of a few work-items, always in
 * the same order. Each row has `sums` sums, and then maxima. */
__kernel void wefft_reduce(__global const real *partials, long rows, int sums, int columns,
                           __global real *folded, long folded_rows)
{
    const long place = get_global_id(0), row = place / columns;
    const int column = place % columns;
    if (row >= folded_rows) return;
    real total = partials[place];
    for (long next = row + folded_rows; next < rows; next += folded_rows) {
        const real x = partials[next * columns + column];
        total = column < sums ? total + x : larger_or_nan(total, x);
    }
    folded[place] = total;
}
