/* Buffers. */
#include "runtime/opencl/sharing.h"

static void free_memory(struct runtime *self, struct memory *memory)
{
    (void)self;
    if (memory) clReleaseMemObject((cl_mem)memory);
}

/* A driver checks the size at once, but finds the memory only at the first use. */
static bool accepts(struct runtime *self, int64_t bytes)
{
    cl_mem buffer =
        clCreateBuffer(opencl_of(self)->context, CL_MEM_READ_WRITE, (size_t)bytes, NULL, NULL);
    free_memory(self, (struct memory *)buffer);
    return buffer != NULL;
}

/* A CPU works on memory of wefft's: that has an address, and huge pages. PoCL would allocate its
 * own at the first use, and abort if it could not. */
static wefft_status allocate(struct runtime *self, int64_t bytes, struct memory **memory)
{
    const struct opencl *opencl = opencl_of(self);
    const char zero = 0;
    cl_int code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    cl_mem buffer = self->info.cpu ? sharing_host.import(opencl, -1, bytes)
                                   : clCreateBuffer(opencl->context, CL_MEM_READ_WRITE,
                                                    (size_t)bytes, NULL, &code);
    if (buffer)
        code = clEnqueueWriteBuffer(opencl->queue, buffer, CL_TRUE, 0, 1, &zero, 0, NULL, NULL);
    *memory = (struct memory *)buffer;
    if (code != CL_SUCCESS) runtime_drop_memory(self, memory);
    return opencl_status(code, "the allocation");
}

/* Only a CPU's memory has one. */
static char *address(struct runtime *self, struct memory *memory)
{
    char *start = NULL;
    (void)self;
    clGetMemObjectInfo((cl_mem)memory, CL_MEM_HOST_PTR, sizeof start, &start, NULL);
    return start;
}

static wefft_status make_table(struct runtime *self, const void *data, size_t bytes,
                               struct memory **memory)
{
    cl_int code = CL_SUCCESS;
    *memory = (struct memory *)clCreateBuffer(opencl_of(self)->context,
                                              CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes,
                                              (void *)data, &code);
    return opencl_status(code, "uploading a table");
}

static wefft_status borrow(struct runtime *self, void *host, size_t bytes, bool writable,
                           struct memory **memory)
{
    const cl_mem_flags flags =
        (writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY) | CL_MEM_USE_HOST_PTR;
    cl_int code = CL_SUCCESS;
    *memory = (struct memory *)clCreateBuffer(opencl_of(self)->context, flags, bytes, host, &code);
    return opencl_status(code, "lending a host array to the device");
}

/* A driver may have worked on a copy after all, and only mapping brings that back. */
static wefft_status reclaim(struct runtime *self, struct memory *memory, size_t bytes)
{
    cl_command_queue queue = opencl_of(self)->queue;
    cl_int code = CL_SUCCESS;
    void *mapped = clEnqueueMapBuffer(queue, (cl_mem)memory, CL_TRUE, CL_MAP_READ, 0, bytes, 0,
                                      NULL, NULL, &code);
    if (code == CL_SUCCESS)
        code = clEnqueueUnmapMemObject(queue, (cl_mem)memory, mapped, 0, NULL, NULL);
    return opencl_status(code, "taking a host array back");
}

static wefft_status inspect(struct runtime *self, const char *name, struct memory *memory,
                            struct extent *extent)
{
    const cl_mem_flags restrictions = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY |
                                      CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
    cl_mem buffer = (cl_mem)memory, parent = NULL;
    cl_context context = NULL;
    cl_mem_flags flags = 0;
    if (clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof extent->size, &extent->size, NULL) ||
        clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL) ||
        clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL) ||
        clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL) ||
        clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof extent->first, &extent->first, NULL))
        return FAIL(WEFFT_INVALID, "%s is not a valid OpenCL buffer", name);
    if (context != opencl_of(self)->context)
        return FAIL(WEFFT_INVALID,
                    "%s belongs to another OpenCL context than the plan's; each context that is "
                    "made with a NULL queue has one of its own",
                    name);
    extent->whole = parent ? parent : buffer;
    extent->readable = !(flags & CL_MEM_WRITE_ONLY);
    extent->unrestricted = !(flags & restrictions);
    return WEFFT_OK;
}

/* Mapping a buffer is what pins its host memory. No kernel ever uses the buffer itself. */
static wefft_status pin(struct runtime *self, int descriptor, int64_t bytes, struct pinned *pinned)
{
    const struct opencl *opencl = opencl_of(self);
    cl_mem buffer = descriptor >= 0 ? sharing_host.import(opencl, descriptor, bytes)
                                    : clCreateBuffer(opencl->context, CL_MEM_ALLOC_HOST_PTR,
                                                     (size_t)bytes, NULL, NULL);
    *pinned = (struct pinned){.handle = (struct memory *)buffer};
    if (buffer)
        pinned->bytes =
            clEnqueueMapBuffer(opencl->queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               (size_t)bytes, 0, NULL, NULL, NULL);
    if (pinned->bytes) return WEFFT_OK;
    runtime_drop_memory(self, &pinned->handle);
    return FAIL(WEFFT_NO_MEMORY, "cannot pin %d MiB of host memory", (int)(bytes >> 20));
}

static void unpin(struct runtime *self, struct pinned pinned)
{
    cl_command_queue queue = opencl_of(self)->queue;
    if (!pinned.bytes) return;
    clEnqueueUnmapMemObject(queue, (cl_mem)pinned.handle, pinned.bytes, 0, NULL, NULL);
    clFinish(queue);
    free_memory(self, pinned.handle);
}

void opencl_add_memory(struct runtime *runtime)
{
    runtime->accepts = accepts;
    runtime->allocate = allocate;
    runtime->make_table = make_table;
    runtime->borrow = borrow;
    runtime->reclaim = reclaim;
    runtime->free_memory = free_memory;
    runtime->inspect = inspect;
    runtime->address = address;
    runtime->pin = pin;
    runtime->unpin = unpin;
}
