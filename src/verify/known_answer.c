#include "verify/known_answer.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "verify/definition.h"
#include "verify/dense.h"
#include "wefft.h"

struct run {
    const wefft_problem *problem;
    wefft_pointwise pointwise;
    wefft_plan *plan;
    struct dense known; /* what the plan is given, and then what it must give back */
    void *src, *dst;
    double sum; /* of what the function reports */
    bool wrong;
};

/* A miscompiled kernel errs by far more than rounding does. */
static double tolerance(const struct run *run)
{
    return run->problem->precision == WEFFT_F32 ? 1e-4 : 1e-11;
}

/* ---- The operators' function, for the device and for the host ---- */

static void write_function(const struct run *run, char *source, size_t capacity)
{
    const wefft_pointwise *pointwise = &run->pointwise;
    const bool real = problem_format(run->problem, pointwise->side) == WEFFT_REALS;
    const char *type = real ? "wefft_real" : "wefft_complex";
    text_append(source, capacity,
                "void sample(const wefft_access *at, const %s *in, %s *out) {\n"
                "    for (int f = 0; f < %d; f++)\n"
                "        out[f] = (wefft_real)(1 + at->index[%d] %% 3) * in[f] + in[%d];\n"
                "    %s\n"
                "}\n",
                type, type, pointwise->outputs, run->problem->ndim - 1, pointwise->inputs - 1,
                pointwise->sums ? "wefft_report_sum(at, 0, in[0] * in[0]);" : "");
}

/* No sample has more outputs than inputs, so this can work in place. */
static void apply_function(struct run *run)
{
    struct dense *array = &run->known;
    const int64_t size = dense_field_size(array), last = array->fields - 1;
    for (int64_t i = 0; i < size; i++) {
        const int64_t index =
            i / at_least_1(run->problem->tuple) % array->count[run->problem->ndim - 1];
        double complex *in = array->values + i;
        run->sum += creal(in[0] * in[0]);
        for (int64_t f = 0; f < run->pointwise.outputs; f++)
            in[f * size] = (double)(1 + index % 3) * in[f * size] + in[last * size];
    }
    array->fields = run->pointwise.outputs;
}

/* ---- The plan's arrays ---- */

static int64_t known_reals(const struct run *run)
{
    return run->known.fields * dense_field_size(&run->known) * (dense_is_real(&run->known) ? 1 : 2);
}

/* Returns real number `real` of the known array, and finds its place in a buffer with this box. */
static double known_real(const struct run *run, const wefft_box *box, int64_t real, int64_t *place)
{
    const int64_t parts = dense_is_real(&run->known) ? 1 : 2;
    const double complex value = run->known.values[real / parts];
    *place = dense_place(&run->known, box, real / parts) * parts + real % parts;
    return real % parts ? cimag(value) : creal(value);
}

static void fill_src(const struct run *run, const wefft_box *box)
{
    for (int64_t real = 0, place = 0; real < known_reals(run); real++) {
        const double value = known_real(run, box, real, &place);
        if (run->problem->precision == WEFFT_F32)
            ((float *)run->src)[place] = (float)value;
        else
            ((double *)run->src)[place] = value;
    }
}

static void compare(struct run *run, const wefft_box *box, const void *result)
{
    double error = 0, norm = 0;
    for (int64_t real = 0, place = 0; real < known_reals(run); real++) {
        const double value = known_real(run, box, real, &place);
        const double found = run->problem->precision == WEFFT_F32 ? ((const float *)result)[place]
                                                                  : ((const double *)result)[place];
        error += (found - value) * (found - value);
        norm += value * value;
    }
    run->wrong |= !(sqrt(error / norm) <= tolerance(run));
}

/* Executes the plan on the known array, which it replaces by the right answer. */
static wefft_status execute(struct run *run, wefft_direction direction)
{
    const bool forward = direction == WEFFT_FORWARD;
    wefft_box from, to;
    TRY(wefft_plan_box(run->plan, forward ? WEFFT_INPUT : WEFFT_OUTPUT, &from));
    TRY(wefft_plan_box(run->plan, forward ? WEFFT_OUTPUT : WEFFT_INPUT, &to));
    free(run->src);
    free(run->dst);
    run->src = calloc(from.bytes, 1);
    run->dst = calloc(to.bytes, 1);
    if (!run->src || !run->dst) return OUT_OF_HOST_MEMORY();

    void *result = run->problem->in_place ? run->src : run->dst;
    fill_src(run, &from);
    TRY(wefft_execute_host(run->plan, direction, run->src, result));
    TRY(dense_transform(&run->known));
    if (run->pointwise.inputs) {
        apply_function(run);
        TRY(dense_transform(&run->known));
    }
    compare(run, &to, result);
    return WEFFT_OK;
}

/* ---- The two sorts of sample ---- */

static wefft_status draw_grid_values(struct run *run)
{
    unsigned short state[3] = {1, 2, 3};
    struct drand48_data generator = {0};
    TRY(dense_create(run->problem, WEFFT_INPUT, at_least_1(run->pointwise.inputs), &run->known));
    for (int64_t i = 0; i < run->known.fields * dense_field_size(&run->known); i++) {
        double parts[2] = {0.5, 0.5};
        for (int part = 0; part < (dense_is_real(&run->known) ? 1 : 2); part++)
            erand48_r(state, &generator, &parts[part]);
        run->known.values[i] = (parts[0] - 0.5) + (parts[1] - 0.5) * I;
    }
    return WEFFT_OK;
}

static wefft_status check_transform(wefft_context *context, struct run *run)
{
    TRY(wefft_plan_create(context, run->problem, &run->plan));
    TRY(execute(run, WEFFT_FORWARD));
    return execute(run, WEFFT_BACKWARD);
}

static wefft_status check_operator(wefft_context *context, struct run *run)
{
    char source[512] = "";
    wefft_pointwise pointwise = run->pointwise;
    double sum = 0;
    write_function(run, source, sizeof source);
    pointwise.source = source;
    pointwise.function = "sample";
    TRY(wefft_operator_create(context, run->problem, &pointwise, &run->plan));
    if (pointwise.side == WEFFT_INPUT) TRY(dense_transform(&run->known));
    TRY(execute(run, WEFFT_FORWARD));
    if (!pointwise.sums) return WEFFT_OK;
    TRY(wefft_operator_results(run->plan, &sum, NULL));
    run->wrong |= !(fabs(sum - run->sum) <= tolerance(run) * run->sum);
    return WEFFT_OK;
}

wefft_status known_answer_check(wefft_context *context, const struct sample *sample, bool *wrong)
{
    struct run run = {&sample->problem, .pointwise = sample->pointwise};
    wefft_status status = draw_grid_values(&run);
    THEN(status, (sample->pointwise.inputs ? check_operator : check_transform)(context, &run));
    *wrong = run.wrong;
    wefft_plan_destroy(run.plan);
    free(run.known.values);
    free(run.src);
    free(run.dst);
    return status;
}
