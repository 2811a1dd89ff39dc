#include "base/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/integer.h"

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* Linux has had it since 6.1, and refuses it before that */
#endif

static size_t gap_to_huge_page(const void *address)
{
    return -(uintptr_t)address % HUGE_PAGE;
}

/* An address at which the system has just had room. It is only a hint, as others may take it. */
static void *aligned_gap(size_t bytes)
{
    char *gap = mmap(NULL, bytes + HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (gap == MAP_FAILED) return NULL;
    char *aligned = gap + gap_to_huge_page(gap);
    munmap(gap, bytes + HUGE_PAGE);
    return aligned;
}

/* The pages are claimed now, so that a shortage is an error here and not a signal later. A signal
 * undoes the call that it interrupts, so each claims little enough to get through between two. */
static bool claim_pages(int descriptor, int64_t bytes)
{
    for (int64_t done = 0; done < bytes;) {
        const int64_t part = min64(HUGE_PAGE, bytes - done);
        const int code = posix_fallocate(descriptor, done, part);
        if (code != 0 && code != EINTR) return false;
        if (code == 0) done += part;
    }
    return true;
}

int pages_create(int64_t *bytes)
{
    const int64_t page = sysconf(_SC_PAGESIZE);
    *bytes = round_up(*bytes, page);
    struct rlimit files; /* passing this limit raises a signal too */
    if (getrlimit(RLIMIT_FSIZE, &files) == 0 && files.rlim_cur < (rlim_t)*bytes) return -1;
    const int descriptor = memfd_create("wefft", MFD_CLOEXEC);
    if (descriptor < 0 || claim_pages(descriptor, *bytes)) return descriptor;
    close(descriptor);
    return -1;
}

/* Shared memory seldom gets huge pages by itself, but an aligned mapping can ask for them. */
void *pages_map(int descriptor, size_t bytes)
{
    const bool huge = bytes >= HUGE_PAGE, shared = descriptor >= 0;
    void *start = mmap(huge ? aligned_gap(bytes) : NULL, bytes, PROT_READ | PROT_WRITE,
                       shared ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, descriptor, 0);
    if (start == MAP_FAILED) return NULL;
    if (huge) madvise(start, bytes, shared ? MADV_COLLAPSE : MADV_HUGEPAGE);
    return start;
}
