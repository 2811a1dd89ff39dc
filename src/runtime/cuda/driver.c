#include "runtime/cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/host_state.h"
#include "base/integer.h"
#include "base/symbols.h"

struct cuda_driver cuda_driver;

static char load_failure[512];     /* why there is no library */
static const char *missing_symbol; /* the first */

static void bind(void *library, void *function, const char *symbol)
{
    if (!symbol_bind(function, dlsym(library, symbol)) && !missing_symbol) missing_symbol = symbol;
}

static void load(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library) {
        snprintf(load_failure, sizeof load_failure, "%s", dlerror());
        return;
    }
#define BIND(name, suffix, ...) bind(library, &cuda_driver.name, #name #suffix);
    CUDA_FUNCTIONS(BIND)
}

/* Returns the code of cuInit. */
static int load_and_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct host_state host;
    host_state_save(&host);
    pthread_once(&once, load);
    const int code = cuda_driver.cuInit ? cuda_driver.cuInit(0) : CUDA_ERR_NO_DEVICE;
    host_state_restore(&host);
    return code;
}

bool cuda_start_for_export(void)
{
#define AND_FOUND(name, ...) &&cuda_driver.name
    return load_and_start() == 0 CUDA_EXPORT_FUNCTIONS(AND_FOUND);
}

wefft_status cuda_start(void)
{
    const int code = load_and_start();
    if (*load_failure)
        return FAIL(WEFFT_NO_DEVICE, "CUDA needs NVIDIA's driver, which is missing: %s",
                    load_failure);
    if (missing_symbol)
        return FAIL(WEFFT_NO_DEVICE,
                    "NVIDIA's driver lacks %s; wefft needs one for CUDA 12 or later",
                    missing_symbol);
    return cuda_status(code, "starting NVIDIA's driver") == WEFFT_OK ? WEFFT_OK : WEFFT_NO_DEVICE;
}

/* Each instance of a divided GPU has a UUID of its own, which only the second version of CUDA's
 * call gives. */
bool cuda_find_gpu(const int64_t uuid[2], int *gpu)
{
    int64_t found[2];
    for (int ordinal = 0; cuda_driver.cuDeviceGet(gpu, ordinal) == 0; ordinal++)
        if (cuda_driver.cuDeviceGetUuid(found, *gpu) == 0 && memcmp(found, uuid, sizeof found) == 0)
            return true;
    return false;
}

wefft_status cuda_check_peer(int gpu, int peer)
{
    int can = 0;
    if (cuda_driver.cuDeviceCanAccessPeer(&can, gpu, peer) == 0 && can) return WEFFT_OK;
    return FAIL(WEFFT_UNSUPPORTED, "their GPUs have no peer access");
}

int cuda_export_memory(int gpu, int64_t *bytes)
{
    int rdma = 0;
    if (cuda_driver.cuDeviceGetAttribute(
            &rdma, CUDA_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED, gpu) != 0)
        return -1;
    const int type = CUDA_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    const struct cuda_allocation allocation = {.type = CUDA_MEM_ALLOCATION_TYPE_PINNED,
                                               .handle_types = type,
                                               .location_type = CUDA_MEM_LOCATION_TYPE_DEVICE,
                                               .location = gpu,
                                               .rdma_capable = rdma != 0};
    size_t granule = 0;
    if (cuda_driver.cuMemGetAllocationGranularity(&granule, &allocation, 0) != 0) return -1;
    *bytes = round_up(*bytes, (int64_t)granule);

    uint64_t handle = 0;
    int descriptor = -1;
    if (cuda_driver.cuMemCreate(&handle, (size_t)*bytes, &allocation, 0) != 0) return -1;
    if (cuda_driver.cuMemExportToShareableHandle(&descriptor, handle, type, 0) != 0)
        descriptor = -1;
    cuda_driver.cuMemRelease(handle); /* the descriptor keeps the memory alive */
    return descriptor;
}

void cuda_explain(int code, const char *action)
{
    const char *name = NULL;
    cuda_driver.cuGetErrorName(code, &name);
    error_set("%s failed with %s (%d)", action, name ? name : "a CUDA error", code);
}
