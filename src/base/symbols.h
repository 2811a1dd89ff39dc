/* Functions of libraries that are found at run time. */
#ifndef WEFFT_BASE_SYMBOLS_H
#define WEFFT_BASE_SYMBOLS_H

#include <stdbool.h>
#include <string.h>

/* Sets a function pointer, as ISO C has no cast to one from `void *`. Returns whether it is set. */
static inline bool symbol_bind(void *function, void *address)
{
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

#endif
