/* Memory that the ranks of a node share. It is plain memory, passed on by IPC handles: every
 * GPU-aware MPI knows that kind, and a handle also opens on a GPU that this process cannot see.
 * Only OpenCL's memory, which comes as a descriptor, is mapped. */
#include <string.h>

#include "base/integer.h"
#include "runtime/cuda/internal.h"

/* A smaller allocation is part of a block of this size, and its handle would expose the rest. */
enum { IPC_BLOCK_BYTES = 2 << 20 };

static struct sharing_id find_sharing(struct runtime *self)
{
    struct sharing_id id = {.method = SHARING_CUDA};
    return cuda_driver.cuDeviceGetUuid(id.device, cuda_of(self)->gpu) == 0 ? id
                                                                           : (struct sharing_id){0};
}

/* For a GPU that CUDA_VISIBLE_DEVICES hides, only the import can tell. */
static wefft_status check_peer(struct runtime *self, const int64_t device[2])
{
    int peer = 0;
    return cuda_find_gpu(device, &peer) ? cuda_check_peer(cuda_of(self)->gpu, peer) : WEFFT_OK;
}

static struct memory *create_shared(struct runtime *self, int64_t bytes,
                                    struct memory_export *exported)
{
    struct cuda_ipc_handle handle;
    _Static_assert(sizeof handle == sizeof exported->handle, "an export holds a handle");
    void *start = NULL;
    bytes = round_up(bytes, IPC_BLOCK_BYTES);
    if (CUDA_CALL(self, cuMemAlloc, &start, (size_t)bytes) != 0) return NULL;
    if (CUDA_CALL(self, cuIpcGetMemHandle, &handle, start) != 0) {
        (void)CUDA_CALL(self, cuMemFree, start);
        return NULL;
    }
    exported->bytes = bytes;
    memcpy(exported->handle, &handle, sizeof handle);
    return start;
}

/* ---- Importing ---- */

static void unmap(struct runtime *self, struct mapping mapping)
{
    if (mapping.bytes == 0) {
        (void)CUDA_CALL(self, cuIpcCloseMemHandle, mapping.start);
        return;
    }
    (void)CUDA_CALL(self, cuMemUnmap, mapping.start, mapping.bytes);
    (void)CUDA_CALL(self, cuMemAddressFree, mapping.start, mapping.bytes);
}

static bool map(struct runtime *self, uint64_t handle, struct mapping *mapping)
{
    if (CUDA_CALL(self, cuMemAddressReserve, &mapping->start, mapping->bytes, 0, NULL, 0) != 0)
        return false;
    if (CUDA_CALL(self, cuMemMap, mapping->start, mapping->bytes, 0, handle, 0) == 0) return true;
    (void)CUDA_CALL(self, cuMemAddressFree, mapping->start, mapping->bytes);
    return false;
}

static bool map_descriptor(struct runtime *self, const struct memory_export *exported,
                           struct mapping *mapping)
{
    const struct cuda_access access = {CUDA_MEM_LOCATION_TYPE_DEVICE, cuda_of(self)->gpu,
                                       CUDA_MEM_ACCESS_FLAGS_PROT_READWRITE};
    uint64_t handle = 0;
    mapping->bytes = (size_t)exported->bytes;
    if (CUDA_CALL(self, cuMemImportFromShareableHandle, &handle, exported->descriptor,
                  CUDA_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR) != 0)
        return false;
    const bool mapped = map(self, handle, mapping);
    (void)CUDA_CALL(self, cuMemRelease, handle); /* the mapping keeps the memory alive */
    if (!mapped) return false;
    if (CUDA_CALL(self, cuMemSetAccess, mapping->start, mapping->bytes, &access, 1) == 0)
        return true;
    unmap(self, *mapping);
    return false;
}

static bool open_handle(struct runtime *self, const struct memory_export *exported,
                        struct mapping *mapping)
{
    struct cuda_ipc_handle handle;
    memcpy(&handle, exported->handle, sizeof handle);
    return CUDA_CALL(self, cuIpcOpenMemHandle, &mapping->start, handle,
                     CUDA_IPC_MEM_LAZY_ENABLE_PEER_ACCESS) == 0;
}

static wefft_status import(struct runtime *self, const struct memory_export *exported,
                           struct memory **memory)
{
    struct mapping mapping = {0};
    if (!(exported->descriptor >= 0 ? map_descriptor : open_handle)(self, exported, &mapping))
        return FAIL(WEFFT_NO_MEMORY, "CUDA does not import the memory");
    const wefft_status status = APPEND(cuda_of(self)->mappings, mapping);
    if (status == WEFFT_OK)
        *memory = mapping.start;
    else
        unmap(self, mapping);
    return status;
}

bool cuda_close_import(struct runtime *runtime, struct memory *memory)
{
    struct cuda *cuda = cuda_of(runtime);
    EACH (struct mapping, mapping, cuda->mappings) {
        if (mapping->start != memory) continue;
        unmap(runtime, *mapping);
        *mapping = *LAST(cuda->mappings);
        cuda->mappings.count--;
        return true;
    }
    return false;
}

/* The memory belongs to all who have imported it, all the time. */
static wefft_status hand_over(struct runtime *self, struct memory *memory)
{
    (void)self, (void)memory;
    return WEFFT_OK;
}

void cuda_add_sharing(struct runtime *runtime)
{
    runtime->find_sharing = find_sharing;
    runtime->check_peer = check_peer;
    runtime->create_shared = create_shared;
    runtime->import = import;
    runtime->acquire = runtime->release = hand_over;
}
