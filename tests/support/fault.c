#include "fault.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/cuda/driver.h"
#include "runtime/cuda/nccl_api.h"
#include "runtime/cuda/nvrtc.h"

/* ---- Which call fails ---- */

static struct fault armed;
static _Atomic int64_t counted;
static const char *_Atomic victim;

void fault_arm(struct fault fault)
{
    armed = fault;
    counted = 0;
    victim = NULL;
}

const char *fault_disarm(void)
{
    armed.turn = 0;
    return victim;
}

int64_t fault_count(void)
{
    return counted;
}

/* A loop that waits repeats these calls any number of times. The first few stand for all. */
static bool only_polls(const char *name)
{
    enum { FEW = 8 };
    static _Thread_local int in_a_row;
    const bool polls = strstr("cuEventQuery cuCtxGetCurrent clGetEventInfo", name) != NULL;
    in_a_row = polls ? in_a_row + (in_a_row <= FEW) : 0;
    return in_a_row > FEW;
}

static bool fails(const char *name)
{
    if (armed.turn == 0 || (armed.only && strstr(name, armed.only) != name)) return false;
    if (only_polls(name)) return armed.lasting && victim;
    const bool now = ++counted == armed.turn;
    if (now) victim = name;
    return now || (armed.lasting && victim);
}

/* ---- What is held ---- */

enum { LEDGER_ROOM = 1 << 16 };

static struct entry {
    uintptr_t thing;
    const char *maker;
} ledger[LEDGER_ROOM];
static int entries;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void enter(uintptr_t thing, const char *maker)
{
    if (!thing) return;
    pthread_mutex_lock(&lock);
    if (entries == LEDGER_ROOM) abort();
    ledger[entries++] = (struct entry){thing, maker};
    pthread_mutex_unlock(&lock);
}

static bool strike(uintptr_t thing)
{
    pthread_mutex_lock(&lock);
    int at = entries - 1;
    while (at >= 0 && ledger[at].thing != thing)
        at--;
    if (at >= 0) memmove(ledger + at, ledger + at + 1, (size_t)(--entries - at) * sizeof *ledger);
    pthread_mutex_unlock(&lock);
    return at >= 0;
}

static void must_strike(uintptr_t thing, const char *name)
{
    if (strike(thing)) return;
    fprintf(stderr, "%s was given something that is not held\n", name);
    abort();
}

int64_t fault_held(void)
{
    pthread_mutex_lock(&lock);
    int64_t held = entries;
    pthread_mutex_unlock(&lock);
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors) abort();
    while (readdir(descriptors))
        held++;
    closedir(descriptors);
    return held;
}

const char *fault_newest(void)
{
    return entries > 0 ? ledger[entries - 1].maker : "nothing";
}

bool fault_settles_at(int64_t most)
{
    for (int naps = 0; naps < 2000 && fault_held() > most; naps++)
        usleep(1000);
    return fault_held() <= most;
}

/* ---- The forms of wrapper ---- */

/* From a list of types, parameters named p1 for the last, p2 for the one before it, and so on. */
/* clang-format off */
#define NAME1(F, T) F(T, p1)
#define NAME2(F, T, ...) F(T, p2), NAME1(F, __VA_ARGS__)
#define NAME3(F, T, ...) F(T, p3), NAME2(F, __VA_ARGS__)
#define NAME4(F, T, ...) F(T, p4), NAME3(F, __VA_ARGS__)
#define NAME5(F, T, ...) F(T, p5), NAME4(F, __VA_ARGS__)
#define NAME6(F, T, ...) F(T, p6), NAME5(F, __VA_ARGS__)
#define NAME7(F, T, ...) F(T, p7), NAME6(F, __VA_ARGS__)
#define NAME8(F, T, ...) F(T, p8), NAME7(F, __VA_ARGS__)
#define NAME9(F, T, ...) F(T, p9), NAME8(F, __VA_ARGS__)
#define NAME10(F, T, ...) F(T, p10), NAME9(F, __VA_ARGS__)
#define NAME11(F, T, ...) F(T, p11), NAME10(F, __VA_ARGS__)
#define NAME12(F, T, ...) F(T, p12), NAME11(F, __VA_ARGS__)
#define NAME13(F, T, ...) F(T, p13), NAME12(F, __VA_ARGS__)
#define NAME14(F, T, ...) F(T, p14), NAME13(F, __VA_ARGS__)
#define FIFTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, it, ...) it
#define NAMED(F, ...)                                                                         \
    FIFTEENTH(__VA_ARGS__, NAME14, NAME13, NAME12, NAME11, NAME10, NAME9, NAME8, NAME7, NAME6, \
              NAME5, NAME4, NAME3, NAME2, NAME1, )(F, __VA_ARGS__)
