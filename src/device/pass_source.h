/* The program that runs a pass: which files make it up, and with which build constants. */
#ifndef WEFFT_DEVICE_PASS_SOURCE_H
#define WEFFT_DEVICE_PASS_SOURCE_H

#include "plan/schedule.h"
#include "runtime/runtime.h"
#include "tuning/config.h"

enum { OPTIONS_CAPACITY = 2048 };

/* The source points into `options`, and to the spec's texts. */
struct source pass_source(wefft_runtime runtime, const struct kernel_config *config,
                          const struct spec *spec, const struct pass *pass, bool unaligned,
                          char options[OPTIONS_CAPACITY]);

/* Makes the build log in the thread's message count the lines of each of the caller's texts from
 * its own start. */
void pass_source_renumber_log(const struct source *source, const struct spec *spec);

static inline bool pass_calls_back(const struct pass *pass)
{
    return pass->nest.shape.load_callback || pass->nest.shape.store_callback;
}

/* Whether it is built with a text of the caller's, and takes values and buffers for that. */
static inline bool pass_has_callers_code(const struct pass *pass)
{
    return pass_calls_back(pass) || pass->kind == PASS_MIDDLE;
}

#endif
