/* Moving values unchanged, as the tables of plan/inplace/move.h say. Build constants:
 *   WORD    an integer type of the size of a value
 *   ITEMS   in a work-group, which takes a slice of a run or a line at a time */
#define SLICE (SLICE_BYTES / (int)sizeof(WORD))
#define HELD (SLICE / ITEMS)

/* Offsets are in bytes. */
#define SHUFFLE_PARAMETERS \
    struct shuffle shuffle, __global char *buffer, __global char *scratch, long2 offsets

#define AT(address)                                                           \
    ((address) < SCRATCH ? (__global WORD *)(buffer + offsets.s0) + (address) \
                         : (__global WORD *)(scratch + offsets.s1) + ((address)-SCRATCH))

/* Runs over this work-item's values e, at places i of a slice with `width` left in its line. */
#if ITEMS == 1
#define EACH_HELD(width) for (int e = 0, i = 0, end = min((long)SLICE, width); e < end; i = ++e)
#else
#define EACH_HELD(width) \
    _Pragma("unroll") for (int e = 0, i = get_local_id(0); e < HELD; e++, i += ITEMS) if (i < width)
#endif

#define INLINE static inline __attribute__((always_inline))

INLINE void take(WORD *held, __global const WORD *from, long width)
{
    EACH_HELD(width)
    held[e] = from[i];
}

INLINE void give(const WORD *held, __global WORD *to, long width)
{
    EACH_HELD(width)
    to[i] = held[e];
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
do_moves(__global const struct move *restrict moves, SHUFFLE_PARAMETERS)
{
    const uint group = get_group_id(0), parts = shuffle.parts;
    const struct move move = moves[shuffle.first + group / parts];
    const uint slices = (move.width + SLICE - 1) / SLICE;
    for (uint part = group % parts; part < move.rows * slices; part += parts) {
        const long row = part / slices, first = (long)(part % slices) * SLICE;
        WORD held[HELD];
        take(held, AT(move.from + row * move.from_pitch) + first, move.width - first);
        give(held, AT(move.to + row * move.to_pitch) + first, move.width - first);
    }
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
follow_tracks(__global const long *restrict stops, SHUFFLE_PARAMETERS)
{
    const uint group = get_group_id(0), parts = shuffle.parts, count = shuffle.count;
    const long first = (long)(group % parts) * SLICE, width = shuffle.width - first;
    const long track = shuffle.first + group / parts % count, repeat = group / parts / count;
    buffer += (repeat * shuffle.stride + first) * sizeof(WORD);
    scratch += (repeat * shuffle.scratch_stride + first) * sizeof(WORD);

    const long start = stops[track], last = stops[track + 1] - 1;
    const bool cycle = stops[start] == stops[last];
    WORD kept[HELD], held[HELD];
    if (cycle) take(kept, AT(stops[start]), width);
    for (long stop = start; stop < last - cycle; stop++) {
        take(held, AT(stops[stop + 1]), width);
        give(held, AT(stops[stop]), width);
    }
    if (cycle) give(kept, AT(stops[last - 1]), width);
}
