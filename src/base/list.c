#include "base/list.h"

#include <stdlib.h>

void *list_grow(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity) return items;
    const size_t more = 2 * count + 1;
    void *grown = realloc(items, more * item_size);
    if (!grown) return items;
    *capacity = more;
    return grown;
}
