/* One description that reaches every planner. */
#include "client.h"

#define CALL(name, ...) PLAN(job->single, mpi_plan_##name, __VA_ARGS__)

static void *plan_many(const struct job *job, void *in, void *out, MPI_Comm comm)
{
#define ARRAYS job->ndim, job->n, job->howmany, job->block[0], job->block[1], in, out, comm
    switch (job->family) {
    case DFT: return CALL(many_dft, ARRAYS, job->sign, job->flags);
    case R2C: return CALL(many_dft_r2c, ARRAYS, job->flags);
    case C2R: return CALL(many_dft_c2r, ARRAYS, job->flags);
    case R2R: return CALL(many_r2r, ARRAYS, job->kind, job->flags);
    default:
        return CALL(many_transpose, job->n[0], job->n[1], job->howmany, job->block[0],
                    job->block[1], in, out, comm, job->flags);
    }
#undef ARRAYS
}

static void *plan_one(const struct job *job, void *in, void *out, MPI_Comm comm)
{
    const ptrdiff_t *n = job->n;
    const fftw_r2r_kind *kind = job->kind;
    const int fixed = job->form == FIXED_RANK ? job->ndim : 0;
#define ARRAYS in, out, comm
    switch (job->family) {
    case DFT:
        if (fixed == 1) return CALL(dft_1d, n[0], ARRAYS, job->sign, job->flags);
        if (fixed == 2) return CALL(dft_2d, n[0], n[1], ARRAYS, job->sign, job->flags);
        if (fixed == 3) return CALL(dft_3d, n[0], n[1], n[2], ARRAYS, job->sign, job->flags);
        return CALL(dft, job->ndim, n, ARRAYS, job->sign, job->flags);
    case R2C:
        if (fixed == 2) return CALL(dft_r2c_2d, n[0], n[1], ARRAYS, job->flags);
        if (fixed == 3) return CALL(dft_r2c_3d, n[0], n[1], n[2], ARRAYS, job->flags);
        return CALL(dft_r2c, job->ndim, n, ARRAYS, job->flags);
    case C2R:
        if (fixed == 2) return CALL(dft_c2r_2d, n[0], n[1], ARRAYS, job->flags);
        if (fixed == 3) return CALL(dft_c2r_3d, n[0], n[1], n[2], ARRAYS, job->flags);
        return CALL(dft_c2r, job->ndim, n, ARRAYS, job->flags);
    case R2R:
        if (fixed == 2) return CALL(r2r_2d, n[0], n[1], ARRAYS, kind[0], kind[1], job->flags);
        if (fixed == 3)
            return CALL(r2r_3d, n[0], n[1], n[2], ARRAYS, kind[0], kind[1], kind[2], job->flags);
        return CALL(r2r, job->ndim, n, ARRAYS, kind, job->flags);
    default: return CALL(transpose, n[0], n[1], ARRAYS, job->flags);
    }
#undef ARRAYS
}

void *job_plan(const struct job *job, void *in, void *out, MPI_Comm comm)
{
    const bool many = job->form == MANY || job->howmany != 1 || job->block[0] || job->block[1];
    void *plan = (many ? plan_many : plan_one)(job, in, out, comm);
    int rank_in_comm = 0;
    MPI_Comm_rank(comm, &rank_in_comm);
    plans += plan && rank_in_comm == 0;
    return plan;
}

void job_execute_on(const struct job *job, void *plan, void *in, void *out)
{
    switch (job->family) {
    case DFT: FFTW(job->single, mpi_execute_dft, plan, in, out); break;
    case R2C: FFTW(job->single, mpi_execute_dft_r2c, plan, in, out); break;
    case C2R: FFTW(job->single, mpi_execute_dft_c2r, plan, in, out); break;
    default: FFTW(job->single, mpi_execute_r2r, plan, in, out);
    }
}

const char *job_text(const struct job *job)
{
    static const char *const families[] = {"dft", "r2c", "c2r", "r2r", "transpose"};
    static char text[400];
    int length = sprintf(text, "%s, form %d, %s, n", families[job->family], job->form,
                         job->single ? "single" : "double");
    for (int axis = 0; axis < job->ndim; axis++)
        length += sprintf(text + length, " %td/%d", job->n[axis], job->kind[axis]);
    sprintf(text + length, ", howmany %td, blocks %td %td, sign %d, flags %#x", job->howmany,
            job->block[0], job->block[1], job->sign, job->flags);
    return text;
}
