#include "device/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "base/pages.h"
#include "base/text.h"
#include "device/program.h"
#include "kernels/sources.h"

#define ASK(device, what, answer)                                                \
    TRY_CL(clGetDeviceInfo((device)->id, what, sizeof(answer), &(answer), NULL), \
           "asking for " #what)

/* The caller frees the text. NULL on failure. */
static char *ask_text(const struct device *device, cl_device_info what)
{
    size_t size = 0;
    if (clGetDeviceInfo(device->id, what, 0, NULL, &size) != CL_SUCCESS) return NULL;
    char *text = calloc(size + 1, 1);
    if (text && clGetDeviceInfo(device->id, what, size, text, NULL) == CL_SUCCESS) return text;
    free(text);
    return NULL;
}

bool device_has_extension(const struct device *device, const char *name)
{
    const size_t length = strlen(name);
    for (const char *word = device->extensions; *word; word += strspn(word, " ")) {
        const size_t letters = strcspn(word, " ");
        if (letters == length && strncmp(word, name, length) == 0) return true;
        word += letters;
    }
    return false;
}

static wefft_status identify(struct device *device)
{
    static const cl_device_info parts[] = {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION};
    device->identity = HASH_SEED;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *text = ask_text(device, parts[i]);
        if (!text) return FAIL(WEFFT_DEVICE_ERROR, "the device does not tell its name and version");
        device->identity = hash_bytes(device->identity, text, strlen(text) + 1);
        if (parts[i] == CL_DEVICE_NAME) snprintf(device->name, sizeof device->name, "%s", text);
        free(text);
    }
    device->extensions = ask_text(device, CL_DEVICE_EXTENSIONS);
    if (!device->extensions)
        return FAIL(WEFFT_DEVICE_ERROR, "the device does not tell its extensions");
    return WEFFT_OK;
}

/* Whether a kernel with this much local memory builds, and computes what it should. */
static bool local_memory_works(struct device *device, int64_t bytes)
{
    const cl_uint last = (cl_uint)(bytes / 4 - 1);
    const size_t items = 2;
    cl_uint words[2] = {0, last};
    char options[64];
    snprintf(options, sizeof options, "-DLOCAL_WORDS=%u", last + 1);
    const struct recipe recipe = {{source_probe}, options, "fill_local", true};
    cl_kernel kernel = NULL;
    if (program_kernel(device, &recipe, &kernel) != WEFFT_OK) return false;

    cl_mem memory =
        clCreateBuffer(device->context, CL_MEM_COPY_HOST_PTR, sizeof words, words, NULL);
    const bool ran = memory && clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory) == CL_SUCCESS &&
                     clEnqueueNDRangeKernel(device->queue, kernel, 1, NULL, &items, &items, 0, NULL,
                                            NULL) == CL_SUCCESS &&
                     clEnqueueReadBuffer(device->queue, memory, CL_TRUE, 0, sizeof words, words, 0,
                                         NULL, NULL) == CL_SUCCESS;
    opencl_drop_memory(&memory);
    return ran && words[0] == 2 && words[1] == 1;
}

/* NVIDIA's driver reports 48 KiB, but gives static arrays all that the chip has. */
static wefft_status find_local_memory(struct device *device, cl_ulong *bytes)
{
    enum { COMPUTE_CAPABILITY_MAJOR_NV = 0x4000, AMPERE = 8 };
    static const int64_t trials_kib[] = {200, 160, 96};
    cl_uint generation = 0;
    ASK(device, CL_DEVICE_LOCAL_MEM_SIZE, *bytes);
    if (device_has_extension(device, "cl_nv_device_attribute_query"))
        ASK(device, COMPUTE_CAPABILITY_MAJOR_NV, generation);
    for (size_t i = 0; i < COUNT_OF(trials_kib) && generation >= AMPERE; i++) {
        if (!local_memory_works(device, trials_kib[i] * 1024)) continue;
        *bytes = (cl_ulong)trials_kib[i] * 1024;
        break;
    }
    return WEFFT_OK;
}

static wefft_status tune(struct device *device)
{
    cl_ulong local_bytes = 0;
    size_t items = 0;
    TRY(find_local_memory(device, &local_bytes));
    ASK(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, items);
    const char *settings = text_from_environment("WEFFT_TUNING");
    for (wefft_precision precision = WEFFT_F64; precision <= WEFFT_F32; precision++) {
        struct tuning tuning = tuning_default(device->cpu, precision);
        if (settings && tuning_parse(settings, precision, &tuning) != WEFFT_OK)
            return FAIL(WEFFT_INVALID, "WEFFT_TUNING: %s", error_text());
        tuning.local_bytes = min64(tuning.local_bytes, (int64_t)local_bytes);
        tuning.max_items = min64(tuning.max_items, (int64_t)items);
        device->engine[precision] = (struct engine){.precision = precision, .tuning = tuning};
    }
    return WEFFT_OK;
}

