/* The libraries that are compared, wefft among them. Each has one file in peers/. */
#ifndef WEFFT_BENCH_PEER_H
#define WEFFT_BENCH_PEER_H

#include <wefft.h>

enum { NOTE_SIZE = 160 };

/* One library at work on one problem: complex, forward and out of place. */
struct entry {
    const struct peer *peer;
    wefft_problem problem;
    wefft_context *context;
    wefft_box box[2]; /* this rank's share, by wefft_side */
    cl_mem buffer[2];
    void *state;          /* zeroed, and of the peer's `state_bytes` */
    char note[NOTE_SIZE]; /* why the library failed */
};

/* The functions return false, with a note, if the library fails. */
struct peer {
    const char *name;
    cl_device_type device; /* on which it takes part unless the peers are named */
    bool distributed;
    size_t state_bytes;
    bool (*plan)(struct entry *entry); /* calls entry_allocate */
    bool (*start)(struct entry *entry);
    void (*release)(struct entry *entry); /* also after a failed plan */

    /* For a library that cannot work on the entry's buffers; else NULL. */
    bool (*wait)(struct entry *entry);
    bool (*put)(struct entry *entry, size_t offset, const void *input, size_t bytes);
    bool (*get)(struct entry *entry, size_t offset, void *output, size_t bytes);

    void (*show_steps)(struct entry *entry); /* may be NULL */
};

extern const struct peer peer_wefft, peer_wefft_cuda, peer_cufft, peer_vkfft, peer_clfft, peer_fftw;

/* Sets a box to a slab of the array, which is cut along `axis`, 0 or 1. That axis is the slowest in
 * memory. Both boxes start as the whole array. */
void entry_set_slab(struct entry *entry, wefft_side side, int axis, int64_t start, int64_t count);

/* Collective. Creates buffers for the boxes. */
bool entry_allocate(struct entry *entry);

/* Whether `code` is 0, which all the libraries take for success. If not, notes what failed. */
bool entry_check(struct entry *entry, int code, const char *what);
bool entry_check_wefft(struct entry *entry, wefft_status status);

/* Notes the reason, and returns false. */
bool entry_refuse(struct entry *entry, const char *reason);

/* The entry's OpenCL objects. */
struct opencl {
    cl_command_queue queue;
    cl_context context;
    cl_device_id device;
};
struct opencl opencl_of(const wefft_context *context);

#endif
