/* NVRTC, by way of the host's C++ compiler. */
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stand_in.h"

enum { INVALID_INPUT = 3, INVALID_OPTION = 5, MOST_WORDS = 200 };

/* Each is a file in memory. */
struct nvrtc_program {
    int source, library, log;
    bool native;
};

static const int targets[] = {11, 75, 80, 90}; /* no real NVRTC has the first */

int nvrtcVersion(int *major, int *minor)
{
    *major = 12;
    *minor = 99;
    return 0;
}

int nvrtcGetNumSupportedArchs(int *count)
{
    *count = sizeof targets / sizeof *targets;
    return 0;
}

int nvrtcGetSupportedArchs(int *all)
{
    memcpy(all, targets, sizeof targets);
    return 0;
}

int nvrtcCreateProgram(struct nvrtc_program **program, const char *source, const char *name,
                       int count, const char *const *headers, const char *const *names)
{
    if (count || headers || names) return INVALID_INPUT;
    *program = zeroed(sizeof **program);
    **program =
        (struct nvrtc_program){memfd_create(name, MFD_CLOEXEC), memfd_create(name, MFD_CLOEXEC),
                               memfd_create(name, MFD_CLOEXEC), false};
    dprintf((*program)->source, "%s", source);
    return 0;
}

int nvrtcDestroyProgram(struct nvrtc_program **program)
{
    close((*program)->source);
    close((*program)->library);
    close((*program)->log);
    free(*program);
    *program = NULL;
    return 0;
}

int nvrtcCompileProgram(struct nvrtc_program *program, int count, const char *const *options)
{
    char source[64], library[64], *script = getenv("STAND_IN_COMPILER");
    char *words[MOST_WORDS] = {script, source, library};
    int target = 0, status = 1;
    if (!script || count + 4 > MOST_WORDS) abort();
    snprintf(source, sizeof source, "/proc/%d/fd/%d", getpid(), program->source);
    snprintf(library, sizeof library, "/proc/%d/fd/%d", getpid(), program->library);
    for (int i = 0, used = 3; i < count; i++) {
        if (strncmp(options[i], "-D", 2) == 0) words[used++] = (char *)options[i];
        if (strncmp(options[i], "-arch=", 6) != 0) continue;
        program->native = strstr(options[i], "=sm_") != NULL;
        target = (int)strtol(strchr(options[i], '_') + 1, NULL, 10);
    }
    if (!memmem(targets, sizeof targets, &target, sizeof target)) return INVALID_OPTION;

    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, program->log, STDERR_FILENO);
    if (posix_spawn(&child, script, &actions, NULL, words, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    return status == 0 ? 0 : NVRTC_ERR_COMPILATION;
}

static size_t size_of(int file)
{
    return (size_t)lseek(file, 0, SEEK_END);
}

static int read_all(int file, char *bytes)
{
    return pread(file, bytes, size_of(file), 0) < 0;
}

int nvrtcGetProgramLogSize(struct nvrtc_program *program, size_t *bytes)
{
    *bytes = size_of(program->log) + 1;
    return 0;
}

int nvrtcGetProgramLog(struct nvrtc_program *program, char *log)
{
    log[size_of(program->log)] = '\0';
    return read_all(program->log, log);
}

int nvrtcGetPTXSize(struct nvrtc_program *program, size_t *bytes)
{
    *bytes = sizeof(size_t) + size_of(program->library);
    return 0;
}

int nvrtcGetPTX(struct nvrtc_program *program, char *image)
{
    const size_t bytes = size_of(program->library);
    memcpy(image, &bytes, sizeof bytes);
    return read_all(program->library, image + sizeof bytes);
}

int nvrtcGetCUBINSize(struct nvrtc_program *program, size_t *bytes)
{
    return program->native ? nvrtcGetPTXSize(program, bytes) : INVALID_INPUT;
}

int nvrtcGetCUBIN(struct nvrtc_program *program, char *image)
{
    return nvrtcGetPTX(program, image);
}
