#include "runtime/cuda/libraries.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/integer.h"
#include "base/text.h"

/* Tries `below`, which is a pattern, in each folder of a list with colons. */
static bool try_folders(library_taker *take, void *state, const char *folders, const char *below,
                        const char *name)
{
    bool found = false;
    for (; folders && *folders && !found; folders += *folders == ':') {
        const int length = (int)strcspn(folders, ":");
        char pattern[PATH_MAX];
        glob_t paths = {0};
        snprintf(pattern, sizeof pattern, "%.*s/%s/%s", length, folders, below, name);
        if (length > 0) glob(pattern, GLOB_BRACE, NULL, &paths);
        for (size_t i = 0; i < paths.gl_pathc && !found; i++)
            found = take(state, paths.gl_pathv[i]);
        globfree(&paths);
        folders += length;
    }
    return found;
}

#define TOOLKIT "{lib64,lib}"
#define WHEEL "nvidia/*/lib"
#define PYTHON "lib*/python3*/*-packages/" WHEEL

/* A Python that was started by its path need not have its environment activated. */
bool library_search(const char *name, library_taker *take, void *state)
{
    char programs[PATH_MAX] = "";
    const char *slash = strrchr(program_invocation_name, '/');
    if (slash)
        text_append(programs, sizeof programs, "%.*s", (int)(slash - program_invocation_name),
                    program_invocation_name);
    const char *const places[][2] = {{text_from_environment("CUDA_HOME"), TOOLKIT},
                                     {text_from_environment("CUDA_PATH"), TOOLKIT},
                                     {programs, "../{lib," PYTHON "}"},
                                     {text_from_environment("VIRTUAL_ENV"), PYTHON},
                                     {text_from_environment("CONDA_PREFIX"), "{lib," PYTHON "}"},
                                     {text_from_environment("PYTHONPATH"), WHEEL},
                                     {text_from_environment("HOME"), ".local/" PYTHON},
                                     {text_from_environment("PATH"), "../{" TOOLKIT "," PYTHON "}"},
                                     {"/usr/local", "cuda*/" TOOLKIT}};
    bool found = take(state, name);
    for (size_t i = 0; i < COUNT_OF(places) && !found; i++)
        found = try_folders(take, state, places[i][0], places[i][1], name);
    return found;
}
