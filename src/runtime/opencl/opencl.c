#include "runtime/opencl/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "base/text.h"
#include "kernels/sources.h"
#include "runtime/opencl/choose.h"
#include "runtime/opencl/drivers.h"

#define ASK(opencl, what, answer)                                                    \
    TRY_CL(clGetDeviceInfo((opencl)->device, what, sizeof(answer), &(answer), NULL), \
           "asking for " #what)

/* The caller frees the text. NULL on failure. */
static char *ask_text(const struct opencl *opencl, cl_device_info what)
{
    size_t size = 0;
    if (clGetDeviceInfo(opencl->device, what, 0, NULL, &size) != CL_SUCCESS) return NULL;
    char *text = calloc(size + 1, 1);
    if (text && clGetDeviceInfo(opencl->device, what, size, text, NULL) == CL_SUCCESS) return text;
    free(text);
    return NULL;
}

/* The identity keys the kernel cache. PoCL adds POCL_EXTRA_BUILD_FLAGS to every build, so that is a
 * part of it. */
static wefft_status identify(struct opencl *opencl)
{
    static const cl_device_info parts[] = {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION};
    const char *const options[] = {opencl->driver->gpu_options,
                                   text_from_environment("POCL_EXTRA_BUILD_FLAGS")};
    uint64_t *identity = &opencl->runtime.info.identity;
    *identity = HASH_SEED;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        *identity = hash_bytes(*identity, options[i], options[i] ? strlen(options[i]) : 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *text = ask_text(opencl, parts[i]);
        if (!text) return FAIL(WEFFT_DEVICE_ERROR, "the device does not tell its name and version");
        *identity = hash_bytes(*identity, text, strlen(text));
        if (parts[i] == CL_DEVICE_NAME)
            snprintf(opencl->runtime.info.name, sizeof opencl->runtime.info.name, "%s", text);
        free(text);
    }
    opencl->extensions = ask_text(opencl, CL_DEVICE_EXTENSIONS);
    if (!opencl->extensions)
        return FAIL(WEFFT_DEVICE_ERROR, "the device does not tell its extensions");
    return WEFFT_OK;
}

/* There is a standard extension for this, and older ones from NVIDIA and AMD. */
static wefft_status find_address(struct opencl *opencl)
{
    enum { PCI_BUS_INFO = 0x410F, BUS_NV = 0x4008, SLOT_NV, DOMAIN_NV, TOPOLOGY_AMD = 0x4037 };
    struct {
        cl_uint domain, bus, slot, function;
    } pci = {0};
    if (opencl_has_extension(opencl, "cl_khr_pci_bus_info")) {
        ASK(opencl, PCI_BUS_INFO, pci);
    } else if (opencl_has_extension(opencl, "cl_nv_device_attribute_query")) {
        ASK(opencl, BUS_NV, pci.bus);
        ASK(opencl, SLOT_NV, pci.slot);
        clGetDeviceInfo(opencl->device, DOMAIN_NV, sizeof pci.domain, &pci.domain,
                        NULL); /* newer */
        pci.function = pci.slot % 8;
        pci.slot /= 8;
    } else if (!opencl->runtime.info.cpu &&
               opencl_has_extension(opencl, "cl_amd_device_attribute_query")) {
        cl_uchar topology[24];
        ASK(opencl, TOPOLOGY_AMD, topology);
        pci.bus = topology[21];
        pci.slot = topology[22];
        pci.function = topology[23];
    } else {
        return WEFFT_OK;
    }
    snprintf(opencl->runtime.info.address, sizeof opencl->runtime.info.address, "%04x:%02x:%02x.%x",
             pci.domain, pci.bus, pci.slot, pci.function);
    return WEFFT_OK;
}

static wefft_status adopt_queue(cl_command_queue queue, struct opencl *opencl)
{
    cl_command_queue_properties properties = 0;
    cl_context context = NULL;
    if (clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL) ||
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL) ||
        clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &opencl->device, NULL))
        return FAIL(WEFFT_INVALID, "queue is not a valid OpenCL command queue");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return FAIL(WEFFT_INVALID, "queue runs out of order; wefft needs an in-order queue");
    TRY_CL(clRetainCommandQueue(queue), "retaining the queue");
    opencl->queue = queue;
    TRY_CL(clRetainContext(context), "retaining the OpenCL context");
    opencl->context = context;
    return WEFFT_OK;
}

