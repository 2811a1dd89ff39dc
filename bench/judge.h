/* Gives every library the same random input, and checks what it makes of it. All the work is done
 * where the arrays lie; judge.cl has the mathematics. All three calls are collective. */
#ifndef WEFFT_BENCH_JUDGE_H
#define WEFFT_BENCH_JUDGE_H

#include "peer.h"

/* Fills the input, and wipes the other two arrays. */
bool judge_deal(struct entry *entry);

/* Estimates the relative L2 error of the output. */
bool judge_output(struct entry *entry, double *error);

/* The relative L2 error of the returned array, against the input that was dealt. */
bool judge_returned(struct entry *entry, double *error);

#endif
