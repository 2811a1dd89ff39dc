/* Packing and unpacking ghost cells, as the tables of abi/ghosts.h say. Build constants:
 *   WORD    the type of a word
 *   AXES    in the tables
 *   ITEMS   in a work-group. With one, as on a CPU, it counts through neighbouring words. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define DEPTH (ITEMS > 1 ? 4 : 1) /* loads that a work-item has under way */
#define INLINE static inline __attribute__((always_inline))
#define EACH_AXIS _Pragma("unroll") for (int k = 0; k < AXES; k++)
#define EACH_WORD                                                                        \
    _Pragma("unroll") for (int i = 0; i < DEPTH; i++) for (long word = next + i * ITEMS; \
                                                           word < end; word = end)

/* clang-format off */
#define PEERS(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16)
/* clang-format on */
#define PEER_PARAMETER(i) , __global char *peer##i
#define TAKE_PEER(i) \
    if (piece->slot == i) other = peer##i + offsets.slots[i];

/* Dividing 64 bits is slow on a GPU. */
INLINE void locate(long word, const long *count, long *index)
{
    EACH_AXIS
    {
        const long rest = k == AXES - 1             ? 0
                          : (word | count[k]) >> 32 ? word / count[k]
                                                    : (long)((uint)word / (uint)count[k]);
        index[k] = word - rest * count[k];
        word = rest;
    }
}

INLINE void advance(const long *count, long *index)
{
    for (int k = 0; k < AXES && ++index[k] == count[k]; k++)
        index[k] = 0;
}

/* Where a piece has the word at `index` of the piece `own`; or -1. */
INLINE long place_in(__global const struct ghost_piece *restrict piece,
                     __global const struct ghost_piece *restrict own, const long *index)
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
 * order of the sum is fixed. Returns whether this piece is that one. */
INLINE bool add_terms(__global const struct ghost_piece *restrict pieces, long count, long own,
                      long word, const long *index, __global const WORD *terms,
                      __global const WORD *owner, WORD *sum)
{
    __global const struct ghost_piece *restrict piece = pieces + own;
    bool in_core = true;
    EACH_AXIS in_core &= index[k] >= piece->core_start[k] && index[k] < piece->core_end[k];
    if (in_core) {
        *sum = *owner + terms[piece->address + word];
        return true;
    }
    for (long i = 0; i < own; i++)
        if (place_in(pieces + i, piece, index) >= 0) return false;
    *sum = *owner;
    for (long i = own; i < count; i++) {
        const long place = place_in(pieces + i, piece, index);
        if (place >= 0) *sum += terms[place];
    }
    return true;
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
move_ghosts(__global const struct ghost_piece *restrict table,
            __global const struct ghost_group *restrict groups, struct ghost_launch launch,
            struct ghost_offsets offsets, __global char *reals, __global char *imag,
            __global char *buffer PEERS(PEER_PARAMETER))
{
    __global const struct ghost_piece *restrict pieces = table + launch.first;
    const struct ghost_group group = groups[launch.first_group + get_group_id(0)];
    const long own = group.piece;
    __global const struct ghost_piece *restrict piece = pieces + own;
    __global char *plane = piece->plane ? imag + offsets.planes[1] : reals + offsets.planes[0];
    __global char *other =
        piece->slot == GHOST_ARRAY ? plane : buffer + offsets.slots[GHOST_BUFFER];
    PEERS(TAKE_PEER)

    __global WORD *corner = (__global WORD *)plane;
    __global WORD *far = (__global WORD *)other + piece->address;
    const bool packed = piece->slot != GHOST_ARRAY;
    const long first = group.first_word;
    const long end = min(piece->words, first + GHOST_GROUP_WORDS);
    long count[AXES], index[AXES];
    EACH_AXIS
    {
        count[k] = piece->count[k];
        corner += piece->start[k] * launch.stride[k];
    }
    for (long next = first + get_local_id(0); next < end; next += DEPTH * ITEMS) {
        long near[DEPTH];
        WORD value[DEPTH];
        EACH_WORD
        {
            if (ITEMS > 1 || word == first)
                locate(word, count, index);
            else
                advance(count, index);
            near[i] = 0;
            EACH_AXIS near[i] += index[k] * launch.stride[k];
            if (launch.action != GHOST_ADD)
                value[i] = launch.action == GHOST_UNPACK ? far[word] : corner[near[i]];
            else if (!add_terms(pieces, launch.count, own, word, index, (__global WORD *)other,
                                corner + near[i], &value[i]))
                near[i] = -1;
        }
        EACH_WORD
        {
            if (launch.action <= GHOST_PACK_AND_CLEAR) far[packed ? word : near[i]] = value[i];
            if (launch.action != GHOST_PACK && near[i] >= 0)
                corner[near[i]] = launch.action == GHOST_PACK_AND_CLEAR ? 0 : value[i];
        }
    }
}
