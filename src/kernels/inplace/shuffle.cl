/* Moving values unchanged, as the tables of abi/move.h say. Build constants:
 *   WORD    an integer type of the size of a value
 *   HALF    instead, one of half that size, if values are aligned only as their halves are
 *   ITEMS   in a work-group, which takes a slice of a run or a line at a time */
#ifdef HALF
typedef struct {
    HALF low, high;
} WORD;
#endif

#define SLICE (SLICE_BYTES / (int)sizeof(WORD))
#define ALIGNMENT 128 /* in bytes; a multiple of the sectors of a GPU's memory */

/* Offsets are in bytes. */
#define SHUFFLE_PARAMETERS \
    struct shuffle shuffle, __global char *buffer, __global char *scratch, long2 offsets

#define AT(address)                                                          \
    ((address) < SCRATCH ? (__global WORD *)(buffer + offsets.x) + (address) \
                         : (__global WORD *)(scratch + offsets.y) + ((address)-SCRATCH))

#define INLINE static inline __attribute__((always_inline))

/* Runs over this work-item's values e, at places i of a slice that goes to `to`, and has `width`
 * left in its line. On a GPU, stores that straddle sectors are slow, so the places are
 * dealt out from the boundary before `to`. Thus they differ from line to line, and the work-items
 * must wait for each other before they overwrite one. */
#if ITEMS == 1
#define HELD SLICE
#define EACH_HELD for (int e = 0, i = 0, end = min((long)SLICE, width); e < end; i = ++e)
#define WAIT_FOR_LOADS
#else
#define HELD (SLICE / ITEMS + 1)
#define SKEW (uint)((size_t)to % ALIGNMENT / sizeof(WORD) % ITEMS)
#define EACH_HELD                                                            \
    _Pragma("unroll") for (uint e = 0, i = get_local_id(0) - SKEW; e < HELD; \
                           e++, i += ITEMS) if (i < (uint)min((long)SLICE, width))
#define WAIT_FOR_LOADS barrier(CLK_GLOBAL_MEM_FENCE)
#endif

INLINE void take(WORD *held, __global const WORD *from, __global const WORD *to, long width)
{
    EACH_HELD
    held[e] = from[i];
}

INLINE void give(const WORD *held, __global WORD *to, long width)
{
    EACH_HELD
    to[i] = held[e];
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
do_moves(__global const struct move *restrict moves, SHUFFLE_PARAMETERS)
{
    const size_t group = get_group_id(0), parts = shuffle.work_groups;
    const struct move move = moves[shuffle.first + group / parts];
    const size_t slices = (move.width + SLICE - 1) / SLICE;
    for (size_t part = group % parts; part < move.rows * slices; part += parts) {
        const long row = part / slices, first = (long)(part % slices) * SLICE;
        WORD held[HELD];
        __global WORD *to = AT(move.to + row * move.to_pitch) + first;
        take(held, AT(move.from + row * move.from_pitch) + first, to, move.width - first);
        give(held, to, move.width - first);
    }
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
follow_tracks(__global const struct track *restrict tracks, SHUFFLE_PARAMETERS,
              __global const slot_int *restrict sources)
{
    const size_t group = get_group_id(0), parts = shuffle.work_groups, count = shuffle.count;
    const long first = (long)(group % parts) * SLICE, width = shuffle.slots.width - first;
    const long repeat = group / parts / count;
    const struct track track = tracks[shuffle.first + group / parts % count];
    buffer += (repeat * shuffle.stride + first) * sizeof(WORD);
    scratch += (repeat * shuffle.scratch_stride + first) * sizeof(WORD);

#define LINE(slot) AT(slot_address(&shuffle.slots, slot))
    const bool cycle = track.first == track.end;
    __global WORD *to = LINE(track.first);
    WORD kept[HELD], held[HELD];
    if (cycle) take(kept, to, LINE(track.last), width);
    WAIT_FOR_LOADS;
    for (slot_int slot = track.first, left = track.links; left > cycle; left--) {
        slot = left == 1             ? track.end
               : shuffle.rule.digits ? source_by_digits(&shuffle.rule, slot)
                                     : sources[shuffle.rule.origin + slot - shuffle.rule.first];
        __global WORD *from = LINE(slot);
        take(held, from, to, width);
        WAIT_FOR_LOADS;
        give(held, to, width);
        to = from;
    }
    if (cycle) give(kept, to, width);
}
