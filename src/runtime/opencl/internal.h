/* What the files of the OpenCL runtime share. They use OpenCL 1.2. */
#ifndef WEFFT_RUNTIME_OPENCL_INTERNAL_H
#define WEFFT_RUNTIME_OPENCL_INTERNAL_H

#include <CL/cl.h>

#include "runtime/runtime.h"

struct opencl {
    struct runtime runtime;
    cl_command_queue queue;
    cl_context context;
    cl_device_id device;
    cl_platform_id platform;
    const struct driver *driver;
    char *extensions;
    const struct sharing *sharing; /* set by find_sharing, */
    int gpu;                       /* and so is CUDA's number for an NVIDIA GPU */
    bool stranded; /* closing the queue and the context could hang, so they are left open */
};

static inline struct opencl *opencl_of(struct runtime *runtime)
{
    return (struct opencl *)runtime;
}

/* Each fills in its part of the table. */
void opencl_add_memory(struct runtime *runtime);
void opencl_add_sharing(struct runtime *runtime);
void opencl_add_queues(struct runtime *runtime);
void opencl_add_kernels(struct runtime *runtime);

bool opencl_has_extension(const struct opencl *opencl, const char *name);

/* Records that `action`, such as "launching a pass", failed with `code`. */
void opencl_explain(cl_int code, const char *action);

static inline wefft_status opencl_status(cl_int code, const char *action)
{
    if (code == CL_SUCCESS) return WEFFT_OK;
    opencl_explain(code, action);
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY
               ? WEFFT_NO_MEMORY
               : WEFFT_DEVICE_ERROR;
}

#define TRY_CL(call, action) TRY(opencl_status(call, action))

#endif
