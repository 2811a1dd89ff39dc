/* The tables of the kernels that move values unchanged, between places of the caller's buffer and
 * of the scratch. Both the C compiler and the kernels' compiler read this file. */
#ifndef WEFFT_KERNELS_ABI_MOVE_H
#define WEFFT_KERNELS_ABI_MOVE_H

#if !defined __OPENCL_VERSION__ && !defined __CUDACC_RTC__
#include "kernels/abi/nest.h"
typedef int32_t slot_int;
typedef uint32_t slot_natural;
#else
typedef int slot_int;
typedef uint slot_natural;
#endif

/* Addresses count values. Those of the scratch start here, far beyond any buffer's end. */
#define SCRATCH ((nest_int)1 << 58)

#define SLICE_BYTES 4096 /* of a run or a line, for each work-group */

/* Copies `rows` runs of `width` values. */
struct move {
    nest_int from, to, width;
    nest_int rows, from_pitch, to_pitch;
};

/* Numbered places for lines of `width` values. The first `spares` lie in the scratch, and the
 * others in the buffer. Those from `count` on lie in the scratch again, and keep the lines at cuts.
 */
struct slots {
    nest_int count, width, spares;
    nest_int spare_address, address, cut_address; /* of the first of each kind */
};

static inline __attribute__((always_inline)) nest_int slot_address(const struct slots *slots,
                                                                   nest_int slot)
{
    return slot < slots->spares  ? slots->spare_address + slot * slots->width
           : slot < slots->count ? slots->address + (slot - slots->spares) * slots->width
                                 : slots->cut_address + (slot - slots->count) * slots->width;
}

#define MOST_SLOT_DIGITS 8

/* Whose line each of `count` slots gets, from slot `first` on. A slot's number among them is cut
 * into digits, fastest first, and the sum of those by their weights is added to `origin`. With no
 * digits, the schedule lists the sources instead, from place `origin` on. */
struct source_rule {
    slot_int first, count, origin, digits;
    slot_int radix[MOST_SLOT_DIGITS], weight[MOST_SLOT_DIGITS];
};

static inline __attribute__((always_inline)) slot_int
source_by_digits(const struct source_rule *rule, slot_int slot)
{
    slot_natural rest = (slot_natural)(slot - rule->first);
    slot_int source = rule->origin;
    for (int i = 0; i < MOST_SLOT_DIGITS; i++) {
        if (i >= rule->digits) continue;
        source += (slot_int)(rest % (slot_natural)rule->radix[i]) * rule->weight[i];
        rest /= (slot_natural)rule->radix[i];
    }
    return source;
}

/* So many slots, from `first` to `last`. Each gets the line of its source, which is the next; but
 * the last gets that of `end`. If that is the first, the track is a cycle. */
struct track {
    slot_int first, last, end, links;
};

/* One launch. It does `count` moves, or follows `count` tracks. */
struct shuffle {
    nest_int first, count;                    /* in the schedule's moves or tracks */
    nest_int work_groups;                     /* that share a move or a track */
    nest_int repeats, stride, scratch_stride; /* the tracks serve this many arrays */
    struct slots slots;
    struct source_rule rule;
};

#endif
