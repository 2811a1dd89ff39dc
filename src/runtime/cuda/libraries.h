/* Finding NVIDIA's libraries: by the system's own search, in a toolkit, or in a Python environment.
 */
#ifndef WEFFT_RUNTIME_CUDA_LIBRARIES_H
#define WEFFT_RUNTIME_CUDA_LIBRARIES_H

#include <stdbool.h>

/* Returns whether the library at `path` has been opened, and suits. */
typedef bool library_taker(void *state, const char *path);

/* Offers each file of this name, the best first, until one is taken. Returns whether one was. */
bool library_search(const char *name, library_taker *take, void *state);

#endif
