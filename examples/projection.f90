! The pressure projection of a finite-difference channel flow, on pencils. The channel is periodic in
! x and y, and has walls at z = -1 and 1, near which its grid is finer. Each velocity lies on the
! upper face of its cell. The flow is a parabola plus a gradient, and only the parabola must remain.
program projection
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: error_unit
    use mpi_f08
    use wefft
    implicit none
    integer, parameter :: dp = c_double, nx = 48, ny = 36, nz = 41
    real(dp), parameter :: pi = acos(-1.0_dp), dx = 2 * pi / nx, dy = 2 * pi / ny
    real(dp), allocatable, target :: u(:, :, :, :), p(:, :, :)
    complex(dp), allocatable, target :: spectrum(:)
    real(dp) :: face(-1:nz - 1), z(0:nz - 1), errors(2)
    type(c_ptr) :: context, fft, pressure_halo, velocity_halo
    type(wefft_problem) :: problem
    type(wefft_box) :: cells, modes
    integer :: lo(3), hi(3), i, j, k, rank, ranks
    logical :: correct

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    face = [(tanh(1.5_dp * (2.0_dp * k / nz - 1)) / tanh(1.5_dp), k = 0, nz)]
    z = (face(:nz - 2) + face(0:)) / 2

    ! wefft lists the slowest axis first. In transposed order, each rank gets whole lines along z.
    problem = wefft_problem(kind=WEFFT_R2C, ndim=3, order=WEFFT_TRANSPOSED)
    problem%n(1:3) = [nz, ny, nx]
    problem%axis(1) = WEFFT_AXIS_SKIP
    problem%wall(1) = .true.
    problem%halo(1:3) = 1
    problem%backward_scale = 1.0_dp / (nx * ny)
    call MPI_Dims_create(ranks, 2, problem%grid)
    call check(wefft_context_create(MPI_COMM_WORLD, c_null_ptr, context))
    call check(wefft_plan_create(context, problem, fft))
    call check(wefft_halo_create(context, problem, pressure_halo))
    problem%batch = 3
    call check(wefft_halo_create(context, problem, velocity_halo))
    call check(wefft_plan_box(fft, WEFFT_INPUT, cells))
    call check(wefft_plan_box(fft, WEFFT_OUTPUT, modes))

    ! The arrays have global indices. The ghost cells beyond a wall stay 0: nothing flows through it.
    lo = int(cells%start(3:1:-1))
    hi = lo + int(cells%count(3:1:-1)) - 1
    allocate (p(lo(1) - 1:hi(1) + 1, lo(2) - 1:hi(2) + 1, lo(3) - 1:hi(3) + 1), source=0.0_dp)
    allocate (u(lo(1) - 1:hi(1) + 1, lo(2) - 1:hi(2) + 1, lo(3) - 1:hi(3) + 1, 3), source=0.0_dp)
    allocate (spectrum(0:modes%bytes / 16 - 1))
    do concurrent(k=lo(3):hi(3), j=lo(2):hi(2), i=lo(1):hi(1))
        p(i, j, k) = exp(sin(i * dx) + cos(j * dy) * z(k))
        u(i, j, k, 1) = 1 - z(k)**2
    end do
    call subtract_gradient()

    call take_divergence()
    call check(wefft_execute_host(fft, WEFFT_FORWARD, c_loc(p), c_loc(spectrum)))
    do j = 0, int(modes%count(2)) - 1
        do i = 0, int(modes%count(3)) - 1
            call solve(spectrum(i * modes%stride(3) + j * modes%stride(2)::modes%stride(1)), &
                       i + int(modes%start(3)), j + int(modes%start(2)))
        end do
    end do
    call check(wefft_execute_host(fft, WEFFT_BACKWARD, c_loc(spectrum), c_loc(p)))
    call subtract_gradient()

    call take_divergence()
    errors = [maxval(abs(p(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))), 0.0_dp]
    do k = lo(3), hi(3)
        u(:, :, k, 1) = u(:, :, k, 1) - (1 - z(k)**2)
        errors(2) = max(errors(2), maxval(abs(u(lo(1):hi(1), lo(2):hi(2), k, :))))
    end do
    call MPI_Allreduce(MPI_IN_PLACE, errors, 2, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD)
    correct = all(errors < [1e-10_dp, 1e-11_dp])
    if (rank == 0) print '(i0, a, i0, 3a, es8.1, a, es8.1, 2a)', problem%grid(1), ' x ', &
        problem%grid(2), ' pencils on ', wefft_context_device_name(context), ': divergence', &
        errors(1), ', error', errors(2), ', ', trim(merge('correct', 'WRONG  ', correct))

    deallocate (u, p, spectrum)
    call wefft_context_destroy(context) ! and its plans
    call MPI_Finalize()
    if (.not. correct) error stop

