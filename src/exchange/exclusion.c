#include "exchange/exclusion.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "base/text.h"

static atomic_int contexts;
static atomic_flag locked = ATOMIC_FLAG_INIT;

void exclusion_count(int change)
{
    contexts += change;
}

bool exclusion_is_needed(void)
{
    return contexts > 1;
}

/* Two contexts can each get the lock on some ranks. Both then let go, and try again after a random
 * time. */
wefft_status exclusion_lock(const struct communicator *all)
{
    enum { LONGEST_NAP_MICROSECONDS = 1000 };
    for (;;) {
        const bool has_lock = !atomic_flag_test_and_set(&locked);
        int everywhere = has_lock;
        const int code = MPI_Allreduce(MPI_IN_PLACE, &everywhere, 1, MPI_INT, MPI_LAND, all->comm);
        if (code == MPI_SUCCESS && everywhere) return WEFFT_OK;
        if (has_lock) exclusion_unlock();
        TRY(mpi_status(code, "MPI_Allreduce"));

        /* All ranks wake together, so that none holds its lock for long in vain. */
        const double now = clock_seconds();
        clock_nap((long)(hash_bytes(HASH_SEED, &now, sizeof now) % LONGEST_NAP_MICROSECONDS));
        TRY_MPI(MPI_Barrier(all->comm));
    }
}

void exclusion_unlock(void)
{
    atomic_flag_clear(&locked);
}
