#include "device/choose.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/integer.h"
#include "base/text.h"

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 256 };

/* A launcher knows all of the job's ranks on the node; a communicator may hold only some. */
static const char *const rank_variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                             "SLURM_LOCALID", NULL};
static const char *const size_variables[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", NULL};

static int64_t from_launcher(const char *const *variables, int64_t otherwise)
{
    for (; *variables; variables++) {
        const char *text = text_from_environment(*variables);
        int64_t value = 0;
        if (text && text_read_count(text, &value)) return value;
    }
    return otherwise;
}

/* PoCL would start a thread for every core in every rank. It reads these when it is first called.
 */
static void share_cores(int64_t node_ranks)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    const int64_t share = sysconf(_SC_NPROCESSORS_ONLN) / max64(1, node_ranks);
    char threads[24];
    snprintf(threads, sizeof threads, "%d", (int)max64(1, min64(CPU_COUNT(&allowed), share)));
    if (!getenv("POCL_CPU_MAX_CU_COUNT")) setenv("POCL_MAX_PTHREAD_COUNT", threads, 0);
}

struct candidates {
    cl_device_id device[MOST_DEVICES];
    cl_uint count;
};

/* The devices of one type, on platform number `only` or, if that is negative, on all. */
static void find_devices(cl_device_type type, int64_t only, struct candidates *found)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    found->count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS) return;
    for (cl_uint p = 0; p < platform_count && p < MOST_PLATFORMS; p++) {
        const cl_uint room = MOST_DEVICES - found->count;
        cl_uint count = 0;
        if ((only < 0 || only == p) &&
            clGetDeviceIDs(platforms[p], type, room, found->device + found->count, &count) ==
                CL_SUCCESS)
            found->count += count < room ? count : room;
    }
}

static wefft_status choose_numbered(const char *request, cl_device_id *device)
{
    int64_t platform = 0, number = 0;
    const char *rest = text_read_count(request, &platform);
    rest = rest && *rest == ':' ? text_read_count(rest + 1, &number) : NULL;
    if (!rest || *rest)
        return FAIL(WEFFT_INVALID, "WEFFT_DEVICE is \"%s\"; it takes gpu, cpu or PLATFORM:DEVICE",
                    request);
    struct candidates found;
    find_devices(CL_DEVICE_TYPE_ALL, platform, &found);
    if (number >= found.count)
        return FAIL(WEFFT_NO_DEVICE, "WEFFT_DEVICE is \"%s\", but there is no such OpenCL device",
                    request);
    *device = found.device[number];
    return WEFFT_OK;
}

static wefft_status choose_device(int64_t node_rank, cl_device_id *device, bool *fell_back)
{
    const char *request = text_from_environment("WEFFT_DEVICE");
    const bool cpu = request && strcmp(request, "cpu") == 0;
    if (request && !cpu && strcmp(request, "gpu") != 0) return choose_numbered(request, device);

    struct candidates found;
    find_devices(cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU, -1, &found);
    if (found.count == 0 && request)
        return FAIL(WEFFT_NO_DEVICE, "WEFFT_DEVICE is \"%s\", but OpenCL offers no such device",
                    request);
    *fell_back = found.count == 0;
    if (*fell_back) find_devices(CL_DEVICE_TYPE_ALL, -1, &found);
    if (found.count == 0)
        return FAIL(WEFFT_NO_DEVICE, "OpenCL offers no device; install a GPU driver, or PoCL");
    *device = found.device[node_rank % found.count];
    return WEFFT_OK;
}

wefft_status choose_queue(int node_rank, int node_ranks, cl_command_queue *queue, bool *fell_back)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    cl_device_id device = NULL;
    cl_platform_id platform = NULL;
    pthread_mutex_lock(&turn); /* neither setenv nor a driver's start-up is safe in parallel */
    share_cores(from_launcher(size_variables, node_ranks));
    const wefft_status status =
        choose_device(from_launcher(rank_variables, node_rank), &device, fell_back);
    pthread_mutex_unlock(&turn);
    TRY(status);
    TRY_CL(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL),
           "asking for the platform");

    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    cl_int code = CL_SUCCESS;
    cl_context context = clCreateContext(properties, 1, &device, NULL, NULL, &code);
    TRY_CL(code, "creating an OpenCL context");
    *queue = clCreateCommandQueue(context, device, 0, &code);
    clReleaseContext(context); /* the queue holds on to it */
    return opencl_status(code, "creating a command queue");
}
