# cython: language_level=3
"""The calls of wefft.h. Handles, and the addresses of structs, are integers here.

The C compiler checks these declarations against the headers, and takes every layout from there.
"""

from libc.stdint cimport int64_t, uintptr_t
from libc.stdio cimport FILE, fclose
from libc.stdlib cimport free, realloc
from posix.stdio cimport open_memstream

from wefft._errors import DeviceError, MPIError, NoDeviceError
from wefft._keywords import reworded


cdef extern from "<wefft.h>" nogil:
    """
    #pragma GCC diagnostic error "-Wincompatible-pointer-types"
    #pragma GCC diagnostic error "-Wint-conversion"
    #pragma GCC diagnostic error "-Wimplicit-function-declaration"
    #ifndef OPEN_MPI
    #define OPEN_MPI 0
    #endif
    """
    enum: OPEN_MPI, WEFFT_MAX_VALUES, WEFFT_MAX_BUFFERS, WEFFT_MAX_TABLES, WEFFT_MAX_REPORTS
    ctypedef struct _comm
    ctypedef _comm *MPI_Comm
    MPI_Comm MPI_Comm_f2c(int)
    ctypedef _comm *MPI_Datatype
    int MPI_Type_c2f(MPI_Datatype)
    int MPI_Initialized(int *)

    ctypedef void *cl_mem
    ctypedef void *cl_event
    ctypedef void *cl_command_queue
    ctypedef enum wefft_status:
        WEFFT_OK, WEFFT_INVALID, WEFFT_UNSUPPORTED, WEFFT_NO_MEMORY, WEFFT_NO_DEVICE
        WEFFT_MPI_ERROR
    ctypedef enum wefft_runtime:
        WEFFT_CUDA
    ctypedef int wefft_direction
    ctypedef int wefft_side
    ctypedef struct wefft_context
    ctypedef struct wefft_plan
    ctypedef struct wefft_problem
    ctypedef struct wefft_pointwise
    ctypedef struct wefft_box
    ctypedef struct wefft_memory
    ctypedef struct wefft_profile
    ctypedef struct wefft_machine
    ctypedef struct wefft_execution:
        wefft_direction direction
        cl_mem src, dst, workspace
        size_t src_offset, dst_offset, wait_count
        const cl_event *wait_list
        cl_event *done
        const void *src_pointer
        const void *src_host
        void *dst_pointer
        void *dst_host
        void *workspace_pointer
        double values[WEFFT_MAX_VALUES]
        cl_mem buffers[WEFFT_MAX_BUFFERS]
        void *buffer_pointers[WEFFT_MAX_BUFFERS]
        void *host_buffers[WEFFT_MAX_BUFFERS]
        size_t host_buffer_bytes[WEFFT_MAX_BUFFERS]
        bint host_buffer_read_only[WEFFT_MAX_BUFFERS]
        cl_mem tables[WEFFT_MAX_TABLES]
        const void *table_pointers[WEFFT_MAX_TABLES]
        const void *host_tables[WEFFT_MAX_TABLES]
        size_t host_table_bytes[WEFFT_MAX_TABLES]

    const char *wefft_version()
    const char *wefft_error_message()
    wefft_status wefft_local_rank(MPI_Comm, int *)
    wefft_status wefft_context_create_on(MPI_Comm, wefft_runtime, void *, wefft_context **)
    wefft_runtime wefft_context_runtime(const wefft_context *)
    cl_command_queue wefft_context_queue(const wefft_context *)
    const char *wefft_context_device_name(const wefft_context *)
    const char *wefft_context_way(const wefft_context *, int)
    wefft_status wefft_finish(wefft_context *)
    void wefft_context_destroy(wefft_context *)
    wefft_status wefft_buffer_create(wefft_context *, size_t, cl_mem *)
    void wefft_buffer_destroy(wefft_context *, cl_mem)
    wefft_status wefft_malloc(wefft_context *, size_t, void **)
    void wefft_free(wefft_context *, void *)
    wefft_status wefft_wisdom_export(wefft_context *, const char *)
    wefft_status wefft_wisdom_import(wefft_context *, const char *)
    void wefft_wisdom_forget(wefft_context *)

    wefft_status wefft_plan_create(wefft_context *, const wefft_problem *, wefft_plan **)
    wefft_status wefft_operator_create(wefft_context *, const wefft_problem *,
                                       const wefft_pointwise *, wefft_plan **)
    wefft_status wefft_halo_create(wefft_context *, const wefft_problem *, wefft_plan **)
    wefft_status wefft_problem_memory(wefft_context *, const wefft_problem *, wefft_memory *)
    wefft_status wefft_operator_memory(wefft_context *, const wefft_problem *,
                                       const wefft_pointwise *, wefft_memory *)
    wefft_status wefft_plan_box_of(const wefft_plan *, int, wefft_side, wefft_box *)
    wefft_status wefft_plan_owners(const wefft_plan *, wefft_side, size_t, const int64_t *, int *)
    wefft_status wefft_plan_datatypes(const wefft_plan *, wefft_side, MPI_Datatype *,
                                      MPI_Datatype *)
    wefft_status wefft_operator_box(const wefft_plan *, wefft_box *)
    wefft_status wefft_operator_results(wefft_plan *, double *, double *)
    wefft_status wefft_plan_grid(const wefft_plan *, int *)
    size_t wefft_plan_workspace_bytes(const wefft_plan *)
    wefft_status wefft_plan_profile(const wefft_plan *, wefft_profile *, wefft_profile *,
                                    wefft_profile *)
    size_t wefft_plan_step_count(const wefft_plan *, wefft_direction)
    const char *wefft_plan_step_name(const wefft_plan *, wefft_direction, size_t)
    void wefft_plan_destroy(wefft_plan *)
    wefft_status wefft_execute_with(wefft_plan *, const wefft_execution *)

    wefft_status wefft_problem_box(const wefft_problem *, int, int, wefft_side, wefft_box *)
    wefft_status wefft_problem_describe(const wefft_problem *, const wefft_machine *, FILE *)
    wefft_status wefft_operator_describe(const wefft_problem *, const wefft_pointwise *,
                                         const wefft_machine *, FILE *)