/* clang-format on */
#define DECLARED(type, name) type name
#define PASSED(type, name) name

#define WRAPPER(type, name, ...)                   \
    __typeof__(name) __real_##name, __wrap_##name; \
    type __wrap_##name(NAMED(DECLARED, __VA_ARGS__))
#define REAL(name, ...) __real_##name(NAMED(PASSED, __VA_ARGS__))

/* Returns `failure`, or makes the call and then holds `made`. */
#define FALLIBLE(type, failure, made, name, ...) \
    WRAPPER(type, name, __VA_ARGS__)             \
    {                                            \
        if (fails(#name)) return failure;        \
        type result = REAL(name, __VA_ARGS__);   \
        enter((uintptr_t)(made), #name);         \
        return result;                           \
    }

#define SYSTEM(type, ...) FALLIBLE(type, (errno = ENOMEM, -1), 0, __VA_ARGS__)
#define ALLOCATOR(type, ...) FALLIBLE(type, NULL, result, __VA_ARGS__)
#define CALL(...) FALLIBLE(cl_int, CL_OUT_OF_RESOURCES, 0, __VA_ARGS__)
#define QUERY(name, ...) CALL(name, __VA_ARGS__, cl_uint, size_t, void *, size_t *)
#define REFUSAL (p1 ? *p1 = CL_OUT_OF_RESOURCES : 0, NULL)
#define CREATOR(type, ...) FALLIBLE(type, REFUSAL, result, __VA_ARGS__, cl_int *)
#define COMMAND(name, ...)                                                                    \
    FALLIBLE(cl_int, CL_OUT_OF_RESOURCES, p1 && !result ? *p1 : NULL, name, cl_command_queue, \
             __VA_ARGS__, const cl_event *, cl_event *)

/* A wait that fails has still waited: work that has gone wrong is over. */
#define WAIT(name, ...)                                     \
    WRAPPER(cl_int, name, __VA_ARGS__)                      \
    {                                                       \
        const cl_int result = REAL(name, __VA_ARGS__);      \
        return fails(#name) ? CL_OUT_OF_RESOURCES : result; \
    }

#define COUNTED(type, noun)                                         \
    FALLIBLE(cl_int, CL_OUT_OF_RESOURCES, p1, clRetain##noun, type) \
    WRAPPER(cl_int, clRelease##noun, type)                          \
    {                                                               \
        must_strike((uintptr_t)p1, "clRelease" #noun);              \
        return REAL(clRelease##noun, type);                         \
    }

/* ---- The C library ---- */

ALLOCATOR(void *, malloc, size_t)
ALLOCATOR(void *, calloc, size_t, size_t)
ALLOCATOR(char *, strdup, const char *)
ALLOCATOR(char *, strndup, const char *, size_t)

WRAPPER(void *, realloc, void *, size_t)
{
    if (fails("realloc")) return NULL;
    strike((uintptr_t)p2);
    void *moved = __real_realloc(p2, p1);
    enter((uintptr_t)moved, "realloc");
    return moved;
}

WRAPPER(void, free, void *)
{
    if (p1) strike((uintptr_t)p1); /* it may come from inside the C library */
    __real_free(p1);
}

/* NOLINTBEGIN(performance-no-int-to-ptr): MAP_FAILED */
FALLIBLE(void *, MAP_FAILED, result == MAP_FAILED ? NULL : result, mmap, void *, size_t, int, int,
         int, off_t)
/* NOLINTEND(performance-no-int-to-ptr) */

WRAPPER(int, munmap, void *, size_t)
{
    must_strike((uintptr_t)p2, "munmap");
    return __real_munmap(p2, p1);
}

FALLIBLE(int, armed.interrupted ? EINTR : ENOSPC, 0, posix_fallocate, int, off_t, off_t)
SYSTEM(int, memfd_create, const char *, unsigned)
SYSTEM(int, socket, int, int, int)
SYSTEM(int, listen, int, int)
SYSTEM(ssize_t, getrandom, void *, size_t, unsigned)
SYSTEM(ssize_t, send, int, const void *, size_t, int)
SYSTEM(ssize_t, recv, int, void *, size_t, int)
SYSTEM(ssize_t, sendmsg, int, const struct msghdr *, int)
SYSTEM(ssize_t, recvmsg, int, struct msghdr *, int)
SYSTEM(ssize_t, write, int, const void *, size_t)
SYSTEM(int, mkostemp, char *, int)
SYSTEM(int, rename, const char *, const char *)

/* Counted only when asked for by name, as the number of these calls is a matter of timing. */
int __real_sched_yield(void), __wrap_sched_yield(void);
int __wrap_sched_yield(void)
{
    if (armed.only) fails("sched_yield");
    return __real_sched_yield();
}

/* ---- MPI, whose calls are only watched ---- */

#define COMMUNICATOR_MAKER(name, ...)                           \
    WRAPPER(int, name, __VA_ARGS__, MPI_Comm *)                 \
    {                                                           \
        const int result = REAL(name, __VA_ARGS__, MPI_Comm *); \
        if (*p1 != MPI_COMM_NULL) enter((uintptr_t)*p1, #name); \
        return result;                                          \
    }

/* These are counted when asked for by name, and never fail. */
#define WATCHED(name, ...)              \
    WRAPPER(int, name, __VA_ARGS__)     \
    {                                   \
        if (armed.only) fails(#name);   \
        return REAL(name, __VA_ARGS__); \
    }

WATCHED(MPI_Isend, const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *)
WATCHED(MPI_Issend, const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *)
WATCHED(MPI_Allreduce, const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm)
WATCHED(MPI_Allgather, const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm)
WATCHED(MPI_Barrier, MPI_Comm)

COMMUNICATOR_MAKER(MPI_Comm_dup, MPI_Comm)
COMMUNICATOR_MAKER(MPI_Comm_split, MPI_Comm, int, int)
COMMUNICATOR_MAKER(MPI_Comm_split_type, MPI_Comm, int, int, MPI_Info)

WRAPPER(int, MPI_Comm_free, MPI_Comm *)
{
    must_strike((uintptr_t)*p1, "MPI_Comm_free");
    return __real_MPI_Comm_free(p1);
}

/* ---- OpenCL ---- */

static struct {
    cl_device_info question;
    const void *value;
    size_t size;
} pretence;

void fault_pretend(cl_device_info question, const void *value, size_t size)
{
    pretence.question = question;
    pretence.value = value;
    pretence.size = size;
}

WRAPPER(cl_int, clGetDeviceInfo, cl_device_id, cl_device_info, size_t, void *, size_t *)
{
    if (fails("clGetDeviceInfo")) return CL_OUT_OF_RESOURCES;
    const cl_int result = __real_clGetDeviceInfo(p5, p4, p3, p2, p1);
    if (pretence.value && pretence.question == p4 && pretence.size == p3)
        memcpy(p2, pretence.value, p3);
    return result;
}

typedef void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *memory_callback)(cl_mem, void *);
typedef void(CL_CALLBACK *program_callback)(cl_program, void *);

COUNTED(cl_context, Context)
COUNTED(cl_command_queue, CommandQueue)
COUNTED(cl_mem, MemObject)
COUNTED(cl_program, Program)
COUNTED(cl_kernel, Kernel)
COUNTED(cl_event, Event)

CREATOR(cl_context, clCreateContext, const cl_context_properties *, cl_uint, const cl_device_id *,
        context_callback, void *)
CREATOR(cl_command_queue, clCreateCommandQueue, cl_context, cl_device_id,
        cl_command_queue_properties)
CREATOR(cl_mem, clCreateBuffer, cl_context, cl_mem_flags, size_t, void *)
CREATOR(cl_mem, clCreateSubBuffer, cl_mem, cl_mem_flags, cl_buffer_create_type, const void *)
CREATOR(cl_program, clCreateProgramWithSource, cl_context, cl_uint, const char **, const size_t *)
CREATOR(cl_program, clCreateProgramWithBinary, cl_context, cl_uint, const cl_device_id *,
        const size_t *, const unsigned char **, cl_int *)
CREATOR(cl_kernel, clCreateKernel, cl_program, const char *)
CREATOR(cl_event, clCreateUserEvent, cl_context)

CALL(clGetPlatformIDs, cl_uint, cl_platform_id *, cl_uint *)
CALL(clGetPlatformInfo, cl_platform_id, cl_platform_info, size_t, void *, size_t *)
CALL(clGetDeviceIDs, cl_platform_id, cl_device_type, cl_uint, cl_device_id *, cl_uint *)
CALL(clSetMemObjectDestructorCallback, cl_mem, memory_callback, void *)
CALL(clSetKernelArg, cl_kernel, cl_uint, size_t, const void *)
CALL(clFlush, cl_command_queue)
FALLIBLE(cl_int, CL_BUILD_PROGRAM_FAILURE, 0, clBuildProgram, cl_program, cl_uint,
         const cl_device_id *, const char *, program_callback, void *)
FALLIBLE(void *, NULL, 0, clGetExtensionFunctionAddressForPlatform, cl_platform_id, const char *)

QUERY(clGetCommandQueueInfo, cl_command_queue)
QUERY(clGetMemObjectInfo, cl_mem)
QUERY(clGetProgramInfo, cl_program)
QUERY(clGetProgramBuildInfo, cl_program, cl_device_id)
QUERY(clGetKernelWorkGroupInfo, cl_kernel, cl_device_id)
QUERY(clGetEventInfo, cl_event)

WAIT(clFinish, cl_command_queue)
WAIT(clWaitForEvents, cl_uint, const cl_event *)

/* Like the releases, this never fails: nothing could be done about it. */
WRAPPER(cl_int, clEnqueueUnmapMemObject, cl_command_queue, cl_mem, void *, cl_uint,
        const cl_event *, cl_event *)
{
    return __real_clEnqueueUnmapMemObject(p6, p5, p4, p3, p2, p1);
}

#define SIZES const size_t *
COMMAND(clEnqueueNDRangeKernel, cl_kernel, cl_uint, SIZES, SIZES, SIZES, cl_uint)
COMMAND(clEnqueueReadBuffer, cl_mem, cl_bool, size_t, size_t, void *, cl_uint)
COMMAND(clEnqueueWriteBuffer, cl_mem, cl_bool, size_t, size_t, const void *, cl_uint)
COMMAND(clEnqueueCopyBuffer, cl_mem, cl_mem, size_t, size_t, size_t, cl_uint)
COMMAND(clEnqueueFillBuffer, cl_mem, const void *, size_t, size_t, size_t, cl_uint)
COMMAND(clEnqueueReadBufferRect, cl_mem, cl_bool, SIZES, SIZES, SIZES, size_t, size_t, size_t,
        size_t, void *, cl_uint)
COMMAND(clEnqueueWriteBufferRect, cl_mem, cl_bool, SIZES, SIZES, SIZES, size_t, size_t, size_t,
        size_t, const void *, cl_uint)
COMMAND(clEnqueueCopyBufferRect, cl_mem, cl_mem, SIZES, SIZES, SIZES, size_t, size_t, size_t,
        size_t, cl_uint)
COMMAND(clEnqueueMarkerWithWaitList, cl_uint)
COMMAND(clEnqueueBarrierWithWaitList, cl_uint)
FALLIBLE(void *, REFUSAL, p2 &&result ? *p2 : NULL, clEnqueueMapBuffer, cl_command_queue, cl_mem,
         cl_bool, cl_map_flags, size_t, size_t, cl_uint, const cl_event *, cl_event *, cl_int *)

/* ---- What is found at run time ---- */

static cl_mem (*found_import)(cl_context, const cl_ulong *, cl_mem_flags, size_t, void *, cl_int *);

static cl_mem import(cl_context context, const cl_ulong *properties, cl_mem_flags flags,
                     size_t size, void *host, cl_int *p1)
{
    if (fails("clCreateBufferWithProperties")) return REFUSAL;
    cl_mem memory = found_import(context, properties, flags, size, host, p1);
    enter((uintptr_t)memory, "clCreateBufferWithProperties");
    return memory;
}

/* What a call of CUDA, NVRTC or NCCL does with its first argument. All others just fail. */
enum role { FALLIBLE_CALL, MAKES, TAKES, FREES, FREES_BY_ADDRESS, WAITS, NEVER_FAILS };

static enum role role_of(const char *name)
{
    static const char *const names[] = {
        [MAKES] = " cuMemAlloc cuMemHostAlloc cuMemCreate cuMemImportFromShareableHandle "
                  "cuMemAddressReserve cuIpcOpenMemHandle "
                  "cuStreamCreateWithPriority cuEventCreate cuModuleLoadData nvrtcCreateProgram ",
        [TAKES] = " cuMemHostRegister cuMemMap ",
        [FREES] =
            " cuMemFree cuMemFreeHost cuMemRelease cuMemAddressFree cuMemHostUnregister cuMemUnmap "
            "cuIpcCloseMemHandle cuStreamDestroy cuEventDestroy cuModuleUnload ",
        [FREES_BY_ADDRESS] = " nvrtcDestroyProgram ",
        [WAITS] = " cuStreamSynchronize cuEventSynchronize ",
        [NEVER_FAILS] =
            " cuCtxPushCurrent cuCtxPopCurrent cuDevicePrimaryCtxRelease cuGetErrorName "
            "cuThreadExchangeStreamCaptureMode ncclGetVersion ncclCommDestroy ncclCommAbort "
            "cuStreamQuery ncclCommGetAsyncError " /* the watchdog's */};
    char word[64];
    snprintf(word, sizeof word, " %s ", name);
    for (enum role role = MAKES; role <= NEVER_FAILS; role++)
        if (strstr(names[role], word)) return role;
    return FALLIBLE_CALL;
}

static uintptr_t word_at(uintptr_t address)
{
    return *(const uintptr_t *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Returns whether the call is to be made. Tests free memory of kinds that the ledger never sees. */
static bool before_call(const char *name, uintptr_t first)
{
    const enum role role = role_of(name);
    if (role == FREES || role == FREES_BY_ADDRESS) strike(role == FREES ? first : word_at(first));
    return role > TAKES || !fails(name);
}

static int after_call(const char *name, uintptr_t first, int code)
{
    const enum role role = role_of(name);
    if (code == 0 && (role == MAKES || role == TAKES))
        enter(role == TAKES ? first : word_at(first), name);
    return role == WAITS && fails(name) ? CUDA_ERR_OUT_OF_MEMORY : code;
}

#define FIRST_OF(first, ...) first
#define FIRST(...) FIRST_OF(__VA_ARGS__, )
#define INTERCEPTOR(name, suffix, ...)                                             \
    static int (*found_##name)(__VA_ARGS__);                                       \
    static int intercept_##name(NAMED(DECLARED, __VA_ARGS__))                      \
    {                                                                              \
        const uintptr_t first = (uintptr_t)FIRST(NAMED(PASSED, __VA_ARGS__));      \
        if (!before_call(#name, first)) return CUDA_ERR_OUT_OF_MEMORY;             \
        return after_call(#name, first, found_##name(NAMED(PASSED, __VA_ARGS__))); \
    }
CUDA_FUNCTIONS(INTERCEPTOR)
NVRTC_FUNCTIONS(INTERCEPTOR)
NCCL_FUNCTIONS(INTERCEPTOR)

/* ISO C has no casts between object pointers and function pointers. */
#define SUBSTITUTE(symbol, found, ours)              \
    if (address && strcmp(p1, symbol) == 0) {        \
        __typeof__(found) function = ours;           \
        memcpy(&found, &address, sizeof address);    \
        memcpy(&address, &function, sizeof address); \
    }
#define INTERCEPT(name, suffix, ...) SUBSTITUTE(#name #suffix, found_##name, intercept_##name)

WRAPPER(void *, dlsym, void *restrict, const char *restrict)
{
    void *address = __real_dlsym(p2, p1);
    SUBSTITUTE("clCreateBufferWithProperties", found_import, import)
    CUDA_FUNCTIONS(INTERCEPT)
    NVRTC_FUNCTIONS(INTERCEPT)
    NCCL_FUNCTIONS(INTERCEPT)
    return address;
}
