/* Host memory in huge pages. A pass with a long stride meets a new small page at every element, and
 * a CPU then spends most of its time looking them up. */
#ifndef WEFFT_BASE_PAGES_H
#define WEFFT_BASE_PAGES_H

#include <stddef.h>
#include <stdint.h>

enum { HUGE_PAGE = 2 << 20 };

/* Returns a descriptor of memory that processes can share, or -1. May round `bytes` up. */
int pages_create(int64_t *bytes);

/* Maps a file, shared, or new private memory if `descriptor` is -1; in huge pages if the system
 * can. NULL on failure; free it with munmap. */
void *pages_map(int descriptor, size_t bytes);

#endif
