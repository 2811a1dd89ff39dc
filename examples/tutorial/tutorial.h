/* What the steps of the tutorial share: the equation, and printing. */
#ifndef TUTORIAL_H
#define TUTORIAL_H

#include <complex.h>

#include "../example.h"

enum { N0 = 12, N1 = 10, N2 = 8 };

/* The exact u at a point of the grid. Its Laplacian is -14 u. */
static inline double solution(int64_t i, int64_t j, int64_t k)
{
    return sin(2 * M_PI * (double)i / N0) * cos(4 * M_PI * (double)j / N1) *
           sin(6 * M_PI * (double)k / N2);
}

/* The wavenumber of index i on an axis of n points. */
static inline double wavenumber(int64_t i, int64_t n)
{
    return (double)(2 * i <= n ? i : i - n);
}

/* What the Poisson solve multiplies a mode by: -1 / |k|^2, and 0 for the mean. */
static inline double green(int64_t i, int64_t j, int64_t k)
{
    const double k2 = pow(wavenumber(i, N0), 2) + pow(wavenumber(j, N1), 2) + pow((double)k, 2);
    return k2 > 0 ? -1 / k2 : 0;
}

/* Calls `visit` for each element of a 3D box, with its global indices and its place in the array.
 */
static inline void for_each(const wefft_box *box, void *array,
                            void (*visit)(void *array, int64_t at, int64_t i, int64_t j, int64_t k))
{
    for (int64_t i = 0; i < box->count[0]; i++)
        for (int64_t j = 0; j < box->count[1]; j++)
            for (int64_t k = 0; k < box->count[2]; k++) {
                const int64_t at =
                    box->offset + i * box->stride[0] + j * box->stride[1] + k * box->stride[2];
                visit(array, at, box->start[0] + i, box->start[1] + j, box->start[2] + k);
            }
}

static inline void set_source(void *f, int64_t at, int64_t i, int64_t j, int64_t k)
{
    ((double *)f)[at] = -14 * solution(i, j, k);
}

static inline void check_point(void *u, int64_t at, int64_t i, int64_t j, int64_t k)
{
    if (!(fabs(((double *)u)[at] - solution(i, j, k)) < 1e-14)) stop("WRONG");
}

/* Collective. Ends the job unless all ranks have their share of the solution. */
static inline void check_solution(const wefft_box *box, double *u)
{
    for_each(box, u, check_point);
    MPI_Barrier(MPI_COMM_WORLD);
    if (is_first_rank()) puts("correct");
}

/* Rank 0 prints the boxes of all ranks. */
static inline void print_boxes(const wefft_plan *plan)
{
    wefft_box box;
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT && is_first_rank(); side++)
        for (int rank = 0; wefft_plan_box_of(plan, rank, side, &box) == WEFFT_OK; rank++) {
            const int64_t *lists[] = {box.start, box.count, box.stride};
            const char *names[] = {"start", "count", "stride"};
            printf("%-6s of rank %d:", side == WEFFT_INPUT ? "input" : "output", rank);
            for (int i = 0; i < 3; i++)
                printf("  %s %d %d %d", names[i], (int)lists[i][0], (int)lists[i][1],
                       (int)lists[i][2]);
            puts("");
        }
}

#endif
