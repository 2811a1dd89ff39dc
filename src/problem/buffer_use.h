/* Which of an execution's buffers the caller's code names, found by reading its source. A kernel
 * that reads a missing buffer would crash the process or the GPU. */
#ifndef WEFFT_PROBLEM_BUFFER_USE_H
#define WEFFT_PROBLEM_BUFFER_USE_H

#include "base/error.h"

/* Sets bit i of `buffers` if `function`, or a function or macro of `source` that it uses, contains
 * `->buffers[i]`. An index that is not a plain digit sets all bits. Conditions are not evaluated,
 * not even the preprocessor's. */
wefft_status buffer_use_add(const char *source, const char *function, unsigned *buffers);

#endif
