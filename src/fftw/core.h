/* The drop-in is two libraries. The one that programs link or preload has FFTW's entry points and
 * needs no MPI. It loads the other, the core, at the program's first MPI call to FFTW. By then the
 * program has loaded its own MPI, and the core takes that in place of the one it was built with. */
#ifndef WEFFT_FFTW_CORE_H
#define WEFFT_FFTW_CORE_H

#include "blocks.h"
#include "original.h"
#include "plan.h"
#include "session.h"
#include "wisdom.h"

/* clang-format off */
#define CORE_FUNCTIONS(F)                                                                  \
    F(comm_from_fortran) F(is_first_rank) F(local_size_of)                                 \
    F(plan_create) F(plan_of) F(plan_copy) F(plan_execute_on) F(plan_execute)              \
    F(plan_destroy) F(plan_print) F(plan_text) F(plan_flops) F(plan_cost)                  \
    F(session_release_idle) F(wisdom_gather) F(wisdom_broadcast)
/* clang-format on */

MPI_Comm comm_from_fortran(MPI_Fint comm);

/* In MPI_COMM_WORLD, or before MPI has started. */
bool is_first_rank(void);

struct core {
#define CORE_MEMBER(name) __typeof__(name) *name;
    CORE_FUNCTIONS(CORE_MEMBER)
};

/* All that the core exports. Only the first library can find FFTW behind itself, so it passes on
 * its original_find. */
__attribute__((visibility("default"))) const struct core *
wefft_fftw_core(__typeof__(original_find) *find);

/* Loads the core if need be. If that fails, says why and gives NULL. */
const struct core *core_load(void);

/* NULL unless it has been loaded. */
const struct core *core_if_loaded(void);

#endif
