/* A plan on paper. */
#ifndef WEFFT_PLAN_MODEL_REPORT_H
#define WEFFT_PLAN_MODEL_REPORT_H

#include <stdio.h>

#include "base/error.h"

/* Plans for one rank of the machine, and prints the boxes, steps, memory and predicted time. */
wefft_status report_print(const wefft_problem *problem, const wefft_pointwise *pointwise,
                          wefft_machine given, FILE *stream);

#endif
