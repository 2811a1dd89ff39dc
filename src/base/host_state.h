/* The host program's signal handling and floating-point modes, which drivers change unasked. PoCL,
 * for one, installs LLVM's handlers and one of its own when it starts, or at its first build. */
#ifndef WEFFT_BASE_HOST_STATE_H
#define WEFFT_BASE_HOST_STATE_H

#include <fenv.h>
#include <signal.h>

/* What belongs to the calling thread. */
struct host_state {
    stack_t signal_stack;
    fenv_t arithmetic;
};

/* A pair of these goes around each call that may start a driver or a compiler. In between,
 * arithmetic has its default modes, which the driver's new threads inherit. */
void host_state_save(struct host_state *state);
void host_state_restore(const struct host_state *state);

#endif
