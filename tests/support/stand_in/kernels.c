/* Modules and launches. An image is its size and then a shared library. Blocks run one after
 * another, and the threads of a block take turns from barrier to barrier. */
#undef _FORTIFY_SOURCE /* which forbids jumps between stacks */
#include <dlfcn.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "kernel_abi.h"
#include "stand_in.h"

enum { STACK_BYTES = 128 << 10, PARAMETER_BYTES = 4096, DEFAULT_LOCAL_BYTES = 48 << 10 };
enum { FENCE_BYTES = 64, POISON = 0xff };

struct cuda_module {
    void *library;
    int descriptor; /* stays open, so that no other library gets the same path */
    struct cuda_function {
        const struct stand_in_kernel *kernel;
        struct stand_in_thread *thread;
        unsigned char *local_memory;
        struct cuda_context *context;
        unsigned most_local_bytes;
    } function;
};

int cuModuleLoadData(struct cuda_module **module, const void *image)
{
    ENTER();
    char path[64];
    size_t bytes = 0;
    if (unsafe_call()) return CAPTURE_UNSUPPORTED;
    memcpy(&bytes, image, sizeof bytes);
    const int descriptor = memfd_create("module", MFD_CLOEXEC);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    void *library = write(descriptor, (const char *)image + sizeof bytes, bytes) > 0
                        ? dlopen(path, RTLD_NOW)
                        : NULL;
    if (!library) {
        close(descriptor);
        return INVALID_IMAGE;
    }
    *module = zeroed(sizeof **module);
    **module = (struct cuda_module){library,
                                    descriptor,
                                    {NULL, dlsym(library, "stand_in_self"),
                                     dlsym(library, "wefft_local_memory"), current_context(),
                                     DEFAULT_LOCAL_BYTES}};
    return 0;
}

int cuModuleUnload(struct cuda_module *module)
{
    ENTER();
    dlclose(module->library);
    close(module->descriptor);
    free(module);
    return 0;
}

/* A module serves one function. */
int cuModuleGetFunction(struct cuda_function **function, struct cuda_module *module,
                        const char *name)
{
    char symbol[256];
    snprintf(symbol, sizeof symbol, "stand_in_kernel_%s", name);
    if (module->function.kernel) abort();
    module->function.kernel = dlsym(module->library, symbol);
    *function = &module->function;
    return module->function.kernel ? 0 : NOT_FOUND;
}

int cuModuleGetGlobal_v2(void **address, size_t *bytes, struct cuda_module *module,
                         const char *name)
{
    if (bytes) *bytes = 0;
    *address = dlsym(module->library, name);
    return *address ? 0 : NOT_FOUND;
}

int cuFuncSetAttribute(struct cuda_function *function, int attribute, int value)
{
    if (attribute != CUDA_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value > MOST_LOCAL_BYTES)
        return INVALID_VALUE;
    function->most_local_bytes = (unsigned)value;
    return 0;
}

/* ---- Running ---- */

struct launch {
    struct cuda_function function;
    unsigned blocks, threads, local_bytes;
    _Alignas(16) unsigned char parameters[PARAMETER_BYTES];
};

/* The lock keeps these to one launch. A fiber is made once, and serves that thread of every block.
 * Fibers switch by jumps, since swapcontext makes a system call each time. */
static struct launch *running;
static sigjmp_buf scheduler, fibers[MOST_ITEMS];
static bool made[MOST_ITEMS], ended[MOST_ITEMS];

static void reach_barrier(void)
{
    if (!sigsetjmp(fibers[running->function.thread->number], 0)) siglongjmp(scheduler, 1);
}

static void trap(void)
{
    running->function.context->dead = true;
}

static void run_fiber(void)
{
    for (;;) {
        running->function.kernel->call(running->parameters, running->function.kernel->offsets);
        ended[running->function.thread->number] = true;
        reach_barrier();
    }
}

static void take_turn(unsigned thread)
{
    static char stacks[MOST_ITEMS][STACK_BYTES];
    static ucontext_t start;
    if (sigsetjmp(scheduler, 0)) return;
    if (made[thread]) siglongjmp(fibers[thread], 1);
    made[thread] = true;
    getcontext(&start);
    start.uc_stack = (stack_t){.ss_sp = stacks[thread], .ss_size = STACK_BYTES};
    makecontext(&start, run_fiber, 0);
    setcontext(&start);
}

static void run_block(struct stand_in_thread *self)
{
    memset(ended, false, self->threads);
    while (memchr(ended, false, self->threads))
        for (self->number = 0; self->number < self->threads; self->number++)
            if (!ended[self->number]) take_turn(self->number);
}

static void run_launch(void *data)
{
    const void *first_argument = NULL;
    running = data;
    memcpy(&first_argument, running->parameters, sizeof first_argument);
    reach(first_argument);
    struct stand_in_thread *self = running->function.thread;
    unsigned char *local = running->function.local_memory;
    for (unsigned block = 0; block < running->blocks; block++) {
        *self = (struct stand_in_thread){0, block, running->threads, reach_barrier, trap};
        memset(local, POISON, running->local_bytes + FENCE_BYTES);
        run_block(self);
        for (unsigned i = 0; i < FENCE_BYTES; i++)
            if (local[running->local_bytes + i] != POISON) abort();
    }
}

int cuLaunchKernelEx(const struct cuda_launch *how, struct cuda_function *function,
                     void **arguments, void **extra)
{
    ENTER();
    const unsigned blocks = how->grid[0], threads = how->block[0], local_bytes = how->shared_bytes;
    const struct stand_in_kernel *kernel = function->kernel;
    struct launch launch = {*function, blocks, threads, local_bytes, {0}};
    if (function->context != current_context()) return INVALID_HANDLE;
    if (blocks == 0 || threads == 0 || threads > MOST_ITEMS ||
        how->grid[1] * how->grid[2] * how->block[1] * how->block[2] != 1 ||
        local_bytes > function->most_local_bytes || extra)
        return INVALID_VALUE;
    for (unsigned i = 0; kernel->sizes[i]; i++) {
        if (kernel->offsets[i] + kernel->sizes[i] > PARAMETER_BYTES) return INVALID_VALUE;
        memcpy(launch.parameters + kernel->offsets[i], arguments[i], kernel->sizes[i]);
    }
    return enqueue(how->stream, run_launch, &launch, sizeof launch);
}
