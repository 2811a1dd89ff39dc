#include "base/pages.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* Linux has had it since 6.1, and refuses it before that */
#endif

static size_t gap_to_huge_page(const void *address)
{
    return -(uintptr_t)address % HUGE_PAGE;
}

/* An address at which the system has just had room. It is only a hint, as others may take it. */
static void *aligned_room(size_t bytes)
{
    char *room = mmap(NULL, bytes + HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) return NULL;
    char *aligned = room + gap_to_huge_page(room);
    munmap(room, bytes + HUGE_PAGE);
    return aligned;
}

/* Shared memory seldom gets huge pages by itself, but an aligned mapping can ask for them. */
void *pages_map(int descriptor, size_t bytes)
{
    const bool huge = bytes >= HUGE_PAGE;
    void *start = mmap(huge ? aligned_room(bytes) : NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                       descriptor, 0);
    if (start == MAP_FAILED) return NULL;
    if (huge) madvise(start, bytes, MADV_COLLAPSE);
    return start;
}

void pages_prefer_huge(void *start, size_t bytes)
{
    const size_t gap = gap_to_huge_page(start);
    if (bytes >= gap + HUGE_PAGE)
        madvise((char *)start + gap, (bytes - gap) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}
