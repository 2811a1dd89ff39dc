/* Two passes in one launch, as struct pairing describes. The files that depend on a shape have been
 * read twice, and the functions of the second pass have other names.
 *
 * A work-group draws a ticket to learn its tile, and waits only for tiles with earlier tickets.
 * Their work-groups have started, so the launch ends on any device that lets all such go on.
 *
 * `counters` holds the next ticket, and then two sets that count the tiles done in each block, for
 * each pass. Launches use the sets in turn, as the ticket's top bit says, and clear the other.
 * Build constants: PAIR_ITEMS and PAIR_CELLS, from wefft_known_pairing. */
#undef wefft_run_tile
#define PAIRING(field) ((uint)wefft_known_pairing.field)
#define TOP_BIT 0x80000000U

/* What a work-group has stored before a barrier and a release, another sees after it has acquired
 * the count and passed a barrier. OpenCL's own fence reaches no further than the work-group. */
INLINE void count_up(__global uint *counter, bool releases)
{
#if HAS_PTX
    if (releases) asm volatile("fence.acq_rel.gpu;" ::: "memory");
    asm volatile("red.relaxed.gpu.global.add.u32 [%0], 1;" : : "l"(counter) : "memory");
#else
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_add(counter, 1);
#endif
}

INLINE uint acquire_count(__global uint *counter)
{
#if HAS_PTX
    uint seen;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
#else
    const uint seen = peek(counter);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif
    return seen;
}

struct job {
    uint pass, tile, block;
    __global uint *done; /* this launch's set */
};

/* After the lead, the two passes alternate in proportion to their tiles. */
INLINE struct job job_of(uint ticket, __global uint *counters)
{
    const uint number = ticket % TOP_BIT, both = PAIRING(tiles[0]) + PAIRING(tiles[1]);
    const uint all_firsts = PAIRING(blocks) * PAIRING(tiles[0]);
    const ulong share = (ulong)(number - min(number, PAIRING(lead))) * PAIRING(tiles[1]);
    const uint seconds = (uint)(share / both), firsts = number - seconds;
    struct job job;
    job.pass = firsts >= all_firsts ||
               (number >= PAIRING(lead) && (uint)(share % both) >= PAIRING(tiles[0]));
    job.tile = !job.pass ? firsts : firsts < all_firsts ? seconds : number - all_firsts;
    job.block = job.pass ? job.tile / PAIRING(tiles[1]) : job.tile / PAIRING(tiles[0]);
    job.done = counters + COUNTERS_APART + ticket / TOP_BIT * (2 * PAIRING(blocks));
    return job;
}

/* For a tile of the second pass, it returns once the first has done the block. */
INLINE uint draw_ticket(__global uint *counters)
{
    const uint tickets = PAIRING(blocks) * (PAIRING(tiles[0]) + PAIRING(tiles[1]));
    const uint ticket = atomic_add(counters, 1);
    const struct job job = job_of(ticket, counters);
    if (ticket % TOP_BIT == tickets - 1) atomic_add(counters, TOP_BIT - tickets);
    if (ticket % TOP_BIT < 2 * PAIRING(blocks))
        job_of(ticket ^ TOP_BIT, counters).done[ticket % TOP_BIT] = 0;
    while (job.pass && acquire_count(job.done + job.block) < PAIRING(tiles[0]))
        ;
    return ticket;
}

#define PAIR_ARRAYS(X) X(cplx, tile, [PAIR_CELLS]) X(uint, ticket, [1]) ARG_ARRAYS(X, PAIR_ITEMS)
LAY_OUT_LOCAL(PAIR_ARRAYS)

__kernel GROUP_OF(PAIR_ITEMS) void wefft_paired(PASS_PARAMETERS, NEST_PARAMETER next_nest,
                                                TABLE_PARAMETERS(next_), __global char *ring,
                                                __global uint *counters)
{
    DECLARE_LOCAL(PAIR_ARRAYS)
    OPEN_ARGS;
    SHARE_SLOTS
    AWAIT_PREDECESSOR
    if (get_local_id(0) == 0) ticket[0] = draw_ticket(counters);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    const struct job job = job_of(ticket[0], counters);
    struct kernel_args own = args;
    __global char *between =
        PAIRING(slots) ? ring + offsets.ring +
                             job.block % LARGER(PAIRING(slots), 1) * wefft_known_pairing.slot_bytes
                       : args.out;
    if (job.pass) {
        own.in = between;
        wefft_next_wefft_run_tile(next_nest, TABLE_ARGUMENTS(next_), own, job.tile, tile, 0, 0);
        if (!PAIRING(slots)) return;
    } else {
        own.out = between;
        const bool reuses = PAIRING(slots) && job.block >= PAIRING(slots);
        wefft_run_tile(nest, TABLE_ARGUMENTS(), own, job.tile, tile,
                       job.done + PAIRING(blocks) + job.block - PAIRING(slots),
                       reuses ? PAIRING(tiles[1]) : 0);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        count_up(job.done + job.pass * PAIRING(blocks) + job.block, !job.pass);
}
