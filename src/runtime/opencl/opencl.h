/* The OpenCL runtime. Its handles are OpenCL's own: a `struct memory *` is a cl_mem, a
 * `struct queue *` a cl_command_queue, and a `struct event *` a cl_event. */
#ifndef WEFFT_RUNTIME_OPENCL_OPENCL_H
#define WEFFT_RUNTIME_OPENCL_OPENCL_H

#include "runtime/runtime.h"

/* Retains the queue. With NULL, it chooses a device as WEFFT_DEVICE says. */
runtime_opener opencl_open;

#endif
