#include "original.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

any_function original_find(const char *name)
{
    void *address = dlsym(RTLD_NEXT, name);

    /* A linker may have dropped FFTW as unneeded, or a plug-in may have loaded it privately. */
    if (!address) {
        const bool single = strncmp(name, "fftwf_", strlen("fftwf_")) == 0;
        void *library = dlopen(single ? "libfftw3f.so.3" : "libfftw3.so.3", RTLD_LAZY);
        if (library) address = dlsym(library, name);
    }
    any_function function = NULL;
    memcpy(&function, &address, sizeof function);
    return function;
}
