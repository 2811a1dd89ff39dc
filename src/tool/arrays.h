/* The command's own use of a device, on either runtime. */
#ifndef WEFFT_TOOL_ARRAYS_H
#define WEFFT_TOOL_ARRAYS_H

#include <wefft.h>

/* Collective. Under CUDA, it first deals out the GPUs by rank within the node, as a program would.
 */
wefft_status arrays_open_context(wefft_runtime runtime, wefft_context **context);

/* An array is a cl_mem or a device pointer. A reachable one comes from wefft, and then both of
 * these are collective. Gives NULL on failure. */
void *array_create(wefft_context *context, size_t bytes, bool reachable);
void array_destroy(wefft_context *context, void *array, bool reachable);

/* To or from the host; waits for it. */
bool array_move(const wefft_context *context, void *array, void *host, size_t bytes, bool up);

/* Only enqueues. */
bool array_copy(const wefft_context *context, void *from, void *to, size_t bytes);

/* Sets `src` and `dst`, or their pointers. */
void arrays_assign(const wefft_context *context, void *src, void *dst, wefft_execution *execution);

/* The same for an operator's first table. */
void arrays_assign_table(const wefft_context *context, void *table, wefft_execution *execution);

#endif
