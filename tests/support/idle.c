/* Lets a rank of Open MPI sleep while it waits. tests/run-case preloads this.
 *
 * The tests run more ranks than there are cores, and most of the time one rank compiles a kernel
 * while the others wait. Open MPI only yields then, which takes a third of the cores' time. */
#include <dlfcn.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

int opal_progress(void);

static _Thread_local bool yielded;

int sched_yield(void)
{
    yielded = true;
    return (int)syscall(SYS_sched_yield);
}

/* Python loads MPI privately, and then only the caller's own libraries have Open MPI's function. */
static void *find_original(void *caller)
{
    Dl_info info;
    void *original = dlsym(RTLD_NEXT, "opal_progress");
    if (original || !dladdr(caller, &info)) return original;
    return dlsym(dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD), "opal_progress");
}

/* Open MPI polls through this, and yields in it if nothing has happened. A sleep is short beside
 * the wait so far, so that a chain of quick collectives keeps its pace. */
int opal_progress(void)
{
    static const double polling = 1e-4, patience = 1e-3, share = 0.1, longest = 2e-3; /* seconds */
    static _Thread_local int (*next)(void);
    static _Thread_local double idle_since, last_return;
    if (!next) *(void **)&next = find_original(__builtin_return_address(0));

    const double start = clock_seconds();
    yielded = false;
    const int events = next();
    if (!yielded || start - last_return > polling) idle_since = start;
    const double idle = start - idle_since;
    if (idle > patience) clock_nap((long)(1e6 * (share * idle < longest ? share * idle : longest)));
    last_return = clock_seconds();
    return events;
}
