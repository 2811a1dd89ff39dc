/* Loading and launching kernels. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/host_state.h"
#include "runtime/cuda/internal.h"

enum { MOST_ARGUMENTS = 64 };

struct kernel {
    struct cuda_module *module;
    struct cuda_function *function;
    unsigned local_bytes;
    bool starts_early;
};

static void free_kernel(struct runtime *self, struct kernel *kernel)
{
    if (kernel && kernel->module) (void)CUDA_CALL(self, cuModuleUnload, kernel->module);
    free(kernel);
}

/* The program says how much; see the kernels' dialect. */
static wefft_status grant_local_memory(struct runtime *self, struct kernel *kernel)
{
    const char *action = "giving a kernel its shared memory";
    void *where = NULL;
    TRY(CUDA_DO(self, action, cuModuleGetGlobal, &where, NULL, kernel->module,
                "wefft_local_bytes"));
    TRY(cuda_copy_now(self, action, &kernel->local_bytes, where, sizeof kernel->local_bytes));
    return CUDA_DO(self, action, cuFuncSetAttribute, kernel->function,
                   CUDA_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)kernel->local_bytes);
}

/* An execution may need a new kernel while the caller captures a graph, which this leaves alone. */
static wefft_status load_image(struct runtime *self, const struct source *source, const void *image,
                               struct kernel **kernel)
{
    struct kernel *made = calloc(1, sizeof *made);
    if (!made) return OUT_OF_HOST_MEMORY();
    made->starts_early = source->gpu_pass && cuda_of(self)->overlaps_launches;
    int mode = CUDA_STREAM_CAPTURE_MODE_RELAXED;
    struct host_state host;
    host_state_save(&host);
    cuda_driver.cuThreadExchangeStreamCaptureMode(&mode);
    wefft_status status = CUDA_DO(self, "loading a kernel", cuModuleLoadData, &made->module, image);
    THEN(status, CUDA_DO(self, "finding a kernel", cuModuleGetFunction, &made->function,
                         made->module, source->kernel));
    if (source->gpu_pass) THEN(status, grant_local_memory(self, made));
    if (status == WEFFT_OK)
        *kernel = made;
    else
        free_kernel(self, made);
    cuda_driver.cuThreadExchangeStreamCaptureMode(&mode);
    host_state_restore(&host);
    return status;
}

static wefft_status compile(struct runtime *self, const struct source *source,
                            struct kernel **kernel, struct binary *binary)
{
    struct binary image = {0};
    TRY(nvrtc_compile(&cuda_of(self)->nvrtc, source, &image));
    const wefft_status status = load_image(self, source, image.bytes, kernel);
    if (binary)
        *binary = image;
    else
        free(image.bytes);
    return status;
}

static struct kernel *load(struct runtime *self, const struct source *source,
                           const struct binary *binary)
{
    struct kernel *kernel = NULL;
    QUIETLY(load_image(self, source, binary->bytes, &kernel));
    return kernel;
}

static wefft_status launch(struct runtime *self, const struct invocation *invocation,
                           struct event **done)
{
    const struct kernel *kernel = invocation->kernel;
    void *values[MOST_ARGUMENTS];
    if (invocation->groups > INT32_MAX || invocation->argument_count > MOST_ARGUMENTS)
        return FAIL(WEFFT_UNSUPPORTED,
                    "a launch of %" PRId64 " blocks with %zu arguments is too large",
                    invocation->groups, invocation->argument_count);
    for (size_t i = 0; i < invocation->argument_count; i++)
        values[i] = (void *)invocation->arguments[i].value;
    static const struct cuda_launch_attribute early = {
        .name = CUDA_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, .value = {true}};
    const struct cuda_launch how = {{(unsigned)invocation->groups, 1, 1},
                                    {(unsigned)invocation->items, 1, 1},
                                    kernel->local_bytes,
                                    self->queue,
                                    &early,
                                    kernel->starts_early};
    TRY(CUDA_DO(self, "launching a kernel", cuLaunchKernelEx, &how, kernel->function, values,
                NULL));
    return done ? self->mark(self, self->queue, done) : WEFFT_OK;
}

void cuda_add_kernels(struct runtime *runtime)
{
    runtime->compile = compile;
    runtime->load = load;
    runtime->launch = launch;
    runtime->free_kernel = free_kernel;
}
