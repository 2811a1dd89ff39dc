/* Gives every library the same random input, and checks what it makes of it. All the work is done
 * on the device; judge.cl has the mathematics. */
#ifndef WEFFT_BENCH_JUDGE_H
#define WEFFT_BENCH_JUDGE_H

#include <complex.h>

#include "peer.h"

enum { PROBES = 2 };

struct judge {
    struct opencl cl;
    size_t items;
    cl_kernel fill, weigh;
    cl_mem sums, pinned;
    void *chunk; /* `pinned`, mapped; data passes through it to and from other libraries' arrays */
    bool primed; /* whether `wanted` belongs to this problem */
    long double complex wanted[PROBES];
};

bool judge_open(const wefft_context *context, bool cpu, struct judge *judge);
void judge_close(struct judge *judge);

/* Collective. Fills the entry's input, and wipes its output. */
bool judge_deal(struct judge *judge, struct entry *entry);

/* Collective. Estimates the relative L2 error of the entry's output. */
bool judge_error(const struct judge *judge, struct entry *entry, double *error);

extern const char source_judge[];

#endif
