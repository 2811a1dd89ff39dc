/* Test patterns, written and read by kernels as a pass would. */
#ifndef WEFFT_EXCHANGE_PROBE_H
#define WEFFT_EXCHANGE_PROBE_H

#include "exchange/transport.h"

/* Stores `count` words, from number `place` on, that count up from `word`. Waits for that. */
wefft_status probe_mark(struct transport *transport, struct memory *memory, uint64_t place,
                        uint64_t word, int64_t count);

/* Overwrites the first `bytes` at the speed of a pass. Waits for that. */
wefft_status probe_fill(struct transport *transport, struct memory *memory, int64_t bytes);

/* Reads the first `count` words. */
wefft_status probe_fetch(struct transport *transport, struct memory *memory, uint64_t *words,
                         int64_t count);

#endif
