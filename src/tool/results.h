/* What a benchmark found. */
#ifndef WEFFT_TOOL_RESULTS_H
#define WEFFT_TOOL_RESULTS_H

#include "tool.h"

/* Seconds for one run, on the slowest rank. */
struct timing {
    double median, least, most;
    int runs;
};

struct results {
    const struct request *request;
    const wefft_problem *problem; /* as it ran: with its scales and its grid */
    const wefft_context *context;
    const wefft_plan *plan;
    wefft_direction direction;
    double plan_seconds;
    struct timing transform, copy;
    double *step_seconds; /* on this rank */
    uint64_t workspace;   /* the largest of any rank */
    double sample_error, round_trip_error;
    double difference; /* of an operator from separate transforms */
    bool correct;
};

/* Collective. Runs a benchmark, and gives only its numbers. Returns false, and has said why, if it
 * could not be run. */
bool bench_quietly(wefft_context *context, const struct request *request, struct results *results);

void results_print(const struct results *results);
void results_print_json(const struct results *results);

#endif
