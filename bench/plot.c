/* A line for each case, with a dot for each ratio. */
#include <math.h>

#include "grid.h"

enum { WIDTH = 880, LEFT = 330, RIGHT = 30, LEGEND = 56, ROW = 18, BOTTOM = 36 };

/* Colours that stay apart for the colour-blind. */
static const char *const colours[] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00"};

/* A logarithmic axis, from 2^least to 2^most. */
struct scale {
    int least, most;
};

static double place_of(struct scale scale, double octaves)
{
    return LEFT + (WIDTH - LEFT - RIGHT) * (octaves - scale.least) / (scale.most - scale.least);
}

/* The first case comes after a line of the legend for each ratio. */
static int top_of(const struct grid *grid)
{
    return LEGEND + ROW * ((int)grid->ratios + 1);
}

static struct scale fit_scale(const struct grid *grid)
{
    struct scale scale = {-1, 1};
    for (size_t row = 0; row < grid->rows; row++)
        for (size_t i = 0; i < grid->ratios; i++) {
            const double ratio = grid_ratio(grid, row, i);
            if (ratio <= 0) continue;
            scale.least = (int)fmin(scale.least, floor(log2(ratio)));
            scale.most = (int)fmax(scale.most, ceil(log2(ratio)));
        }
    return scale;
}

static void write_text(FILE *stream, double x, int y, const char *style, const char *text)
{
    fprintf(stream, "<text x='%.0f' y='%d' %s>", x, y + 4, style);
    for (; *text; text++)
        fprintf(stream, *text == '<' || *text == '&' ? "&#%d;" : "%c", *text);
    fputs("</text>\n", stream);
}

static void write_line(FILE *stream, double x0, int y0, double x1, int y1, const char *colour)
{
    fprintf(stream, "<path d='M%.1f %dL%.1f %d' stroke='%s'/>\n", x0, y0, x1, y1, colour);
}

static void write_dot(FILE *stream, double x, int y, size_t ratio)
{
    fprintf(stream, "<circle cx='%.1f' cy='%d' r='5' fill='%s'/>\n", x, y,
            colours[ratio % (sizeof colours / sizeof *colours)]);
}

static void write_frame(const struct grid *grid, struct scale scale, int bottom, FILE *stream)
{
    char text[3 * LABEL_SIZE];
    write_text(stream, 10, 16, "font-size='15' font-weight='bold'",
               "Speed; right of the black line is a win");
    write_text(stream, 10, 35, "fill='#555'", grid->row[0]->machine);
    for (size_t i = 0; i < grid->ratios; i++) {
        snprintf(text, sizeof text, "%s over %s", grid->column[grid->ratio[i].column],
                 grid->column[grid->ratio[i].over]);
        write_dot(stream, LEFT, LEGEND + ROW * (int)i, i);
        write_text(stream, LEFT + 10, LEGEND + ROW * (int)i, "", text);
    }
    for (int octave = scale.least; octave <= scale.most; octave++) {
        const double x = place_of(scale, octave);
        write_line(stream, x, top_of(grid) - ROW / 2, x, bottom, octave == 0 ? "#000" : "#ccc");
        snprintf(text, sizeof text, "%g×", ldexp(1, octave));
        write_text(stream, x, bottom + 12, "text-anchor='middle'", text);
    }
}

static bool is_substituted(const struct grid *grid, size_t row)
{
    for (size_t column = 0; column < grid->columns; column++) {
        const struct record *record = grid_cell(grid, row, column);
        if (record && record->outcome == SUBSTITUTED) return true;
    }
    return false;
}

static void write_row(const struct grid *grid, struct scale scale, size_t row, bool mean, int y,
                      FILE *stream)
{
    char text[2 * LABEL_SIZE];
    if (mean)
        snprintf(text, sizeof text, "Geometric mean, %s", grid->row[row]->group);
    else
        snprintf(text, sizeof text, "%s%s", grid->row[row]->name,
                 is_substituted(grid, row) ? " (over a plain FFT)" : "");
    write_text(stream, LEFT - 12, y,
               mean ? "text-anchor='end' font-weight='bold'" : "text-anchor='end'", text);
    write_line(stream, LEFT, y, WIDTH - RIGHT, y, mean ? "#888" : "#eee");
    for (size_t i = grid->ratios; i-- > 0;) {
        const double ratio = mean ? grid_summary(grid, row, i).mean : grid_ratio(grid, row, i);
        if (ratio > 0) write_dot(stream, place_of(scale, log2(ratio)), y, i);
    }
}

void plot_write(const struct grid *grid, FILE *stream)
{
    const struct scale scale = fit_scale(grid);
    int bottom = top_of(grid) - ROW;
    for (size_t row = 0; row < grid->rows; row++)
        bottom += grid_ends_group(grid, row) ? 3 * ROW : ROW;
    fprintf(stream,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
            "font-family='sans-serif' font-size='12'>\n"
            "<rect width='100%%' height='100%%' fill='#fff'/>\n",
            WIDTH, bottom + BOTTOM);
    write_frame(grid, scale, bottom, stream);
    int y = top_of(grid);
    for (size_t row = 0; row < grid->rows; row++, y += ROW) {
        write_row(grid, scale, row, false, y, stream);
        if (!grid_ends_group(grid, row)) continue;
        write_row(grid, scale, row, true, y + ROW, stream);
        y += 2 * ROW;
    }
    fputs("</svg>\n", stream);
}
