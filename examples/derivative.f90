! The spectral x-derivative of a periodic field u(x, y), from Fortran.
program derivative
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: error_unit
    use mpi_f08
    use wefft
    implicit none
    integer, parameter :: nx = 96, ny = 64
    real(c_double), parameter :: two_pi = 2 * acos(-1.0_c_double)
    complex(c_double_complex), allocatable, target :: u(:, :)
    real(c_double), allocatable :: x(:, :), y(:, :)
    type(c_ptr) :: context, plan
    type(wefft_problem) :: problem
    type(wefft_box) :: box
    real(c_double) :: error
    integer :: i, j, first, rows, rank
    logical :: correct

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    problem%ndim = 2
    problem%n(1:2) = [ny, nx] ! slowest axis first
    problem%in_place = .true.
    problem%backward_scale = 1.0_c_double / (nx * ny)
    call check(wefft_context_create(MPI_COMM_WORLD, c_null_ptr, context))
    call check(wefft_plan_create(context, problem, plan))
    call check(wefft_plan_box(plan, WEFFT_INPUT, box))

    ! On both sides, this rank holds all of x for some of y. Without rows, it still needs an array.
    first = int(box%start(1))
    rows = int(box%count(1))
    allocate (u(0:nx - 1, max(rows, 1)), x(nx, rows), y(nx, rows))
    x(:, :) = spread([(two_pi * i / nx, i = 0, nx - 1)], 2, rows)
    y(:, :) = spread([(two_pi * j / ny, j = first, first + rows - 1)], 1, nx)
    u(:, :rows) = exp(sin(x) * cos(y))

    call check(wefft_execute_host(plan, WEFFT_FORWARD, c_loc(u), c_loc(u)))
    do i = 0, nx - 1
        u(i, :rows) = u(i, :rows) * cmplx(0, merge(i, i - nx, 2 * i < nx), c_double)
    end do
    call check(wefft_execute_host(plan, WEFFT_BACKWARD, c_loc(u), c_loc(u)))

    error = sum(abs(u(:, :rows) - cos(x) * cos(y) * exp(sin(x) * cos(y)))) / (nx * ny)
    call MPI_Allreduce(MPI_IN_PLACE, error, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
    correct = error < 1e-13_c_double
    if (rank == 0) print '(2a, es8.1, 2a)', wefft_context_device_name(context), ': mean error', &
        error, ', ', trim(merge('correct', 'WRONG  ', correct))

    deallocate (u, x, y)
    call wefft_plan_destroy(plan)
    call wefft_context_destroy(context)
    call MPI_Finalize()
    if (.not. correct) error stop

contains

    subroutine check(status)
        integer(c_int), intent(in) :: status
        if (status == WEFFT_OK) return
        write (error_unit, '(a)') wefft_error_message()
        call MPI_Abort(MPI_COMM_WORLD, 1)
    end subroutine
end program
