/* The libraries that are compared, wefft among them. Each has one file in peers/, and keeps its
 * arrays in one of the sorts of memory in memory/. */
#ifndef WEFFT_BENCH_PEER_H
#define WEFFT_BENCH_PEER_H

#include <wefft.h>

#include "sweep.h"

enum { NOTE_SIZE = 160 };

/* A round trip goes through these in turn. The way back may destroy the output. */
enum array { INPUT, OUTPUT, RETURNED, ARRAYS };

/* One library at work on one problem. */
struct entry {
    const struct peer *peer;
    wefft_problem problem;
    wefft_context *context;
    wefft_box box[2];     /* this rank's share, by wefft_side */
    void *array[ARRAYS];  /* each a cl_mem or a pointer */
    void *state;          /* zeroed, and of the peer's `state_bytes` */
    bool declined;        /* the library does not offer this, which is no failure */
    char note[NOTE_SIZE]; /* why it failed or declined */
};

/* Here and in a peer, the functions return false or 0, with a note, if they fail. */
struct memory {
    wefft_runtime runtime;                                             /* of the entry's context */
    bool (*allocate)(struct entry *entry, size_t bytes, void **array); /* collective */
    void (*free)(struct entry *entry, void *array); /* collective; takes NULL too */
    bool (*copy)(struct entry *entry, void *from, void *to, size_t bytes); /* need not wait */
    bool (*wait)(struct entry *entry);

    /* Waits for the sweep, and returns the number of parts in which it has left the sums. */
    size_t (*sweep)(struct entry *entry, const struct sweep *sweep, void *array,
                    struct sums *parts);
};

extern const struct memory memory_opencl, memory_cuda, memory_host;

struct peer {
    const char *name;
    cl_device_type device; /* on which it takes part unless the peers are named */
    const struct memory *memory;
    bool distributed;
    bool plain_only; /* it is asked for nothing but one complex array */
    bool lacks_dct;  /* it is given the real FFT of that shape instead */
    size_t state_bytes;
    bool (*plan)(struct entry *entry); /* calls entry_allocate */

    /* Enqueues the transform from that array to the next: forward from INPUT, and else backward. */
    bool (*start)(struct entry *entry, enum array from);
    void (*release)(struct entry *entry); /* also after a failed plan */
};

extern const struct peer peer_wefft, peer_wefft_cuda, peer_cufft, peer_vkfft, peer_clfft, peer_fftw;

bool peer_is_wefft(const struct peer *peer);

/* Collective, for wefft's entries. Prints a line for each direction on rank 0. */
void steps_show(struct entry *entry);

wefft_side side_of(enum array array);
bool side_is_real(const wefft_problem *problem, wefft_side side);

/* Sets a box to a slab of the array, which is cut along `axis`, 0 or 1. That axis is the slowest in
 * memory. Both boxes start as the whole array. */
void entry_set_slab(struct entry *entry, wefft_side side, int axis, int64_t start, int64_t count);

/* The length of an axis on one side. */
int64_t side_length(const wefft_problem *problem, wefft_side side, int axis);

/* Collective. Creates arrays for the boxes. */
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

#endif
