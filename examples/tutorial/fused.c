/* The Poisson equation as one operator, with the Green's function in a table. */
#include "tutorial.h"

static const wefft_pointwise solve = {
    .side = WEFFT_OUTPUT,
    .tables = {WEFFT_TABLE_REAL},
    .source = "void solve(const wefft_access *at, const wefft_complex *in, wefft_complex *out,\n"
              "           const wefft_real *green)\n"
              "{ *out = *green * *in; }\n",
    .function = "solve"};

static void set_entry(void *table, int64_t at, int64_t i, int64_t j, int64_t k)
{
    ((double *)table)[at] = green(i, j, k);
}

int main(int argc, char **argv)
{
    const wefft_problem problem = {.kind = WEFFT_R2C,
                                   .ndim = 3,
                                   .n = {N0, N1, N2},
                                   .order = WEFFT_TRANSPOSED,
                                   .backward_scale = 1.0 / (N0 * N1 * N2)};
    wefft_context *context = NULL;
    wefft_plan *poisson = NULL;
    wefft_box points, modes;
    MPI_Init(&argc, &argv);
    check(wefft_context_create(MPI_COMM_WORLD, NULL, &context));

    check(wefft_operator_create(context, &problem, &solve, &poisson));
    check(wefft_plan_box(poisson, WEFFT_INPUT, &points));
    check(wefft_operator_box(poisson, &modes));
    const size_t table_bytes = (size_t)modes.batch_stride * sizeof(double);
    double *f = malloc(points.bytes), *u = malloc(points.bytes), *table = malloc(modes.bytes);
    if (!f || !u || !table) stop("out of memory");
    for_each(&points, f, set_source);
    for_each(&modes, table, set_entry);

    const wefft_execution execution = {.direction = WEFFT_FORWARD,
                                       .src_host = f,
                                       .dst_host = u,
                                       .host_tables = {table},
                                       .host_table_bytes = {table_bytes}};
    check(wefft_execute_with(poisson, &execution));

    check_solution(&points, u);
    free(f);
    free(u);
    free(table);
    wefft_context_destroy(context);
    return MPI_Finalize();
}