cdef extern from "declarations.h":
    struct field:
        const char *owner
        const char *name
        const char *type
        size_t owner_size, offset, size, length
    struct constant:
        const char *owner
        const char *name
        long value
    const field *fields
    const constant *constants


cdef str text(const char *bytes_):
    return bytes_.decode("utf8", "replace")


cdef check(wefft_status status):
    if status == WEFFT_OK:
        return
    message = reworded(text(wefft_error_message()), declared_constants())
    raise {
        WEFFT_INVALID: ValueError,
        WEFFT_UNSUPPORTED: NotImplementedError,
        WEFFT_NO_MEMORY: MemoryError,
        WEFFT_NO_DEVICE: NoDeviceError,
        WEFFT_MPI_ERROR: MPIError,
    }.get(status, DeviceError)(message)


# ---- The library ----

def version():
    return text(wefft_version())


def built_for_open_mpi():
    return OPEN_MPI != 0


def mpi_has_started():
    cdef int started = 0
    MPI_Initialized(&started)
    return started != 0


def declared_fields():
    cdef const field *at = fields
    found = []
    while at.name:
        found.append((text(at.owner), at.owner_size, text(at.name), text(at.type), at.offset,
                      at.size, at.length))
        at += 1
    return found


def declared_constants():
    cdef const constant *at = constants
    found = []
    while at.name:
        found.append((text(at.owner), text(at.name), at.value))
        at += 1
    return found


# ---- Contexts ----

def local_rank(int fortran_comm):
    cdef int rank = 0
    with nogil:
        status = wefft_local_rank(MPI_Comm_f2c(fortran_comm), &rank)
    check(status)
    return rank


def context_create(int fortran_comm, wefft_runtime runtime, uintptr_t stream):
    cdef wefft_context *context = NULL
    with nogil:
        status = wefft_context_create_on(MPI_Comm_f2c(fortran_comm), runtime, <void *>stream,
                                         &context)
    check(status)
    return <uintptr_t>context


def context_destroy(uintptr_t context):
    with nogil:
        wefft_context_destroy(<wefft_context *>context)


def context_queue(uintptr_t context):
    return <uintptr_t>wefft_context_queue(<wefft_context *>context)


def context_device_name(uintptr_t context):
    return text(wefft_context_device_name(<wefft_context *>context))


def context_way(uintptr_t context, int rank):
    cdef const char *way = wefft_context_way(<wefft_context *>context, rank)
    if not way:
        raise ValueError(f"there is no rank {rank}")
    return text(way)


def finish(uintptr_t context):
    with nogil:
        status = wefft_finish(<wefft_context *>context)
    check(status)


