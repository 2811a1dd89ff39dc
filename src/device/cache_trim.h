/* Keeps the kernel cache within its limit. */
#ifndef WEFFT_DEVICE_CACHE_TRIM_H
#define WEFFT_DEVICE_CACHE_TRIM_H

#include <stdint.h>

/* Removes the least recently used entries until the rest take at most `bytes`, and the locks and
 * temporary files of processes that were killed. Files with other names are left alone. */
void cache_trim(const char *folder, int64_t bytes);

#endif
