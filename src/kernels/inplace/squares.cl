/* Transposing squares in place. A work-group takes two tiles that trade places, or one on the
 * diagonal, and loads both before it stores either.
 *
 * The twiddle exponent at cell (y, x) of a tile is (R + r y)(C + c x) = R (C + c x) + r y C + r c x
 * y. So its root is the product of one for the column, one for the row and one from `roots`, a
 * table that serves all tiles.
 *
 * Build constants, from struct square_tile:
 *   SIDE    of a tile
 *   DEPTH   squares that a work-group takes at once, as their elements are neighbours
 *   ITEMS   in a work-group */
#define THREADS (ITEMS / DEPTH)
#define HELD (SIDE * SIDE / THREADS)
#define BURST (ITEMS == 1 ? 1 : HELD < 8 ? HELD : 8) /* loads from each tile under way at once */

#define BAND \
    8 /* rows of tiles that take turns, so that neighbours meet in the cache on both sides */

/* Runs over the cells (y, x) of both tiles in one burst of this work-item. */
#define EACH_CELL(statement)                                  \
    UNROLLED (k, 2)                                           \
        UNROLLED (b, BURST) {                                 \
            const uint cell = thread + (burst + b) * THREADS; \
            const int y = cell / SIDE, x = cell % SIDE;       \
            statement;                                        \
        }

/* The first row and the first column of tile k are corner[k] and corner[1 - k]. */
struct pair {
    int corner[2];
    int rows[2]; /* within the square; 0 for a tile that this work-item leaves alone */
    int columns[2];
};

/* Tile row I pairs up with the half of the tile columns that follow I, going round. */
INLINE struct pair find_pair(int side, uint tiles, natural number, bool real_square)
{
    const uint partners = tiles / 2 + 1, top = number / (BAND * partners) * BAND;
    const uint high = min((uint)BAND, tiles - top), within = number - (natural)top * partners;
    const uint row = top + within % high, distance = within / high;
    const bool taken = 2 * distance == tiles && row >= distance;
    struct pair pair = {{(int)(row * SIDE), (int)((row + distance) % tiles * SIDE)}};
    UNROLLED (k, 2) {
        const bool idle = taken || !real_square || (k == 1 && distance == 0);
        pair.rows[k] = idle ? 0 : side - pair.corner[k];
        pair.columns[k] = side - pair.corner[1 - k];
    }
    return pair;
}

INLINE struct line row_of(__constant struct nest *nest, const struct line *square, int row)
{
    struct line line;
    UNROLLED (form, FORM_COUNT)
        line.base[form] = square->base[form] + (integer)row * (integer)nest->squares.row[form];
    return line;
}

/* The root for row `i` of a tile, or for column `i` - SIDE. */
INLINE cplx edge_root(__constant struct nest *nest, __global const cplx *restrict twiddles,
                      const struct line *square, int row, int column, int i)
{
    const struct line top = row_of(nest, square, row), *line = &top;
    const natural factor = i < SIDE ? i * (natural)nest->squares.row[FORM_ROW] : top.base[FORM_ROW];
    return root_of_unity(twiddles, (int)nest->twiddle_bits,
                         factor * (natural)AT(FORM_COLUMN, column + max(0, i - SIDE)));
}

#define SQUARES_ARRAYS(X)                     \
    X(cplx, tile, [2][SIDE][SIDE + 1][DEPTH]) \
    X(cplx, edge, [2][2 * SIDE][DEPTH])       \
    ARG_ARRAYS(X, ITEMS)
LAY_OUT_LOCAL(SQUARES_ARRAYS)

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void wefft_squares(PASS_PARAMETERS)
{
    DECLARE_LOCAL(SQUARES_ARRAYS)
    OPEN_ARGS;
    AWAIT_PREDECESSOR

    const uint d = get_local_id(0) % DEPTH, thread = get_local_id(0) / DEPTH;
    const uint tiles =
        ((uint)nest->squares.side + SIDE - 1) / SIDE; /* a side has at most 27 bits */
    const natural pairs = (natural)tiles * (tiles / 2 + 1);
    const natural group = get_group_id(0), layers = (nest->lines + DEPTH - 1) / DEPTH;
    /* Work-groups that follow each other should touch memory that does. */
    const bool nested = nest->form[FORM_LOAD].line > 1;
    const natural number = (nested ? group % layers : group / pairs) * DEPTH + d;
    const struct pair pair =
        find_pair((int)nest->squares.side, tiles, nested ? group / layers : group % pairs,
                  number < (natural)nest->lines);
    struct line square;
    locate(nest, number, &square);

    for (int burst = 0; burst < HELD; burst += BURST) {
        cplx held[2][BURST];
        EACH_CELL({
            const struct line line = row_of(nest, &square, pair.corner[k] + y);
            const bool inside = y < pair.rows[k] && x < pair.columns[k];
            held[k][b] = inside ? load(nest, &args, &line, pair.corner[1 - k] + x) : CPLX(0, 0);
        })
        EACH_CELL(tile[k][y][x][d] = held[k][b])
    }
    for (uint i = thread; SHAPE(twiddled) && i < 4 * SIDE; i += THREADS) {
        const bool k = i >= 2 * SIDE;
        const int row = k ? pair.corner[1] : pair.corner[0];
        edge[k][i % (2 * SIDE)][d] = edge_root(
            nest, twiddles, &square, row, pair.corner[0] + pair.corner[1] - row, i % (2 * SIDE));
    }
#if ITEMS > 1
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif

    /* Now x runs down a column, which is how the elements are to lie. */
    for (int burst = 0; burst < HELD; burst += BURST)
        EACH_CELL({
            const struct line line = row_of(nest, &square, pair.corner[k] + x);
            cplx z = tile[k][x][y][d];
            if (SHAPE(twiddled)) {
                const cplx root =
                    multiply(multiply(edge[k][x][d], edge[k][SIDE + y][d]), roots[cell]);
                z = multiply(z, CPLX(root.x, root.y * conjugator));
            }
            if (SHAPE(arithmetic)) z = z * scale.x * args.boost;
            if (x < pair.rows[k] && y < pair.columns[k])
                store(nest, &args, &line, pair.corner[1 - k] + y, z);
        })
}
