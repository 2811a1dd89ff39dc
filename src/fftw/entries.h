/* FFTW's entry points in one precision. They only pass their arguments on.
 *
 * The file that includes this defines X(name) and LEGACY(name), which give FFTW's names for C and
 * for Fortran 77, the type REAL, and its PRECISION. */
#include "core.h"

#define EXPORT __attribute__((visibility("default")))
#define LENGTHS(...) ((const ptrdiff_t[]){__VA_ARGS__})

/* ---- The MPI interface ---- */

/* FFTW-MPI still gets to add its solvers: wisdom is read only by a planner with the same ones. */
void X(mpi_init)(void)
{
    const any_function init = ORIGINAL(X(mpi_init));
    if (init) init();
}

void X(mpi_cleanup)(void)
{
    any_function cleanup = ORIGINAL(X(mpi_cleanup));
    if (!cleanup) cleanup = ORIGINAL(X(cleanup));
    if (core_if_loaded()) core_if_loaded()->session_release_idle();
    if (cleanup) cleanup();
}

static ptrdiff_t report_size(const struct request *request, ptrdiff_t *count0, ptrdiff_t *start0,
                             ptrdiff_t *count1, ptrdiff_t *start1)
{
    const struct local_size size =
        core_load() ? core_load()->local_size_of(request) : (struct local_size){.elements = 1};
    *count0 = size.share[0].count;
    *start0 = size.share[0].start;
    *count1 = size.share[1].count;
    *start1 = size.share[1].start;
    return size.elements;
}

static _Thread_local bool destroy_reached;

/* FFTW's own functions would crash on this layer's plans. A static FFTW brings its destroy_plan
 * into the program with any serial planner, so that one is tried, through the dynamic linker. */
static bool is_in_front(void)
{
    void (*volatile destroy)(X(plan)) = X(destroy_plan);
    destroy_reached = false;
    destroy(NULL);
    return destroy_reached && ORIGINAL(X(execute)) != X(execute);
}

static X(plan) make_plan(wefft_kind kind, int ndim, const ptrdiff_t *n, ptrdiff_t howmany,
                         ptrdiff_t in_block, ptrdiff_t out_block, void *in, void *out,
                         MPI_Comm comm, int sign, const X(r2r_kind) * r2r, unsigned flags)
{
    const struct request request = {kind,      PRECISION, ndim, n,   howmany, {in_block, out_block},
                                    {in, out}, comm,      sign, r2r, flags};
    X(mpi_init)();
    return core_load() ? (X(plan))core_load()->plan_create(&request, is_in_front()) : NULL;
}

#define ENTRY(name) X(mpi_##name)
#define COMM MPI_Comm
#define C_COMM(comm) (comm)
#include "entries_comm.h"

#define ENTRY(name) X(mpi_##name##_f03)
#define COMM MPI_Fint
#define C_COMM(comm) (core_load() ? core_load()->comm_from_fortran(comm) : (MPI_Comm)0)
#include "entries_comm.h"

/* ---- Calls that take a plan, which may be this layer's or FFTW's ---- */

static struct plan *ours(X(plan) p)
{
    return core_if_loaded() ? core_if_loaded()->plan_of(p) : NULL;
}

void X(execute)(X(plan) p)
{
    if (ours(p))
        core_load()->plan_execute(ours(p));
    else
        ORIGINAL(X(execute))(p);
}

/* FFTW-MPI's plans all work through this one of the serial new-array calls. */
void X(execute_r2r)(X(plan) p, REAL *in, REAL *out)
{
    if (ours(p))
        core_load()->plan_execute_on(ours(p), in, out);
    else
        ORIGINAL(X(execute_r2r))(p, in, out);
}

void X(mpi_execute_r2r)(X(plan) p, REAL *in, REAL *out)
{
    X(execute_r2r)(p, in, out);
}

void X(mpi_execute_dft)(X(plan) p, X(complex) * in, X(complex) * out)
{
    X(execute_r2r)(p, (REAL *)in, (REAL *)out);
}

void X(mpi_execute_dft_r2c)(X(plan) p, REAL *in, X(complex) * out)
{
    X(execute_r2r)(p, in, (REAL *)out);
}

void X(mpi_execute_dft_c2r)(X(plan) p, X(complex) * in, REAL *out)
{
    X(execute_r2r)(p, (REAL *)in, out);
}

/* FFTW's other Fortran 77 wrappers call the C functions, but these look inside the plan. */
EXPORT void LEGACY(execute)(const X(plan) * p)
{
    X(execute)(*p);
}

EXPORT void LEGACY(execute_r2r)(const X(plan) * p, REAL *in, REAL *out)
{
    X(execute_r2r)(*p, in, out);
}

/* FFTW has had this since 3.3.11. */
EXPORT X(plan) X(copy_plan)(X(plan) p); /* NOLINT(readability-redundant-declaration) */

X(plan) X(copy_plan)(X(plan) p)
{
    if (ours(p)) return (X(plan))core_load()->plan_copy(ours(p));
    return ORIGINAL(X(copy_plan)) ? ORIGINAL(X(copy_plan))(p) : NULL;
}

void X(destroy_plan)(X(plan) p)
{
    destroy_reached = true;
    if (ours(p))
        core_load()->plan_destroy(ours(p));
    else if (ORIGINAL(X(destroy_plan))) /* a program without FFTW may still pass NULL */
        ORIGINAL(X(destroy_plan))(p);
}

void X(fprint_plan)(X(plan) p, FILE *output_file)
{
    if (ours(p))
        core_load()->plan_print(ours(p), output_file);
    else
        ORIGINAL(X(fprint_plan))(p, output_file);
}

void X(print_plan)(X(plan) p)
{
    X(fprint_plan)(p, stdout);
}

char *X(sprint_plan)(X(plan) p)
{
    return ours(p) ? core_load()->plan_text(ours(p)) : ORIGINAL(X(sprint_plan))(p);
}

/* A radix-2 butterfly has three additions for two multiplications. */
void X(flops)(X(plan) p, double *add, double *mul, double *fmas)
{
    if (!ours(p)) {
        ORIGINAL(X(flops))(p, add, mul, fmas);
        return;
    }
    *add = 0.6 * core_load()->plan_flops(ours(p));
    *mul = 0.4 * core_load()->plan_flops(ours(p));
    *fmas = 0;
}

double X(estimate_cost)(X(plan) p)
{
    return ours(p) ? core_load()->plan_cost(ours(p)) : ORIGINAL(X(estimate_cost))(p);
}

double X(cost)(X(plan) p)
{
    return ours(p) ? core_load()->plan_cost(ours(p)) : ORIGINAL(X(cost))(p);
}
