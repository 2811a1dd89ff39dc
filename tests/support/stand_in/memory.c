/* Memory, and the commands that move bytes. A handle of shared memory is a descriptor, whose
 * position says which GPU has made it. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stand_in.h"

enum { ALIGNMENT = 256, GRANULE = 1 << 16, POISON = 0xff };

static struct range {
    struct range *next;
    char *start;
    size_t bytes;
    int type, gpu, managed;
    int access[MOST_GPUS];
    int exported;                    /* the descriptor behind its IPC handle, or 0 */
    bool is_peers;                   /* imported from another GPU */
    const struct range *reservation; /* in which it is mapped */
} * ranges;

static struct range *find(const void *address)
{
    struct range *range = ranges;
    while (range && (uintptr_t)address - (uintptr_t)range->start >= range->bytes)
        range = range->next;
    return range;
}

static struct range *add(void *start, size_t bytes, int type)
{
    struct range *range = zeroed(sizeof *range);
    *range = (struct range){ranges, start, bytes, type, .gpu = current_context()->gpu};
    return ranges = range;
}

static void forget(const void *start)
{
    struct range **link = &ranges;
    while (*link && (*link)->start != start)
        link = &(*link)->next;
    struct range *range = *link;
    if (!range) abort();
    *link = range->next;
    free(range);
}

static void *reserve(void *start, size_t bytes)
{
    return mmap(start, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | (start ? MAP_FIXED : 0), -1,
                0);
}

static int allocate(void **start, size_t bytes, int type, bool managed)
{
    ENTER();
    if (bytes == 0) return INVALID_VALUE;
    if (unsafe_call()) return CAPTURE_UNSUPPORTED;
    if (posix_memalign(start, bytes % GRANULE ? ALIGNMENT : GRANULE, bytes) != 0)
        return CUDA_ERR_OUT_OF_MEMORY;
    struct range *range = add(memset(*start, POISON, bytes), bytes, type);
    range->managed = managed;
    for (int gpu = 0; gpu < MOST_GPUS; gpu++)
        if (gpu == range->gpu || variable("STAND_IN_PEER_ACCESS", 0))
            range->access[gpu] = CUDA_MEM_ACCESS_FLAGS_PROT_READWRITE;
    return 0;
}

int cuMemAlloc_v2(void **start, size_t bytes)
{
    return allocate(start, bytes, CUDA_MEMORYTYPE_DEVICE, false);
}

int cuMemAllocManaged(void **start, size_t bytes, unsigned flags)
{
    return flags == 1 ? allocate(start, bytes, CUDA_MEMORYTYPE_DEVICE, true) : INVALID_VALUE;
}

static void open_pages(void *data)
{
    const struct range *pages = data;
    mprotect(pages->start, pages->bytes, PROT_READ | PROT_WRITE);
}

/* What a graph allocates is only an address until it runs. It is never given back. */
int cuMemAllocAsync(void **start, size_t bytes, struct queue *stream)
{
    int capturing = 0;
    if (cuStreamIsCapturing(stream, &capturing) || !capturing) return cuMemAlloc_v2(start, bytes);
    *start = reserve(NULL, bytes);
    const struct range pages = {.start = *start, .bytes = bytes};
    LOCK();
    add(*start, bytes, 0);
    return enqueue(stream, open_pages, &pages, sizeof pages);
}

int cuMemFreeAsync(void *start, struct queue *stream)
{
    int capturing = 0;
    return cuStreamIsCapturing(stream, &capturing) || !capturing ? cuMemFree_v2(start) : 0;
}

int cuMemHostAlloc(void **start, size_t bytes, unsigned flags)
{
    (void)flags;
    return allocate(start, bytes, CUDA_MEMORYTYPE_HOST, false);
}

int cuMemFree_v2(void *start)
{
    ENTER();
    if (unsafe_call()) return CAPTURE_UNSUPPORTED;
    drain_all();
    const struct range *range = find(start);
    if (range && range->exported) {
        close(range->exported);
        mprotect(reserve(start, range->bytes), range->bytes, PROT_READ | PROT_WRITE);
    }
    forget(start);
    free(start);
    return 0;
}

int cuMemFreeHost(void *start)
{
    return cuMemFree_v2(start);
}

int cuMemHostRegister_v2(void *start, size_t bytes, unsigned flags)
{
    ENTER();
    if (flags || find(start)) return INVALID_VALUE;
    add(start, bytes, CUDA_MEMORYTYPE_HOST);
    return 0;
}

bool is_pinned(const void *address)
{
    const struct range *range = find(address);
    return range && range->type == CUDA_MEMORYTYPE_HOST;
}

int cuMemHostGetDevicePointer_v2(void **address, void *start, unsigned flags)
{
    ENTER();
    *address = start;
    return flags || !is_pinned(start) ? INVALID_VALUE : 0;
}

