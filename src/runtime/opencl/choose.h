/* Choosing a device for a caller who brings no queue. */
#ifndef WEFFT_RUNTIME_OPENCL_CHOOSE_H
#define WEFFT_RUNTIME_OPENCL_CHOOSE_H

#include "runtime/opencl/internal.h"

/* Follows WEFFT_DEVICE. `node_rank` and `node_ranks` place this rank among the job's on its node.
 * Sets `fell_back` if the device is no GPU although nobody asked for that. */
wefft_status choose_queue(int node_rank, int node_ranks, cl_context *context,
                          cl_command_queue *queue, bool *fell_back);

/* The GPUs that choose_queue deals out. */
int choose_gpu_count(void);

#endif
