/* A row for each case: the time of each contender, and then the ratios. */
#include <math.h>

#include "grid.h"

/* With four significant digits, or more. */
static void write_time(const struct record *record, FILE *stream)
{
    if (!record || record->outcome == DECLINED)
        fputs(" |", stream);
    else if (record->median <= 0)
        fprintf(stream, " %s |", outcome_names[record->outcome]);
    else
        fprintf(stream, " %.*f%s ±%.0f%% |", (int)fmax(0, -floor(log10(record->median))),
                1e3 * record->median, record->outcome == SUBSTITUTED ? "†" : "",
                50 * (record->most - record->least) / record->median);
}

static void write_ratio(double ratio, FILE *stream)
{
    fprintf(stream, ratio <= 0 ? " |" : ratio < 1 ? " *%.2f* |" : " %.2f |", ratio);
}

static void repeat(const char *text, size_t count, FILE *stream)
{
    for (size_t i = 0; i < count; i++)
        fputs(text, stream);
}

static void write_summary(const struct grid *grid, size_t row, FILE *stream)
{
    fprintf(stream, "| **Geometric mean, %s** |", grid->row[row]->group);
    repeat(" |", grid->columns, stream);
    for (size_t ratio = 0; ratio < grid->ratios; ratio++) {
        const struct summary summary = grid_summary(grid, row, ratio);
        if (summary.cases > 0) fprintf(stream, " **%.2f**", summary.mean);
        if (summary.cases > 0 && summary.cases < summary.rows)
            fprintf(stream, " (%d of %d)", summary.cases, summary.rows);
        fputs(" |", stream);
    }
    fprintf(stream, "\n| Worst, %s |", grid->row[row]->group);
    repeat(" |", grid->columns, stream);
    for (size_t ratio = 0; ratio < grid->ratios; ratio++)
        write_ratio(grid_summary(grid, row, ratio).worst, stream);
    fputc('\n', stream);
}

static void write_head(const struct grid *grid, FILE *stream)
{
    fprintf(stream,
            "%s. Median times of a round trip in ms, ± half the range of the runs. \"A over B\" is "
            "A's speed over B's; losses are in italics.\n\n| Case |",
            grid->row[0]->machine);
    for (size_t column = 0; column < grid->columns; column++)
        fprintf(stream, " %s |", grid->column[column]);
    for (const struct ratio *ratio = grid->ratio; ratio < grid->ratio + grid->ratios; ratio++)
        fprintf(stream, " %s over %s |", grid->column[ratio->column], grid->column[ratio->over]);
    fputs("\n|---|", stream);
    repeat("--:|", grid->columns + grid->ratios, stream);
    fputc('\n', stream);
}

void table_write(const struct grid *grid, FILE *stream)
{
    bool substituted = false;
    write_head(grid, stream);
    for (size_t row = 0; row < grid->rows; row++) {
        fputs("| ", stream);
        for (const char *c = grid->row[row]->name; *c; c++)
            fprintf(stream, *c == '*' ? "\\%c" : "%c", *c);
        fputs(" |", stream);
        for (size_t column = 0; column < grid->columns; column++) {
            const struct record *record = grid_cell(grid, row, column);
            substituted |= record && record->outcome == SUBSTITUTED;
            write_time(record, stream);
        }
        for (size_t ratio = 0; ratio < grid->ratios; ratio++)
            write_ratio(grid_ratio(grid, row, ratio), stream);
        fputc('\n', stream);
        if (grid->ratios > 0 && grid_ends_group(grid, row)) write_summary(grid, row, stream);
    }
    if (substituted)
        fputs("\n† The library has no DCT, and ran its real FFT of that shape instead.\n", stream);
}
