#include "execute/profile.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "problem/summary.h"

/* A stream that is being captured cannot be waited for. That only happens on one rank. */
struct stopwatch *profile_start(struct profile *profile, struct runtime *runtime)
{
    bool live = false;
    if (profile->wanted) QUIETLY(live = runtime->check_live(runtime) == WEFFT_OK);
    if (!live) return NULL;
    profile->start = clock_seconds();
    profile->stopwatch = (struct stopwatch){.latest = profile->start};
    return &profile->stopwatch;
}

static int64_t bytes_sent(const struct schedule *schedule)
{
    int64_t bytes = 0;
    EACH (const struct step, step, schedule->steps) {
        bytes += step->alltoall.direct_bytes;
        EACH (const struct send, send, step->alltoall.sends)
            bytes += send->bytes;
    }
    return bytes;
}

wefft_status profile_stop(struct profile *profile, const struct communicator *communicator,
                          const struct schedule *schedule)
{
    const struct stopwatch *stopwatch = &profile->stopwatch;
    const double seconds = clock_seconds() - profile->start;
    const double more[FIGURES] = {seconds, stopwatch->passes, stopwatch->transfers,
                                  seconds - stopwatch->passes, (double)bytes_sent(schedule)};
    double *own = profile->totals[PROFILE_OWN];
    profile->executions++;
    for (int i = 0; i < FIGURES; i++)
        own[i] += more[i];
    TRY_MPI(MPI_Allreduce(own, profile->totals[PROFILE_LEAST], FIGURES, MPI_DOUBLE, MPI_MIN,
                          communicator->comm));
    TRY_MPI(MPI_Allreduce(own, profile->totals[PROFILE_MOST], FIGURES, MPI_DOUBLE, MPI_MAX,
                          communicator->comm));
    return WEFFT_OK;
}

wefft_profile profile_totals(const struct profile *profile, int whose)
{
    const double *total = profile->totals[whose];
    return (wefft_profile){profile->executions,   total[FIGURE_TOTAL],
                           total[FIGURE_PASSES],  total[FIGURE_TRANSFERS],
                           total[FIGURE_WAITING], (int64_t)total[FIGURE_SENT]};
}

void profile_print(const struct profile *profile, const struct spec *spec)
{
    static const char *const names[] = {"total", "passes", "transfers", "waiting", "sent"};
    const double *least = profile->totals[PROFILE_LEAST], *most = profile->totals[PROFILE_MOST];
    const double count = (double)profile->executions;
    if (profile->executions == 0) return;
    fprintf(stderr, "wefft: profile of %s\n", spec_summary(spec).text);
    fprintf(stderr,
            "wefft:   the mean of %" PRId64 " executions; the least and the most of %d ranks\n",
            profile->executions, spec->ranks);
    for (int i = 0; i < FIGURE_SENT; i++)
        fprintf(stderr, "wefft:   %-9s %10.3f ms %10.3f ms\n", names[i], 1e3 * least[i] / count,
                1e3 * most[i] / count);
    fprintf(stderr, "wefft:   %-9s %13s %13s\n", names[FIGURE_SENT],
            text_of_size((int64_t)(least[FIGURE_SENT] / count)).text,
            text_of_size((int64_t)(most[FIGURE_SENT] / count)).text);
}