int cuMemHostUnregister(void *start)
{
    ENTER();
    forget(start);
    return 0;
}

int cuPointerGetAttributes(unsigned count, const int *attributes, void **answers,
                           const void *pointer)
{
    ENTER();
    const struct range *found = find(pointer),
                       range = found && found->type ? *found : (struct range){.gpu = -2};
    const struct range *whole = range.reservation ? range.reservation : &range;
    for (unsigned i = 0; i < count; i++) {
        switch (attributes[i]) {
        case CUDA_POINTER_ATTRIBUTE_MEMORY_TYPE: *(int *)answers[i] = range.type; break;
        case CUDA_POINTER_ATTRIBUTE_IS_MANAGED: *(int *)answers[i] = range.managed; break;
        case CUDA_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *(int *)answers[i] = range.gpu; break;
        case CUDA_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
            *(int *)answers[i] =
                range.type == CUDA_MEMORYTYPE_DEVICE && !range.managed && !range.reservation;
            break;
        case CUDA_POINTER_ATTRIBUTE_RANGE_START_ADDR: *(char **)answers[i] = whole->start; break;
        case CUDA_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t *)answers[i] = whole->bytes; break;
        case CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS:
            *(int *)answers[i] = range.access[current_context()->gpu];
            break;
        default: return INVALID_VALUE;
        }
    }
    return 0;
}

/* ---- Shared memory ---- */

int cuMemGetAllocationGranularity(size_t *bytes, const struct cuda_allocation *allocation,
                                  int option)
{
    (void)allocation, (void)option;
    *bytes = GRANULE;
    return 0;
}

int cuMemCreate(uint64_t *handle, size_t bytes, const struct cuda_allocation *allocation,
                uint64_t flags)
{
    if (flags || bytes % GRANULE || !allocation->rdma_capable) return INVALID_VALUE;
    const int descriptor = memfd_create("stand-in", MFD_CLOEXEC);
    *handle = (uint64_t)descriptor;
    if (ftruncate(descriptor, (off_t)bytes) ||
        lseek(descriptor, allocation->location, SEEK_SET) < 0)
        abort();
    return 0;
}

int cuMemExportToShareableHandle(void *descriptor, uint64_t handle, int type, uint64_t flags)
{
    if (type != CUDA_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR || flags) return INVALID_VALUE;
    *(int *)descriptor = dup((int)handle);
    return 0;
}

int cuMemImportFromShareableHandle(uint64_t *handle, intptr_t descriptor, int type)
{
    if (type != CUDA_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR) return INVALID_VALUE;
    *handle = (uint64_t)dup((int)descriptor);
    return 0;
}

int cuMemRelease(uint64_t handle)
{
    return close((int)handle) ? INVALID_VALUE : 0;
}

int cuMemAddressReserve(void **start, size_t bytes, size_t alignment, void *hint, uint64_t flags)
{
    if (bytes % GRANULE || alignment || hint || flags) return INVALID_VALUE;
    ENTER();
    *start = reserve(NULL, bytes);
    add(*start, bytes, 0);
    return 0;
}

int cuMemAddressFree(void *start, size_t bytes)
{
    LOCK();
    forget(start);
    return find(start) || munmap(start, bytes) ? INVALID_VALUE : 0;
}

int cuMemMap(void *start, size_t bytes, size_t offset, uint64_t handle, uint64_t flags)
{
    ENTER();
    if (offset || flags ||
        mmap(start, bytes, PROT_NONE, MAP_SHARED | MAP_FIXED, (int)handle, 0) != start)
        return INVALID_VALUE;
    const struct range *reservation = find(start);
    struct range *range = add(start, bytes, CUDA_MEMORYTYPE_DEVICE);
    range->reservation = reservation;
    range->gpu = (int)lseek((int)handle, 0, SEEK_CUR);
    range->is_peers = range->gpu != current_context()->gpu;
    return 0;
}

/* Unlike cuMemFree, this waits for nothing. */
int cuMemUnmap(void *start, size_t bytes)
{
    LOCK();
    forget(start);
    reserve(start, bytes);
    return 0;
}

int cuMemSetAccess(void *start, size_t bytes, const struct cuda_access *access, size_t count)
{
    LOCK();
    struct range *range = find(start);
    if (!range || count != 1) return INVALID_VALUE;
    if (access->location != range->gpu && !variable("STAND_IN_PEER_ACCESS", 0))
        return INVALID_DEVICE;
    range->access[access->location] = access->flags;
    return mprotect(start, bytes, access->flags) ? INVALID_VALUE : 0; /* the bits agree */
}

/* ---- IPC handles. Exporting moves the memory into a file, which peers open through /proc. ---- */

