! An ordinary Fortran program on fftw3-mpi.f03. It prints its layouts, and checks its values against
! serial FFTW.
module fftw
    use, intrinsic :: iso_c_binding
    implicit none
    include 'fftw3-mpi.f03'
end module

program client
    use mpi
    use fftw
    implicit none
    integer, parameter :: nx = 10, ny = 7, nz = 9, mx = nx / 2 + 1, line = 60
    integer(c_intptr_t), parameter :: n(3) = [nz, ny, nx], spectral(3) = [nz, ny, mx]
    integer(c_intptr_t) :: room, count0, start0, count1, start1
    real(c_double) :: field(nx, ny, nz)
    type(c_ptr) :: plan
    integer :: rank, ranks, i, ignored

    call MPI_Init(ignored)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ignored)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, ignored)
    call fftw_mpi_init()
    call fftwf_mpi_init()
    call fill()

    call check_real_pair()
    call check_single_line()
    call check_cosines()
    call check_transpose()
    call fftw_mpi_gather_wisdom(MPI_COMM_WORLD)
    call fftw_mpi_broadcast_wisdom(MPI_COMM_WORLD)

    if (rank == 0) print '(a)', 'done: 5 plans'
    call fftw_mpi_cleanup()
    call fftwf_mpi_cleanup()
    call MPI_Finalize(ignored)

