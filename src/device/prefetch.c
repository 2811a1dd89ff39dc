#include "device/prefetch.h"

#include <stdlib.h>
#include <string.h>

#include "device/pass_source.h"
#include "device/program.h"

enum { MOST_JOBS = 12 };

struct prefetch {
    struct program_job jobs[MOST_JOBS];
    struct pass_texts texts[MOST_JOBS];
    size_t count;
};

static void add_job(const struct launch *pattern, const struct schedule *schedule,
                    const struct pass *pass, struct prefetch *prefetch)
{
    const size_t next = prefetch->count;
    if (next == MOST_JOBS || pass_role(pass) == ROLE_FOLLOWER) return;
    prefetch->jobs[next].device = pattern->device;
    prefetch->jobs[next].source =
        pass_source(pattern->device->runtime->info.dialect, pattern->config, pattern->spec,
                    &schedule->pointwise, pass, false, &prefetch->texts[next]);
    for (size_t i = 0; i < next; i++)
        if (pass_texts_hash(&prefetch->texts[i]) == pass_texts_hash(&prefetch->texts[next])) return;
    prefetch->count++;
}

struct prefetch *prefetch_start(const struct launch *pattern, const struct schedule *schedules,
                                int count)
{
    struct prefetch *prefetch =
        pattern->device->runtime->info.builds_in_parallel ? calloc(1, sizeof *prefetch) : NULL;
    if (!prefetch) return NULL;
    for (const struct schedule *schedule = schedules; schedule < schedules + count; schedule++)
        EACH (const struct step, step, schedule->steps)
            EACH (const struct pass, pass, step->passes)
                add_job(pattern, schedule, pass, prefetch);
    for (size_t i = 0; i < prefetch->count && prefetch->count > 1; i++)
        program_start(&prefetch->jobs[i]);
    return prefetch;
}

void prefetch_finish(struct prefetch *prefetch)
{
    for (size_t i = 0; prefetch && i < prefetch->count; i++)
        program_join(&prefetch->jobs[i]);
    free(prefetch);
}
