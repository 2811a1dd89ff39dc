#include "api/sized.h"

#include <string.h>

static void copy_common(void *to, size_t to_size, const void *from, size_t from_size)
{
    memset(to, 0, to_size);
    memcpy(to, from, to_size < from_size ? to_size : from_size);
}

wefft_status sized_read(const char *name, const void *theirs, size_t their_size, void *ours,
                        size_t our_size)
{
    if (!theirs) return FAIL(WEFFT_INVALID, "%s is NULL", name);
    for (size_t i = our_size; i < their_size; i++)
        if (((const char *)theirs)[i] != 0)
            return FAIL(WEFFT_UNSUPPORTED, "%s sets a field that wefft %s does not know", name,
                        PACKAGE_VERSION);
    copy_common(ours, our_size, theirs, their_size);
    return WEFFT_OK;
}

wefft_status sized_write(const char *name, const void *ours, size_t our_size, void *theirs,
                         size_t their_size)
{
    if (!theirs) return FAIL(WEFFT_INVALID, "%s is NULL", name);
    copy_common(theirs, their_size, ours, our_size);
    return WEFFT_OK;
}
