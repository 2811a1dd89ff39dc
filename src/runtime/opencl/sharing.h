/* Ways for a device to use memory that other processes use too. */
#ifndef WEFFT_RUNTIME_OPENCL_SHARING_H
#define WEFFT_RUNTIME_OPENCL_SHARING_H

#include "runtime/opencl/internal.h"

/* `create` returns a descriptor of new memory or -1, and may round `bytes` up. */
struct sharing {
    bool (*offered)(struct opencl *opencl, int64_t device[2]);
    int (*create)(const struct opencl *opencl, int64_t *bytes);
    cl_mem (*import)(const struct opencl *opencl, int descriptor, int64_t bytes);
    cl_int (*set_acquired)(struct opencl *opencl, cl_mem memory, bool acquired);
};

/* Host memory under CL_MEM_USE_HOST_PTR. Any device can import it, but only a CPU works on it in
 * place, and the specification does not promise even that. With a descriptor of -1, it imports new
 * memory of this process's own. */
extern const struct sharing sharing_host;

/* Device memory that the CUDA driver exports, and cl_khr_external_memory_opaque_fd imports. */
extern const struct sharing sharing_nvidia;

#endif
