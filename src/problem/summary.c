#include "problem/summary.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "problem/axes.h"

static const char *const kind_names[] = {"c2c", "r2c", "r2r", "transpose"};
static const char *const precision_names[] = {"double", "single"};
static const char *const order_names[] = {"natural", "transposed", "cyclic"};

static void append_counts(const wefft_problem *problem, const char *name, const int64_t *counts,
                          const int64_t *usual, struct problem_text *summary)
{
    if (memcmp(counts, usual, sizeof problem->n) == 0) return;
    text_append(summary->text, sizeof summary->text, ", %s", name);
    for (int axis = 0; axis < problem->ndim; axis++)
        text_append(summary->text, sizeof summary->text, "%c%" PRId64, axis ? 'x' : ' ',
                    counts[axis]);
}

/* Only what differs from the defaults, as these words are the keys of stored wisdom. */
static void append_axes(const wefft_problem *problem, struct problem_text *summary)
{
    static const char *const names[] = {"", "fourier", "r2r", "skip"};
    bool usual = true;
    for (int axis = 0; axis < problem->ndim; axis++)
        usual = usual && problem->axis[axis] == axes_default(problem->kind);
    for (int axis = 0; axis < problem->ndim && !usual; axis++)
        text_append(summary->text, sizeof summary->text, axis ? " %s" : ", axes %s",
                    names[problem->axis[axis]]);
    append_counts(problem, "modes", problem->modes, problem->n, summary);
    append_counts(problem, "points", problem->points, problem->n, summary);
}

struct problem_text problem_summary(const wefft_problem *problem)
{
    struct problem_text summary = {""};
    char *text = summary.text;
    const size_t capacity = sizeof summary.text;
    text_append(text, capacity, "%s", kind_names[problem->kind]);
    for (int axis = 0; axis < problem->ndim; axis++)
        text_append(text, capacity, "%c%" PRId64, axis ? 'x' : ' ', problem->n[axis]);
    append_axes(problem, &summary);
    static const int64_t no_halo[WEFFT_MAX_DIMS];
    append_counts(problem, "halo", problem->halo, no_halo, &summary);
    if (problem->batch > 1) text_append(text, capacity, ", batch %" PRId64, problem->batch);
    if (problem->tuple > 1) text_append(text, capacity, ", tuples of %" PRId64, problem->tuple);
    text_append(text, capacity, ", %s", precision_names[problem->precision]);
    if (problem->kind != WEFFT_TRANSPOSE)
        text_append(text, capacity, ", %s order", order_names[problem->order]);
    if (problem->grid[1] > 1)
        text_append(text, capacity, ", %dx%d pencils", problem->grid[0], problem->grid[1]);
    if (problem->adjoint) text_append(text, capacity, ", adjoint");
    if (problem->twiddle) text_append(text, capacity, ", twiddled");
    if (problem->single_wire) text_append(text, capacity, ", single wire");
    text_append(text, capacity, problem->in_place ? ", in place" : ", out of place");
    if (problem->low_memory) text_append(text, capacity, ", low memory");
    if (problem->workspace_limit)
        text_append(text, capacity, ", workspace up to %" PRId64, problem->workspace_limit);
    return summary;
}

struct problem_text spec_summary(const struct spec *spec)
{
    const wefft_pointwise *pointwise = &spec->pointwise;
    struct problem_text summary = problem_summary(&spec->problem);
    if (spec_is_operator(spec))
        text_append(summary.text, sizeof summary.text, ", operator %s, fields %d to %d",
                    pointwise->side == WEFFT_INPUT ? "on the grid" : "in the spectrum",
                    pointwise->inputs, pointwise->outputs);
    if (spec->is_halo) text_append(summary.text, sizeof summary.text, ", its ghost cells");
    return summary;
}