def buffer_create(uintptr_t context, size_t size):
    cdef void *pointer = NULL
    cdef cl_mem buffer = NULL
    with nogil:
        if wefft_context_runtime(<wefft_context *>context) == WEFFT_CUDA:
            status = wefft_malloc(<wefft_context *>context, size, &pointer)
        else:
            status = wefft_buffer_create(<wefft_context *>context, size, &buffer)
    check(status)
    return <uintptr_t>pointer or <uintptr_t>buffer


def buffer_destroy(uintptr_t context, uintptr_t buffer):
    with nogil:
        if wefft_context_runtime(<wefft_context *>context) == WEFFT_CUDA:
            wefft_free(<wefft_context *>context, <void *>buffer)
        else:
            wefft_buffer_destroy(<wefft_context *>context, <cl_mem>buffer)


def wisdom_export(uintptr_t context, const char *path):
    with nogil:
        status = wefft_wisdom_export(<wefft_context *>context, path)
    check(status)


def wisdom_import(uintptr_t context, const char *path):
    with nogil:
        status = wefft_wisdom_import(<wefft_context *>context, path)
    check(status)


def wisdom_forget(uintptr_t context):
    wefft_wisdom_forget(<wefft_context *>context)


# ---- Plans. With a `pointwise` other than 0, a problem is that of an operator ----

def plan_create(uintptr_t context, uintptr_t problem, uintptr_t pointwise):
    cdef wefft_plan *plan = NULL
    with nogil:
        if pointwise:
            status = wefft_operator_create(<wefft_context *>context, <wefft_problem *>problem,
                                           <wefft_pointwise *>pointwise, &plan)
        else:
            status = wefft_plan_create(<wefft_context *>context, <wefft_problem *>problem, &plan)
    check(status)
    return <uintptr_t>plan


def halo_create(uintptr_t context, uintptr_t problem):
    cdef wefft_plan *plan = NULL
    with nogil:
        status = wefft_halo_create(<wefft_context *>context, <wefft_problem *>problem, &plan)
    check(status)
    return <uintptr_t>plan


def plan_destroy(uintptr_t plan):
    with nogil:
        wefft_plan_destroy(<wefft_plan *>plan)


def plan_box(uintptr_t plan, int rank, wefft_side side, uintptr_t box):
    check(wefft_plan_box_of(<wefft_plan *>plan, rank, side, <wefft_box *>box))


def plan_owners(uintptr_t plan, wefft_side side, size_t count, uintptr_t indices, uintptr_t owners):
    with nogil:
        status = wefft_plan_owners(<wefft_plan *>plan, side, count, <int64_t *>indices,
                                   <int *>owners)
    check(status)


def plan_datatypes(uintptr_t plan, wefft_side side):
    """As Fortran's handles."""
    cdef MPI_Datatype memory, file
    check(wefft_plan_datatypes(<wefft_plan *>plan, side, &memory, &file))
    return MPI_Type_c2f(memory), MPI_Type_c2f(file)


def plan_grid(uintptr_t plan):
    cdef int grid[2]
    check(wefft_plan_grid(<wefft_plan *>plan, grid))
    return grid[0], grid[1]


def plan_workspace_bytes(uintptr_t plan):
    return wefft_plan_workspace_bytes(<wefft_plan *>plan)


def plan_profile(uintptr_t plan, uintptr_t own, uintptr_t least, uintptr_t most):
    check(wefft_plan_profile(<wefft_plan *>plan, <wefft_profile *>own, <wefft_profile *>least,
                             <wefft_profile *>most))


def plan_steps(uintptr_t plan, wefft_direction direction):
    return [text(wefft_plan_step_name(<wefft_plan *>plan, direction, step))
            for step in range(wefft_plan_step_count(<wefft_plan *>plan, direction))]


def operator_box(uintptr_t plan, uintptr_t box):
    check(wefft_operator_box(<wefft_plan *>plan, <wefft_box *>box))


def operator_results(uintptr_t plan, int sum_count, int maximum_count):
    cdef double sums[WEFFT_MAX_REPORTS]
    cdef double maxima[WEFFT_MAX_REPORTS]
    with nogil:
        status = wefft_operator_results(<wefft_plan *>plan, sums, maxima)
    check(status)
    return [sums[i] for i in range(sum_count)], [maxima[i] for i in range(maximum_count)]


