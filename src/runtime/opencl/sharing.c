#include "runtime/opencl/sharing.h"

#include "base/integer.h"
#include "runtime/cuda/cuda.h"
#include "runtime/cuda/driver.h"

static struct sharing_id find_sharing(struct runtime *self)
{
    static const struct sharing *const sharings[] = {&sharing_nvidia, &sharing_host};
    struct opencl *opencl = opencl_of(self);
    for (size_t i = 0; i < COUNT_OF(sharings); i++) {
        struct sharing_id id = {.way = SHARING_OPENCL_NVIDIA + (int64_t)i};
        if (!sharings[i]->offered(opencl, id.device)) continue;
        opencl->sharing = sharings[i];
        return id;
    }
    return (struct sharing_id){0};
}

static bool reaches(struct runtime *self, const int64_t device[2])
{
    return opencl_of(self)->sharing == &sharing_nvidia &&
           cuda_reaches(opencl_of(self)->gpu, device);
}

static wefft_status open_cuda(struct runtime *self, struct runtime **cuda)
{
    return cuda_open_beside(opencl_of(self)->gpu, cuda);
}

static int create_shared(struct runtime *self, int64_t *bytes)
{
    return opencl_of(self)->sharing->create(opencl_of(self), bytes);
}

static struct memory *import(struct runtime *self, int descriptor, int64_t bytes)
{
    return (struct memory *)opencl_of(self)->sharing->import(opencl_of(self), descriptor, bytes);
}

static wefft_status acquire(struct runtime *self, struct memory *memory)
{
    return opencl_status(
        opencl_of(self)->sharing->set_acquired(opencl_of(self), (cl_mem)memory, true),
        "acquiring shared memory");
}

static wefft_status release(struct runtime *self, struct memory *memory)
{
    return opencl_status(
        opencl_of(self)->sharing->set_acquired(opencl_of(self), (cl_mem)memory, false),
        "releasing shared memory");
}

void opencl_add_sharing(struct runtime *runtime)
{
    runtime->find_sharing = find_sharing;
    runtime->reaches = reaches;
    runtime->open_cuda = open_cuda;
    runtime->create_shared = create_shared;
    runtime->import = import;
    runtime->acquire = acquire;
    runtime->release = release;
}
