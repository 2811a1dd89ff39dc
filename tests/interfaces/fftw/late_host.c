/* A program without MPI, which loads the libraries that it is given and runs the last. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *library = NULL;
    for (int i = 1; i < argc && (library = dlopen(argv[i], RTLD_NOW));)
        i++;
    int (*run)(void) = library ? __extension__(int (*)(void)) dlsym(library, "run") : NULL;
    return run ? run() : puts(dlerror());
}
