/* The libraries that are compared, wefft among them. Each has one file in peers/, and keeps its
 * arrays in one of the sorts of memory in memory/. */
#ifndef WEFFT_BENCH_PEER_H
#define WEFFT_BENCH_PEER_H

#include "cases.h"
#include "sweep.h"

enum { NOTE_SIZE = 160 };

/* A round trip goes through the first three in turn, and the way back may destroy the output. An
 * operator or a transpose ends at the output. Only a convolution has a table. */
enum array { INPUT, OUTPUT, RETURNED, TABLE, ARRAYS };

/* One library at work on one case. */
struct entry {
    const struct peer *peer;
    const struct bench_case *asked;
    wefft_problem problem;     /* as the library runs it */
    const wefft_problem *kept; /* whose `modes` and `points` count; the arrays may hold more */
    wefft_context *context;
    wefft_box box[ARRAYS];  /* this rank's shares */
    void *array[ARRAYS];    /* each a cl_mem or a pointer; in place, the results lie in the input */
    void *state;            /* zeroed, and of the peer's `state_bytes` */
    size_t workspace_bytes; /* as far as the library tells */
    bool substituted;       /* it runs a plain FFT instead of what was asked */
    bool declined;          /* the library or the device does not offer this, which is no failure */
    char note[NOTE_SIZE];   /* why it failed or declined */
};

/* Here and in a peer, the functions return false or 0, with a note, if they fail. */
struct memory_ops {
    wefft_runtime runtime;                                             /* of the entry's context */
    bool (*allocate)(struct entry *entry, size_t bytes, void **array); /* collective */
    void (*free)(struct entry *entry, void *array); /* collective; takes NULL too */
    bool (*copy)(struct entry *entry, void *from, void *to, size_t bytes); /* need not wait */
    bool (*wait)(struct entry *entry);

    /* Waits for the sweep, and returns the number of parts in which it has left the sums. */
    size_t (*sweep)(struct entry *entry, const struct sweep *sweep, void *array,
                    struct sums *parts);
};

extern const struct memory_ops memory_opencl, memory_cuda, memory_host;

struct peer {
    const char *name;
    cl_device_type device; /* on which it takes part unless the peers are named */
    const struct memory_ops *memory;
    bool distributed;
    unsigned features; /* that its cases may have; see cases.h */
    size_t state_bytes;
    bool (*plan)(struct entry *entry); /* calls entry_allocate */

    /* Enqueues the transform from that array to the next: forward from INPUT, and else backward. */
    bool (*start)(struct entry *entry, enum array from);
    void (*release)(struct entry *entry); /* if not NULL; also after a failed plan */
};

extern const struct peer peer_wefft, peer_wefft_cuda, peer_cufft, peer_vkfft, peer_clfft, peer_fftw,
    peer_copy;

bool peer_is_wefft(const struct peer *peer);

/* Collective, for wefft's entries. The first makes only the plan, and no arrays. */
bool entry_plan_wefft(struct entry *entry);
bool entry_execute_wefft(struct entry *entry, enum array from, double *step_seconds);

/* Collective, for wefft's entries. Prints a line for each direction on rank 0. */
void steps_show(struct entry *entry);

/* Both collective. Close an entry even if it does not open. */
bool entry_open(struct entry *entry, const struct peer *peer, wefft_context *context,
                const struct bench_case *asked);
void entry_close(struct entry *entry, bool planned);

bool entry_has(const struct entry *entry, enum array array);

/* Whether an array is a grid, which is WEFFT_INPUT, or a spectrum. */
wefft_side side_of(const struct entry *entry, enum array array);
bool side_is_real(const wefft_problem *problem, wefft_side side);

/* The length of an axis on one side. */
int64_t side_length(const wefft_problem *problem, wefft_side side, int axis);

/* The members of its batch, or an operator's fields. */
int64_t entry_fields(const struct entry *entry, enum array array);

/* Sets a box to a slab of the array, which is cut along `axis`, 0 or 1. That axis is the slowest in
 * memory. */
void entry_set_slab(struct entry *entry, enum array array, int axis, int64_t start, int64_t count);

/* Sets the boxes to even slabs, which on one rank are the whole arrays. They start that way. */
void entry_reset_boxes(struct entry *entry);

/* Collective. Declines unless the device's memory can hold the boxes and the workspace. */
bool entry_fits(struct entry *entry);

/* Collective. Creates arrays for the boxes, if they fit. */
bool entry_allocate(struct entry *entry);

/* Whether `code` is 0, which all the libraries take for success. If not, notes what failed. */
bool entry_check(struct entry *entry, int code, const char *what);
bool entry_check_wefft(struct entry *entry, wefft_status status);
#define CHECKED(function, ...) entry_check(entry, (int)function(__VA_ARGS__), #function)

/* Both note the reason, and return false. */
bool entry_fail(struct entry *entry, const char *reason);
bool entry_decline(struct entry *entry, const char *reason);

/* Collective. Whether all ranks are well; those that are take a note otherwise. */
bool entry_agree(struct entry *entry, bool well);

/* A context's OpenCL objects. */
struct opencl {
    cl_command_queue queue;
    cl_context context;
    cl_device_id device;
};
struct opencl opencl_of(const wefft_context *context);
bool context_is_on_cpu(const wefft_context *context);
double context_memory_bytes(const wefft_context *context);

#endif
