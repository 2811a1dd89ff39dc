! wefft for Fortran 2008. Names, arguments and meanings are those of wefft.h, so:
!   - axes are listed slowest first, the reverse of a Fortran array's, and indices start at 0;
!   - contexts, plans, streams and OpenCL objects are type(c_ptr), and arrays go by c_loc(array).
! MPI's handles may come from mpi or from mpi_f08. Text comes back as a Fortran string.
module wefft
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: output_unit
    use mpi_f08, only: MPI_Comm, MPI_Datatype
    implicit none
    private :: output_unit, MPI_Comm, create_from_integer, create_from_type, from_c
    private :: create_on_from_integer, create_on_from_type
    private :: local_rank_from_integer, local_rank_from_type
    private :: MPI_Datatype, datatypes_as_integers, datatypes_as_types

    include 'types.inc'

    interface wefft_local_rank
        module procedure local_rank_from_integer, local_rank_from_type
    end interface

    interface wefft_context_create
        module procedure create_from_integer, create_from_type
    end interface

    interface wefft_context_create_on
        module procedure create_on_from_integer, create_on_from_type
    end interface

    interface wefft_plan_datatypes
        module procedure datatypes_as_integers, datatypes_as_types
    end interface

    abstract interface
        integer(c_int) function wefft_path_call(context, path) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: path(*)
        end function
    end interface

    ! The calls that need no translation.
    interface
        type(c_ptr) function wefft_context_queue(context) bind(c)
            import
            type(c_ptr), value :: context
        end function

        integer(c_int) function wefft_context_runtime(context) bind(c)
            import
            type(c_ptr), value :: context
        end function

        integer(c_int) function wefft_malloc(context, bytes, pointer) bind(c)
            import
            type(c_ptr), value :: context
            integer(c_size_t), value :: bytes
            type(c_ptr), intent(out) :: pointer
        end function

        subroutine wefft_free(context, pointer) bind(c)
            import
            type(c_ptr), value :: context, pointer
        end subroutine

        integer(c_int) function wefft_context_gpu_count(context) bind(c)
            import
            type(c_ptr), value :: context
        end function

        integer(c_int) function wefft_plan_grid(plan, grid) bind(c)
            import
            type(c_ptr), value :: plan
            integer(c_int), intent(out) :: grid(2)
        end function

        integer(c_int) function wefft_plan_owners(plan, side, count, indices, owners) bind(c)
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: side
            integer(c_size_t), value :: count
            integer(c_int64_t), intent(in) :: indices(*)
            integer(c_int), intent(out) :: owners(*)
        end function

        real(c_double) function wefft_plan_weight(plan, index) bind(c)
            import
            type(c_ptr), value :: plan
            integer(c_int64_t), intent(in) :: index(*)
        end function

        integer(c_int) function wefft_context_route(context, rank, route) bind(c)
            import
            type(c_ptr), value :: context
            integer(c_int), value :: rank
            integer(c_int), intent(out) :: route
        end function

        integer(c_int) function wefft_finish(context) bind(c)
            import
            type(c_ptr), value :: context
        end function

        subroutine wefft_context_destroy(context) bind(c)
            import
            type(c_ptr), value :: context
        end subroutine

        integer(c_int) function wefft_buffer_create(context, bytes, buffer) bind(c)
            import
            type(c_ptr), value :: context
            integer(c_size_t), value :: bytes
            type(c_ptr), intent(out) :: buffer
        end function

        subroutine wefft_buffer_destroy(context, buffer) bind(c)
            import
            type(c_ptr), value :: context, buffer
        end subroutine

        integer(c_int) function wefft_plan_kernel_box(plan, side, box) bind(c)
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: side
            type(wefft_kernel_box), intent(out) :: box
        end function

        integer(c_int) function wefft_operator_kernel_box(plan, box) bind(c)
            import
            type(c_ptr), value :: plan
            type(wefft_kernel_box), intent(out) :: box
        end function

        integer(c_int) function wefft_operator_results(plan, sums, maxima) bind(c)
            import
            type(c_ptr), value :: plan
            real(c_double), intent(out) :: sums(*), maxima(*)
        end function

        integer(c_size_t) function wefft_plan_workspace_bytes(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end function

        integer(c_size_t) function wefft_plan_step_count(plan, direction) bind(c)
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: direction
        end function

        subroutine wefft_plan_destroy(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end subroutine

        integer(c_int) function wefft_execute(plan, direction, src, dst) bind(c)
            import
            type(c_ptr), value :: plan, src, dst
            integer(c_int), value :: direction
        end function

        integer(c_int) function wefft_execute_device(plan, direction, src, dst) bind(c)
            import
            type(c_ptr), value :: plan, src, dst
            integer(c_int), value :: direction
        end function

        integer(c_int) function wefft_execute_host(plan, direction, src, dst) bind(c)
            import
            type(c_ptr), value :: plan, src, dst
            integer(c_int), value :: direction
        end function

        subroutine wefft_wisdom_forget(context) bind(c)
            import
            type(c_ptr), value :: context
        end subroutine
    end interface

contains

    ! ---- Communicators ----

    integer(c_int) function create_on_from_integer(comm, runtime, stream, context) result(status)
        integer, intent(in) :: comm
        integer(c_int), intent(in) :: runtime
        type(c_ptr), intent(in) :: stream
        type(c_ptr), intent(out) :: context
        interface
            integer(c_int) function wefft_fortran_context_create(comm, runtime, stream, context) &
                bind(c)
                import
                integer(c_int), value :: comm, runtime
                type(c_ptr), value :: stream
                type(c_ptr), intent(out) :: context
            end function
        end interface
        status = wefft_fortran_context_create(int(comm, c_int), runtime, stream, context)
    end function

    integer(c_int) function create_on_from_type(comm, runtime, stream, context) result(status)
        type(MPI_Comm), intent(in) :: comm
        integer(c_int), intent(in) :: runtime
        type(c_ptr), intent(in) :: stream
        type(c_ptr), intent(out) :: context
        status = create_on_from_integer(comm%MPI_VAL, runtime, stream, context)
    end function

    integer(c_int) function local_rank_from_integer(comm, rank) result(status)
        integer, intent(in) :: comm
        integer(c_int), intent(out) :: rank
        interface
            integer(c_int) function wefft_fortran_local_rank(comm, rank) bind(c)
                import
                integer(c_int), value :: comm
                integer(c_int), intent(out) :: rank
            end function
        end interface
        status = wefft_fortran_local_rank(int(comm, c_int), rank)
    end function

    integer(c_int) function local_rank_from_type(comm, rank) result(status)
        type(MPI_Comm), intent(in) :: comm
        integer(c_int), intent(out) :: rank
        status = local_rank_from_integer(comm%MPI_VAL, rank)
    end function

    integer(c_int) function create_from_integer(comm, queue, context) result(status)
        integer, intent(in) :: comm
        type(c_ptr), intent(in) :: queue
        type(c_ptr), intent(out) :: context
        status = create_on_from_integer(comm, WEFFT_OPENCL, queue, context)
    end function

    integer(c_int) function create_from_type(comm, queue, context) result(status)
        type(MPI_Comm), intent(in) :: comm
        type(c_ptr), intent(in) :: queue
        type(c_ptr), intent(out) :: context
        status = create_from_integer(comm%MPI_VAL, queue, context)
    end function

    ! ---- Text ----

    function from_c(address) result(text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable :: text
        character(kind=c_char), pointer :: letters(:)
        interface
            integer(c_size_t) function strlen(address) bind(c)
                import
                type(c_ptr), value :: address
            end function
        end interface
        text = ''
        if (.not. c_associated(address)) return
        call c_f_pointer(address, letters, [strlen(address)])
        text = transfer(letters, repeat(' ', size(letters)))
    end function

    function wefft_version() result(text)
        character(:), allocatable :: text
        interface
            type(c_ptr) function in_c() bind(c, name='wefft_version')
                import
            end function
        end interface
        text = from_c(in_c())
    end function

    function wefft_error_message() result(text)
        character(:), allocatable :: text
        interface
            type(c_ptr) function in_c() bind(c, name='wefft_error_message')
                import
            end function
        end interface
        text = from_c(in_c())
    end function

    function wefft_opencl_header() result(text)
        character(:), allocatable :: text
        interface
            type(c_ptr) function in_c() bind(c, name='wefft_opencl_header')
                import
            end function
        end interface
        text = from_c(in_c())
    end function

    function wefft_context_device_name(context) result(text)
        type(c_ptr), intent(in) :: context
        character(:), allocatable :: text
        interface
            type(c_ptr) function in_c(context) bind(c, name='wefft_context_device_name')
                import
                type(c_ptr), value :: context
            end function
        end interface
        text = from_c(in_c(context))
    end function

    function wefft_context_device_address(context) result(text)
        type(c_ptr), intent(in) :: context
        character(:), allocatable :: text
        interface
            type(c_ptr) function in_c(context) bind(c, name='wefft_context_device_address')
                import
                type(c_ptr), value :: context
            end function
        end interface
        text = from_c(in_c(context))
    end function

    function wefft_context_way(context, rank) result(text)
        type(c_ptr), intent(in) :: context
        integer(c_int), intent(in) :: rank
        character(:), allocatable :: text
        interface
            type(c_ptr) function in_c(context, rank) bind(c, name='wefft_context_way')
                import
                type(c_ptr), value :: context
                integer(c_int), value :: rank
            end function
        end interface
        text = from_c(in_c(context, rank))
    end function

    function wefft_plan_step_name(plan, direction, step) result(text)
        type(c_ptr), intent(in) :: plan
        integer(c_int), intent(in) :: direction
        integer(c_size_t), intent(in) :: step
        character(:), allocatable :: text
        interface
            type(c_ptr) function in_c(plan, direction, step) bind(c, name='wefft_plan_step_name')
                import
                type(c_ptr), value :: plan
                integer(c_int), value :: direction
                integer(c_size_t), value :: step
            end function
        end interface
        text = from_c(in_c(plan, direction, step))
    end function

    integer(c_int) function wefft_wisdom_export(context, path) result(status)
        type(c_ptr), intent(in) :: context
        character(*), intent(in) :: path
        procedure(wefft_path_call), bind(c, name='wefft_wisdom_export') :: in_c
        status = in_c(context, trim(path) // c_null_char)
    end function

    integer(c_int) function wefft_wisdom_import(context, path) result(status)
        type(c_ptr), intent(in) :: context
        character(*), intent(in) :: path
        procedure(wefft_path_call), bind(c, name='wefft_wisdom_import') :: in_c
        status = in_c(context, trim(path) // c_null_char)
    end function

    ! ---- Calls that take a struct, and so its size ----

    integer(c_int) function wefft_plan_create(context, problem, plan) result(status)
        type(c_ptr), intent(in) :: context
        type(wefft_problem), intent(in) :: problem
        type(c_ptr), intent(out) :: plan
        type(wefft_box) :: box
        interface
            integer(c_int) function wefft_plan_create_sized(context, problem, problem_bytes, &
                                                            box_bytes, plan) bind(c)
                import
                type(c_ptr), value :: context
                type(wefft_problem), intent(in) :: problem
                integer(c_size_t), value :: problem_bytes, box_bytes
                type(c_ptr), intent(out) :: plan
            end function
        end interface
        status = wefft_plan_create_sized(context, problem, c_sizeof(problem), c_sizeof(box), plan)
    end function

    integer(c_int) function wefft_problem_memory(context, problem, memory) result(status)
        type(c_ptr), intent(in) :: context
        type(wefft_problem), intent(in) :: problem
        type(wefft_memory), intent(out) :: memory
        type(wefft_box) :: box
        interface
            integer(c_int) function wefft_problem_memory_sized(context, problem, problem_bytes, &
                                                               box_bytes, memory, bytes) bind(c)
                import
                type(c_ptr), value :: context
                type(wefft_problem), intent(in) :: problem
                integer(c_size_t), value :: problem_bytes, box_bytes, bytes
                type(wefft_memory), intent(out) :: memory
            end function
        end interface
        status = wefft_problem_memory_sized(context, problem, c_sizeof(problem), c_sizeof(box), &
                                            memory, c_sizeof(memory))
    end function

    integer(c_int) function wefft_plan_box(plan, side, box) result(status)
        type(c_ptr), intent(in) :: plan
        integer(c_int), intent(in) :: side
        type(wefft_box), intent(out) :: box
        interface
            integer(c_int) function wefft_plan_box_sized(plan, side, box, bytes) bind(c)
                import
                type(c_ptr), value :: plan
                integer(c_int), value :: side
                type(wefft_box), intent(out) :: box
                integer(c_size_t), value :: bytes
            end function
        end interface
        status = wefft_plan_box_sized(plan, side, box, c_sizeof(box))
    end function

    integer(c_int) function wefft_plan_box_of(plan, rank, side, box) result(status)
        type(c_ptr), intent(in) :: plan
        integer(c_int), intent(in) :: rank, side
        type(wefft_box), intent(out) :: box
        interface
            integer(c_int) function wefft_plan_box_of_sized(plan, rank, side, box, bytes) bind(c)
                import
                type(c_ptr), value :: plan
                integer(c_int), value :: rank, side
                type(wefft_box), intent(out) :: box
                integer(c_size_t), value :: bytes
            end function
        end interface
        status = wefft_plan_box_of_sized(plan, rank, side, box, c_sizeof(box))
    end function

    integer(c_int) function wefft_execute_with(plan, execution) result(status)
        type(c_ptr), intent(in) :: plan
        type(wefft_execution), intent(in) :: execution
        interface
            integer(c_int) function wefft_execute_with_sized(plan, execution, bytes) bind(c)
                import
                type(c_ptr), value :: plan
                type(wefft_execution), intent(in) :: execution
                integer(c_size_t), value :: bytes
            end function
        end interface
        status = wefft_execute_with_sized(plan, execution, c_sizeof(execution))
    end function

    integer(c_int) function wefft_problem_box(problem, ranks, rank, side, box) result(status)
        type(wefft_problem), intent(in) :: problem
        integer(c_int), intent(in) :: ranks, rank, side
        type(wefft_box), intent(out) :: box
        interface
            integer(c_int) function wefft_problem_box_sized(problem, problem_bytes, ranks, rank, &
                                                            side, box, box_bytes) bind(c)
                import
                type(wefft_problem), intent(in) :: problem
                integer(c_size_t), value :: problem_bytes, box_bytes
                integer(c_int), value :: ranks, rank, side
                type(wefft_box), intent(out) :: box
            end function
        end interface
        status = wefft_problem_box_sized(problem, c_sizeof(problem), ranks, rank, side, box, &
                                         c_sizeof(box))
    end function

    integer(c_int) function wefft_plan_profile(plan, own, least, most) result(status)
        type(c_ptr), intent(in) :: plan
        type(wefft_profile), intent(out) :: own, least, most
        interface
            integer(c_int) function wefft_plan_profile_sized(plan, own, least, most, bytes) bind(c)
                import
                type(c_ptr), value :: plan
                type(wefft_profile), intent(out) :: own, least, most
                integer(c_size_t), value :: bytes
            end function
        end interface
        status = wefft_plan_profile_sized(plan, own, least, most, c_sizeof(own))
    end function

    integer(c_int) function wefft_context_machine(context, machine) result(status)
        type(c_ptr), intent(in) :: context
        type(wefft_machine), intent(out) :: machine
        interface
            integer(c_int) function wefft_context_machine_sized(context, machine, bytes) bind(c)
                import
                type(c_ptr), value :: context
                type(wefft_machine), intent(out) :: machine
                integer(c_size_t), value :: bytes
            end function
        end interface
        status = wefft_context_machine_sized(context, machine, c_sizeof(machine))
    end function

    ! Prints on standard output, so it must not be called from within a write statement.
    integer(c_int) function wefft_problem_describe(problem, machine) result(status)
        type(wefft_problem), intent(in) :: problem
        type(wefft_machine), intent(in) :: machine
        interface
            integer(c_int) function wefft_fortran_describe(problem, problem_bytes, machine, &
                                                           machine_bytes) bind(c)
                import
                type(wefft_problem), intent(in) :: problem
                type(wefft_machine), intent(in) :: machine
                integer(c_size_t), value :: problem_bytes, machine_bytes
            end function
        end interface
        flush (output_unit)
        status = wefft_fortran_describe(problem, c_sizeof(problem), machine, c_sizeof(machine))
    end function

    include 'operators.inc'
    include 'solvers.inc'
end module
