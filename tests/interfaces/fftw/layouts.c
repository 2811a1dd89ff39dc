/* Prints every rank's answers to the local_size calls, and which plans exist. The test compares
 * this text with and without the drop-in. */
#include <stdarg.h>
#include <stdlib.h>

#include "client.h"

static FILE *notes;
static ptrdiff_t got[4];
#define ONE_SHARE &got[0], &got[1]
#define TWO_SHARES ONE_SHARE, &got[2], &got[3]

__attribute__((format(printf, 2, 3))) static void note(ptrdiff_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(notes, "size on %d: ", rank);
    vfprintf(notes, format, arguments);
    va_end(arguments);
    fprintf(notes, ": %td; %td at %td; %td at %td\n", size, got[0], got[1], got[2], got[3]);
    got[0] = got[1] = got[2] = got[3] = -1;
}

#define SIZE(name, ...) FFTW(single, mpi_local_size##name, __VA_ARGS__)

static void note_line(ptrdiff_t n, bool single)
{
    for (int sign = FFTW_FORWARD; sign <= FFTW_BACKWARD; sign += 2)
        for (unsigned scrambled = 0; scrambled < 4; scrambled++) {
            const unsigned flags = FFTW_ESTIMATE | scrambled * FFTW_MPI_SCRAMBLED_IN;
            note(SIZE(_1d, n, WORLD, sign, flags, TWO_SHARES), "1d %td %d %#x", n, sign, flags);
            for (ptrdiff_t howmany = 2; howmany <= 7; howmany += howmany - 1)
                note(SIZE(_many_1d, n, howmany, WORLD, sign, flags, TWO_SHARES),
                     "1d %td %d %#x x%td", n, sign, flags, howmany);
        }
    for (ptrdiff_t block = 0; block <= n + 1; block += 1 + n / 3)
        note(SIZE(_many, 1, &n, ranks + 1, block, WORLD, ONE_SHARE), "line %td by %td", n, block);
}

static void note_slabs(ptrdiff_t n0, ptrdiff_t n1, bool single)
{
    const ptrdiff_t n[] = {n0, n1, 1 + (n0 + n1) % 4, 3};
    fprintf(notes, "size of %td x %td x %td x 3\n", n0, n1, n[2]);
    note(SIZE(_2d, n0, n1, WORLD, ONE_SHARE), "2d");
    note(SIZE(_2d_transposed, n0, n1, WORLD, TWO_SHARES), "2d transposed");
    note(SIZE(_3d, n0, n1, n[2], WORLD, ONE_SHARE), "3d");
    note(SIZE(_3d_transposed, n0, n1, n[2], WORLD, TWO_SHARES), "3d transposed");
    note(SIZE(, 4, n, WORLD, ONE_SHARE), "4d");
    note(SIZE(_transposed, 4, n, WORLD, TWO_SHARES), "4d transposed");
    const int ndim = 2 + (int)(n0 % 2);
    const ptrdiff_t howmany = 1 + n1 % 3;
    for (ptrdiff_t block0 = 0; block0 <= n0 + 1; block0 += 1 + n0 / 4) {
        note(SIZE(_many, ndim, n, howmany, block0, WORLD, ONE_SHARE), "by %td", block0);
        for (ptrdiff_t block1 = 0; block1 <= n1 + 1; block1 += 1 + n1 / 4) {
            ptrdiff_t size =
                SIZE(_many_transposed, ndim, n, howmany, block0, block1, WORLD, TWO_SHARES);

            /* For a block that spans axis 1, FFTW-MPI reports columns that its plans do not give.
             * check_liberties has the right ones, and rank 0 needs room for them. */
            if (block1 >= n1) got[2] = got[3] = -1;
            if (block1 >= n1 && rank == 0) size = -1;
            note(size, "by %td and %td", block0, block1);
        }
    }
}

static void note_sizes(void)
{
    static const ptrdiff_t long_lines[] = {1024,       3600,    10007,
                                           2L * 10007, 1000000, (ptrdiff_t)3 << 33};
    bool single = false;
    note(SIZE(_many_transposed, 0, NULL, 3, 0, 0, WORLD, TWO_SHARES), "no axes");
    for (ptrdiff_t n = 1; n <= 130; n++)
        note_line(n, n % 2);
    for (int i = 0; i < COUNT(long_lines); i++)
        note_line(long_lines[i], false);
    for (ptrdiff_t n0 = 1; n0 <= 21; n0 += 1 + n0 / 8)
        for (ptrdiff_t n1 = 1; n1 <= 21; n1 += 1 + n1 / 8)
            note_slabs(n0, n1, single = !single);
    note_slabs(100003, (ptrdiff_t)1 << 20, false);
}

static void note_plan(struct job job)
{
    static double in[4096], out[4096];
    job.sign = FFTW_FORWARD;
    job.flags |= FFTW_ESTIMATE;
    void *plan = job_plan(&job, in, out, WORLD);
    fprintf(notes, "plan on %d: %s: %s\n", rank, job_text(&job), plan ? "exists" : "NULL");
    fftw_destroy_plan(plan);
}

static void note_plans(enum family family)
{
    const struct job shapes[] = {{family, .ndim = 2, .n = {21, 8}, .howmany = 1},
                                 {family, .ndim = 3, .n = {6, 8, 4}, .howmany = 2},
                                 {family, .ndim = 1, .n = {36}, .howmany = 1},
                                 {family, .ndim = 1, .n = {13}, .howmany = 6}};
    for (int i = 0; i < (family == TRANSPOSE ? 1 : COUNT(shapes)); i++)
        for (unsigned layout = 0; layout < 16; layout++) {
            struct job job = shapes[i];
            job.flags = layout * FFTW_MPI_SCRAMBLED_IN;
            note_plan(job);
        }
    note_plan((struct job){family, .ndim = 2, .n = {0, 8}, .howmany = 1});
    note_plan((struct job){family, .ndim = 2, .n = {8, -1}, .howmany = 1});
    note_plan((struct job){family, .ndim = 2, .n = {8, 8}, .howmany = -1});
    note_plan((struct job){family, .ndim = 2, .n = {8, 8}, .howmany = 0});
    if (family != TRANSPOSE) note_plan((struct job){family, .howmany = 1});
    for (ptrdiff_t block = -1; block <= 11; block += 6)
        for (int side = 0; side < 2; side++) {
            struct job job = shapes[0];
            job.block[side] = block;
            note_plan(job);
            job.ndim = 1;
            if (family == DFT) note_plan(job);
        }
}

void print_layouts(void)
{
    char *text = NULL;
    size_t length = 0;
    notes = open_memstream(&text, &length);
    REQUIRE(notes != NULL);
    note_sizes();
    for (enum family family = DFT; family < FAMILIES; family++)
        note_plans(family);
    fclose(notes);

    int bytes = (int)length;
    if (rank > 0) MPI_Send(text, bytes, MPI_CHAR, 0, 0, WORLD);
    for (int from = 0; rank == 0 && from < ranks; from++) {
        MPI_Status status;
        if (from > 0) {
            MPI_Probe(from, 0, WORLD, &status);
            MPI_Get_count(&status, MPI_CHAR, &bytes);
        }
        char *theirs = allocate((size_t)bytes);
        if (from > 0) MPI_Recv(theirs, bytes, MPI_CHAR, from, 0, WORLD, &status);
        fwrite(from > 0 ? theirs : text, 1, (size_t)bytes, stdout);
        fftw_free(theirs);
    }
    free(text);
}
