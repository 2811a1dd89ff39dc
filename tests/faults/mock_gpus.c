/* Preloaded, this makes PoCL's devices pass for the NVIDIA GPUs of a cluster's node. CUDA's side
 * is the stand-in, which numbers them backwards. GPU k has PCI bus k + 1. Variables:
 *   MOCK_INTEGRATED   the number of a GPU that shares the host's memory
 *   MOCK_LOCAL_WORDS  as on an A100, trials of more local memory than this do not build
 * It reports on stderr what a real driver would punish. */
#include <CL/cl.h>
#include <dirent.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mock.h"

#pragma GCC visibility push(default)

enum { MOST_GPUS = 8 };

static cl_device_id gpus[MOST_GPUS];
static cl_uint gpu_count;

static long number_of(cl_device_id device)
{
    long number = 0;
    while (number < gpu_count && gpus[number] != device)
        number++;
    return number;
}

static long cuda_number_of(cl_device_id device)
{
    return (long)gpu_count - 1 - number_of(device);
}

static long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

/* ---- OpenCL ---- */

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    if (device_type != CL_DEVICE_TYPE_GPU ||
        NEXT(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, MOST_GPUS, gpus, &gpu_count))
        return CL_DEVICE_NOT_FOUND;
    return NEXT(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, num_entries, devices, num_devices);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    enum { CAPABILITY = 0x4000, BUS = 0x4008, SLOT, DOMAIN, UUID = 0x106A };
    typedef char text[80];
    typedef uint64_t uuid[2];
    const long number = number_of(device);
    const uint64_t half_uuid =
        UINT64_C(0x0101010101010101) * (uint64_t)(cuda_number_of(device) + 1);
    switch (param_name) {
    case CL_DEVICE_TYPE: return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_NAME: return ANSWER(text, 'G', 'P', 'U', ' ', (char)('0' + number));
    case CL_DEVICE_EXTENSIONS:
        return ANSWER(text,
                      "cl_khr_fp64 cl_nv_device_attribute_query cl_khr_external_memory_opaque_fd");
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(cl_bool, number == setting("MOCK_INTEGRATED", -1));
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return ANSWER(cl_ulong, getenv("MOCK_LOCAL_WORDS") ? 48 << 10 : 1 << 19);
    case CAPABILITY: return ANSWER(cl_uint, getenv("MOCK_LOCAL_WORDS") ? 8 : 7);
    case BUS: return ANSWER(cl_uint, (cl_uint)number + 1);
    case SLOT:
    case DOMAIN: return ANSWER(cl_uint, 0);
    case UUID: return ANSWER(uuid, half_uuid, half_uuid);
    default:
        return NEXT(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                     param_value_size_ret);
    }
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                      void *user_data)
{
    const char *words = strstr(options, "LOCAL_WORDS=");
    if (!words || strtol(strchr(words, '=') + 1, NULL, 10) <= setting("MOCK_LOCAL_WORDS", 0))
        return NEXT(clBuildProgram)(program, num_devices, device_list, options, pfn_notify,
                                    user_data);
    fputs("mock: a trial does not build\n", stderr);
    return CL_BUILD_PROGRAM_FAILURE;
}

static bool holds_a_lock(void)
{
    bool found = false;
    DIR *descriptors = opendir("/proc/self/fd");
    for (const struct dirent *entry = NULL; descriptors && (entry = readdir(descriptors));) {
        char path[4096] = "";
        if (readlinkat(dirfd(descriptors), entry->d_name, path, sizeof path - 1) > 0)
            found = found || strstr(path, ".bin.lock");
    }
    if (descriptors) closedir(descriptors);
    return found;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                     const cl_device_id *device_list, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret)
{
    fputs(holds_a_lock() ? "mock: a kernel loads under a lock\n" : "mock: a kernel loads\n",
          stderr);
    return NEXT(clCreateProgramWithBinary)(context, num_devices, device_list, lengths, binaries,
                                           binary_status, errcode_ret);
}

static cl_int hand_over(cl_command_queue queue, cl_uint count, const cl_mem *memory, cl_uint waits,
                        const cl_event *wait_list, cl_event *event)
{
    (void)count, (void)memory;
    return clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name)
{
    (void)platform;
    return strstr(func_name, "ExternalMemObjectsKHR") ? __extension__(void *) hand_over : NULL;
}

/* ---- Shared memory. Its descriptor's position says which GPU has made it. ---- */

cl_mem clCreateBufferWithProperties(cl_context context, const cl_ulong *properties,
                                    cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
    const int descriptor = (int)properties[1];
    cl_device_id device = NULL;
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL);
    if (lseek(descriptor, 0, SEEK_CUR) != cuda_number_of(device)) {
        fputs("mock: memory is imported on another GPU\n", stderr);
        abort();
    }
    host = mmap(host, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return clCreateBuffer(context, flags | CL_MEM_USE_HOST_PTR, size, host, code);
}

void *dlopen(const char *file, int mode)
{
    const bool mocked = file && strcmp(file, "libOpenCL.so.1") == 0;
    return NEXT(dlopen)(mocked ? NULL : file, mode);
}
