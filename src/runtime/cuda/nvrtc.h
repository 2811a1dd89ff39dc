/* NVIDIA's run-time compiler. It needs neither a driver nor a GPU. */
#ifndef WEFFT_RUNTIME_CUDA_NVRTC_H
#define WEFFT_RUNTIME_CUDA_NVRTC_H

#include "runtime/runtime.h"

struct nvrtc_program;

enum { NVRTC_ERR_OUT_OF_MEMORY = 1, NVRTC_ERR_COMPILATION = 6 };

/* X(name, an empty suffix, the types of its parameters). All return an nvrtcResult. */
/* clang-format off */
#define NVRTC_FUNCTIONS(X)                                                                      \
    X(nvrtcVersion, , int *, int *)                                                             \
    X(nvrtcGetNumSupportedArchs, , int *)                                                       \
    X(nvrtcGetSupportedArchs, , int *)                                                          \
    X(nvrtcCreateProgram, , struct nvrtc_program **, const char *, const char *, int,           \
      const char *const *, const char *const *)                                                 \
    X(nvrtcDestroyProgram, , struct nvrtc_program **)                                           \
    X(nvrtcCompileProgram, , struct nvrtc_program *, int, const char *const *)                  \
    X(nvrtcGetProgramLogSize, , struct nvrtc_program *, size_t *)                               \
    X(nvrtcGetProgramLog, , struct nvrtc_program *, char *)                                     \
    X(nvrtcGetCUBINSize, , struct nvrtc_program *, size_t *)                                    \
    X(nvrtcGetCUBIN, , struct nvrtc_program *, char *)                                          \
    X(nvrtcGetPTXSize, , struct nvrtc_program *, size_t *)                                      \
    X(nvrtcGetPTX, , struct nvrtc_program *, char *)
/* clang-format on */

#define NVRTC_POINTER_TO(name, suffix, ...) int (*(name))(__VA_ARGS__);
struct nvrtc {
    void *library;
    int major, minor;
    int target;  /* a compute capability, such as 90 */
    bool native; /* it makes machine code; else PTX, for a GPU that is newer than it is */
    NVRTC_FUNCTIONS(NVRTC_POINTER_TO)
};

/* Finds one that suits a driver for this major version of CUDA, and a GPU of this capability. */
wefft_status nvrtc_open(int driver_major, int capability, struct nvrtc *nvrtc);
void nvrtc_close(struct nvrtc *nvrtc);

/* Gives WEFFT_INVALID, with the log as its message, if the compiler rejects the source. */
wefft_status nvrtc_compile(const struct nvrtc *nvrtc, const struct source *source,
                           struct binary *image);

#endif
