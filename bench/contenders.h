/* Who takes part in a run, and their contexts, which serve all of its cases. */
#ifndef WEFFT_BENCH_CONTENDERS_H
#define WEFFT_BENCH_CONTENDERS_H

#include "records.h"

/* A library; for wefft, with one of its tunings. */
struct contender {
    const struct peer *peer;
    wefft_context *context;
    const char *tuning; /* in place of the job's WEFFT_TUNING, or NULL */
    bool measure;
    char name[LABEL_SIZE];
};

struct contenders {
    struct contender at[MOST_CONTENDERS];
    size_t count;
    wefft_context *plain[2]; /* by wefft_runtime; NULL if nobody needs it */
};

/* All are collective, and end the job if they fail. */

/* The peers in a list with commas; for NULL, all that suit the device and the number of ranks. */
void contenders_add_peers(struct contenders *contenders, const char *names);

/* After the peers. The first runtime of wefft among them, with this WEFFT_TUNING or "measure". */
void contenders_add_tuning(struct contenders *contenders, const char *tuning);

void contenders_close(struct contenders *contenders);

/* The context for one case. For wefft, a case with a tuning takes a new one. */
wefft_context *contender_open(const struct contender *contender, const char *tuning);
void contender_close(const struct contender *contender, wefft_context *context);

/* All ranks meet the same mistakes, and mpirun ends the job if one meets a mishap alone. */
_Noreturn void quit(const char *subject, const char *complaint);

#endif
