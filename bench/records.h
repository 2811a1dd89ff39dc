/* What was measured, and its file: one line for each record, with tabs between the fields. */
#ifndef WEFFT_BENCH_RECORDS_H
#define WEFFT_BENCH_RECORDS_H

#include "peer.h"

enum { MOST_RECORDS = 4096, MOST_CONTENDERS = 32, LABEL_SIZE = 128 };

/* One contender on one case. */
struct record {
    char list[LABEL_SIZE]; /* means are taken over the cases of a list */
    char name[LABEL_SIZE]; /* of the case */
    char contender[LABEL_SIZE], machine[LABEL_SIZE];
    double median, least, most; /* seconds; 0 if the contender failed */
    double error;
    char note[NOTE_SIZE]; /* "ok", or the failure */
};

struct records {
    struct record at[MOST_RECORDS];
    size_t count;
};

/* A later record replaces an earlier one of the same case and contender. */
bool records_add(struct records *records, const struct record *record);
bool records_read(struct records *records, FILE *stream);
void record_write(const struct record *record, FILE *stream);

/* The records as rows and columns, each in the order of its first appearance, but with the cases
 * of a list together. The first contender is the one that all others are compared with. */
struct grid {
    const struct records *records;
    const struct record *row[MOST_RECORDS]; /* some record of each case */
    const char *column[MOST_CONTENDERS];
    size_t rows, columns;
};

void grid_arrange(const struct records *records, struct grid *grid);

/* NULL if the contender did not run that case. */
const struct record *grid_cell(const struct grid *grid, size_t row, size_t column);

/* How many times as fast the first contender is; 0 if either has no time. */
double grid_ratio(const struct grid *grid, size_t row, size_t column);

/* The ratios of a column over the list that holds `row`. */
struct summary {
    double mean, worst; /* the mean is geometric */
    int cases;
};
struct summary grid_summary(const struct grid *grid, size_t row, size_t column);
bool grid_ends_list(const struct grid *grid, size_t row);

void table_write(const struct grid *grid, FILE *stream); /* Markdown */
void plot_write(const struct grid *grid, FILE *stream);  /* SVG */

#endif
