/* The entry points that take a communicator. entries.h includes this file for C and for Fortran:
 * ENTRY(name) is the symbol, COMM the communicator's type, and C_COMM(comm) makes it an MPI_Comm.
 */

/* ---- Sizes ---- */

EXPORT ptrdiff_t ENTRY(local_size_many_transposed)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany,
                                                   ptrdiff_t block0, ptrdiff_t block1, COMM comm,
                                                   ptrdiff_t *local_n0, ptrdiff_t *local_0_start,
                                                   ptrdiff_t *local_n1, ptrdiff_t *local_1_start)
{
    const struct request request = {.ndim = rnk,
                                    .n = n,
                                    .howmany = howmany,
                                    .block = {block0, rnk > 1 ? block1 : block0},
                                    .comm = C_COMM(comm),
                                    .sign = FFTW_FORWARD,
                                    .flags = FFTW_MPI_TRANSPOSED_OUT * (rnk > 1)};
    return report_size(&request, local_n0, local_0_start, local_n1, local_1_start);
}

EXPORT ptrdiff_t ENTRY(local_size_many)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany,
                                        ptrdiff_t block0, COMM comm, ptrdiff_t *local_n0,
                                        ptrdiff_t *local_0_start)
{
    const struct request request = {.ndim = rnk,
                                    .n = n,
                                    .howmany = howmany,
                                    .block = {block0, rnk > 1 ? PTRDIFF_MAX : block0},
                                    .comm = C_COMM(comm),
                                    .sign = FFTW_FORWARD};
    struct share unused;
    return report_size(&request, local_n0, local_0_start, &unused.count, &unused.start);
}

EXPORT ptrdiff_t ENTRY(local_size_transposed)(int rnk, const ptrdiff_t *n, COMM comm,
                                              ptrdiff_t *local_n0, ptrdiff_t *local_0_start,
                                              ptrdiff_t *local_n1, ptrdiff_t *local_1_start)
{
    return ENTRY(local_size_many_transposed)(rnk, n, 1, 0, 0, comm, local_n0, local_0_start,
                                             local_n1, local_1_start);
}

EXPORT ptrdiff_t ENTRY(local_size)(int rnk, const ptrdiff_t *n, COMM comm, ptrdiff_t *local_n0,
                                   ptrdiff_t *local_0_start)
{
    return ENTRY(local_size_many)(rnk, n, 1, 0, comm, local_n0, local_0_start);
}

EXPORT ptrdiff_t ENTRY(local_size_many_1d)(ptrdiff_t n0, ptrdiff_t howmany, COMM comm, int sign,
                                           unsigned flags, ptrdiff_t *local_ni,
                                           ptrdiff_t *local_i_start, ptrdiff_t *local_no,
                                           ptrdiff_t *local_o_start)
{
    const struct request request = {.ndim = 1,
                                    .n = &n0,
                                    .howmany = howmany,
                                    .comm = C_COMM(comm),
                                    .sign = sign,
                                    .flags = flags};
    return report_size(&request, local_ni, local_i_start, local_no, local_o_start);
}

EXPORT ptrdiff_t ENTRY(local_size_1d)(ptrdiff_t n0, COMM comm, int sign, unsigned flags,
                                      ptrdiff_t *local_ni, ptrdiff_t *local_i_start,
                                      ptrdiff_t *local_no, ptrdiff_t *local_o_start)
{
    return ENTRY(local_size_many_1d)(n0, 1, comm, sign, flags, local_ni, local_i_start, local_no,
                                     local_o_start);
}

EXPORT ptrdiff_t ENTRY(local_size_2d)(ptrdiff_t n0, ptrdiff_t n1, COMM comm, ptrdiff_t *local_n0,
                                      ptrdiff_t *local_0_start)
{
    return ENTRY(local_size)(2, LENGTHS(n0, n1), comm, local_n0, local_0_start);
}

EXPORT ptrdiff_t ENTRY(local_size_2d_transposed)(ptrdiff_t n0, ptrdiff_t n1, COMM comm,
                                                 ptrdiff_t *local_n0, ptrdiff_t *local_0_start,
                                                 ptrdiff_t *local_n1, ptrdiff_t *local_1_start)
{
    return ENTRY(local_size_transposed)(2, LENGTHS(n0, n1), comm, local_n0, local_0_start, local_n1,
                                        local_1_start);
}

EXPORT ptrdiff_t ENTRY(local_size_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, COMM comm,
                                      ptrdiff_t *local_n0, ptrdiff_t *local_0_start)
{
    return ENTRY(local_size)(3, LENGTHS(n0, n1, n2), comm, local_n0, local_0_start);
}

EXPORT ptrdiff_t ENTRY(local_size_3d_transposed)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2,
                                                 COMM comm, ptrdiff_t *local_n0,
                                                 ptrdiff_t *local_0_start, ptrdiff_t *local_n1,
                                                 ptrdiff_t *local_1_start)
{
    return ENTRY(local_size_transposed)(3, LENGTHS(n0, n1, n2), comm, local_n0, local_0_start,
                                        local_n1, local_1_start);
}

/* ---- Transposes ---- */

EXPORT X(plan)
    ENTRY(plan_many_transpose)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t howmany, ptrdiff_t block0,
                               ptrdiff_t block1, REAL *in, REAL *out, COMM comm, unsigned flags)
{
    return make_plan(WEFFT_TRANSPOSE, 2, LENGTHS(n0, n1), howmany, block0, block1, in, out,
                     C_COMM(comm), FFTW_FORWARD, NULL, flags);
}

EXPORT X(plan) ENTRY(plan_transpose)(ptrdiff_t n0, ptrdiff_t n1, REAL *in, REAL *out, COMM comm,
                                     unsigned flags)
{
    return ENTRY(plan_many_transpose)(n0, n1, 1, 0, 0, in, out, comm, flags);
}