def problem_memory(uintptr_t context, uintptr_t problem, uintptr_t pointwise, uintptr_t memory):
    with nogil:
        if pointwise:
            status = wefft_operator_memory(<wefft_context *>context, <wefft_problem *>problem,
                                           <wefft_pointwise *>pointwise, <wefft_memory *>memory)
        else:
            status = wefft_problem_memory(<wefft_context *>context, <wefft_problem *>problem,
                                          <wefft_memory *>memory)
    check(status)


def problem_box(uintptr_t problem, int ranks, int rank, wefft_side side, uintptr_t box):
    check(wefft_problem_box(<wefft_problem *>problem, ranks, rank, side, <wefft_box *>box))


def problem_describe(uintptr_t problem, uintptr_t pointwise, uintptr_t machine):
    cdef char *report = NULL
    cdef size_t size = 0
    cdef FILE *stream = open_memstream(&report, &size)
    if not stream:
        raise MemoryError
    with nogil:
        if pointwise:
            status = wefft_operator_describe(<wefft_problem *>problem, <wefft_pointwise *>pointwise,
                                             <wefft_machine *>machine, stream)
        else:
            status = wefft_problem_describe(<wefft_problem *>problem, <wefft_machine *>machine,
                                            stream)
    try:
        if fclose(stream) != 0:
            raise MemoryError
        check(status)
        return text(report)
    finally:
        free(report)


# ---- Execution ----

cdef class Execution:
    """A wefft_execution. One with no direction fails, and so makes the call fail on all ranks."""

    cdef wefft_execution fields
    cdef cl_event *events
    cdef cl_event done

    def __init__(self, wefft_direction direction=0, values=()):
        self.fields.direction = direction
        for i, value in zip(range(WEFFT_MAX_VALUES), values):
            self.fields.values[i] = value

    def __dealloc__(self):
        free(self.events)

    def on_host(self, uintptr_t src, uintptr_t dst, buffers, tables, bint read_only):
        """Each buffer and table is an address and a size."""
        self.fields.src_host, self.fields.dst_host = <void *>src, <void *>dst
        for i, (address, size) in zip(range(WEFFT_MAX_BUFFERS), buffers):
            self.fields.host_buffers[i] = <void *><uintptr_t>address
            self.fields.host_buffer_bytes[i] = size
            self.fields.host_buffer_read_only[i] = read_only
        for i, (address, size) in zip(range(WEFFT_MAX_TABLES), tables):
            self.fields.host_tables[i] = <void *><uintptr_t>address
            self.fields.host_table_bytes[i] = size

    def on_cuda(self, uintptr_t src, uintptr_t dst, buffers, tables):
        self.fields.src_pointer, self.fields.dst_pointer = <void *>src, <void *>dst
        for i, address in zip(range(WEFFT_MAX_BUFFERS), buffers):
            self.fields.buffer_pointers[i] = <void *><uintptr_t>address
        for i, address in zip(range(WEFFT_MAX_TABLES), tables):
            self.fields.table_pointers[i] = <void *><uintptr_t>address

    def on_opencl(self, uintptr_t src, size_t src_offset, uintptr_t dst, size_t dst_offset,
                  buffers, tables, list events):
        self.fields.src, self.fields.src_offset = <cl_mem>src, src_offset
        self.fields.dst, self.fields.dst_offset = <cl_mem>dst, dst_offset
        for i, address in zip(range(WEFFT_MAX_BUFFERS), buffers):
            self.fields.buffers[i] = <cl_mem><uintptr_t>address
        for i, address in zip(range(WEFFT_MAX_TABLES), tables):
            self.fields.tables[i] = <cl_mem><uintptr_t>address
        cdef void *room = realloc(self.events, (len(events) + 1) * sizeof(cl_event))
        if not room:
            raise MemoryError
        self.events = <cl_event *>room
        for i, event in enumerate(events):
            self.events[i] = <cl_event><uintptr_t>event
        self.fields.wait_list, self.fields.wait_count = self.events, len(events)
        self.fields.done = &self.done

    def with_workspace(self, wefft_runtime runtime, uintptr_t workspace):
        if runtime == WEFFT_CUDA:
            self.fields.workspace_pointer = <void *>workspace
        else:
            self.fields.workspace = <cl_mem>workspace

    def run(self, uintptr_t plan):
        """Under OpenCL, returns an event that the caller must release."""
        with nogil:
            status = wefft_execute_with(<wefft_plan *>plan, &self.fields)
        check(status)
        return <uintptr_t>self.done
