/* Finding NVRTC: by the system's own search, in a toolkit, or in a Python environment. */
#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>

#include "base/integer.h"
#include "base/symbols.h"
#include "base/text.h"
#include "runtime/cuda/nvrtc.h"

enum { OLDEST = 12, NEWEST = 13, MOST_TARGETS = 128, LOAD = RTLD_NOW | RTLD_NODELETE };

struct search {
    int driver_major, capability;
    struct nvrtc *nvrtc;
    char rejected[PATH_MAX + 200]; /* the last one that was found, and why it will not do */
};

void nvrtc_close(struct nvrtc *nvrtc)
{
    if (nvrtc->library) dlclose(nvrtc->library);
    nvrtc->library = NULL;
}

/* Returns why it does not suit, or NULL. */
static const char *examine(const struct search *search)
{
    struct nvrtc *nvrtc = search->nvrtc;
    int targets[MOST_TARGETS], count = 0;
#define BIND(name, ...) \
    if (!symbol_bind(&nvrtc->name, dlsym(nvrtc->library, #name))) return "lacks " #name;
    NVRTC_FUNCTIONS(BIND)
    if (nvrtc->nvrtcVersion(&nvrtc->major, &nvrtc->minor) ||
        nvrtc->nvrtcGetNumSupportedArchs(&count) || count > MOST_TARGETS ||
        nvrtc->nvrtcGetSupportedArchs(targets))
        return "does not tell what it can do";
    if (nvrtc->major < OLDEST) return "is too old";
    if (nvrtc->major > search->driver_major) return "is newer than the driver";
    nvrtc->target = 0;
    for (int i = 0; i < count; i++)
        if (targets[i] <= search->capability && targets[i] > nvrtc->target)
            nvrtc->target = targets[i];
    nvrtc->native = nvrtc->target == search->capability;
    return nvrtc->target ? NULL : "no longer builds for this GPU";
}

/* NVRTC asks for a second library by its bare name, which does not find it beside the first. */
static void load_builtins(const struct nvrtc *nvrtc, const char *path)
{
    char beside[PATH_MAX];
    const char *slash = strrchr(path, '/');
    if (!slash) return;
    snprintf(beside, sizeof beside, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - path), path,
             nvrtc->major, nvrtc->minor);
    void *library = dlopen(beside, LOAD);
    if (library) dlclose(library);
}

static bool try_library(struct search *search, const char *path)
{
    search->nvrtc->library = dlopen(path, LOAD);
    if (!search->nvrtc->library) return false;
    const char *flaw = examine(search);
    if (!flaw) {
        load_builtins(search->nvrtc, path);
        return true;
    }
    snprintf(search->rejected, sizeof search->rejected, "%s %s", path, flaw);
    nvrtc_close(search->nvrtc);
    return false;
}

/* Tries `below`, which is a pattern, in each folder of a list with colons. */
static bool try_folders(struct search *search, const char *folders, const char *below,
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
            found = try_library(search, paths.gl_pathv[i]);
        globfree(&paths);
        folders += length;
    }
    return found;
}

#define TOOLKIT "{lib64,lib}"
#define WHEEL "nvidia/*/lib"
#define PYTHON "lib*/python3*/*-packages/" WHEEL

/* A Python that was started by its path need not have its environment activated. */
static bool try_everywhere(struct search *search, const char *name)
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
    bool found = try_library(search, name);
    for (size_t i = 0; i < COUNT_OF(places) && !found; i++)
        found = try_folders(search, places[i][0], places[i][1], name);
    return found;
}

wefft_status nvrtc_open(int driver_major, int capability, struct nvrtc *nvrtc)
{
    struct search search = {driver_major, capability, nvrtc, ""};
    const char *named = text_from_environment("WEFFT_NVRTC");
    if (driver_major < OLDEST)
        return FAIL(WEFFT_NO_DEVICE,
                    "NVIDIA's driver is for CUDA %d; wefft needs one for CUDA %d or later",
                    driver_major, OLDEST);
    if (named && try_library(&search, named)) return WEFFT_OK;
    if (named)
        return FAIL(WEFFT_NO_DEVICE, "WEFFT_NVRTC will not do: %s",
                    *search.rejected ? search.rejected : dlerror());
    char name[32];
    for (int major = (int)min64(NEWEST, driver_major); major >= OLDEST; major--) {
        snprintf(name, sizeof name, "libnvrtc.so.%d", major);
        if (try_everywhere(&search, name)) return WEFFT_OK;
    }
    return FAIL(
        WEFFT_NO_DEVICE,
        "CUDA needs NVRTC, and no libnvrtc.so.%d%s was found that suits. Load a CUDA toolkit, "
        "install pip's nvidia-cuda-nvrtc-cu12, or name the file in WEFFT_NVRTC%s%s",
        OLDEST, driver_major > OLDEST ? " or .13" : "", *search.rejected ? ". " : "",
        search.rejected);
}
