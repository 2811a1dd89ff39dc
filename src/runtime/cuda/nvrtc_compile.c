/* Building a program with NVRTC. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/host_state.h"
#include "runtime/cuda/nvrtc.h"

enum { MOST_OPTIONS = 128 };

static wefft_status nvrtc_status(int code, const char *action)
{
    if (code == 0) return WEFFT_OK;
    return FAIL(code == NVRTC_ERR_OUT_OF_MEMORY ? WEFFT_NO_MEMORY : WEFFT_DEVICE_ERROR,
                "%s failed with NVRTC's error %d", action, code);
}

static wefft_status create_program(const struct nvrtc *nvrtc, const struct source *source,
                                   struct nvrtc_program **program)
{
    size_t bytes = 1;
    for (int i = 0; i < MOST_TEXTS && source->texts[i]; i++)
        bytes += strlen(source->texts[i]);
    char *text = calloc(bytes, 1), *end = text;
    if (!text) return OUT_OF_HOST_MEMORY();
    for (int i = 0; i < MOST_TEXTS && source->texts[i]; i++)
        end = stpcpy(end, source->texts[i]);
    const int code = nvrtc->nvrtcCreateProgram(program, text, "wefft", 0, NULL, NULL);
    free(text);
    return nvrtc_status(code, "creating a program");
}

/* Any failure but a rejected source is the installation's fault. */
static wefft_status report_log(const struct nvrtc *nvrtc, struct nvrtc_program *program, int code)
{
    size_t size = 0;
    nvrtc->nvrtcGetProgramLogSize(program, &size);
    char *log = size > 0 ? calloc(size, 1) : NULL;
    if (log) nvrtc->nvrtcGetProgramLog(program, log);
    const wefft_status status =
        code == NVRTC_ERR_COMPILATION
            ? FAIL(WEFFT_INVALID, "%s", log ? log : "")
            : FAIL(WEFFT_DEVICE_ERROR, "a kernel does not build, with NVRTC's error %d:\n%s", code,
                   log ? log : "");
    free(log);
    return status;
}

static wefft_status build(const struct nvrtc *nvrtc, struct nvrtc_program *program,
                          const struct source *source)
{
    char target[32], limit[32], *words = strdup(source->options), *rest = NULL;
    const char *options[MOST_OPTIONS] = {target, "-std=c++17", "-default-device", "-w"};
    int count = 4;
    if (!words) return OUT_OF_HOST_MEMORY();
    snprintf(target, sizeof target, "-arch=%s_%d", nvrtc->native ? "sm" : "compute", nvrtc->target);
    snprintf(limit, sizeof limit, "-maxrregcount=%d", source->registers);
    if (source->registers) options[count++] = limit;
    for (char *word = strtok_r(words, " ", &rest); word && count < MOST_OPTIONS;
         word = strtok_r(NULL, " ", &rest))
        options[count++] = word;

    struct host_state host;
    host_state_save(&host);
    const int code = nvrtc->nvrtcCompileProgram(program, count, options);
    host_state_restore(&host);
    free(words);
    return code == 0 ? WEFFT_OK : report_log(nvrtc, program, code);
}

static wefft_status get_image(const struct nvrtc *nvrtc, struct nvrtc_program *program,
                              struct binary *image)
{
    const char *action = "fetching a kernel";
    size_t size = 0;
    TRY(nvrtc_status(
        (nvrtc->native ? nvrtc->nvrtcGetCUBINSize : nvrtc->nvrtcGetPTXSize)(program, &size),
        action));
    char *bytes = malloc(size);
    if (!bytes) return OUT_OF_HOST_MEMORY();
    const int code = (nvrtc->native ? nvrtc->nvrtcGetCUBIN : nvrtc->nvrtcGetPTX)(program, bytes);
    if (code == 0)
        *image = (struct binary){(unsigned char *)bytes, size};
    else
        free(bytes);
    return nvrtc_status(code, action);
}

wefft_status nvrtc_compile(const struct nvrtc *nvrtc, const struct source *source,
                           struct binary *image)
{
    struct nvrtc_program *program = NULL;
    TRY(create_program(nvrtc, source, &program));
    wefft_status status = build(nvrtc, program, source);
    THEN(status, get_image(nvrtc, program, image));
    nvrtc->nvrtcDestroyProgram(&program);
    return status;
}
