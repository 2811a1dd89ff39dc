#include "grid.h"

#include <math.h>
#include <string.h>

static bool same_group(const struct record *a, const struct record *b)
{
    return strcmp(a->group, b->group) == 0;
}

static bool is_wefft(const char *contender)
{
    return strncmp(contender, peer_wefft.name, strlen(peer_wefft.name)) == 0;
}

static void add_column(struct grid *grid, const char *contender)
{
    for (size_t column = 0; column < grid->columns; column++)
        if (strcmp(grid->column[column], contender) == 0) return;
    if (grid->columns < MOST_CONTENDERS) grid->column[grid->columns++] = contender;
}

static bool is_ours(const struct grid *grid, size_t column)
{
    return is_wefft(grid->column[column]);
}

/* The count of columns if there is none. */
static size_t first_column(const struct grid *grid, bool ours)
{
    size_t column = 0;
    while (column < grid->columns && is_ours(grid, column) != ours)
        column++;
    return column;
}

static void choose_ratios(struct grid *grid)
{
    const size_t ours = first_column(grid, true), theirs = first_column(grid, false);
    const size_t reference = theirs < grid->columns ? theirs : 0;
    grid->ratios = 0;
    for (size_t column = 0; column < grid->columns; column++) {
        if (column == reference) continue;
        grid->ratio[grid->ratios++] = is_ours(grid, column) || ours == grid->columns
                                          ? (struct ratio){column, reference}
                                          : (struct ratio){ours, column};
    }
}

void grid_arrange(const struct records *records, struct grid *grid)
{
    grid->records = records;
    grid->rows = grid->columns = 0;
    for (size_t i = 0; i < records->count; i++) {
        const struct record *record = &records->at[i];
        if (record->outcome != DECLINED || is_wefft(record->contender))
            add_column(grid, record->contender);
        if (records_find(records, record, NULL) < i) continue;
        size_t place = grid->rows;
        for (size_t row = 0; row < grid->rows; row++)
            if (same_group(grid->row[row], record)) place = row + 1;
        for (size_t row = grid->rows++; row > place; row--)
            grid->row[row] = grid->row[row - 1];
        grid->row[place] = record;
    }
    choose_ratios(grid);
}

const struct record *grid_cell(const struct grid *grid, size_t row, size_t column)
{
    const size_t place = records_find(grid->records, grid->row[row], grid->column[column]);
    return place < grid->records->count ? &grid->records->at[place] : NULL;
}

double grid_ratio(const struct grid *grid, size_t row, size_t ratio)
{
    const struct record *own = grid_cell(grid, row, grid->ratio[ratio].column),
                        *other = grid_cell(grid, row, grid->ratio[ratio].over);
    return own && other && own->median > 0 ? other->median / own->median : 0;
}

struct summary grid_summary(const struct grid *grid, size_t row, size_t ratio)
{
    struct summary summary = {0};
    double logarithms = 0;
    for (size_t i = 0; i < grid->rows; i++) {
        if (!same_group(grid->row[i], grid->row[row])) continue;
        const double speed = grid_ratio(grid, i, ratio);
        summary.rows++;
        if (speed <= 0) continue;
        logarithms += log(speed);
        summary.worst = summary.cases++ ? fmin(summary.worst, speed) : speed;
    }
    if (summary.cases > 0) summary.mean = exp(logarithms / summary.cases);
    return summary;
}

bool grid_ends_group(const struct grid *grid, size_t row)
{
    return row + 1 == grid->rows || !same_group(grid->row[row], grid->row[row + 1]);
}
