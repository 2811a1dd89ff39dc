/* What was measured, and its file: one line for each record, with tabs between the fields. */
#ifndef WEFFT_BENCH_RECORDS_H
#define WEFFT_BENCH_RECORDS_H

#include "peer.h"

enum { MOST_RECORDS = 4096, MOST_CONTENDERS = 32, LABEL_SIZE = 256 };

/* SUBSTITUTED is the time of a plain FFT, from a library that has no DCT or cannot prune. */
enum outcome { TIMED, SUBSTITUTED, DECLINED, FAILED, WRONG, OUTCOMES };
extern const char *const outcome_names[OUTCOMES];

/* One contender on one case. */
struct record {
    char group[LABEL_SIZE]; /* means are taken over the cases of a group */
    char name[LABEL_SIZE];  /* of the case */
    char contender[LABEL_SIZE], machine[LABEL_SIZE];
    enum outcome outcome;
    double median, least, most; /* seconds; 0 if there is no time */
    double error;
    char note[NOTE_SIZE]; /* why there is no time, or else wefft's workspace */
};

struct records {
    struct record at[MOST_RECORDS];
    size_t count;
};

/* The place of the record of that contender, or for NULL of any, on the case of `like`. The count
 * of records if there is none. */
size_t records_find(const struct records *records, const struct record *like,
                    const char *contender);

/* A later record replaces an earlier one of the same case and contender. */
bool records_add(struct records *records, const struct record *record);
bool records_read(struct records *records, FILE *stream);
void record_write(const struct record *record, FILE *stream);

#endif
