/* A growing array of any type. A zeroed list is empty; free(list.at) disposes of it. */
#ifndef WEFFT_BASE_LIST_H
#define WEFFT_BASE_LIST_H

#include "base/error.h"

#define LIST(type)              \
    struct {                    \
        type *at;               \
        size_t count, capacity; \
    }

#define EACH(type, item, list) \
    for (type *item = (list).at; item != NULL && item < (list).at + (list).count; item++)

#define LAST(list) (&(list).at[(list).count - 1])
#define LIST_BYTES(list) ((list).count * sizeof *(list).at)

/* Evaluates to a status. */
#define APPEND(list, value)                                                                       \
    ((list).at = list_grow((list).at, (list).count, &(list).capacity, sizeof(__typeof__(value))), \
     (list).count < (list).capacity                                                               \
         ? ((list).at[(list).count++] = (value), (wefft_status)WEFFT_OK)                          \
         : OUT_OF_HOST_MEMORY())

/* Returns the items, with room for one more unless memory has run out. */
void *list_grow(void *items, size_t count, size_t *capacity, size_t item_size);

#endif