contains

    ! u = u - grad p
    subroutine subtract_gradient()
        call check(wefft_execute_host(pressure_halo, WEFFT_FORWARD, c_loc(p), c_loc(p)))
        do concurrent(k=lo(3):hi(3), j=lo(2):hi(2), i=lo(1):hi(1))
            u(i, j, k, 1) = u(i, j, k, 1) - (p(i + 1, j, k) - p(i, j, k)) / dx
            u(i, j, k, 2) = u(i, j, k, 2) - (p(i, j + 1, k) - p(i, j, k)) / dy
            u(i, j, k, 3) = u(i, j, k, 3) - (p(i, j, k + 1) - p(i, j, k)) * above(k)
        end do
    end subroutine

    ! p = div u
    subroutine take_divergence()
        call check(wefft_execute_host(velocity_halo, WEFFT_FORWARD, c_loc(u), c_loc(u)))
        do concurrent(k=lo(3):hi(3), j=lo(2):hi(2), i=lo(1):hi(1))
            p(i, j, k) = (u(i, j, k, 1) - u(i - 1, j, k, 1)) / dx &
                         + (u(i, j, k, 2) - u(i, j - 1, k, 2)) / dy &
                         + (u(i, j, k, 3) - u(i, j, k - 1, 3)) / (face(k) - face(k - 1))
        end do
    end subroutine

    ! One over the distance from a cell's centre to the next; 0 across a wall.
    pure real(dp) function above(cell)
        integer, intent(in) :: cell
        above = 0
        if (cell >= 0 .and. cell < nz - 1) above = 1 / (z(cell + 1) - z(cell))
    end function

    ! div grad p = f for one mode, by Thomas's algorithm. The mean mode is pinned at the upper wall.
    subroutine solve(f, mode_x, mode_y)
        complex(dp), intent(inout) :: f(0:)
        integer, intent(in) :: mode_x, mode_y
        real(dp) :: k2, lower, pivot, upper(-1:nz - 1)
        integer :: n
        k2 = (2 * sin(mode_x * dx / 2) / dx)**2 + (2 * sin(mode_y * dy / 2) / dy)**2
        upper(-1) = 0
        do n = 0, nz - 1
            lower = above(n - 1) / (face(n) - face(n - 1))
            upper(n) = above(n) / (face(n) - face(n - 1))
            pivot = -k2 - lower - upper(n) - lower * upper(n - 1)
            if (mode_x + mode_y == 0 .and. n == nz - 1) pivot = huge(pivot)
            f(n) = (f(n) - lower * f(max(n - 1, 0))) / pivot
            upper(n) = upper(n) / pivot
        end do
        do n = nz - 2, 0, -1
            f(n) = f(n) - upper(n) * f(n + 1)
        end do
    end subroutine

    subroutine check(status)
        integer(c_int), intent(in) :: status
        if (status == WEFFT_OK) return
        write (error_unit, '(a)') wefft_error_message()
        call MPI_Abort(MPI_COMM_WORLD, 1)
    end subroutine
end program
