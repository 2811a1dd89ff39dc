/* The environment in which the drivers start. PoCL takes its number of threads from there, and
 * calls setenv itself. A setenv that adds a variable may free the array that another thread's
 * getenv is reading. So the drivers get a copy that has those variables already, and the program's
 * own environment never changes. */
#ifndef WEFFT_RUNTIME_OPENCL_ENVIRONMENT_H
#define WEFFT_RUNTIME_OPENCL_ENVIRONMENT_H

#include "base/error.h"

/* Replace it just before calling a driver, and then restore it; on one thread at a time. Drivers
 * start once, so only the first time counts. */
wefft_status environment_replace(int node_ranks);
void environment_restore(void);

#endif