/* ---- Complex to complex ---- */

EXPORT X(plan) ENTRY(plan_many_dft)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany, ptrdiff_t block,
                                    ptrdiff_t tblock, X(complex) * in, X(complex) * out, COMM comm,
                                    int sign, unsigned flags)
{
    return make_plan(WEFFT_C2C, rnk, n, howmany, block, tblock, in, out, C_COMM(comm), sign, NULL,
                     flags);
}

EXPORT X(plan) ENTRY(plan_dft)(int rnk, const ptrdiff_t *n, X(complex) * in, X(complex) * out,
                               COMM comm, int sign, unsigned flags)
{
    return ENTRY(plan_many_dft)(rnk, n, 1, 0, 0, in, out, comm, sign, flags);
}

EXPORT X(plan) ENTRY(plan_dft_1d)(ptrdiff_t n0, X(complex) * in, X(complex) * out, COMM comm,
                                  int sign, unsigned flags)
{
    return ENTRY(plan_dft)(1, &n0, in, out, comm, sign, flags);
}

EXPORT X(plan) ENTRY(plan_dft_2d)(ptrdiff_t n0, ptrdiff_t n1, X(complex) * in, X(complex) * out,
                                  COMM comm, int sign, unsigned flags)
{
    return ENTRY(plan_dft)(2, LENGTHS(n0, n1), in, out, comm, sign, flags);
}

EXPORT X(plan) ENTRY(plan_dft_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, X(complex) * in,
                                  X(complex) * out, COMM comm, int sign, unsigned flags)
{
    return ENTRY(plan_dft)(3, LENGTHS(n0, n1, n2), in, out, comm, sign, flags);
}

/* ---- Real to complex, and back ---- */

#define HALF_PLANNERS(way, IN, OUT, sign)                                                          \
    EXPORT X(plan) ENTRY(plan_many_dft_##way)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany,      \
                                              ptrdiff_t iblock, ptrdiff_t oblock, IN *in,          \
                                              OUT *out, COMM comm, unsigned flags)                 \
    {                                                                                              \
        return make_plan(WEFFT_R2C, rnk, n, howmany, iblock, oblock, in, out, C_COMM(comm), sign,  \
                         NULL, flags);                                                             \
    }                                                                                              \
    EXPORT X(plan) ENTRY(plan_dft_##way)(int rnk, const ptrdiff_t *n, IN *in, OUT *out, COMM comm, \
                                         unsigned flags)                                           \
    {                                                                                              \
        return ENTRY(plan_many_dft_##way)(rnk, n, 1, 0, 0, in, out, comm, flags);                  \
    }                                                                                              \
    EXPORT X(plan) ENTRY(plan_dft_##way##_2d)(ptrdiff_t n0, ptrdiff_t n1, IN * in, OUT * out,      \
                                              COMM comm, unsigned flags)                           \
    {                                                                                              \
        return ENTRY(plan_dft_##way)(2, LENGTHS(n0, n1), in, out, comm, flags);                    \
    }                                                                                              \
    EXPORT X(plan) ENTRY(plan_dft_##way##_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, IN * in,   \
                                              OUT * out, COMM comm, unsigned flags)                \
    {                                                                                              \
        return ENTRY(plan_dft_##way)(3, LENGTHS(n0, n1, n2), in, out, comm, flags);                \
    }

HALF_PLANNERS(r2c, REAL, X(complex), FFTW_FORWARD)
HALF_PLANNERS(c2r, X(complex), REAL, FFTW_BACKWARD)

/* ---- Real to real ---- */

EXPORT X(plan) ENTRY(plan_many_r2r)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany,
                                    ptrdiff_t iblock, ptrdiff_t oblock, REAL *in, REAL *out,
                                    COMM comm, const X(r2r_kind) * kind, unsigned flags)
{
    return make_plan(WEFFT_R2R, rnk, n, howmany, iblock, oblock, in, out, C_COMM(comm),
                     FFTW_FORWARD, kind, flags);
}

EXPORT X(plan) ENTRY(plan_r2r)(int rnk, const ptrdiff_t *n, REAL *in, REAL *out, COMM comm,
                               const X(r2r_kind) * kind, unsigned flags)
{
    return ENTRY(plan_many_r2r)(rnk, n, 1, 0, 0, in, out, comm, kind, flags);
}

EXPORT X(plan) ENTRY(plan_r2r_2d)(ptrdiff_t n0, ptrdiff_t n1, REAL *in, REAL *out, COMM comm,
                                  X(r2r_kind) kind0, X(r2r_kind) kind1, unsigned flags)
{
    const X(r2r_kind) kind[] = {kind0, kind1};
    return ENTRY(plan_r2r)(2, LENGTHS(n0, n1), in, out, comm, kind, flags);
}

EXPORT X(plan)
    ENTRY(plan_r2r_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, REAL *in, REAL *out, COMM comm,
                       X(r2r_kind) kind0, X(r2r_kind) kind1, X(r2r_kind) kind2, unsigned flags)
{
    const X(r2r_kind) kind[] = {kind0, kind1, kind2};
    return ENTRY(plan_r2r)(3, LENGTHS(n0, n1, n2), in, out, comm, kind, flags);
}

/* ---- Wisdom ---- */

EXPORT void ENTRY(gather_wisdom)(COMM comm_)
{
    if (core_load()) core_load()->wisdom_gather(PRECISION, C_COMM(comm_));
}

EXPORT void ENTRY(broadcast_wisdom)(COMM comm_)
{
    if (core_load()) core_load()->wisdom_broadcast(PRECISION, C_COMM(comm_));
}

#undef HALF_PLANNERS
#undef ENTRY
#undef COMM
#undef C_COMM
