/* A strategy factorizes one family of problems. FFTW would call it a solver. */
#ifndef WEFFT_PLAN_STRATEGY_STRATEGY_H
#define WEFFT_PLAN_STRATEGY_STRATEGY_H

#include "plan/strategy/factorization.h"

/* Fills an empty factorization, alike on all ranks. Returns false if it does not apply. */
typedef bool strategy(const struct request *request, struct factorization *factorization);

strategy strategy_chirp, strategy_transpose, strategy_balanced_line, strategy_cyclic,
    strategy_real_line, strategy_row_each, strategy_line, strategy_by_axes;

/* For all of a task's axes. */
struct request strategy_request(const struct spec *spec, const struct rank_context *context,
                                const struct task *task, const struct layout *from,
                                const struct layout *to);

/* By the first strategy that applies. */
void strategy_factorize(const struct request *request, struct factorization *factorization);

/* The way back of an operator, through the layouts of its way `there`. */
void strategy_retrace(const struct request *back, const struct factorization *there,
                      struct factorization *factorization);

#endif
