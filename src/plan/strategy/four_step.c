#include "plan/strategy/four_step.h"

#include <string.h>

#include "problem/decomposition.h"
#include "tuning/radices.h"

/* Makes the formula a convolution. Both ways of an operator must pad to the same length. */
static struct chirp convolve(const struct request *request, struct formula *formula)
{
    const struct spec *spec = request->spec;
    if (spec_is_operator(spec)) {
        const struct formula other =
            formula_of_axis(spec->axis, request->task == &spec->there ? &spec->back : &spec->there);
        formula->inputs = max64(formula->inputs, other.outputs);
        formula->outputs = max64(formula->outputs, other.inputs);
    }
    return formula_to_convolution(formula, spec->ranks);
}

static struct formula formula_of(const struct request *request)
{
    return formula_of_axis(&request->spec->axis[axis_of(request->axes)], request->task);
}

int64_t four_step_length(const struct request *request)
{
    struct formula formula = formula_of(request);
    if (!radices_suffice(formula.length)) convolve(request, &formula);
    return formula.length;
}

struct matrix four_step_square(const struct spec *spec, int64_t length)
{
    return (struct matrix){
        {0, 1}, {decomposition_matrix(spec, length, 1), decomposition_matrix(spec, length, 0)}};
}

struct matrix four_step_matrix(const struct spec *spec, int64_t n0, int64_t n1)
{
    const struct layout all = layout_whole(&spec->problem, 2, (const int64_t[]){n0, n1});
    const int ranks = spec->ranks;
    return (struct matrix){{0, 1}, {layout_cut(all, 1, ranks, 1), layout_cut(all, 0, ranks, 1)}};
}

static int64_t side_of(const struct matrix *matrix, int i)
{
    return matrix->whole[i].n[matrix->axis[i]];
}

/* The index in the line of each element of whole[i]: j0 n1 + j1 for 0, and k0 + n0 k1 for 1. */
static struct axis_form index_in(const struct matrix *matrix, int i)
{
    struct axis_form form = {0};
    form.weight[matrix->axis[i]] = side_of(matrix, 1 - i);
    form.weight[matrix->axis[1 - i]] = 1;
    return form;
}

/* The view that gives a line the axes of whole[i]. A side in transposed order has those already. */
static struct view view_of(const struct request *request, const struct layout *line,
                           const struct matrix *matrix, int i)
{
    if (!line || line->view.kind == VIEW_DIGITS || request->spec->chirp.padded)
        return (struct view){.kind = VIEW_PLAIN};
    return view_folded(axis_of(request->axes), side_of(matrix, 1 - i), matrix->axis[1 - i],
                       matrix->axis[i]);
}

/* An exchange towards the columns needs no new order in memory, nor does an operator's way back. */
static void add_factors(const struct request *request, const struct matrix *matrix, int first,
                        int sign, struct factorization *factorization)
{
    const bool by_components =
        request->spec->axis[axis_of(request->axes)].transform == TRANSFORM_R2R &&
        request->spec->problem.kind != WEFFT_R2R;
    for (int second = 0; second < 2; second++) {
        const int i = first ^ second;
        struct subtransform *sub = factorization_add(factorization, request->task,
                                                     &matrix->whole[i], AXIS(matrix->axis[i]));
        sub->keeps_order = !request->from || (second && i == 0 && request->to);
        sub->twiddle_order = second ? side_of(matrix, 0) * side_of(matrix, 1) : 0;
        memcpy(sub->twiddle_axes, matrix->axis, sizeof sub->twiddle_axes);
        sub->is_factor = true;
        sub->factor.formula = formula_complex(side_of(matrix, i), sign);
        sub->factor.by_components = by_components;
    }
}

/* Goes on from the rows: multiplies them by the chirp's spectrum, and transforms back. */
static void add_way_back(const struct request *request, const struct formula *formula,
                         struct chirp chirp, struct factorization *factorization)
{
    const struct layout rows = decomposition_matrix(request->spec, chirp.padded, 0);
    const struct range table = layout_box(&rows, request->context->rank).range[0];
    struct factor *filter = &factorization->at[factorization->count].factor;
    add_factors(request, &factorization->matrix, 1, -formula->sign, factorization);
    filter->formula.in = formula_filter(formula);
    filter->formula.in.position = (struct axis_form){-table.start, {1, table.count}};
    filter->chirp = chirp;
}

void four_step(const struct request *request, const struct formula *given,
               const struct matrix *matrix, int first, struct factorization *factorization)
{
    struct formula formula = given ? *given : formula_of(request);
    const bool convolves = formula.length != side_of(matrix, 0) * side_of(matrix, 1);
    const int last = convolves ? first : 1 - first;
    factorization->matrix = *matrix;
    add_factors(request, matrix, first, formula.sign, factorization);
    if (convolves) add_way_back(request, &formula, convolve(request, &formula), factorization);

    /* In the matrix every element keeps its place, and the exchanges close any gap in the modes. */
    struct factor *front = &factorization->at[0].factor,
                  *back = &factorization->at[factorization->count - 1].factor;
    formula.in.closes = formula.out.closes = 0;
    formula.in.position = index_in(matrix, first);
    formula.out.position = index_in(matrix, last);
    front->formula.in = formula.in;
    front->source_view = view_of(request, request->from, matrix, first);
    back->formula.out = formula.out;
    back->formula.result = formula.result;
    back->result_view = view_of(request, request->to, matrix, last);
}
