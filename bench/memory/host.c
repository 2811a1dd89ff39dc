/* The host's memory, for libraries that work at once and have no queue. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../peer.h"

#include "../judge.cl"

static bool allocate(struct entry *entry, size_t bytes, void **array)
{
    const size_t widest_vector = 64;
    return posix_memalign(array, widest_vector, bytes) == 0 || entry_fail(entry, "out of memory");
}

static void free_array(struct entry *entry, void *array)
{
    (void)entry;
    free(array);
}

static bool copy(struct entry *entry, void *from, void *to, size_t bytes)
{
    (void)entry;
    memcpy(to, from, bytes);
    return true;
}

static bool finish(struct entry *entry)
{
    (void)entry;
    return true;
}

static size_t run_sweep(struct entry *entry, const struct sweep *sweep, void *array,
                        struct sums *parts)
{
    (void)entry;
    parts[0] = sweep_part(sweep, array, 0, 1, 0, 1);
    return 1;
}

const struct memory_ops memory_host = {.runtime = WEFFT_OPENCL,
                                       .allocate = allocate,
                                       .free = free_array,
                                       .copy = copy,
                                       .wait = finish,
                                       .sweep = run_sweep};
