/* All that wefft asks of a device and its driver. Each runtime fills in one table of functions. The
 * handles are opaque, except where an extent says that one is an address. */
#ifndef WEFFT_RUNTIME_RUNTIME_H
#define WEFFT_RUNTIME_RUNTIME_H

#include "base/error.h"

struct memory; /* on the device. A kernel's argument is the handle itself. */
struct queue;  /* runs its commands in order */
struct event;
struct kernel;

struct device_info {
    wefft_runtime kind;  /* for the public calls; all other code asks the fields below */
    const char *dialect; /* the text that each program starts with, from kernels/dialect/ */
    char name[128];
    char address[40];  /* on the PCI bus; empty if it has none, or does not tell */
    uint64_t identity; /* a hash of the device's and the driver's names and versions */
    bool cpu, has_double;
    bool tested; /* wefft has been, with this driver and compiler */
    int64_t memory_bytes, local_bytes, max_items;
    int64_t wavefront;       /* work-items in lockstep, if the device tells; else 0 */
    int64_t vector_bytes;    /* of a CPU's registers */
    int64_t promised_buffer; /* the largest that the driver reports; it may honour more */
    bool memory_is_address;  /* a `struct memory *` is the address on the device */
    bool has_vector_types;   /* up to 16 lanes, as the kernels for CPUs need */
    bool constants_by_value; /* kernels take a constant struct itself, and no table of it */
    bool builds_in_parallel; /* so that threads which compile and load at once gain time */
    bool groups_may_wait;    /* for those that have started, and then see what they have stored */
    bool may_have_more_local_bytes; /* than it reports; only a trial can tell */
};

/* What a handle of the caller's stands for. */
struct extent {
    const void *whole;   /* the allocation that it is a part of */
    size_t first, size;  /* in bytes, within that */
    bool by_address;     /* the handle is an address: `whole` and an offset stand for it too */
    bool may_have_holes; /* addresses that are only reserved */
    bool readable;       /* by kernels */
    bool unrestricted;   /* so that it can serve as scratch */
};

/* Host memory that transfers run from at full speed. */
struct pinned {
    char *bytes;
    struct memory *handle; /* these two are for the runtime */
    size_t mapped_bytes;
};

/* Rows of `width` bytes. They lie `pitch` apart on the device, and packed on the host. */
struct transfer {
    struct memory *memory;
    int64_t offset, width, rows, pitch;
    char *host;
    bool up;
    struct event *after; /* or NULL */
};

/* A flag has 64 bits in pinned memory. A queue sets and clears the first 32 of them, and its wait
 * ends once any bit is set. So a host can end all waits for a flag by setting the other half. */
struct flag_command {
    enum flag_action { FLAG_SET, FLAG_AWAIT, FLAG_CLEAR } action;
    size_t offset; /* in bytes */
};

enum { MOST_FLAG_COMMANDS = 48 };

enum { MOST_TEXTS = 40 };

struct source {
    const char *texts[MOST_TEXTS]; /* up to the first NULL */
    const char *options;
    const char *kernel;
    bool gpu_pass; /* it has the dialect's LAY_OUT_LOCAL and AWAIT_PREDECESSOR */
    int registers; /* if not 0, the most for a work-item; the options must imply it */
};

struct binary {
    unsigned char *bytes; /* for the caller to free */
    size_t size;
};

/* With a NULL value, so many bytes of local memory. */
struct argument {
    size_t size;
    const void *value;
};

#define ARGUMENT(variable) ((struct argument){sizeof(variable), &(variable)})
#define MEMORY_ARGUMENT(variable) ((struct argument){sizeof(struct memory *), &(variable)})

struct invocation {
    struct kernel *kernel;
    const struct argument *arguments;
    size_t argument_count;
    int64_t groups, items;
};

enum sharing_method { SHARING_NONE, SHARING_OPENCL_NVIDIA, SHARING_OPENCL_HOST, SHARING_CUDA };

/* Two ranks can use each other's memory only if they have the same method, and devices that are
 * equal or reach each other. */
struct sharing_id {
    int64_t method, device[2];
};

/* Whether shared memory has no address of its own, but gets one if `open_cuda` maps it. */
static inline bool sharing_is_mapped_by_cuda(const struct sharing_id *id)
{
    return id->method == SHARING_OPENCL_NVIDIA;
}

/* What another process of the node needs in order to import some memory. */
struct memory_export {
    int64_t bytes;  /* 0 if there is no memory */
    int descriptor; /* or -1, and then `handle` names the memory */
    char handle[64];
};

/* Calls without a queue use the runtime's own. Those that free something accept NULL. */
struct runtime {
    struct device_info info;
    struct queue *queue; /* the caller's */

    void (*close)(struct runtime *self);
    int (*count_gpus)(void); /* that could be dealt out to ranks */

    /* ---- Memory ---- */

    /* Whether the driver would try to allocate so much, beyond its promise. Takes no memory.
     * Not for a runtime that promises all of it. */
    bool (*accepts)(struct runtime *self, int64_t bytes);

    /* It is really there on return; drivers would put the allocation off until the first use. */
    wefft_status (*allocate)(struct runtime *self, int64_t bytes, struct memory **memory);

    /* A read-only copy of `data`. */
    wefft_status (*make_table)(struct runtime *self, const void *data, size_t bytes,
                               struct memory **memory);

    /* For a CPU: a host array as it lies. What kernels store there is certain only after `reclaim`
     * and `finish`. */
    wefft_status (*borrow)(struct runtime *self, void *host, size_t bytes, bool writable,
                           struct memory **memory);
    wefft_status (*reclaim)(struct runtime *self, struct memory *memory, size_t bytes);

