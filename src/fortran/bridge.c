/* What Fortran cannot say in its own words: MPI's C handles, and a C stream. */
#include <wefft.h>

/* MPI may not be asked about a handle unless it is running; wefft reports that case itself. */
static MPI_Comm from_fortran(int comm)
{
    int started = 0, finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    return started && !finished ? MPI_Comm_f2c((MPI_Fint)comm) : MPI_COMM_NULL;
}

wefft_status wefft_fortran_local_rank(int comm, int *rank)
{
    return wefft_local_rank(from_fortran(comm), rank);
}

wefft_status wefft_fortran_context_create(int comm, wefft_runtime runtime, void *stream,
                                          wefft_context **context)
{
    return wefft_context_create_on(from_fortran(comm), runtime, stream, context);
}

wefft_status wefft_fortran_datatypes(const wefft_plan *plan, wefft_side side, int handles[2])
{
    MPI_Datatype memory = MPI_DATATYPE_NULL, file = MPI_DATATYPE_NULL;
    const wefft_status status = wefft_plan_datatypes(plan, side, &memory, &file);
    handles[0] = (int)MPI_Type_c2f(memory);
    handles[1] = (int)MPI_Type_c2f(file);
    return status;
}

wefft_status wefft_fortran_describe(const wefft_problem *problem, size_t problem_size,
                                    const wefft_machine *machine, size_t machine_size)
{
    const wefft_status status =
        wefft_problem_describe_sized(problem, problem_size, machine, machine_size, stdout);
    fflush(stdout);
    return status;
}

wefft_status wefft_fortran_describe_operator(const wefft_problem *problem, size_t problem_size,
                                             const wefft_pointwise *pointwise,
                                             size_t pointwise_size, const wefft_machine *machine,
                                             size_t machine_size)
{
    const wefft_status status = wefft_operator_describe_sized(
        problem, problem_size, pointwise, pointwise_size, machine, machine_size, stdout);
    fflush(stdout);
    return status;
}
