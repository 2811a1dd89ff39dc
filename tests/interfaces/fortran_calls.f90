! The module's calls that the example leaves out, with the older mpi module.
program fortran_calls
    use, intrinsic :: iso_c_binding
    use mpi
    use wefft
    implicit none
    type(c_ptr) :: context, plan
    type(wefft_problem) :: problem
    integer :: rank, ranks, ignored

    call require(wefft_context_create(MPI_COMM_WORLD, c_null_ptr, context) /= WEFFT_OK, 'no MPI')
    call MPI_Init(ignored)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ignored)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, ignored)
    call succeed(wefft_context_create(MPI_COMM_WORLD, c_null_ptr, context))
    call check_text()
    call check_own_boxes()
    call check_buffers()
    call check_operator()
    call check_solver_calls()
    call check_wisdom()
    if (command_argument_count() > 1) call check_cuda()
    if (rank == 0) call check_paper()
    call wefft_context_destroy(context)
    if (rank == 0) print '(a)', 'all correct'
    call MPI_Finalize(ignored)

contains

    subroutine require(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (holds) return
        print '(2a)', 'FAILED: ', what
        error stop
    end subroutine

    subroutine succeed(status)
        integer(c_int), intent(in) :: status
        call require(status == WEFFT_OK, wefft_error_message())
    end subroutine

    subroutine check_text()
        integer(c_int) :: route, local_rank
        call succeed(wefft_local_rank(MPI_COMM_WORLD, local_rank))
        call require(local_rank == rank, 'the local rank')
        call require(verify(wefft_version(), '0123456789.') == 0, 'the version')
        call require(index(wefft_opencl_header(), 'wefft_locate') > 0, 'the OpenCL header')
        call require(len(wefft_context_device_name(context)) > 0, 'the device')
        call require(len(wefft_context_device_name(c_null_ptr)) == 0, 'NULL as text')
        call require(c_associated(wefft_context_queue(context)), 'the queue')
        call succeed(wefft_context_route(context, ranks - 1, route))
        call require(route >= WEFFT_ROUTE_DIRECT .and. route <= WEFFT_ROUTE_MPI, 'the route')
        call require(wefft_plan_create(context, wefft_problem(ndim=9), plan) == WEFFT_INVALID, '9D')
        call require(index(wefft_error_message(), 'ndim is 9') > 0, 'the message')
    end subroutine

    ! Real data in single precision, in a section of a Fortran array that has a halo.
    subroutine check_own_boxes()
        integer, parameter :: nx = 12, rows = 3
        real(c_float), target :: u(-1:nx, 0:rows + 1)
        complex(c_float_complex), allocatable, target :: modes(:)
        type(wefft_box), target :: inner
        type(wefft_box) :: box, first
        inner%ndim = 2
        inner%start(1) = rank * rows
        inner%count(1:2) = [rows, nx]
        inner%stride(1:2) = [nx + 2, 1]
        problem = wefft_problem(kind=WEFFT_R2C, precision=WEFFT_F32, ndim=2, input_box=c_loc(inner))
        problem%n(1:2) = [rows * ranks, nx]
        call succeed(wefft_plan_create(context, problem, plan))
        call succeed(wefft_plan_box(plan, WEFFT_OUTPUT, box))
        call succeed(wefft_plan_box_of(plan, ranks - 1, WEFFT_INPUT, first))
        call require(first%start(1) == (ranks - 1) * rows, 'the last rank''s box')

        allocate (modes(box%bytes / 8))
        u = 1000
        u(0:nx - 1, 1:rows) = 0
        if (rank == 0) u(0, 1) = 1
        call succeed(wefft_execute_host(plan, WEFFT_FORWARD, c_loc(u(0, 1)), c_loc(modes)))
        call require(all(abs(modes(:product(box%count(1:2))) - 1) < 1e-6), 'the impulse')
        call wefft_plan_destroy(plan)
    end subroutine

    subroutine check_buffers()
        type(wefft_box) :: box
        type(wefft_kernel_box) :: items
        type(wefft_memory) :: memory
        type(wefft_profile) :: own, least, most
        type(c_ptr) :: buffer
        real(c_double), allocatable, target :: seconds(:)
        problem = wefft_problem(ndim=2, n=64, in_place=.true.)
        call succeed(wefft_plan_create(context, problem, plan))
        call succeed(wefft_plan_box(plan, WEFFT_INPUT, box))
        call succeed(wefft_buffer_create(context, box%bytes, buffer))
        call succeed(wefft_problem_memory(context, problem, memory))
        call require(memory%input_bytes == box%bytes, 'the input''s bytes')
        call require(memory%workspace_bytes == wefft_plan_workspace_bytes(plan), 'the workspace')
        call require(wefft_plan_profile(plan, own, least, most) == WEFFT_INVALID, 'no profile')
        call succeed(wefft_plan_kernel_box(plan, WEFFT_OUTPUT, items))
        call require(items%items == 64 * box%count(1) .and. items%axis(1)%start == box%start(1) &
                     .and. items%axis(1)%stride == 64 .and. items%axis(2)%period == 64, 'the items')
        call require(index(wefft_plan_step_name(plan, WEFFT_FORWARD, 0_c_size_t), 'fft') > 0, &
                     'a step''s name')

        call succeed(wefft_execute(plan, WEFFT_FORWARD, buffer, buffer))
        allocate (seconds(wefft_plan_step_count(plan, WEFFT_BACKWARD)), source=-1.0_c_double)
        call succeed(wefft_execute_with(plan, wefft_execution(WEFFT_BACKWARD, buffer, buffer, &
                                                              c_loc(seconds))))
        call require(all(seconds >= 0), 'the times')
        call succeed(wefft_finish(context))
        call wefft_buffer_destroy(context, buffer)
        call wefft_plan_destroy(plan)
    end subroutine

    ! Scales the one mode of a constant by a value and a table, and counts the modes.
    subroutine check_operator()
        character(*), parameter :: text = &
            'void f(const wefft_access *at, const double2 *in, double2 *out, const double *t) {' // &
            '*out = *in * at->values[1] * *t;' // &
            'wefft_report_sum(at, 0, 1); wefft_report_max(at, 0, in->x); }' // c_null_char
        character(len(text)), target :: source = text
        character(2), target :: name = 'f' // c_null_char
        type(wefft_pointwise) :: pointwise
        type(wefft_execution) :: execution
        type(wefft_box) :: box, middle
        type(wefft_kernel_box) :: items
        type(wefft_memory) :: memory
        complex(c_double_complex), allocatable, target :: u(:)
        real(c_double), allocatable, target :: table(:)
        real(c_double) :: sums(1), maxima(1)
        problem = wefft_problem(ndim=2, n=8, in_place=.true.)
        pointwise = wefft_pointwise(WEFFT_OUTPUT, 1, 1, c_loc(source), c_loc(name), sums=1, maxima=1)
        pointwise%tables(1) = WEFFT_TABLE_REAL
        call succeed(wefft_operator_create(context, problem, pointwise, plan))
        call succeed(wefft_operator_memory(context, problem, pointwise, memory))
        call require(memory%workspace_bytes == wefft_plan_workspace_bytes(plan), 'its workspace')
        call succeed(wefft_plan_box(plan, WEFFT_INPUT, box))
        call succeed(wefft_operator_box(plan, middle))
        call succeed(wefft_operator_kernel_box(plan, items))
        call require(items%items == product(middle%count(1:2)), 'the middle')
        allocate (u(box%bytes / 16), source=(1.0_c_double, 0.0_c_double))
        allocate (table(items%items), source=0.5_c_double)
        execution = wefft_execution(WEFFT_FORWARD, src_host=c_loc(u), dst_host=c_loc(u))
        execution%values(2) = 3
        call require(wefft_execute_with(plan, execution) == WEFFT_INVALID, 'a missing table')
        execution%host_tables(1) = c_loc(table)
        execution%host_table_bytes(1) = 8 * size(table)
        call succeed(wefft_execute_with(plan, execution))
        call succeed(wefft_operator_results(plan, sums, maxima))
        call require(all(abs([u - 96, sums - (64, 0), maxima - (64, 0)]) < 1e-12), 'the operator')
        if (rank == 0) call succeed(wefft_operator_describe(problem, pointwise, wefft_machine()))
        call wefft_plan_destroy(plan)
    end subroutine

    subroutine check_solver_calls()
        integer(c_int64_t), parameter :: indices(2, 3) = reshape([0, 0, -1, 5, 0, 6], [2, 3])
        integer(c_int) :: owners(3)
        integer :: types(2), bytes, i
        problem = wefft_problem(kind=WEFFT_R2C, ndim=2, n=6)
        problem%halo(1:2) = 1
        problem%wall(2) = .true.
        call succeed(wefft_plan_create(context, problem, plan))
        call succeed(wefft_plan_owners(plan, WEFFT_INPUT, 3_c_size_t, indices, owners))
        call require(all(owners == [0, ranks - 1, -1]), 'the owners')
        call require(nint(wefft_plan_weight(plan, [0_c_int64_t, 2_c_int64_t])) == 2, 'a weight')
        call succeed(wefft_plan_datatypes(plan, WEFFT_INPUT, types(1), types(2)))
        do i = 1, 2
            call MPI_Type_size(types(i), bytes, ignored)
            call require(bytes == 8 * 36 / ranks, 'the size of a datatype')
            call MPI_Type_free(types(i), ignored)
        end do
        call wefft_plan_destroy(plan)
    end subroutine

    ! For the stand-in driver, whose device memory the host can reach.
    subroutine check_cuda()
        type(c_ptr) :: on_cuda, pointer
        type(wefft_box) :: box
        complex(c_double_complex), pointer :: values(:)
        call succeed(wefft_context_create_on(MPI_COMM_WORLD, WEFFT_CUDA, c_null_ptr, on_cuda))
        call require(wefft_context_runtime(on_cuda) == WEFFT_CUDA, 'the runtime')
        call succeed(wefft_plan_create(on_cuda, wefft_problem(ndim=2, n=8, in_place=.true.), plan))
        call succeed(wefft_plan_box(plan, WEFFT_INPUT, box))
        call succeed(wefft_malloc(on_cuda, box%bytes, pointer))
        call c_f_pointer(pointer, values, [8 * box%count(1)])
        values = 0
        if (rank == 0) values(1) = 3
        call succeed(wefft_execute_device(plan, WEFFT_FORWARD, c_loc(values), c_loc(values)))
        call succeed(wefft_finish(on_cuda))
        call require(all(abs(values - 3) < 1e-14), 'the transform of an impulse')
        call succeed(wefft_execute_with(plan, wefft_execution(WEFFT_BACKWARD, src_pointer=pointer, &
                                                              dst_pointer=pointer)))
        call succeed(wefft_finish(on_cuda))
        call require(abs(values(1) - merge(192, 0, rank == 0)) < 1e-12, 'the way back')
        call wefft_free(on_cuda, pointer)
        call wefft_context_destroy(on_cuda)
    end subroutine

    ! The program's first argument names a file to write; the variable pads it with blanks.
    subroutine check_wisdom()
        character(4096) :: path
        logical :: exists
        call get_command_argument(1, path)
        call require(wefft_wisdom_import(context, path) /= WEFFT_OK, 'wisdom from no file')
        call succeed(wefft_wisdom_export(context, path))
        inquire (file=path, exist=exists)
        call require(exists .or. rank > 0, 'the wisdom file')
        call wefft_wisdom_forget(context)
        call succeed(wefft_wisdom_import(context, path))
    end subroutine

    subroutine check_paper()
        type(wefft_box) :: box
        problem = wefft_problem(ndim=2, n=8192)
        call succeed(wefft_problem_box(problem, 64, 3, WEFFT_INPUT, box))
        call require(box%start(1) == 384 .and. box%count(1) == 128, 'the box on paper')
        call succeed(wefft_problem_describe(problem, wefft_machine(ranks=64, rank=3)))

        problem = wefft_problem(kind=WEFFT_R2C, ndim=2, n=96)
        problem%axis(2) = WEFFT_AXIS_SKIP
        problem%modes(1) = 64
        problem%points(1) = 48
        call succeed(wefft_problem_box(problem, 1, 0, WEFFT_INPUT, box))
        call require(all(box%count(1:2) == [48, 96]), 'the points')
        call succeed(wefft_problem_box(problem, 1, 0, WEFFT_OUTPUT, box))
        call require(all(box%count(1:2) == [33, 96]), 'the modes')
    end subroutine
end program