contains

    subroutine print_layout()
        integer :: mine(5), layouts(5, ranks)
        mine = int([room, count0, start0, count1, start1])
        call MPI_Gather(mine, 5, MPI_INTEGER, layouts, 5, MPI_INTEGER, 0, MPI_COMM_WORLD, ignored)
        if (rank == 0) print '("size ", 5i6)', layouts
    end subroutine

    subroutine require(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (holds) return
        print '(2a)', 'FAILED: ', what
        call MPI_Abort(MPI_COMM_WORLD, 1, ignored)
    end subroutine

    ! In place, with padded rows and a transposed spectrum.
    subroutine check_real_pair()
        real(c_double), pointer :: u(:, :, :)
        complex(c_double_complex), pointer :: modes(:, :, :)
        complex(c_double_complex) :: wanted(mx, ny, nz)
        type(c_ptr) :: memory, inverse
        integer(c_intptr_t) :: j
        plan = fftw_plan_dft_r2c_3d(nz, ny, nx, field, wanted, FFTW_ESTIMATE)
        call fill()
        call fftw_execute_dft_r2c(plan, field, wanted)
        call fftw_destroy_plan(plan)

        room = fftw_mpi_local_size_transposed(3, spectral, MPI_COMM_WORLD, count0, start0, &
                                              count1, start1)
        call print_layout()
        memory = fftw_alloc_complex(int(room, c_size_t))
        call c_f_pointer(memory, u, [2 * spectral(3), n(2), count0])
        call c_f_pointer(memory, modes, [spectral(3), n(1), count1])
        plan = fftw_mpi_plan_dft_r2c_3d(n(1), n(2), n(3), u, modes, MPI_COMM_WORLD, &
                                        ior(FFTW_MEASURE, FFTW_MPI_TRANSPOSED_OUT))
        inverse = fftw_mpi_plan_dft_c2r(3, n, modes, u, MPI_COMM_WORLD, &
                                        ior(FFTW_MEASURE, FFTW_MPI_TRANSPOSED_IN))
        u(:nx, :, :) = field(:, :, start0 + 1:start0 + count0)
        call fftw_mpi_execute_dft_r2c(plan, u, modes)
        do j = 1, count1
            call require(all(abs(modes(:, :, j) - wanted(:, start1 + j, :)) < 1e-12), 'r2c')
        end do
        call fftw_mpi_execute_dft_c2r(inverse, modes, u)
        call require(all(abs(u(:nx, :, :) / size(field) - field(:, :, start0 + 1:start0 + count0)) &
                         < 1e-14), 'c2r')
        call fftw_destroy_plan(plan)
        call fftw_destroy_plan(inverse)
        call fftw_free(memory)
    end subroutine

    subroutine check_single_line()
        complex(c_float_complex) :: whole(line), wanted(line)
        complex(c_float_complex), allocatable :: x(:), y(:)
        plan = fftwf_plan_dft_1d(line, whole, wanted, FFTW_BACKWARD, FFTW_ESTIMATE)
        whole = cmplx(pack(field(:, :6, 1), .true.), pack(field(:, :6, 2), .true.), c_float)
        call fftwf_execute_dft(plan, whole, wanted)
        call fftwf_destroy_plan(plan)

        room = fftwf_mpi_local_size_1d(int(line, c_intptr_t), MPI_COMM_WORLD, FFTW_BACKWARD, &
                                       FFTW_ESTIMATE, count0, start0, count1, start1)
        call print_layout()
        allocate (x(room), y(room))
        plan = fftwf_mpi_plan_dft_1d(int(line, c_intptr_t), x, y, MPI_COMM_WORLD, FFTW_BACKWARD, &
                                     FFTW_ESTIMATE)
        x(:count0) = whole(start0 + 1:start0 + count0)
        call fftwf_mpi_execute_dft(plan, x, y)
        call require(all(abs(y(:count1) - wanted(start1 + 1:start1 + count1)) < 2e-5), '1D')
        call fftwf_destroy_plan(plan)
    end subroutine

    ! Through the Fortran 77 calls, which older programs keep beside the newer planners.
    subroutine check_cosines()
        integer(c_fftw_r2r_kind), parameter :: kinds(3) = [FFTW_REDFT10, FFTW_RODFT00, FFTW_REDFT01]
        real(c_double) :: wanted(nx, ny, nz)
        real(c_double), allocatable, volatile :: x(:), y(:), z(:)
        external :: dfftw_execute, dfftw_execute_r2r, dfftw_destroy_plan
        plan = fftw_plan_r2r(3, int(n, c_int), field, wanted, kinds, FFTW_ESTIMATE)
        call fill()
        call fftw_execute_r2r(plan, field, wanted)
        call fftw_destroy_plan(plan)

        room = fftw_mpi_local_size_3d(n(1), n(2), n(3), MPI_COMM_WORLD, count0, start0)
        call print_layout()
        allocate (x(room), y(room), z(room))
        plan = fftw_mpi_plan_r2r(3, n, x, y, MPI_COMM_WORLD, kinds, FFTW_ESTIMATE)
        x(:nx * ny * count0) = pack(field(:, :, start0 + 1:start0 + count0), .true.)
        call dfftw_execute(plan)
        call require(all(abs(y(:nx * ny * count0) &
                             - pack(wanted(:, :, start0 + 1:start0 + count0), .true.)) &
                         < 1e-11), 'r2r')
        z = -1
        call dfftw_execute_r2r(plan, x, z)
        call require(all(abs(z(:nx * ny * count0) - y(:nx * ny * count0)) <= 0), 'r2r, new arrays')
        call dfftw_destroy_plan(plan)
    end subroutine

    ! Swaps y and z; each x-line is one element.
    subroutine check_transpose()
        real(c_double), allocatable :: x(:), y(:)
        integer(c_intptr_t) :: j
        room = fftw_mpi_local_size_many_transposed(2, n, n(3), FFTW_MPI_DEFAULT_BLOCK, &
            FFTW_MPI_DEFAULT_BLOCK, MPI_COMM_WORLD, count0, start0, count1, start1)
        call print_layout()
        allocate (x(room), y(room))
        plan = fftw_mpi_plan_many_transpose(n(1), n(2), n(3), FFTW_MPI_DEFAULT_BLOCK, &
            FFTW_MPI_DEFAULT_BLOCK, x, y, MPI_COMM_WORLD, FFTW_ESTIMATE)
        x(:nx * ny * count0) = pack(field(:, :, start0 + 1:start0 + count0), .true.)
        call fftw_mpi_execute_r2r(plan, x, y)
        do j = 1, count1
            call require(all(abs(y((j - 1) * nx * nz + 1:j * nx * nz) &
                                 - pack(field(:, start1 + j, :), .true.)) <= 0), 'transpose')
        end do
        call fftw_destroy_plan(plan)
    end subroutine

    ! The planners declare their arrays intent(out), so this follows each that is given the field.
    subroutine fill()
        field = reshape([(modulo(i * i, 101) / 128.0_c_double, i = 1, size(field))], shape(field))
    end subroutine
end program
