/* The records as rows and columns, each in the order of its first appearance, but with the cases
 * of a group together; and the ratios between columns that a report shows. Another library that
 * has declined all cases has no column. */
#ifndef WEFFT_BENCH_GRID_H
#define WEFFT_BENCH_GRID_H

#include "records.h"

/* The speed of one column over that of another. */
struct ratio {
    size_t column, over;
};

/* The reference is the first library other than wefft, or else the first column. There is a ratio
 * for each of wefft's columns over the reference, and for its first over each other library. */
struct grid {
    const struct records *records;
    const struct record *row[MOST_RECORDS]; /* some record of each case */
    const char *column[MOST_CONTENDERS];
    struct ratio ratio[MOST_CONTENDERS];
    size_t rows, columns, ratios;
};

void grid_arrange(const struct records *records, struct grid *grid);

/* NULL if the contender did not run that case. */
const struct record *grid_cell(const struct grid *grid, size_t row, size_t column);

/* 0 if either has no time. */
double grid_ratio(const struct grid *grid, size_t row, size_t ratio);

/* Of a ratio, over the group that holds `row`. */
struct summary {
    double mean, worst; /* the mean is geometric; both are 0 without cases */
    int cases, rows;    /* that have the ratio, and that the group has */
};
struct summary grid_summary(const struct grid *grid, size_t row, size_t ratio);
bool grid_ends_group(const struct grid *grid, size_t row);

void table_write(const struct grid *grid, FILE *stream); /* Markdown */
void plot_write(const struct grid *grid, FILE *stream);  /* SVG */

#endif
