#include "records.h"

static void write_cell(const struct grid *grid, size_t row, size_t column, FILE *stream)
{
    const struct record *record = grid_cell(grid, row, column);
    const double ratio = grid_ratio(grid, row, column);
    if (!record || record->median <= 0)
        fputs(!record ? " |" : record->error != 0 ? " wrong |" : " failed |", stream);
    else
        fprintf(stream, " %.*f ±%.0f%% |", record->median < 0.01 ? 3 : 1, 1e3 * record->median,
                50 * (record->most - record->least) / record->median);
    if (column > 0) fprintf(stream, ratio <= 0 ? " |" : ratio < 1 ? " *%.2f* |" : " %.2f |", ratio);
}

static void write_summary(const struct grid *grid, size_t row, FILE *stream)
{
    fprintf(stream, "| **Geometric mean, %s** | |", grid->row[row]->list);
    for (size_t column = 1; column < grid->columns; column++) {
        const struct summary summary = grid_summary(grid, row, column);
        if (summary.cases == 0)
            fputs(" | |", stream);
        else
            fprintf(stream, " %d cases, worst %.2f | **%.2f** |", summary.cases, summary.worst,
                    summary.mean);
    }
    fputc('\n', stream);
}

void table_write(const struct grid *grid, FILE *stream)
{
    fprintf(stream,
            "%s. Median times in ms, ± half the range of the runs. A ratio is the time before it "
            "over %s's; losses are in italics.\n\n| Case |",
            grid->row[0]->machine, grid->column[0]);
    for (size_t column = 0; column < grid->columns; column++)
        fprintf(stream, column ? " %s | Ratio |" : " %s |", grid->column[column]);
    fputs("\n|---|", stream);
    for (size_t column = 1; column < 2 * grid->columns; column++)
        fputs("--:|", stream);
    fputc('\n', stream);

    for (size_t row = 0; row < grid->rows; row++) {
        fputs("| ", stream);
        for (const char *c = grid->row[row]->name; *c; c++)
            fprintf(stream, *c == '*' ? "\\%c" : "%c", *c);
        fputs(" |", stream);
        for (size_t column = 0; column < grid->columns; column++)
            write_cell(grid, row, column, stream);
        fputc('\n', stream);
        if (grid->columns > 1 && grid_ends_list(grid, row)) write_summary(grid, row, stream);
    }
}
