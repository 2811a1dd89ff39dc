/* What a collective call checks before it can reach the other ranks. These errors are local. */
#ifndef WEFFT_API_HANDLES_H
#define WEFFT_API_HANDLES_H

#include "base/fork.h"

/* `name` is "context" or "plan". */
static inline wefft_status check_handle(const void *handle, const char *name)
{
    return handle ? fork_check() : FAIL(WEFFT_INVALID, "%s is NULL", name);
}

/* For the calls that have no status, and do nothing unless this holds. */
static inline bool is_usable(const void *handle)
{
    return handle && fork_check() == WEFFT_OK;
}

#endif
