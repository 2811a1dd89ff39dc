#include "runtime/opencl/choose.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/host_state.h"
#include "base/integer.h"
#include "base/text.h"
#include "runtime/opencl/drivers.h"
#include "runtime/opencl/environment.h"

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 256 };

struct candidates {
    cl_device_id device[MOST_DEVICES];
    cl_uint count;
    const struct driver *refused; /* one whose devices were left out, or NULL */
};

/* The devices of one type, on platform number `only` or, if that is negative, on all. */
static void find_devices(cl_device_type type, int64_t only, struct candidates *found)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    found->count = 0;
    found->refused = NULL;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS) return;
    for (cl_uint p = 0; p < platform_count && p < MOST_PLATFORMS; p++) {
        const cl_uint capacity = MOST_DEVICES - found->count;
        cl_device_id *devices = found->device + found->count;
        cl_uint count = 0;
        if ((only >= 0 && only != p) ||
            clGetDeviceIDs(platforms[p], type, capacity, devices, &count) != CL_SUCCESS || !count)
            continue;
        const struct driver *driver = driver_of(*devices);
        if (driver->refusal)
            found->refused = driver;
        else
            found->count += count < capacity ? count : capacity;
    }
}

static bool is_integrated(cl_device_id device)
{
    cl_bool unified = CL_FALSE;
    clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    return unified;
}

/* A job runs at the pace of its slowest rank, so integrated GPUs count only if there are no others.
 */
static void find_gpus(struct candidates *found)
{
    cl_uint discrete = 0;
    find_devices(CL_DEVICE_TYPE_GPU, -1, found);
    for (cl_uint i = 0; i < found->count; i++)
        if (!is_integrated(found->device[i])) found->device[discrete++] = found->device[i];
    if (discrete > 0) found->count = discrete;
}

/* PoCL hides its device if it cannot make the folder of its cache. */
static wefft_status report_no_device(const char *what)
{
    static const char *const variables[] = {"POCL_CACHE_DIR", "XDG_CACHE_HOME", "HOME"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *folder = text_from_environment(variables[i]);
        if (!folder) continue;
        if (access(folder, W_OK) == 0) break;
        return FAIL(WEFFT_NO_DEVICE,
                    "%s. PoCL needs a folder for its cache, and %s (%s) cannot be written: set "
                    "POCL_CACHE_DIR to one that can",
                    what, variables[i], folder);
    }
    return FAIL(WEFFT_NO_DEVICE, "%s; install a GPU driver, or PoCL", what);
}

static wefft_status choose_numbered(const char *request, int node_ranks, cl_device_id *device)
{
    int64_t platform = 0, number = 0;
    const char *rest = text_read_count(request, &platform);
    rest = rest && *rest == ':' ? text_read_count(rest + 1, &number) : NULL;
    if (!rest || *rest)
        return FAIL(WEFFT_INVALID, "WEFFT_DEVICE is \"%s\"; it takes gpu, cpu or PLATFORM:DEVICE",
                    request);
    struct candidates found;
    TRY(environment_replace(node_ranks));
    find_devices(CL_DEVICE_TYPE_ALL, platform, &found);
    if (found.refused) return driver_check(found.refused);
    if (number >= found.count)
        return FAIL(WEFFT_NO_DEVICE, "WEFFT_DEVICE is \"%s\", but there is no such OpenCL device",
                    request);
    *device = found.device[number];
    return WEFFT_OK;
}

static wefft_status choose_device(int node_rank, int node_ranks, cl_device_id *device,
                                  bool *fell_back)
{
    const char *request = text_from_environment("WEFFT_DEVICE");
    const bool cpu = request && strcmp(request, "cpu") == 0;
    if (request && !cpu && strcmp(request, "gpu") != 0)
        return choose_numbered(request, node_ranks, device);

    struct candidates found;
    TRY(environment_replace(node_ranks));
    if (cpu)
        find_devices(CL_DEVICE_TYPE_CPU, -1, &found);
    else
        find_gpus(&found);
    *fell_back = found.count == 0 && !request;
    if (*fell_back) find_devices(CL_DEVICE_TYPE_ALL, -1, &found);
    if (found.count == 0 && found.refused) return driver_check(found.refused);
    if (found.count == 0 && cpu)
        return report_no_device("WEFFT_DEVICE is \"cpu\", but OpenCL offers no such device");
    if (found.count == 0 && request)
        return FAIL(WEFFT_NO_DEVICE, "WEFFT_DEVICE is \"gpu\", but OpenCL offers no such device");
    if (found.count == 0) return report_no_device("OpenCL offers no device");
    *device = found.device[(cl_uint)node_rank % found.count];
    return WEFFT_OK;
}

static wefft_status open_queue(cl_device_id device, cl_context *context, cl_command_queue *queue)
{
    cl_platform_id platform = NULL;
    TRY_CL(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL),
           "asking for the platform");

    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    cl_int code = CL_SUCCESS;
    *context = clCreateContext(properties, 1, &device, NULL, NULL, &code);
    TRY_CL(code, "creating an OpenCL context");
    *queue = clCreateCommandQueue(*context, device, 0, &code);
    return opencl_status(code, "creating a command queue");
}

/* A driver's start-up is not safe in parallel. */
static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;

wefft_status choose_queue(int node_rank, int node_ranks, cl_context *context,
                          cl_command_queue *queue, bool *fell_back)
{
    struct host_state host;
    cl_device_id device = NULL;
    pthread_mutex_lock(&start_lock);
    host_state_save(&host);
    wefft_status status = choose_device(node_rank, node_ranks, &device, fell_back);
    THEN(status, open_queue(device, context, queue));
    environment_restore();
    host_state_restore(&host);
    pthread_mutex_unlock(&start_lock);
    return status;
}

int choose_gpu_count(void)
{
    struct host_state host;
    struct candidates found;
    pthread_mutex_lock(&start_lock);
    host_state_save(&host);
    find_gpus(&found);
    host_state_restore(&host);
    pthread_mutex_unlock(&start_lock);
    return (int)found.count;
}
