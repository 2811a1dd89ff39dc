/* Structs that cross the API with their size, from programs built against any release. */
#ifndef WEFFT_API_SIZED_H
#define WEFFT_API_SIZED_H

#include "base/error.h"

/* Fields that the caller lacks become zero. Fields that the library lacks must be zero. */
wefft_status sized_read(const char *name, const void *theirs, size_t their_size, void *ours,
                        size_t our_size);

/* Fields that the library lacks become zero. */
wefft_status sized_write(const char *name, const void *ours, size_t our_size, void *theirs,
                         size_t their_size);

#endif
