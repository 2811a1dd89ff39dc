/* Device memory, and pinned host memory. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/integer.h"
#include "base/pages.h"
#include "runtime/cuda/internal.h"

enum { ALIGNMENT = 256 }; /* of what cudaMalloc gives */

static wefft_status allocate(struct runtime *self, int64_t bytes, struct memory **memory)
{
    void *start = NULL;
    const wefft_status status = CUDA_DO(self, "the allocation", cuMemAlloc, &start, (size_t)bytes);
    *memory = start;
    return status;
}

static wefft_status make_table(struct runtime *self, const void *data, size_t bytes,
                               struct memory **memory)
{
    TRY(allocate(self, (int64_t)bytes, memory));
    const wefft_status status = cuda_copy_now(self, "uploading a table", *memory, data, bytes);
    if (status != WEFFT_OK) runtime_drop_memory(self, memory);
    return status;
}

static void free_memory(struct runtime *self, struct memory *memory)
{
    if (!memory) return;
    QUIETLY(self->finish(self));
    if (!cuda_close_import(self, memory)) (void)CUDA_CALL(self, cuMemFree, memory);
}

/* What cudaMallocAsync gives during a capture is not there until the graph runs, and the driver
 * knows nothing of it. Unlike a host array, a system call cannot read it. All such memory counts as
 * one allocation, from the first aligned address on. */
static bool is_of_a_graph(struct runtime *self, const struct memory *memory, struct extent *extent)
{
    int capturing = 0;
    if ((uintptr_t)memory < HUGE_PAGE ||
        CUDA_CALL(self, cuStreamIsCapturing, self->queue, &capturing) != 0 || !capturing ||
        access((const char *)memory, F_OK) == 0 || errno != EFAULT)
        return false;
    const size_t first = (uintptr_t)memory - ALIGNMENT;
    *extent = (struct extent){
        (const char *)memory - first, first, INT64_MAX - first, true, true, true, true};
    return true;
}

/* The range is the allocation or, for memory that the caller maps, the addresses reserved for it.
 */
static wefft_status inspect(struct runtime *self, const char *name, struct memory *memory,
                            struct extent *extent)
{
    static const int questions[] = {CUDA_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                    CUDA_POINTER_ATTRIBUTE_IS_MANAGED,
                                    CUDA_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                    CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS,
                                    CUDA_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                    CUDA_POINTER_ATTRIBUTE_RANGE_SIZE,
                                    CUDA_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE};
    int type = 0, managed = 0, gpu = 0, rights = 0, plain = 0;
    char *start = NULL;
    size_t bytes = 0;
    void *answers[] = {&type, &managed, &gpu, &rights, &start, &bytes, &plain};
    TRY(CUDA_DO(self, "asking about a pointer", cuPointerGetAttributes, COUNT_OF(questions),
                questions, answers, memory));
    if (type == 0 && is_of_a_graph(self, memory, extent)) return WEFFT_OK;
    if (!managed && type != CUDA_MEMORYTYPE_DEVICE)
        return FAIL(WEFFT_INVALID,
                    "%s is not a device pointer, or not mapped to its end; for host arrays, call "
                    "wefft_execute_host",
                    name);
    if (!managed && gpu != cuda_of(self)->gpu)
        return FAIL(WEFFT_INVALID, "%s is on GPU %d, but the context is on GPU %d", name, gpu,
                    cuda_of(self)->gpu);
    if (!managed && !(rights & CUDA_MEM_ACCESS_FLAGS_PROT_READ))
        return FAIL(WEFFT_INVALID, "%s cannot be reached from the plan's CUDA context", name);

    /* Offsets stand for alignment, and a __device__ variable may start anywhere. */
    const size_t within = (size_t)((char *)memory - start),
                 first = within + (uintptr_t)start % ALIGNMENT;
    *extent =
        (struct extent){.whole = (char *)memory - first,
                        .first = first,
                        .size = bytes - within,
                        .by_address = true,
                        .may_have_holes = !plain,
                        .readable = true,
                        .unrestricted = managed || rights == CUDA_MEM_ACCESS_FLAGS_PROT_READWRITE};
    return WEFFT_OK;
}

/* Not managed memory, nor that of a pool or a mapping, which an MPI may take for the host's. */
static char *address(struct runtime *self, struct memory *memory)
{
    static const int question = CUDA_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE;
    int plain = 0;
    void *answer = &plain;
    return CUDA_CALL(self, cuPointerGetAttributes, 1, &question, &answer, memory) == 0 && plain
               ? (char *)memory
               : NULL;
}

/* ---- Host memory ---- */

static wefft_status pin(struct runtime *self, int descriptor, int64_t bytes, struct pinned *pinned)
{
    const size_t size = (size_t)bytes;
    void *start = descriptor >= 0 ? pages_map(descriptor, size) : NULL;
    *pinned = (struct pinned){0};
    if (descriptor < 0 && CUDA_CALL(self, cuMemHostAlloc, &start, size, 0) == 0)
        pinned->bytes = start;
    else if (start && CUDA_CALL(self, cuMemHostRegister, start, size, 0) == 0)
        *pinned = (struct pinned){.bytes = start, .mapped_bytes = size};
    else if (start)
        munmap(start, size);
    return pinned->bytes
               ? WEFFT_OK
               : FAIL(WEFFT_NO_MEMORY, "cannot pin %d MiB of host memory", (int)(bytes >> 20));
}

static void unpin(struct runtime *self, struct pinned pinned)
{
    if (pinned.mapped_bytes > 0) {
        (void)CUDA_CALL(self, cuMemHostUnregister, pinned.bytes);
        munmap(pinned.bytes, pinned.mapped_bytes);
    } else if (pinned.bytes) {
        (void)CUDA_CALL(self, cuMemFreeHost, pinned.bytes);
    }
}

void cuda_add_memory(struct runtime *runtime)
{
    runtime->allocate = allocate;
    runtime->make_table = make_table;
    runtime->free_memory = free_memory;
    runtime->inspect = inspect;
    runtime->pin = pin;
    runtime->unpin = unpin;
    runtime->address = address;
}
