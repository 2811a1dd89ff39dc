/* Choosing the NVRTC that suits the driver and the GPU. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "base/integer.h"
#include "base/symbols.h"
#include "base/text.h"
#include "runtime/cuda/libraries.h"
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

static bool try_library(void *state, const char *path)
{
    struct search *search = state;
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
        if (library_search(name, try_library, &search)) return WEFFT_OK;
    }
    return FAIL(
        WEFFT_NO_DEVICE,
        "CUDA needs NVRTC, and no libnvrtc.so.%d%s was found that suits. Load a CUDA toolkit, "
        "install pip's nvidia-cuda-nvrtc-cu12, or name the file in WEFFT_NVRTC%s%s",
        OLDEST, driver_major > OLDEST ? " or .13" : "", *search.rejected ? ". " : "",
        search.rejected);
}
