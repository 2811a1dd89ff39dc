/* A stand-in for CUDA's driver, NVRTC and NCCL, which runs CUDA C++ on the host. It is as lazy as a
 * stream may be: a command runs only when something waits for it, so a missing wait shows. Only
 * what another process may be waiting for also runs by itself, after a while.
 *   STAND_IN_GPUS         how many there are (default 1)
 *   STAND_IN_PEER_ACCESS  1 if they can reach each other's memory
 *   STAND_IN_FIRST_GPU    so many of the node's GPUs are hidden, and come before those
 *   STAND_IN_SLOW         "peers" or "host": each store or copy that reaches there takes 0.2 s
 *   STAND_IN_CUDA         the driver's major version of CUDA (default 13)
 *   STAND_IN_CAPABILITY   of the GPUs (default 90)
 *   STAND_IN_COMPILER     the path of the script "compile"
 *   STAND_IN_PATIENCE     the seconds after which a wait counts as a deadlock (default 120)
 *   STAND_IN_NCCL         see nccl.c */
#ifndef TESTS_STAND_IN_H
#define TESTS_STAND_IN_H

#include <stdlib.h>

#include "cuda_extras.h"
#include "runtime/cuda/nccl_api.h"
#include "runtime/cuda/nvrtc.h"

#define DECLARE(name, suffix, ...) \
    __attribute__((visibility("default"))) int name##suffix(__VA_ARGS__);
CUDA_FUNCTIONS(DECLARE)
CUDA_EXTRA_FUNCTIONS(DECLARE)
NVRTC_FUNCTIONS(DECLARE)
NCCL_FUNCTIONS(DECLARE)
NCCL_GROUP_FUNCTIONS(DECLARE)
__attribute__((visibility("default"))) const char *ncclGetErrorString(int code);

enum {
    INVALID_VALUE = 1,
    INVALID_DEVICE = 101,
    INVALID_IMAGE = 200,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    LAUNCH_FAILED = 719,
    CAPTURE_UNSUPPORTED = 900,
    CAPTURE_INVALIDATED = 901,
    CAPTURE_UNJOINED = 904
};
enum { MOST_GPUS = 8, MAX_PITCH = 1 << 14, MOST_LOCAL_BYTES = 227 << 10, MOST_ITEMS = 1024 };

struct cuda_context {
    int gpu;
    _Atomic bool dead; /* a kernel has trapped */
};

int variable(const char *name, int otherwise);
struct cuda_context *current_context(void);

/* Zeroed; aborts if there is no memory. */
void *zeroed(size_t bytes);

/* A call that needs a context starts with this. It then holds the one lock until it returns. */
#define ENTER()                                              \
    if (!current_context()) return CUDA_ERR_INVALID_CONTEXT; \
    if (current_context()->dead) return LAUNCH_FAILED;       \
    LOCK()
#define LOCK() __attribute__((cleanup(unlock), unused)) const bool locked = lock()
bool lock(void);
void unlock(const bool *locked);

/* The stream keeps a copy of `data`, and later calls `run` on that. */
int enqueue(struct queue *stream, void (*run)(void *data), const void *data, size_t bytes);

/* The same for a command that involves other processes. `try` is called until it returns NULL; till
 * then, it says what it is waiting for. */
int enqueue_shared(struct queue *stream, const char *(*try)(void *data), const void *data,
                   size_t bytes);

/* Whether this is host memory that the GPUs can reach. */
bool is_pinned(const void *address);

/* A GPU's number in the node, counting the hidden ones. */
int physical(int gpu);

/* Takes the time that STAND_IN_SLOW asks for, if the current GPU reaches this address slowly. */
void reach(const void *address);

/* Runs what is in all streams of the process. */
void drain_all(void);

/* For a call that spoils any capture that is under way: its code. */
int unsafe_call(void);

#endif
