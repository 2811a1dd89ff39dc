#include "records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool same_list(const struct record *a, const struct record *b)
{
    return strcmp(a->list, b->list) == 0;
}

static bool same_case(const struct record *a, const struct record *b)
{
    return same_list(a, b) && strcmp(a->name, b->name) == 0;
}

/* The count of records if there is none. A NULL contender matches any. */
static size_t find(const struct records *records, const struct record *like, const char *contender)
{
    size_t i = 0;
    while (i < records->count &&
           !(same_case(&records->at[i], like) &&
             (!contender || strcmp(records->at[i].contender, contender) == 0)))
        i++;
    return i;
}

bool records_add(struct records *records, const struct record *record)
{
    const size_t place = find(records, record, record->contender);
    if (place == MOST_RECORDS) return false;
    records->at[place] = *record;
    records->count += place == records->count;
    return true;
}

void record_write(const struct record *record, FILE *stream)
{
    fprintf(stream, "%s\t%s\t%s\t%s\t%.6g\t%.6g\t%.6g\t%.2g\t%.*s\n", record->list, record->name,
            record->contender, record->machine, record->median, record->least, record->most,
            record->error, (int)strcspn(record->note, "\n"), record->note);
    fflush(stream);
}

static bool read_record(char *line, struct record *record)
{
    char *const labels[] = {record->list, record->name, record->contender, record->machine};
    double *const numbers[] = {&record->median, &record->least, &record->most, &record->error};
    for (size_t i = 0; i < sizeof labels / sizeof *labels && line; i++)
        snprintf(labels[i], LABEL_SIZE, "%s", strsep(&line, "\t"));
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers && line; i++) {
        char *rest = NULL;
        *numbers[i] = strtod(strsep(&line, "\t"), &rest);
        if (*rest) return false;
    }
    if (!line) return false;
    snprintf(record->note, NOTE_SIZE, "%s", strsep(&line, "\r\n"));
    return true;
}

bool records_read(struct records *records, FILE *stream)
{
    char line[2 * sizeof(struct record)];
    while (fgets(line, sizeof line, stream)) {
        struct record record = {0};
        if (!read_record(line, &record) || !records_add(records, &record)) return false;
    }
    return !ferror(stream);
}

static void add_column(struct grid *grid, const char *contender)
{
    for (size_t column = 0; column < grid->columns; column++)
        if (strcmp(grid->column[column], contender) == 0) return;
    if (grid->columns < MOST_CONTENDERS) grid->column[grid->columns++] = contender;
}

void grid_arrange(const struct records *records, struct grid *grid)
{
    grid->records = records;
    grid->rows = grid->columns = 0;
    for (size_t i = 0; i < records->count; i++) {
        const struct record *record = &records->at[i];
        add_column(grid, record->contender);
        if (find(records, record, NULL) < i) continue;
        size_t place = grid->rows;
        for (size_t row = 0; row < grid->rows; row++)
            if (same_list(grid->row[row], record)) place = row + 1;
        for (size_t row = grid->rows++; row > place; row--)
            grid->row[row] = grid->row[row - 1];
        grid->row[place] = record;
    }
}

const struct record *grid_cell(const struct grid *grid, size_t row, size_t column)
{
    const size_t place = find(grid->records, grid->row[row], grid->column[column]);
    return place < grid->records->count ? &grid->records->at[place] : NULL;
}

double grid_ratio(const struct grid *grid, size_t row, size_t column)
{
    const struct record *first = grid_cell(grid, row, 0), *other = grid_cell(grid, row, column);
    return first && other && first->median > 0 ? other->median / first->median : 0;
}

struct summary grid_summary(const struct grid *grid, size_t row, size_t column)
{
    struct summary summary = {.worst = INFINITY};
    double logarithms = 0;
    for (size_t i = 0; i < grid->rows; i++) {
        const double ratio = grid_ratio(grid, i, column);
        if (ratio <= 0 || !same_list(grid->row[i], grid->row[row])) continue;
        logarithms += log(ratio);
        summary.worst = fmin(summary.worst, ratio);
        summary.cases++;
    }
    if (summary.cases > 0) summary.mean = exp(logarithms / summary.cases);
    return summary;
}

bool grid_ends_list(const struct grid *grid, size_t row)
{
    return row + 1 == grid->rows || !same_list(grid->row[row], grid->row[row + 1]);
}
