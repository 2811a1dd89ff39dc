/* An ordinary FFTW-MPI program. It is built against FFTW alone, and knows nothing of wefft. */
#ifndef TESTS_FFTW_CLIENT_H
#define TESTS_FFTW_CLIENT_H

#include <complex.h>
#include <fftw3-mpi.h>
#include <stdbool.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define WORLD MPI_COMM_WORLD
#define MOST_AXES 5

/* A call in either precision. */
#define FFTW(single, name, ...) ((single) ? fftwf_##name(__VA_ARGS__) : fftw_##name(__VA_ARGS__))
#define PLAN(single, name, ...) \
    ((single) ? (void *)fftwf_##name(__VA_ARGS__) : (void *)fftw_##name(__VA_ARGS__))

extern int rank, ranks;
extern int plans; /* MPI plans made so far on communicators that this rank leads */

enum family { DFT, R2C, C2R, R2R, TRANSPOSE, FAMILIES };
enum form { MANY, ANY_RANK, FIXED_RANK, FORMS }; /* as plan_many_dft, plan_dft, plan_dft_2d */

struct job {
    enum family family;
    enum form form; /* a shorter form is used only if it can say the same */
    bool single;
    int ndim, sign;
    ptrdiff_t n[MOST_AXES], howmany, block[2];
    fftw_r2r_kind kind[MOST_AXES];
    unsigned flags;
};

void *job_plan(const struct job *job, void *in, void *out, MPI_Comm comm);
void job_execute_on(const struct job *job, void *plan, void *in, void *out);

/* Valid until the next call. */
const char *job_text(const struct job *job);

/* Collective. Ends the program unless the condition holds on all ranks. */
void require(bool holds, const char *what, const struct job *job);
#define REQUIRE(condition) require(condition, #condition, NULL)

/* Zeroed; ends the job if there is no memory. */
void *allocate(size_t bytes);

/* Collective. Runs the job, and compares what it gives with serial FFTW. */
void try_job(const struct job *job, bool in_place, bool new_arrays);

/* The parts of the program. */
void print_layouts(void);
void check_values(int rounds, bool awkward);
void check_calls(void);
void check_patience(void);
void check_discord(void);
void check_liberties(void);
void check_long_double(void);

#endif
