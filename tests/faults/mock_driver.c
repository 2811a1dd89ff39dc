/* Preloaded, this makes the OpenCL driver pass for another. Variables:
 *   MOCK_PLATFORM  the name of the platform
 *   MOCK_SPOILS    the name of a kernel whose launches do nothing
 *   MOCK_AMD       if set, the device is a GPU that reports its limits as ROCm does, and the size
 *                  of each work-group above 256 goes to stderr */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mock.h"

#pragma GCC visibility push(default)

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    const char *name = getenv("MOCK_PLATFORM");
    if (name && param_name == CL_PLATFORM_NAME)
        return answer(name, strlen(name) + 1, param_value_size, param_value, param_value_size_ret);
    return NEXT(clGetPlatformInfo)(platform, param_name, param_value_size, param_value,
                                   param_value_size_ret);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    enum { MAX_WORK_GROUP_SIZE_AMD = 0x4031, TOPOLOGY_AMD = 0x4037 };
    typedef char text[64], topology[24];
    switch (getenv("MOCK_AMD") ? param_name : 0) {
    case CL_DEVICE_TYPE: return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_EXTENSIONS: return ANSWER(text, "cl_khr_fp64 cl_amd_device_attribute_query");
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return ANSWER(size_t, 256);
    case MAX_WORK_GROUP_SIZE_AMD: return ANSWER(size_t, 1024);
    case TOPOLOGY_AMD: return ANSWER(topology, [21] = 3);
    default:
        return NEXT(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                     param_value_size_ret);
    }
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    const char *spoiled = getenv("MOCK_SPOILS");
    char name[64] = "";
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (getenv("MOCK_AMD") && *local_work_size > 256)
        fprintf(stderr, "mock: a group of %zu\n", *local_work_size);
    if (spoiled && strcmp(name, spoiled) == 0)
        return clEnqueueMarkerWithWaitList(command_queue, num_events_in_wait_list, event_wait_list,
                                           event);
    return NEXT(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset,
                                        global_work_size, local_work_size, num_events_in_wait_list,
                                        event_wait_list, event);
}
