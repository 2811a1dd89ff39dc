/* Wisdom stays in FFTW's own store, so that all its calls to import, export and forget still work.
 */
#ifndef WEFFT_FFTW_WISDOM_H
#define WEFFT_FFTW_WISDOM_H

#include "request.h"

/* Whether this rank has wisdom for the request, from planning at least as patient. */
bool wisdom_has(const struct request *request);

void wisdom_add(const struct request *request);

/* Collective. Rank 0 learns what all know, or all learn what rank 0 knows. */
void wisdom_gather(wefft_precision precision, MPI_Comm comm);
void wisdom_broadcast(wefft_precision precision, MPI_Comm comm);

#endif
