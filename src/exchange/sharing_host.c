#include <errno.h>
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

static bool offered(const struct device *device, struct memory_id *memory)
{
    *memory = (struct memory_id){{0}};
    return device->cpu;
}

/* The pages are claimed now, so that a shortage is an error here and not a signal later. A signal
 * undoes the call that it interrupts, so each claims little enough to get through between two. */
static bool claim_pages(int descriptor, int64_t bytes)
{
    for (int64_t done = 0; done < bytes;) {
        const int64_t part = min64(HUGE_PAGE, bytes - done);
        const int code = posix_fallocate(descriptor, done, part);
        if (code != 0 && code != EINTR) return false;
        if (code == 0) done += part;
    }
    return true;
}

static int create(const struct device *device, int64_t *bytes)
{
    (void)device;
    const int64_t page = sysconf(_SC_PAGESIZE);
    *bytes = round_up(*bytes, page);
    struct rlimit files; /* passing this limit raises a signal too */
    if (getrlimit(RLIMIT_FSIZE, &files) == 0 && files.rlim_cur < (rlim_t)*bytes) return -1;
    const int descriptor = memfd_create("wefft", MFD_CLOEXEC);
    if (descriptor < 0 || claim_pages(descriptor, *bytes)) return descriptor;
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