static wefft_status find_limits(struct opencl *opencl)
{
    enum {
        COMPUTE_CAPABILITY_MAJOR_NV = 0x4000,
        AMPERE = 8,
        HOPPER = 9,
        MAX_WORK_GROUP_SIZE_AMD = 0x4031,
        WAVEFRONT_WIDTH_AMD = 0x4043
    };
    struct device_info *info = &opencl->runtime.info;
    cl_device_type type = 0;
    cl_device_fp_config doubles = 0;
    cl_ulong largest = 0, memory = 0, local = 0;
    cl_uint generation = 0, floats = 0, wavefront = 0;
    size_t items = 0;
    ASK(opencl, CL_DEVICE_TYPE, type);
    ASK(opencl, CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
    ASK(opencl, CL_DEVICE_MAX_MEM_ALLOC_SIZE, largest);
    ASK(opencl, CL_DEVICE_GLOBAL_MEM_SIZE, memory);
    ASK(opencl, CL_DEVICE_LOCAL_MEM_SIZE, local);
    ASK(opencl, CL_DEVICE_MAX_WORK_GROUP_SIZE, items);
    ASK(opencl, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, floats);
    if (opencl_has_extension(opencl, "cl_nv_device_attribute_query"))
        ASK(opencl, COMPUTE_CAPABILITY_MAJOR_NV, generation);
    info->dialect = source_opencl;
    info->has_vector_types = true;
    info->cpu = (type & CL_DEVICE_TYPE_CPU) && !(type & CL_DEVICE_TYPE_GPU);

    /* ROCm reports 256, but allows more to a kernel that states its size, as the large ones do. */
    if (!info->cpu && opencl_has_extension(opencl, "cl_amd_device_attribute_query")) {
        clGetDeviceInfo(opencl->device, MAX_WORK_GROUP_SIZE_AMD, sizeof items, &items, NULL);
        clGetDeviceInfo(opencl->device, WAVEFRONT_WIDTH_AMD, sizeof wavefront, &wavefront, NULL);
    }
    info->wavefront = wavefront;
    info->has_double = doubles != 0;
    info->memory_bytes = (int64_t)memory;
    info->promised_buffer = (int64_t)largest;
    info->local_bytes = (int64_t)local;
    info->max_items = (int64_t)items;
    info->vector_bytes = (int64_t)(floats * sizeof(cl_float));

    /* NVIDIA's driver reports 48 KiB, but gives static arrays all that the chip has. */
    info->may_have_more_local_bytes = generation >= AMPERE;
    info->groups_may_wait = generation == HOPPER;
    return WEFFT_OK;
}

static wefft_status open_on(cl_command_queue queue, struct opencl *opencl)
{
    TRY(adopt_queue(queue, opencl));
    opencl->runtime.queue = (struct queue *)queue;
    opencl->driver = driver_of(opencl->device);
    TRY(driver_check(opencl->driver));
    opencl->runtime.info.tested = opencl->driver->tested;
    TRY(identify(opencl));
    TRY_CL(clGetDeviceInfo(opencl->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                           &opencl->platform, NULL),
           "asking for the platform");
    TRY(find_limits(opencl));
    return find_address(opencl);
}

static void close_runtime(struct runtime *self)
{
    struct opencl *opencl = opencl_of(self);
    free(opencl->extensions);
    if (opencl->queue && !opencl->stranded) clReleaseCommandQueue(opencl->queue);
    if (opencl->context && !opencl->stranded) clReleaseContext(opencl->context);
    free(opencl);
}

wefft_status opencl_open(void *queue, struct local_rank local, bool *fell_back,
                         struct runtime **runtime)
{
    struct opencl *opencl = calloc(1, sizeof *opencl);
    if (!opencl) return OUT_OF_HOST_MEMORY();
    opencl->runtime.close = close_runtime;
    opencl->runtime.count_gpus = choose_gpu_count;
    opencl_add_memory(&opencl->runtime);
    opencl_add_sharing(&opencl->runtime);
    opencl_add_queues(&opencl->runtime);
    opencl_add_kernels(&opencl->runtime);

    cl_context context = NULL;
    cl_command_queue chosen = NULL;
    wefft_status status =
        queue ? WEFFT_OK : choose_queue(local.rank, local.ranks, &context, &chosen, fell_back);
    THEN(status, open_on(queue ? queue : chosen, opencl));
    if (chosen) clReleaseCommandQueue(chosen);
    if (context) clReleaseContext(context); /* not before the runtime has retained it */
    if (status == WEFFT_OK)
        *runtime = &opencl->runtime;
    else
        close_runtime(&opencl->runtime);
    return status;
}
