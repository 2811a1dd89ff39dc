#include "runtime/opencl/environment.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/integer.h"

/* The copy is never freed, as another thread may still be reading it. */
static char **original, **copy;

/* PoCL would start a thread for every core in every rank. Returns NULL to leave it at that. */
static char *thread_setting(int node_ranks)
{
    static char text[48];
    cpu_set_t allowed;
    if (getenv("POCL_CPU_MAX_CU_COUNT") || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return NULL;
    const int64_t share = sysconf(_SC_NPROCESSORS_ONLN) / max64(1, node_ranks);
    snprintf(text, sizeof text, "POCL_MAX_PTHREAD_COUNT=%d",
             (int)max64(1, min64(CPU_COUNT(&allowed), share)));
    return text;
}

/* The program's own variables come first, so that getenv prefers them. */
wefft_status environment_replace(int node_ranks)
{
    static char set_by_pocl[] = "HWLOC_PLUGINS_PATH=/dev/null";
    size_t count = 0;
    if (copy) return WEFFT_OK;
    while (environ && environ[count])
        count++;
    copy = calloc(count + 3, sizeof *copy);
    if (!copy) return OUT_OF_HOST_MEMORY();
    if (environ) memcpy(copy, environ, count * sizeof *copy);
    copy[count] = set_by_pocl;
    copy[count + 1] = thread_setting(node_ranks);
    original = environ;
    __atomic_store_n(&environ, copy, __ATOMIC_RELEASE);
    return WEFFT_OK;
}

/* If some other setenv has made a new array meanwhile, the original may be gone. */
void environment_restore(void)
{
    if (copy && environ == copy) __atomic_store_n(&environ, original, __ATOMIC_RELEASE);
}
