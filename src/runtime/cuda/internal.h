/* What the files of the CUDA runtime share. */
#ifndef WEFFT_RUNTIME_CUDA_INTERNAL_H
#define WEFFT_RUNTIME_CUDA_INTERNAL_H

#include "base/list.h"
#include "runtime/cuda/driver.h"
#include "runtime/cuda/nvrtc.h"
#include "runtime/runtime.h"

/* Memory of another process or of OpenCL, where this runtime sees it. */
struct mapping {
    void *start;
    size_t bytes; /* 0 if it comes from an IPC handle */
};

struct cuda {
    struct runtime runtime;
    struct cuda_context *context;
    int gpu, max_pitch;
    bool retains_primary;   /* context, since the caller had none */
    bool overlaps_launches; /* of kernels that await their predecessors themselves */
    struct queue *side;     /* for small copies that must not wait for the caller's stream */
    struct nvrtc nvrtc;
    LIST(struct mapping) mappings;
};

static inline struct cuda *cuda_of(struct runtime *runtime)
{
    return (struct cuda *)runtime;
}

/* Each fills in its part of the table. */
void cuda_add_memory(struct runtime *runtime);
void cuda_add_sharing(struct runtime *runtime);
void cuda_add_queues(struct runtime *runtime);
void cuda_add_kernels(struct runtime *runtime);

/* Gives up memory from `import`. Returns false for any other. */
bool cuda_close_import(struct runtime *runtime, struct memory *memory);

static inline int cuda_pop_context(int code)
{
    struct cuda_context *popped = NULL;
    cuda_driver.cuCtxPopCurrent(&popped);
    return code;
}

static inline bool cuda_is_current(struct runtime *runtime)
{
    struct cuda_context *current = NULL;
    return cuda_driver.cuCtxGetCurrent(&current) == 0 && current == cuda_of(runtime)->context;
}

/* Calls the driver in the runtime's context, whichever the thread has, and gives the code. */
#define CUDA_CALL(runtime, name, ...)                               \
    (cuda_is_current(runtime) ? cuda_driver.name(__VA_ARGS__)       \
     : cuda_driver.cuCtxPushCurrent(cuda_of(runtime)->context) == 0 \
         ? cuda_pop_context(cuda_driver.name(__VA_ARGS__))          \
         : CUDA_ERR_INVALID_CONTEXT)

/* The same, as a status. */
#define CUDA_DO(runtime, action, ...) cuda_status(CUDA_CALL(runtime, __VA_ARGS__), action)

/* Copies between the host and the device on the side stream, and waits for that. */
static inline wefft_status cuda_copy_now(struct runtime *self, const char *action, void *to,
                                         const void *from, size_t bytes)
{
    TRY(CUDA_DO(self, action, cuMemcpyAsync, to, from, bytes, cuda_of(self)->side));
    return CUDA_DO(self, action, cuStreamSynchronize, cuda_of(self)->side);
}

#endif
