! The constants and structs of the C headers, field for field. The headers say what each means.

integer(c_int), parameter :: WEFFT_MAX_DIMS = 8, WEFFT_MAX_OUTER = 3, WEFFT_MAX_FIELDS = 32
integer(c_int), parameter :: WEFFT_MAX_REPORTS = 8, WEFFT_MAX_VALUES = 16, WEFFT_MAX_BUFFERS = 8
integer(c_int), parameter :: WEFFT_MAX_TABLES = 8

enum, bind(c)
    enumerator :: WEFFT_OK = 0, WEFFT_INVALID, WEFFT_UNSUPPORTED, WEFFT_NO_MEMORY, WEFFT_NO_DEVICE
    enumerator :: WEFFT_DEVICE_ERROR, WEFFT_MPI_ERROR
    enumerator :: WEFFT_OPENCL = 0, WEFFT_CUDA
    enumerator :: WEFFT_C2C = 0, WEFFT_R2C, WEFFT_R2R, WEFFT_TRANSPOSE
    enumerator :: WEFFT_F64 = 0, WEFFT_F32
    enumerator :: WEFFT_NATURAL = 0, WEFFT_TRANSPOSED, WEFFT_CYCLIC
    enumerator :: WEFFT_FORWARD = -1, WEFFT_BACKWARD = 1
    enumerator :: WEFFT_INPUT = 0, WEFFT_OUTPUT
    enumerator :: WEFFT_R2HC = 0, WEFFT_HC2R, WEFFT_DHT, WEFFT_DCT1, WEFFT_DCT3, WEFFT_DCT2
    enumerator :: WEFFT_DCT4, WEFFT_DST1, WEFFT_DST3, WEFFT_DST2, WEFFT_DST4
    enumerator :: WEFFT_AXIS_DEFAULT = 0, WEFFT_AXIS_FOURIER, WEFFT_AXIS_R2R, WEFFT_AXIS_SKIP
    enumerator :: WEFFT_INTERLEAVED = 0, WEFFT_PLANAR, WEFFT_REALS, WEFFT_BYTES
    enumerator :: WEFFT_ROUTE_DIRECT = 0, WEFFT_ROUTE_SHARED, WEFFT_ROUTE_MPI
    enumerator :: WEFFT_TABLE_NONE = 0, WEFFT_TABLE_REAL, WEFFT_TABLE_COMPLEX
end enum

type, bind(c) :: wefft_box
    integer(c_int) :: ndim = 0
    integer(c_int64_t), dimension(WEFFT_MAX_DIMS) :: start = 0, count = 0, step = 0, stride = 0
    integer(c_int64_t) :: batch_stride = 0
    integer(c_size_t) :: bytes = 0
    integer(c_int64_t) :: outer_stride(WEFFT_MAX_OUTER) = 0, offset = 0
end type

type, bind(c) :: wefft_problem
    integer(c_int) :: kind = 0, precision = 0, ndim = 0
    integer(c_int64_t) :: n(WEFFT_MAX_DIMS) = 0, batch = 0
    integer(c_int) :: order = 0
    logical(c_bool) :: in_place = .false., low_memory = .false., twiddle = .false.
    integer(c_int) :: grid(2) = 0

    logical(c_bool) :: flip_sign = .false., destroy_input = .false., single_wire = .false.
    real(c_double) :: forward_scale = 0, backward_scale = 0

    integer(c_int) :: r2r(WEFFT_MAX_DIMS) = 0, input_format = 0, output_format = 0
    integer(c_int64_t) :: tuple = 0, outer_batch(WEFFT_MAX_OUTER) = 0

    type(c_ptr) :: input_box = c_null_ptr, output_box = c_null_ptr ! c_loc of a wefft_box

    type(c_ptr) :: callback_source = c_null_ptr ! these five: c_loc of text that ends in c_null_char
    type(c_ptr) :: forward_load = c_null_ptr, forward_store = c_null_ptr
    type(c_ptr) :: backward_load = c_null_ptr, backward_store = c_null_ptr
    integer(c_size_t) :: callback_local_bytes = 0, input_value_bytes = 0, output_value_bytes = 0

    logical(c_bool) :: caller_workspace = .false., measure = .false.
    integer(c_signed_char) :: unused(6) = 0_c_signed_char

    integer(c_int) :: axis(WEFFT_MAX_DIMS) = 0
    integer(c_int64_t) :: modes(WEFFT_MAX_DIMS) = 0, points(WEFFT_MAX_DIMS) = 0
    integer(c_int64_t) :: workspace_limit = 0

    integer(c_int64_t) :: halo(WEFFT_MAX_DIMS) = 0
    logical(c_bool) :: wall(WEFFT_MAX_DIMS) = .false., adjoint = .false.
    integer(c_signed_char) :: spare(7) = 0_c_signed_char
