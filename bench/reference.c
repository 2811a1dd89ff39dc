#include "reference.h"

#include <math.h>
#include <string.h>

#include "verify/definition.h"

struct bench_case reference_case(const struct bench_case *asked)
{
    const wefft_problem *problem = &asked->problem;
    struct bench_case plain = {
        .problem = {.kind = problem->kind,
                    .precision = problem->precision,
                    .ndim = problem->ndim,
                    .batch = asked->pointwise.function ? asked->pointwise.inputs : problem->batch,
                    .in_place = true}};
    memcpy(plain.problem.n, problem->n, sizeof problem->n);
    return plain;
}

/* From one side to the other. It is checked over all elements, and not only those that are kept. */
static bool transform(struct entry *entry, enum array from)
{
    const wefft_problem *kept = entry->kept;
    struct checksum before, after;
    entry->kept = &entry->problem;
    const bool well = judge_weigh(entry, from, &before) &&
                      entry_agree(entry, entry->peer->start(entry, from)) &&
                      judge_weigh(entry, from == INPUT ? OUTPUT : INPUT, &after);
    entry->kept = kept;
    if (!well) return false;
    const double error = checksum_error(&after, sqrt(problem_gain(&entry->problem)), &before);
    return error <= judge_bound(entry) || entry_fail(entry, "WRONG plain transform");
}

/* The entry is in place, so its INPUT and OUTPUT are one array, as a grid and as a spectrum. */
static bool go_long_way(struct entry *entry, const struct bench_case *asked,
                        struct checksum *checksums)
{
    static const int64_t tasks[] = {[OPERATOR_CROSS] = SWEEP_CROSS,
                                    [OPERATOR_POISSON] = SWEEP_POISSON,
                                    [OPERATOR_CONVOLUTION] = SWEEP_CONVOLVE};
    const bool is_operator = asked->pointwise.function != NULL,
               on_grid = is_operator && asked->pointwise.side == WEFFT_INPUT;
    const enum array ends = on_grid ? OUTPUT : INPUT, middle = on_grid ? INPUT : OUTPUT;
    entry->kept = &asked->problem;
    const bool well =
        judge_apply(entry, ends, SWEEP_FILL) && transform(entry, ends) &&
        (is_operator || judge_weigh(entry, middle, &checksums[OUTPUT])) &&
        judge_apply(entry, middle, is_operator ? tasks[asked->standard] : SWEEP_TRUNCATE) &&
        transform(entry, middle);
    if (is_operator) entry->problem.batch = asked->pointwise.outputs;
    return well && judge_weigh(entry, ends, &checksums[is_operator ? OUTPUT : RETURNED]);
}

void reference_compute(wefft_context *context, const struct bench_case *asked,
                       struct reference *reference)
{
    const struct bench_case plain = reference_case(asked);
    const bool cuda = wefft_context_runtime(context) == WEFFT_CUDA;
    struct entry entry;
    reference->well = entry_open(&entry, cuda ? &peer_wefft_cuda : &peer_wefft, context, &plain) &&
                      entry_fits(&entry) && entry.peer->plan(&entry) &&
                      go_long_way(&entry, asked, reference->checksums);
    reference->declined = entry.declined;
    snprintf(reference->note, NOTE_SIZE, "no reference: %.140s", entry.note);
    entry_close(&entry, entry.state != NULL);
}
