/* Packing and unpacking ghost cells, as the tables of abi/ghosts.h say. Build constants:
 *   WORD    the type of a word
 *   INDEX   a signed type that can count the words of the array
 *   AXES    in the tables
 *   ADDS    1 for the launches of an addition, and 0 for those of a fill
 *   ITEMS   in a work-group */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define DEPTH (ITEMS > 1 && !ADDS ? 8 : 1) /* loads that a work-item has under way */
#define INLINE static inline __attribute__((always_inline))
#define EACH_AXIS _Pragma("unroll") for (int k = 0; k < AXES; k++)
#define EACH_LOAD _Pragma("unroll") for (int i = 0; i < DEPTH; i++)

/* clang-format off */
#define PEERS(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16)
/* clang-format on */
#define PEER_PARAMETER(i) , __global char *peer##i
#define TAKE_PEER(i) \
    if (piece->slot == i) other = peer##i + offsets.slots[i];

/* The indices of a word within its piece. */
INLINE void locate(INDEX word, const INDEX *count, INDEX *index)
{
    EACH_AXIS
    {
        const INDEX rest = k == AXES - 1 ? 0 : word / count[k];
        index[k] = word - rest * count[k];
        word = rest;
    }
}

/* Adds the indices of another word, with carries. That is far cheaper than dividing again. */
INLINE void advance(const INDEX *count, const INDEX *step, INDEX *index)
{
    INDEX carry = 0;
    EACH_AXIS
    {
        index[k] += step[k] + carry;
        carry = index[k] >= count[k];
        if (carry) index[k] -= count[k];
    }
}

/* Where a piece has the word at `index` of the piece `own`; or -1. */
INLINE long place_in(__global const struct ghost_piece *restrict piece,
                     __global const struct ghost_piece *restrict own, const INDEX *index)
{
    long place = 0, weight = 1;
    EACH_AXIS
    {
        const long at = own->start[k] + index[k] - piece->start[k];
        if (at < 0 || at >= piece->count[k]) return -1;
        place += at * weight;
        weight *= piece->count[k];
    }
    return piece->plane == own->plane ? piece->address + place : -1;
}

/* The first piece that covers a word adds the terms of all. So no two work-items meet, and the
 * order of the sum is fixed. */
INLINE void add_terms(__global const struct ghost_piece *restrict pieces, long count, long own,
                      INDEX word, const INDEX *index, __global const WORD *terms,
                      __global WORD *total)
{
    __global const struct ghost_piece *restrict piece = pieces + own;
    bool in_core = true;
    EACH_AXIS in_core &= index[k] >= piece->core_start[k] && index[k] < piece->core_end[k];
    if (in_core) {
        *total += terms[piece->address + word];
        return;
    }
    for (long i = 0; i < own; i++)
        if (place_in(pieces + i, piece, index) >= 0) return;
    WORD sum = *total;
    for (long i = own; i < count; i++) {
        const long place = place_in(pieces + i, piece, index);
        if (place >= 0) sum += terms[place];
    }
    *total = sum;
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
move_ghosts(__global const struct ghost_piece *restrict table,
            __global const struct ghost_group *restrict groups, struct ghost_launch launch,
            struct ghost_offsets offsets, __global char *reals, __global char *imag,
            __global char *buffer PEERS(PEER_PARAMETER))
{
    __global const struct ghost_piece *restrict pieces = table + launch.first;
    const struct ghost_group group = groups[launch.first_group + get_group_id(0)];
    __global const struct ghost_piece *restrict piece = pieces + group.piece;
    __global char *plane = piece->plane ? imag + offsets.planes[1] : reals + offsets.planes[0];
    const bool packed = piece->slot != GHOST_ARRAY;
    __global char *other = packed ? buffer + offsets.slots[GHOST_BUFFER] : plane;
    if (piece->slot > GHOST_BUFFER) {
        PEERS(TAKE_PEER)
    }

    __global WORD *corner = (__global WORD *)plane;
    __global WORD *far = (__global WORD *)other + piece->address;
    const INDEX first = (INDEX)group.first_word + (INDEX)get_local_id(0);
    const INDEX end = (INDEX)min(piece->words, group.first_word + GHOST_GROUP_WORDS);
    INDEX count[AXES], step[AXES], index[AXES];
    EACH_AXIS
    {
        count[k] = (INDEX)piece->count[k];
        corner += piece->start[k] * launch.stride[k];
    }
    locate(first, count, index);
    locate(ITEMS, count, step);
    for (INDEX next = first; next < end; next += DEPTH * ITEMS) {
        INDEX near[DEPTH];
        WORD value[DEPTH];
        EACH_LOAD
        {
            const INDEX word = next + i * ITEMS;
            if (word >= end) break;
            near[i] = 0;
            EACH_AXIS near[i] += index[k] * (INDEX)launch.stride[k];
            if (ADDS && launch.unpacks)
                add_terms(pieces, launch.count, group.piece, word, index, (__global WORD *)other,
                          corner + near[i]);
            else
                value[i] = launch.unpacks ? far[word] : corner[near[i]];
            advance(count, step, index);
        }
        EACH_LOAD
        {
            const INDEX word = next + i * ITEMS;
            if (word >= end) break;
            if (!launch.unpacks) far[packed ? word : near[i]] = value[i];
            if (ADDS != launch.unpacks) corner[near[i]] = ADDS ? 0 : value[i];
        }
    }
}
