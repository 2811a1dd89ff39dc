/* The entry points' side of core.h. */
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"

static _Atomic(const struct core *) loaded;
static char path[PATH_MAX + sizeof CORE_LIBRARY] = CORE_LIBRARY;

/* The core lies beside this library. That may have been named from a folder that the program will
 * leave, so the path is settled at once. */
__attribute__((constructor)) static void locate_core(void)
{
    Dl_info self;
    if (dladdr(path, &self) && realpath(self.dli_fname, path))
        memcpy(strrchr(path, '/') + 1, CORE_LIBRARY, sizeof CORE_LIBRARY);
}

static void load(void)
{
    void *library = dlopen(path, RTLD_NOW);
    void *address = library ? dlsym(library, "wefft_fftw_core") : NULL;
    __typeof__(wefft_fftw_core) *open_core = NULL;
    memcpy(&open_core, &address, sizeof address);
    if (open_core)
        loaded = open_core(original_find);
    else
        fprintf(stderr, "wefft: no plans can be made: %s\n", dlerror());
}

const struct core *core_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return loaded;
}

const struct core *core_if_loaded(void)
{
    return loaded;
}
