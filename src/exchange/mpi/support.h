/* What MPI, and the transport below it, are known to do with device memory. One that cannot take a
 * pointer crashes on it, so this is asked before anything is tried. */
#ifndef WEFFT_EXCHANGE_MPI_SUPPORT_H
#define WEFFT_EXCHANGE_MPI_SUPPORT_H

#include "base/error.h"

/* These fail with the reason. The first is for plain memory of CUDA's. The second is for memory
 * that CUDA has mapped for OpenCL, within a node or between nodes, once the first has passed. */
wefft_status support_check_cuda(void);
wefft_status support_check_mappings(bool off_node);

#endif