end type

type, bind(c) :: wefft_pointwise
    integer(c_int) :: side = 0, inputs = 0, outputs = 0
    type(c_ptr) :: source = c_null_ptr, function = c_null_ptr ! text, as for callbacks
    integer(c_int) :: sums = 0, maxima = 0, src_fields = 0, dst_fields = 0
    integer(c_int), dimension(WEFFT_MAX_TABLES) :: tables = 0, components = 0
end type

type, bind(c) :: wefft_memory
    integer(c_size_t) :: input_bytes = 0, output_bytes = 0, workspace_bytes = 0, table_bytes = 0
end type

type, bind(c) :: wefft_profile
    integer(c_int64_t) :: executions = 0
    real(c_double) :: seconds = 0, pass_seconds = 0, transfer_seconds = 0, wait_seconds = 0
    integer(c_int64_t) :: bytes_sent = 0
end type

type, bind(c) :: wefft_kernel_axis
    integer(c_int64_t) :: start = 0, count = 0, step = 0, stride = 0, every = 0, period = 0
end type

type, bind(c) :: wefft_kernel_box
    integer(c_int64_t) :: items = 0, summed = 0
    type(wefft_kernel_axis) :: axis(12)
end type

type, bind(c) :: wefft_machine
    integer(c_int) :: ranks = 0, rank = 0, ranks_per_node = 0, route = 0
    logical(c_bool) :: cpu = .false.
    real(c_double) :: device_rate = 0, node_rate = 0, network_rate = 0, latency = 0
    integer(c_int64_t) :: packet_bytes = 0
    logical(c_bool) :: gpu_aware = .false., peer_copies = .false., one_gpu = .false.
    logical(c_bool) :: no_pairs = .false.
    integer(c_signed_char) :: unused(4) = 0_c_signed_char
    integer(c_int64_t) :: local_bytes = 0, max_items = 0, wavefront = 0, vector_bytes = 0
end type

type, bind(c) :: wefft_execution
    integer(c_int) :: direction = 0
    type(c_ptr) :: src = c_null_ptr, dst = c_null_ptr, step_seconds = c_null_ptr

    type(c_ptr) :: src_imag = c_null_ptr, dst_imag = c_null_ptr
    integer(c_size_t) :: src_offset = 0, dst_offset = 0, src_imag_offset = 0, dst_imag_offset = 0

    type(c_ptr) :: callback_data = c_null_ptr

    type(c_ptr) :: workspace = c_null_ptr
    integer(c_size_t) :: workspace_offset = 0

    integer(c_size_t) :: wait_count = 0
    type(c_ptr) :: wait_list = c_null_ptr, done = c_null_ptr

    type(c_ptr) :: src_pointer = c_null_ptr, src_imag_pointer = c_null_ptr
    type(c_ptr) :: dst_pointer = c_null_ptr, dst_imag_pointer = c_null_ptr
    type(c_ptr) :: callback_pointer = c_null_ptr, workspace_pointer = c_null_ptr

    real(c_double) :: values(WEFFT_MAX_VALUES) = 0
    type(c_ptr), dimension(WEFFT_MAX_BUFFERS) :: buffers = c_null_ptr, buffer_pointers = c_null_ptr

    type(c_ptr) :: src_host = c_null_ptr, dst_host = c_null_ptr
    type(c_ptr) :: host_buffers(WEFFT_MAX_BUFFERS) = c_null_ptr
    integer(c_size_t) :: host_buffer_bytes(WEFFT_MAX_BUFFERS) = 0
    logical(c_bool) :: host_buffer_read_only(WEFFT_MAX_BUFFERS) = .false.

    type(c_ptr), dimension(WEFFT_MAX_TABLES) :: tables = c_null_ptr, table_pointers = c_null_ptr
    type(c_ptr) :: host_tables(WEFFT_MAX_TABLES) = c_null_ptr
    integer(c_size_t) :: host_table_bytes(WEFFT_MAX_TABLES) = 0
end type