/* There is a standard extension for this, and older ones from NVIDIA and AMD. */
static wefft_status find_address(struct device *device)
{
    enum { PCI_BUS_INFO = 0x410F, BUS_NV = 0x4008, SLOT_NV, DOMAIN_NV, TOPOLOGY_AMD = 0x4037 };
    struct {
        cl_uint domain, bus, slot, function;
    } pci = {0};
    if (device_has_extension(device, "cl_khr_pci_bus_info")) {
        ASK(device, PCI_BUS_INFO, pci);
    } else if (device_has_extension(device, "cl_nv_device_attribute_query")) {
        ASK(device, BUS_NV, pci.bus);
        ASK(device, SLOT_NV, pci.slot);
        clGetDeviceInfo(device->id, DOMAIN_NV, sizeof pci.domain, &pci.domain, NULL); /* newer */
        pci.function = pci.slot % 8;
        pci.slot /= 8;
    } else if (!device->cpu && device_has_extension(device, "cl_amd_device_attribute_query")) {
        cl_uchar topology[24];
        ASK(device, TOPOLOGY_AMD, topology);
        pci.bus = topology[21];
        pci.slot = topology[22];
        pci.function = topology[23];
    } else {
        return WEFFT_OK;
    }
    snprintf(device->address, sizeof device->address, "%04x:%02x:%02x.%x", pci.domain, pci.bus,
             pci.slot, pci.function);
    return WEFFT_OK;
}

static wefft_status adopt_queue(cl_command_queue queue, struct device *device)
{
    cl_command_queue_properties properties = 0;
    cl_context context = NULL;
    if (clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL) ||
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL) ||
        clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device->id, NULL))
        return FAIL(WEFFT_INVALID, "queue is not a valid OpenCL command queue");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return FAIL(WEFFT_INVALID, "queue runs out of order; wefft needs an in-order queue");
    TRY_CL(clRetainCommandQueue(queue), "retaining the queue");
    device->queue = queue;
    TRY_CL(clRetainContext(context), "retaining the OpenCL context");
    device->context = context;
    return WEFFT_OK;
}

wefft_status device_open(cl_command_queue queue, struct device *device)
{
    cl_device_type type = 0;
    cl_device_fp_config doubles = 0;
    cl_ulong largest = 0;
    TRY(adopt_queue(queue, device));
    TRY(identify(device));
    TRY_CL(clGetDeviceInfo(device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                           &device->platform, NULL),
           "asking for the platform");
    ASK(device, CL_DEVICE_TYPE, type);
    ASK(device, CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
    ASK(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, largest);
    device->cpu = (type & CL_DEVICE_TYPE_CPU) && !(type & CL_DEVICE_TYPE_GPU);
    device->has_double = doubles != 0;
    device->largest_buffer = (int64_t)largest;
    TRY(find_address(device));
    return tune(device);
}

void device_close(struct device *device)
{
    EACH (struct built_kernel, built, device->kernels)
        clReleaseKernel(built->kernel);
    free(device->kernels.at);
    free(device->extensions);
    if (device->queue && !device->stranded) clReleaseCommandQueue(device->queue);
    if (device->context && !device->stranded) clReleaseContext(device->context);
    *device = (struct device){0};
}

/* Mapping a buffer of a CPU device shows where it lies. */
static void prefer_huge_pages(const struct device *device, cl_mem memory, size_t bytes)
{
    void *start = clEnqueueMapBuffer(device->queue, memory, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                                     0, bytes, 0, NULL, NULL, NULL);
    if (!start) return;
    pages_prefer_huge(start, bytes);
    clEnqueueUnmapMemObject(device->queue, memory, start, 0, NULL, NULL);
}

wefft_status device_allocate(struct device *device, int64_t bytes, cl_mem *memory)
{
    cl_int code = CL_SUCCESS;

    /* Without this flag PoCL allocates at the first use, and aborts if it cannot. */
    const cl_mem_flags now = device->cpu ? CL_MEM_ALLOC_HOST_PTR : 0;
    *memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE | now, (size_t)bytes, NULL, &code);
    const char zero = 0;
    if (code == CL_SUCCESS && device->cpu && bytes >= HUGE_PAGE)
        prefer_huge_pages(device, *memory, (size_t)bytes);
    if (code == CL_SUCCESS)
        code = clEnqueueWriteBuffer(device->queue, *memory, CL_TRUE, 0, 1, &zero, 0, NULL, NULL);
    if (code == CL_SUCCESS) return WEFFT_OK;
    opencl_drop_memory(memory);
    opencl_explain(code, "the allocation");
    return FAIL(WEFFT_NO_MEMORY, "%s has no room for %s: %s", device->name,
                text_of_size(bytes).text, error_text());
}

wefft_status device_table(const struct device *device, const void *data, size_t bytes,
                          cl_mem *memory)
{
    cl_int code = CL_SUCCESS;
    *memory = clCreateBuffer(device->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes,
                             (void *)data, &code);
    return opencl_status(code, "uploading a table");
}

wefft_status device_wait(const struct device *device)
{
    return opencl_status(clFinish(device->queue), "waiting for the device");
}
