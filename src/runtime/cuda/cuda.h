/* The CUDA runtime, on the driver API and NVRTC. A `struct memory *` is a device pointer, a
 * `struct queue *` a stream, and a `struct event *` a CUDA event. */
#ifndef WEFFT_RUNTIME_CUDA_CUDA_H
#define WEFFT_RUNTIME_CUDA_CUDA_H

#include "runtime/runtime.h"

/* Works in the thread's current context. With none, it takes the stream's, or else that of GPU 0,
 * as the CUDA runtime API would. The stream stays the caller's; NULL is the default stream. */
runtime_opener cuda_open;

/* For the OpenCL runtime: memory and copies in the primary context of that GPU, and no kernels. */
wefft_status cuda_open_beside(int gpu, struct runtime **runtime);

#endif
