/* The message for a kernel that does not build because of the caller's code. */
#ifndef WEFFT_DEVICE_BUILD_LOG_H
#define WEFFT_DEVICE_BUILD_LOG_H

#include "plan/schedule/schedule.h"
#include "runtime/runtime.h"

/* Rewrites the build log in the thread's message, so that it counts the lines of each of the
 * caller's texts from that text's start. If the compiler has rejected wefft's call of the caller's
 * functions, the message then begins with the signatures that they need. */
void build_log_explain(const struct source *source, const struct spec *spec,
                       const struct pass *pass);

#endif
