#include <stdlib.h>
#include <sys/mman.h>

#include "base/pages.h"
#include "runtime/opencl/sharing.h"

struct mapping {
    void *start;
    size_t bytes;
};

static bool offered(struct opencl *opencl, int64_t device[2])
{
    device[0] = device[1] = 0; /* all are on the same memory */
    return opencl->runtime.info.cpu;
}

static int create(const struct opencl *opencl, int64_t *bytes)
{
    (void)opencl;
    return pages_create(bytes);
}

static void CL_CALLBACK unmap(cl_mem memory, void *data)
{
    (void)memory;
    struct mapping *mapping = data;
    munmap(mapping->start, mapping->bytes);
    free(mapping);
}

static cl_mem import(const struct opencl *opencl, int descriptor, int64_t bytes)
{
    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping) return NULL;
    mapping->bytes = (size_t)bytes;
    mapping->start = pages_map(descriptor, mapping->bytes);
    if (!mapping->start) {
        free(mapping);
        return NULL;
    }
    cl_mem memory = clCreateBuffer(opencl->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                   mapping->bytes, mapping->start, NULL);
    if (memory && clSetMemObjectDestructorCallback(memory, unmap, mapping) == CL_SUCCESS)
        return memory;
    if (memory) clReleaseMemObject(memory);
    unmap(NULL, mapping);
    return NULL;
}

static cl_int set_acquired(struct opencl *opencl, cl_mem memory, bool acquired)
{
    (void)opencl, (void)acquired, (void)memory;
    return CL_SUCCESS;
}

const struct sharing sharing_host = {offered, create, import, set_acquired};