    /* Commands that are enqueued may still be using it. */
    void (*free_memory)(struct runtime *self, struct memory *memory);

    /* Refuses what this device cannot use, and calls it `name` in the message. */
    wefft_status (*inspect)(struct runtime *self, const char *name, struct memory *memory,
                            struct extent *extent);

    /* The memory of a descriptor from pages_create, or new memory if that is -1. */
    wefft_status (*pin)(struct runtime *self, int descriptor, int64_t bytes, struct pinned *pinned);
    void (*unpin)(struct runtime *self, struct pinned pinned);

    /* ---- Memory that other processes use too ---- */

    struct sharing_id (*find_sharing)(struct runtime *self);

    /* Fails, with the reason, if the device is known to have no peer access to that of a
     * sharing_id. */
    wefft_status (*check_peer)(struct runtime *self, const int64_t device[2]);

    /* New memory of at least `bytes`, or NULL. The caller closes any descriptor, even then. */
    struct memory *(*create_shared)(struct runtime *self, int64_t bytes,
                                    struct memory_export *exported);

    /* A descriptor stays the caller's. */
    wefft_status (*import)(struct runtime *self, const struct memory_export *exported,
                           struct memory **memory);

    /* Each acquisition needs its release before the memory goes; a release too many does no harm.
     */
    wefft_status (*acquire)(struct runtime *self, struct memory *memory);
    wefft_status (*release)(struct runtime *self, struct memory *memory);

    /* ---- Memory by address, for MPI and for copy engines ---- */

    /* Of memory from `allocate` or `create_shared`, or NULL. Under CUDA it takes any, and gives
     * NULL unless that is of the plain kind that those give. */
    char *(*address)(struct runtime *self, struct memory *memory);

    /* For SHARING_OPENCL_NVIDIA: a CUDA runtime on the same GPU, which runs no kernels. What it
     * imports has an address, and may lie on another GPU. */
    wefft_status (*open_cuda)(struct runtime *self, struct runtime **cuda);

    /* Under CUDA: between these, MPI finds the runtime's context to be the thread's. Leave only
     * what has been entered. */
    bool (*enter)(struct runtime *self);
    void (*leave)(struct runtime *self);

    /* ---- Queues and events ---- */

    wefft_status (*create_queue)(struct runtime *self, struct queue **queue);
    void (*free_queue)(struct runtime *self, struct queue *queue);

    wefft_status (*copy)(struct runtime *self, struct queue *queue, struct memory *from,
                         int64_t from_offset, struct memory *to, int64_t to_offset, int64_t bytes);
    wefft_status (*clear)(struct runtime *self, struct memory *memory, int64_t bytes);

    /* Replaces `*done`, even on failure if some part is under way. */
    wefft_status (*transfer)(struct runtime *self, struct queue *queue,
                             const struct transfer *transfer, struct event **done);

    /* An event that completes with all that is in the queue by now. */
    wefft_status (*mark)(struct runtime *self, struct queue *queue, struct event **event);

    /* Makes what follows in the queue wait for the events. */
    wefft_status (*enqueue_wait)(struct runtime *self, struct queue *queue,
                                 struct event *const *events, size_t count);

    /* NULL if queues cannot wait for flags. A flag is set only after all earlier work, and what
     * that has stored can then be seen on every device. */
    wefft_status (*enqueue_flags)(struct runtime *self, const struct pinned *flags,
                                  const struct flag_command *commands, size_t count);

    /* Beside `enqueue_flags`: fails if the device has failed for good. Any thread may ask at any
     * time. */
    wefft_status (*check_alive)(struct runtime *self);

    wefft_status (*flush)(struct runtime *self, struct queue *queue);
    wefft_status (*finish)(struct runtime *self);

    /* Fails if the queue only records its commands for later, so that nothing can wait for them. */
    wefft_status (*check_live)(struct runtime *self);

    /* Even a failure means that the event is over. Only a wait makes its data visible. */
    wefft_status (*poll)(struct runtime *self, struct event *event, bool *over);
    wefft_status (*wait)(struct runtime *self, struct event *event);
    bool (*owns_event)(struct runtime *self, struct event *event); /* if callers can pass any */
    void (*free_event)(struct runtime *self, struct event *event);

    /* ---- Kernels ---- */

    /* Gives WEFFT_INVALID, with the log as its message, if the compiler rejects the source. Fills
     * in `binary` as far as it can, unless that is NULL. */
    wefft_status (*compile)(struct runtime *self, const struct source *source,
                            struct kernel **kernel, struct binary *binary);

    /* NULL if the driver does not accept the binary. */
    struct kernel *(*load)(struct runtime *self, const struct source *source,
                           const struct binary *binary);

    /* `done` may be NULL. */
    wefft_status (*launch)(struct runtime *self, const struct invocation *invocation,
                           struct event **done);
    void (*free_kernel)(struct runtime *self, struct kernel *kernel);
};

/* These leave NULL behind. */
static inline void runtime_drop_memory(struct runtime *runtime, struct memory **memory)
{
    runtime->free_memory(runtime, *memory);
    *memory = NULL;
}

static inline void runtime_drop_event(struct runtime *runtime, struct event **event)
{
    runtime->free_event(runtime, *event);
    *event = NULL;
}

/* What a runtime needs in order to choose a device for a rank. */
struct local_rank {
    int rank, ranks; /* among the job's on this node */
};

/* Opens a runtime on a queue of the caller's. Sets `fell_back` if it has chosen a device that is no
 * GPU, although nobody asked for that. Leaves `*runtime` alone if it fails. */
typedef wefft_status runtime_opener(void *queue, struct local_rank local, bool *fell_back,
                                    struct runtime **runtime);

#endif
