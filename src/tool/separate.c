#include "separate.h"

#include <math.h>
#include <stdlib.h>

#include "../verify/definition.h"
#include "tool.h"

enum { MOST_FIELDS = 6 };

/* An element of a box. The two axes of a 1D box add up. */
struct cursor {
    const struct signal *signal;
    int64_t local[WEFFT_MAX_DIMS], index[WEFFT_MAX_DIMS], place;
    bool valid;
};

static void locate(struct cursor *at)
{
    const wefft_box *box = &at->signal->box;
    at->place = 0;
    for (int axis = 0; axis < box->ndim; axis++) {
        at->index[axis] = box->start[axis] + at->local[axis] * box->step[axis];
        at->place += at->local[axis] * box->stride[axis];
        at->valid = at->valid && box->count[axis] > 0;
    }
    if (box->ndim > at->signal->problem->ndim) at->index[0] += at->index[1];
}

static struct cursor first_of(const struct signal *signal)
{
    struct cursor at = {signal, .valid = true};
    locate(&at);
    return at;
}

static void advance(struct cursor *at)
{
    int axis = at->signal->box.ndim - 1;
    for (; axis >= 0 && ++at->local[axis] == at->signal->box.count[axis]; axis--)
        at->local[axis] = 0;
    at->valid = axis >= 0;
    locate(at);
}

#define EACH_ELEMENT_OF(at, signal) \
    for (struct cursor at = first_of(signal); at.valid; advance(&at))

/* Exact in either precision. */
static double complex table_entry(const struct cursor *at)
{
    uint64_t lot = 0;
    for (int axis = 0; axis < at->signal->problem->ndim; axis++)
        lot = scramble(lot + (uint64_t)at->index[axis]);
    return (double)(lot % 1024) / 1024 - 0.5 + I * ((double)(lot / 1024 % 1024) / 1024 - 0.5);
}

void separate_fill_table(struct signal *table)
{
    EACH_ELEMENT_OF (at, table)
        signal_set(table, at.place, table_entry(&at));
}

static double green(const struct cursor *at)
{
    const wefft_problem *problem = at->signal->problem;
    double square = 0;
    for (int axis = 0; axis < problem->ndim; axis++) {
        const int64_t period = axis_held(problem, WEFFT_OUTPUT, axis), index = at->index[axis];
        const double k = (double)(2 * index > period ? index - period : index);
        square += k * k;
    }
    return square > 0 ? -1 / square : 0;
}

static void apply_function(enum standard_operator which, struct signal *fields)
{
    EACH_ELEMENT_OF (at, fields) {
        double complex in[MOST_FIELDS] = {0};
        for (int f = 0; f < (which == OPERATOR_CROSS ? MOST_FIELDS : 1); f++)
            in[f] = signal_get(&fields[f], at.place);
        if (which != OPERATOR_CROSS)
            signal_set(fields, at.place,
                       in[0] * (which == OPERATOR_POISSON ? green(&at) : table_entry(&at)));
        for (int f = 0; f < 3 && which == OPERATOR_CROSS; f++)
            signal_set(&fields[f], at.place,
                       creal(in[(f + 1) % 3]) * creal(in[3 + (f + 2) % 3]) -
                           creal(in[(f + 2) % 3]) * creal(in[3 + (f + 1) % 3]));
    }
}

static struct signal field_of(const struct signal *all, int field)
{
    struct signal one = *all;
    const size_t real = all->problem->precision == WEFFT_F32 ? sizeof(float) : sizeof(double);
    one.data = (char *)all->data + (size_t)(field * all->box.batch_stride) * real *
                                       (all->format == WEFFT_REALS ? 1 : 2);
    return one;
}

struct long_way {
    wefft_plan *plan;
    struct signal middle[MOST_FIELDS], returned;
};

static bool open_long_way(wefft_context *context, int fields, const struct signal *src,
                          struct long_way *way)
{
    wefft_problem problem = *src->problem;
    const wefft_side side = src->side == WEFFT_INPUT ? WEFFT_OUTPUT : WEFFT_INPUT;
    problem.in_place = problem.low_memory = problem.measure = false;
    problem.workspace_limit = 0;
    *(src->side == WEFFT_INPUT ? &problem.input_box : &problem.output_box) = &src->box;
    if (!succeeded(wefft_plan_create(context, &problem, &way->plan))) return false;
    way->returned = *src;
    wefft_plan_box(way->plan, src->side, &way->returned.box);
    bool enough = (way->returned.data = malloc(way->returned.box.bytes)) != NULL;
    for (struct signal *field = way->middle; field < way->middle + fields; field++) {
        *field = (struct signal){src->problem, side, problem_format(&problem, side), .data = NULL};
        wefft_plan_box(way->plan, side, &field->box);
        enough &= (field->data = malloc(field->box.bytes)) != NULL;
    }
    return all_require(enough, "out of memory") && enough;
}

bool separate_difference(wefft_context *context, enum standard_operator which,
                         const struct signal *src, const struct signal *dst, double *difference)
{
    wefft_problem unused = *src->problem;
    const wefft_pointwise function = standard_operator(which, &unused);
    const wefft_direction there = src->side == WEFFT_INPUT ? WEFFT_FORWARD : WEFFT_BACKWARD;
    const wefft_direction back = there == WEFFT_FORWARD ? WEFFT_BACKWARD : WEFFT_FORWARD;
    struct long_way way = {0};
    double squares[2] = {0};
    bool well = open_long_way(context, function.inputs, src, &way);
    for (int f = 0; f < function.inputs && well; f++)
        well = succeeded(
            wefft_execute_host(way.plan, there, field_of(src, f).data, way.middle[f].data));
    if (well) apply_function(which, way.middle);
    for (int f = 0; f < function.outputs && well; f++) {
        const struct signal got = field_of(dst, f);
        well = succeeded(wefft_execute_host(way.plan, back, way.middle[f].data, way.returned.data));
        for (struct cursor at = first_of(&got); at.valid && well; advance(&at)) {
            const double complex wanted = signal_get(&way.returned, at.place),
                                 error = signal_get(&got, at.place) - wanted;
            squares[0] += creal(error) * creal(error) + cimag(error) * cimag(error);
            squares[1] += creal(wanted) * creal(wanted) + cimag(wanted) * cimag(wanted);
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, squares, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    *difference = squares[0] == 0 ? 0 : sqrt(squares[0] / squares[1]);
    for (int f = 0; f < MOST_FIELDS; f++)
        free(way.middle[f].data);
    free(way.returned.data);
    wefft_plan_destroy(way.plan);
    return well;
}
