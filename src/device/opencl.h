/* The OpenCL 1.2 API, and its error codes as wefft failures. */
#ifndef WEFFT_DEVICE_OPENCL_H
#define WEFFT_DEVICE_OPENCL_H

#include <CL/cl.h>

#include "base/error.h"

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

/* For a call that had to be made whatever `status` held. The first failure stays. */
static inline void opencl_note(wefft_status *status, cl_int code, const char *action)
{
    THEN(*status, opencl_status(code, action));
}

#define TRY_CL(call, action) TRY(opencl_status(call, action))

/* These accept NULL, and leave NULL behind. */
void opencl_drop_memory(cl_mem *memory);
void opencl_drop_event(cl_event *event);

#endif
