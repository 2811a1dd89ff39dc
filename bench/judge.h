/* Gives every library the same random input, and checks what it makes of it. All the work is done
 * where the arrays lie; judge.cl has the mathematics. All calls with an entry are collective. */
#ifndef WEFFT_BENCH_JUDGE_H
#define WEFFT_BENCH_JUDGE_H

#include "peer.h"

/* Where one sum's weights let an error in a mirrored pair cancel, the other's do not. */
enum { PROBES = 2 };
enum { RE, IM, SQUARES, SUMS };

/* Weighted sums over the elements that a case keeps. They do not depend on an array's layout. */
struct checksum {
    long double probe[PROBES][SUMS];
};

/* Carries out one of sweep.h's tasks that change an array. */
bool judge_apply(struct entry *entry, enum array array, int64_t task);

/* Fills the input and any table, and wipes the other arrays. */
bool judge_deal(struct entry *entry);

bool judge_weigh(struct entry *entry, enum array array, struct checksum *checksum);

/* Estimates the relative L2 error of an array that should be `scale` times the wanted one. */
double checksum_error(const struct checksum *got, double scale, const struct checksum *wanted);

/* The relative L2 error of OUTPUT or RETURNED. A case that has a reference brings its checksums,
 * by array; otherwise `wanted` is NULL. */
bool judge_error(struct entry *entry, enum array array, const struct checksum *wanted,
                 double *error);

/* The largest error that passes. */
double judge_bound(const struct entry *entry);

#endif