struct handle {
    int process, descriptor, gpu;
    size_t bytes;
};

/* Only whole blocks, as a smaller allocation's handle would expose its neighbours. */
int cuIpcGetMemHandle(struct cuda_ipc_handle *handle, void *start)
{
    ENTER();
    struct range *range = find(start);
    if (!range || range->start != start || range->reservation || range->bytes % (2 << 20))
        return INVALID_VALUE;
    range->exported = memfd_create("stand-in", MFD_CLOEXEC);
    if (write(range->exported, start, range->bytes) != (ssize_t)range->bytes ||
        mmap(start, range->bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, range->exported,
             0) != start)
        abort();
    const struct handle own = {getpid(), range->exported, physical(range->gpu), range->bytes};
    memcpy(memset(handle, 0, sizeof *handle), &own, sizeof own);
    return 0;
}

int cuIpcOpenMemHandle_v2(void **start, struct cuda_ipc_handle handle, unsigned flags)
{
    ENTER();
    struct handle theirs;
    char path[64];
    memcpy(&theirs, &handle, sizeof theirs);
    const bool is_peers = theirs.gpu != physical(current_context()->gpu);
    if (flags != CUDA_IPC_MEM_LAZY_ENABLE_PEER_ACCESS || theirs.process == getpid())
        return INVALID_VALUE;
    if (is_peers && !variable("STAND_IN_PEER_ACCESS", 0)) return INVALID_DEVICE;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", theirs.process, theirs.descriptor);
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0) abort(); /* its owner has freed it already */
    *start = mmap(NULL, theirs.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    add(*start, theirs.bytes, CUDA_MEMORYTYPE_DEVICE)->is_peers = is_peers;
    return 0;
}

int cuIpcCloseMemHandle(void *start)
{
    ENTER();
    const size_t bytes = find(start)->bytes;
    forget(start);
    return munmap(start, bytes) ? INVALID_VALUE : 0;
}

/* ---- Commands ---- */

void reach(const void *address)
{
    const char *slow = getenv("STAND_IN_SLOW");
    const struct range *range = slow ? find(address) : NULL;
    if (range &&
        (strcmp(slow, "peers") == 0 ? range->is_peers : range->type == CUDA_MEMORYTYPE_HOST))
        usleep(200000);
}

/* With no `from`, it sets the bytes to `value`. */
struct copy {
    char *to;
    const char *from;
    size_t width, height, to_pitch, from_pitch;
    int value;
};

static void run_copy(void *data)
{
    const struct copy *copy = data;
    reach(copy->from);
    if (!copy->from) memset(copy->to, copy->value, copy->width);
    for (size_t row = 0; copy->from && row < copy->height; row++)
        memcpy(copy->to + row * copy->to_pitch, copy->from + row * copy->from_pitch, copy->width);
}

static bool overruns(const char *start, size_t bytes)
{
    const struct range *range = find(start);
    return range && (size_t)(start - range->start) + bytes > range->bytes;
}

/* A copy with host memory that is not pinned is over when the call returns. */
static int start_copy(struct copy copy, struct queue *stream)
{
    ENTER();
    if (overruns(copy.to, (copy.height - 1) * copy.to_pitch + copy.width) ||
        overruns(copy.from, (copy.height - 1) * copy.from_pitch + copy.width))
        return INVALID_VALUE;
    const int code = enqueue(stream, run_copy, &copy, sizeof copy);
    return code || (find(copy.to) && (!copy.from || find(copy.from))) ? code
                                                                      : cuStreamSynchronize(stream);
}

int cuMemcpyAsync(void *to, const void *from, size_t bytes, struct queue *stream)
{
    return start_copy((struct copy){to, from, bytes, .height = 1}, stream);
}

int cuMemsetD8Async(void *to, unsigned char value, size_t bytes, struct queue *stream)
{
    return start_copy((struct copy){.to = to, .width = bytes, .height = 1, .value = value}, stream);
}

static char *address_of(const struct cuda_corner *corner)
{
    char *start = corner->memory_type == CUDA_MEMORYTYPE_HOST ? corner->host : corner->device;
    return start + corner->y * corner->pitch + corner->x;
}

int cuMemcpy2DAsync_v2(const struct cuda_rectangle *rectangle, struct queue *stream)
{
    const struct copy copy = {address_of(&rectangle->to),
                              address_of(&rectangle->from),
                              rectangle->width,
                              rectangle->height,
                              rectangle->to.pitch,
                              rectangle->from.pitch,
                              0};
    if (copy.to_pitch > MAX_PITCH || copy.from_pitch > MAX_PITCH || copy.width > copy.to_pitch ||
        copy.width > copy.from_pitch)
        return INVALID_VALUE;
    return start_copy(copy, stream);
}
