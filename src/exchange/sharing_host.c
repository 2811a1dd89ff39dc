#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/integer.h"
#include "base/pages.h"
#include "exchange/sharing.h"

struct mapping {
    void *start;
    size_t bytes;
};

static bool offered(const struct device *device)
{
    return device->cpu;
}

/* The pages are claimed now, so that a shortage is an error here and not a signal later. */
static int create(const struct device *device, int64_t *bytes)
{
    (void)device;
    const int64_t page = sysconf(_SC_PAGESIZE);
    *bytes = round_up(*bytes, page);
    struct rlimit files; /* passing this limit raises a signal too */
    if (getrlimit(RLIMIT_FSIZE, &files) == 0 && files.rlim_cur < (rlim_t)*bytes) return -1;
    const int descriptor = memfd_create("wefft", MFD_CLOEXEC);
    if (descriptor < 0 || posix_fallocate(descriptor, 0, *bytes) == 0) return descriptor;
    close(descriptor);
    return -1;
}

static void CL_CALLBACK unmap(cl_mem memory, void *data)
{
    (void)memory;
    struct mapping *mapping = data;
    munmap(mapping->start, mapping->bytes);
    free(mapping);
}

static cl_mem import(const struct device *device, int descriptor, int64_t bytes)
{
    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping) return NULL;
    mapping->bytes = (size_t)bytes;
    mapping->start = pages_map(descriptor, mapping->bytes);
    if (!mapping->start) {
        free(mapping);
        return NULL;
    }
    cl_mem memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                   mapping->bytes, mapping->start, NULL);
    if (memory && clSetMemObjectDestructorCallback(memory, unmap, mapping) == CL_SUCCESS)
        return memory;
    opencl_drop_memory(&memory);
    unmap(NULL, mapping);
    return NULL;
}

static cl_int hand_over(struct device *device, bool acquire, cl_mem memory)
{
    (void)device, (void)acquire, (void)memory;
    return CL_SUCCESS;
}

const struct sharing sharing_host = {offered, create, import, hand_over};
