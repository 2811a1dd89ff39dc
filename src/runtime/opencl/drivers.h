/* What is known of particular OpenCL drivers. */
#ifndef WEFFT_RUNTIME_OPENCL_DRIVERS_H
#define WEFFT_RUNTIME_OPENCL_DRIVERS_H

#include "runtime/opencl/internal.h"

struct driver {
    const char *platform;    /* its name */
    const char *version;     /* how the driver's version starts */
    bool tested;             /* all of wefft's tests pass on it as it is */
    bool runs_linker;        /* as a child process, and aborts if it cannot wait for that */
    const char *gpu_options; /* without which it miscompiles the GPU's kernels; or NULL */
    const char *refusal;     /* why wefft cannot run on it; or NULL */
};

/* For a driver that is not known, all fields are zero. */
const struct driver *driver_of(cl_device_id device);

/* Fails, with the driver's name and the reason, if it is refused. */
wefft_status driver_check(const struct driver *driver);

/* Fails if the driver would abort on building a kernel, given how the process handles signals. */
wefft_status driver_check_signals(const struct driver *driver);

#endif
