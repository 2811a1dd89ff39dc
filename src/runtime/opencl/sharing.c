#include "runtime/opencl/sharing.h"

#include "base/integer.h"
#include "runtime/cuda/cuda.h"
#include "runtime/cuda/driver.h"

static struct sharing_id find_sharing(struct runtime *self)
{
    static const struct sharing *const sharings[] = {&sharing_nvidia, &sharing_host};
    struct opencl *opencl = opencl_of(self);
    for (size_t i = 0; i < COUNT_OF(sharings); i++) {
        struct sharing_id id = {.method = SHARING_OPENCL_NVIDIA + (int64_t)i};
        if (!sharings[i]->offered(opencl, id.device)) continue;
        opencl->sharing = sharings[i];
        return id;
    }
    return (struct sharing_id){0};
}

/* Only NVIDIA's GPUs come here, as all CPU devices are on the same memory. */
static wefft_status check_peer(struct runtime *self, const int64_t device[2])
{
    int peer = 0;
    if (cuda_find_gpu(device, &peer)) return cuda_check_peer(opencl_of(self)->gpu, peer);
    return FAIL(WEFFT_UNSUPPORTED, "a rank cannot see the other's GPU, which OpenCL needs; leave "
                                   "all GPUs in CUDA_VISIBLE_DEVICES, or use CUDA");
}

static wefft_status open_cuda(struct runtime *self, struct runtime **cuda)
{
    return cuda_open_beside(opencl_of(self)->gpu, cuda);
}

static wefft_status import(struct runtime *self, const struct memory_export *exported,
                           struct memory **memory)
{
    const struct opencl *opencl = opencl_of(self);
    *memory =
        (struct memory *)opencl->sharing->import(opencl, exported->descriptor, exported->bytes);
    return *memory ? WEFFT_OK : FAIL(WEFFT_NO_MEMORY, "OpenCL does not import the memory");
}

static struct memory *create_shared(struct runtime *self, int64_t bytes,
                                    struct memory_export *exported)
{
    const struct opencl *opencl = opencl_of(self);
    exported->descriptor = opencl->sharing->create(opencl, &bytes);
    if (exported->descriptor < 0) return NULL;
    exported->bytes = bytes;
    return (struct memory *)opencl->sharing->import(opencl, exported->descriptor, bytes);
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
    runtime->check_peer = check_peer;
    runtime->open_cuda = open_cuda;
    runtime->create_shared = create_shared;
    runtime->import = import;
    runtime->acquire = acquire;
    runtime->release = release;
}
