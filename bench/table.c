/* A row for each case: the time of each contender, and then the ratios. */
#include <math.h>
#include <string.h>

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

/* Nothing is faster than a copy, so such a ratio is shown as a time in copies, and not as a loss.
 */
static bool is_in_copies(const struct grid *grid, size_t ratio)
{
    return strcmp(grid->column[grid->ratio[ratio].over], peer_copy.name) == 0;
}

static double shown(const struct grid *grid, size_t ratio, double speed)
{
    return is_in_copies(grid, ratio) ? 1 / speed : speed;
}

static void write_ratio(const struct grid *grid, size_t ratio, double speed, FILE *stream)
{
    if (speed > 0)
        fprintf(stream, speed < 1 && !is_in_copies(grid, ratio) ? " *%.2f*" : " %.2f",
                shown(grid, ratio, speed));
    fputs(" |", stream);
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
        if (summary.cases > 0) fprintf(stream, " **%.2f**", shown(grid, ratio, summary.mean));
        if (summary.cases > 0 && summary.cases < summary.rows)
            fprintf(stream, " (%d of %d)", summary.cases, summary.rows);
        fputs(" |", stream);
    }
    fprintf(stream, "\n| Worst, %s |", grid->row[row]->group);
    repeat(" |", grid->columns, stream);
    for (size_t ratio = 0; ratio < grid->ratios; ratio++)
        write_ratio(grid, ratio, grid_summary(grid, row, ratio).worst, stream);
    fputc('\n', stream);
}

static void write_head(const struct grid *grid, FILE *stream)
{
    fprintf(stream,
            "%s. Median times in ms of a round trip, an operator or a transpose, ± half the range "
            "of the runs. \"A over B\" is A's speed over B's; losses are in italics.\n\n| Case |",
            grid->row[0]->machine);
    for (size_t column = 0; column < grid->columns; column++)
        fprintf(stream, " %s |", grid->column[column]);
    for (size_t i = 0; i < grid->ratios; i++) {
        fprintf(stream, " %s ", grid->column[grid->ratio[i].column]);
        if (is_in_copies(grid, i))
            fputs("in copies |", stream);
        else
            fprintf(stream, "over %s |", grid->column[grid->ratio[i].over]);
    }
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
            write_ratio(grid, ratio, grid_ratio(grid, row, ratio), stream);
        fputc('\n', stream);
        if (grid->ratios > 0 && grid_ends_group(grid, row)) write_summary(grid, row, stream);
    }
    if (substituted)
        fputs("\n† The library ran its plain FFT of the whole grid instead; for a DCT, the real "
              "one.\n",
              stream);
}
