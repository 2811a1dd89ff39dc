/* wefft needs no room in the caller's arrays beyond the two sides. Yet the sizes to allocate are
 * FFTW-MPI's own, scratch included, because programs lay out their other data by them. */
#include "blocks.h"

static ptrdiff_t larger(ptrdiff_t a, ptrdiff_t b)
{
    return a > b ? a : b;
}

static ptrdiff_t divide_up(ptrdiff_t a, ptrdiff_t b)
{
    return b > 0 ? a / b + (a % b > 0) : 0;
}

ptrdiff_t block_or_default(ptrdiff_t block, ptrdiff_t n, int ranks)
{
    return block ? block : divide_up(n, ranks);
}

struct share block_share(ptrdiff_t n, ptrdiff_t block, int rank)
{
    if (rank >= divide_up(n, block)) return (struct share){0, 0};
    const ptrdiff_t start = rank * block;
    return (struct share){n - start < block ? n - start : block, start};
}

static ptrdiff_t default_count(ptrdiff_t n, struct process process)
{
    return block_share(n, divide_up(n, process.ranks), process.rank).count;
}

/* The elements that whole lines of n values take, when `values` are shared out as such lines. */
static ptrdiff_t room_for_lines(ptrdiff_t n, ptrdiff_t values, ptrdiff_t howmany,
                                struct process process)
{
    return divide_up(n * default_count(values, process), howmany);
}

/* ---- One axis ---- */

/* The smallest divisor of n that reaches floor(sqrt n). It is 1 or n unless n is composite. */
static ptrdiff_t middle_divisor(ptrdiff_t n)
{
    ptrdiff_t root = 1, below = 1;
    for (; root <= n / root; root++)
        if (n % root == 0) below = root;
    return below == root - 1 ? below : n / below;
}

struct line line_of(const struct request *request, struct process process)
{
    const ptrdiff_t n = request->n[0], middle = middle_divisor(n);
    const unsigned flags = request->flags & LAYOUT_FLAGS;
    const bool prime = middle == 1 || middle == n;
    struct line line = {0};
    for (int side = 0; side < 2; side++)
        line.block[side] = prime ? n : block_or_default(request->block[side], n, process.ranks);

    if (request->kind == WEFFT_R2R || (request->howmany >= process.ranks && !flags)) {
        line.scratch = room_for_lines(n, request->howmany, request->howmany, process);
        return line;
    }
    const bool undivided = line.block[WEFFT_INPUT] >= n && line.block[WEFFT_OUTPUT] >= n;
    const ptrdiff_t least = divide_up(n, process.ranks);
    const bool impossible = line.block[WEFFT_INPUT] < least || line.block[WEFFT_OUTPUT] < least;
    if (prime || process.ranks == 1 || impossible || (undivided && !flags)) return line;

    /* n = r m. The input is m rows of r, and the output r rows of m; a scrambled side has the
     * other's shape. Backward swaps the factors, so that it takes what forward gives. */
    const bool even = n % process.ranks == 0 && n / process.ranks >= process.ranks;
    const ptrdiff_t factor = even ? n / process.ranks : middle;
    const ptrdiff_t r = request->sign == FFTW_FORWARD ? factor : n / factor, m = n / r;
    const ptrdiff_t rows_of_r = r * divide_up(m, process.ranks);
    const ptrdiff_t rows_of_m = m * divide_up(r, process.ranks);
    const bool in = flags & FFTW_MPI_SCRAMBLED_IN, out = flags & FFTW_MPI_SCRAMBLED_OUT;
    return (struct line){.block = {in ? rows_of_m : rows_of_r, out ? rows_of_r : rows_of_m},
                         .factored = true,
                         .scratch = larger(in ? 0 : rows_of_m, out ? 0 : rows_of_r)};
}

static struct local_size local_line(const struct request *request, struct process process)
{
    const struct line line = line_of(request, process);
    struct local_size size = {.elements = line.scratch};
    for (int side = 0; side < 2; side++) {
        size.share[side] = block_share(request->n[0], line.block[side], process.rank);
        size.elements = larger(size.elements, size.share[side].count);
    }
    return size;
}

/* ---- More axes ---- */

static struct local_size local_slabs(const struct request *request, struct process process)
{
    const ptrdiff_t n0 = request->n[0], n1 = request->n[1], howmany = request->howmany;
    ptrdiff_t rest = 1;
    for (int axis = 2; axis < request->ndim; axis++)
        rest *= request->n[axis];

    const bool transposed = request->flags & FFTW_MPI_TRANSPOSED_OUT;
    const ptrdiff_t block0 = block_or_default(request->block[0], n0, process.ranks);
    const ptrdiff_t block1 = block_or_default(request->block[1], n1, process.ranks);
    const struct share rows = block_share(n0, block0, process.rank);
    const struct share columns = block_share(n1, block1, process.rank);
    ptrdiff_t elements = rest * larger(rows.count * n1, transposed ? columns.count * n0 : 0);

    /* FFTW-MPI takes a second block that spans axis 1 to mean that the output stays in rows, though
     * its planners then give all columns to rank 0. Only its scratch follows that mistake here. */
    const bool in_rows = request->block[1] >= n1;
    if (block0 < n0 && (in_rows || block1 < n1)) {
        if (in_rows) elements = larger(elements, default_count(n1, process) * n0 * rest);
        elements = larger(elements, room_for_lines(n0, n1 * rest * howmany, howmany, process));
        elements = larger(elements, room_for_lines(n1, n0 * rest * howmany, howmany, process));
    }
    return (struct local_size){elements, {rows, columns}};
}

struct local_size local_size_of(const struct request *request)
{
    if (request->ndim < 1) return (struct local_size){request->howmany, {{1, 0}, {1, 0}}};
    const struct process process = process_in(request->comm);
    struct local_size size = (request->ndim == 1 ? local_line : local_slabs)(request, process);
    size.elements = larger(size.elements, 1) * request->howmany;
    return size;
}
