#include "runtime/opencl/drivers.h"

#include <signal.h>
#include <string.h>

#include "base/integer.h"

/* The first that matches counts. doc/clusters.md has this list too. */
static const struct driver drivers[] = {
    {"NVIDIA CUDA", "580.", .tested = true},
    {"Portable Computing Language", "3.1", .tested = true, .runs_linker = true},
    {"Portable Computing Language", "7.1", .tested = true, .runs_linker = true},
    {"Portable Computing Language", "", .runs_linker = true},
    {"Oclgrind", "", .tested = true},

    /* For CPUs. Its optimiser mixes up the work-items' values that live across a barrier, as the
     * kernel in doc/testing.md shows. The CPU's kernels, which are its default, have none. */
    {"Intel(R) OpenCL", "", .gpu_options = "-cl-opt-disable"},

    {"rusticl", "",
     .refusal = "its compiler gets structs wrong that are returned by value, and never finishes "
                "some kernels"},
    {"Clover", "", .refusal = "it has only OpenCL 1.1"},
};

const struct driver *driver_of(cl_device_id device)
{
    static const struct driver unknown = {0};
    char name[256] = "", version[256] = "";
    cl_platform_id platform = NULL;
    if (clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL) ||
        clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL) ||
        clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL))
        return &unknown;
    for (const struct driver *driver = drivers; driver < drivers + COUNT_OF(drivers); driver++)
        if (strcmp(name, driver->platform) == 0 &&
            strncmp(version, driver->version, strlen(driver->version)) == 0)
            return driver;
    return &unknown;
}

wefft_status driver_check(const struct driver *driver)
{
    if (!driver->refusal) return WEFFT_OK;
    return FAIL(WEFFT_NO_DEVICE,
                "wefft does not run on the OpenCL driver %s, since %s; install the GPU maker's "
                "driver, or PoCL",
                driver->platform, driver->refusal);
}

wefft_status driver_check_signals(const struct driver *driver)
{
    struct sigaction action;
    if (!driver->runs_linker || sigaction(SIGCHLD, NULL, &action) != 0 ||
        (action.sa_handler != SIG_IGN && !(action.sa_flags & SA_NOCLDWAIT)))
        return WEFFT_OK;
    return FAIL(WEFFT_UNSUPPORTED,
                "the program ignores SIGCHLD, so PoCL could not wait for its linker; leave that "
                "signal at its default, or give it a handler");
}
