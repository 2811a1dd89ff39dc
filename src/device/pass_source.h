/* The program that runs a pass: which files make it up, and with which build constants. */
#ifndef WEFFT_DEVICE_PASS_SOURCE_H
#define WEFFT_DEVICE_PASS_SOURCE_H

#include "plan/schedule.h"
#include "runtime/runtime.h"
#include "tuning/config.h"

enum { OPTIONS_CAPACITY = 2048 };

/* The source points into `options`, and to the problem's callbacks. */
struct source pass_source(wefft_runtime runtime, const struct kernel_config *config,
                          const wefft_problem *problem, const struct pass *pass, bool unaligned,
                          char options[OPTIONS_CAPACITY]);

/* Makes the build log in the thread's message count the lines of `callers` from its own start. */
void pass_source_renumber_log(const struct source *source, const char *callers);

#endif
