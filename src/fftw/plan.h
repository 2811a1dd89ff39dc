/* What the layer hands out in place of an FFTW plan. */
#ifndef WEFFT_FFTW_PLAN_H
#define WEFFT_FFTW_PLAN_H

#include "request.h"

struct plan;

/* Collective. NULL if the plan is impossible, or if wefft fails, which it says on stderr.
 * `in_front` is whether the program's calls on the plan would come to this layer. */
struct plan *plan_create(const struct request *request, bool in_front);

/* The plan behind a handle, or NULL if the handle is NULL or the real FFTW's. */
struct plan *plan_of(void *handle);

/* Collective. FFTW has no way to report a failure here, so that is printed, and `out` becomes NaN.
 */
void plan_execute_on(struct plan *plan, void *in, void *out);

/* Collective. The same on the arrays that the planner was given. */
void plan_execute(struct plan *plan);

/* Another handle of the same plan, which lasts until all are destroyed. */
struct plan *plan_copy(struct plan *plan);

/* Collective. */
void plan_destroy(struct plan *plan);

void plan_print(const struct plan *plan, FILE *stream);

/* The same as text, for free(). */
char *plan_text(const struct plan *plan);

/* The customary count over all ranks: 5 N log2 N, half that for real data, 0 for a transpose. */
double plan_flops(const struct plan *plan);

/* One rank's part of that. */
double plan_cost(const struct plan *plan);

#endif
