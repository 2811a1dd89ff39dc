/* Small kernels that find out what a device really does. */

/* Stores words that count up, the way that a pass stores into a peer's buffer. */
__kernel void mark(__global ulong *buffer, ulong place, ulong word)
{
    buffer[place + get_global_id(0)] = word + get_global_id(0);
}

/* Stores `count` words as fast as a pass would. */
__kernel void fill_words(__global ulong *buffer, ulong count, ulong items)
{
    for (ulong place = get_global_id(0); place < count; place += items)
        buffer[place] = place;
}

/* Reads words, the way that a pass loads what its peers stored. */
__kernel void fetch(__global const ulong *buffer, __global ulong *copy)
{
    copy[get_global_id(0)] = buffer[get_global_id(0)];
}

#ifdef LOCAL_WORDS
/* Passes words between work-items through the two ends of a large local array. */
__kernel void fill_local(uint2 ends, __global uint *words)
{
    __local uint array[LOCAL_WORDS];
    const uint id = get_local_id(0), end = id ? ends.y : ends.x;
    array[end] = id + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    words[id] = array[LOCAL_WORDS - 1 - end];
}
#endif
