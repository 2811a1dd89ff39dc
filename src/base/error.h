/* A failure is a status that is passed up, and a message that stays with the thread. */
#ifndef WEFFT_BASE_ERROR_H
#define WEFFT_BASE_ERROR_H

#include "wefft_types.h"

enum { ERROR_CAPACITY = 8192 }; /* enough for the start of a build log */

void error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *error_text(void);

#define FAIL(status, ...) (error_set(__VA_ARGS__), (wefft_status)(status))
#define OUT_OF_HOST_MEMORY() FAIL(WEFFT_NO_MEMORY, "out of host memory")

#define TRY(call)                              \
    do {                                       \
        const wefft_status tried_ = (call);    \
        if (tried_ != WEFFT_OK) return tried_; \
    } while (0)

/* Makes the call unless `status` already holds a failure. */
#define THEN(status, call) ((status) = (status) != WEFFT_OK ? (status) : (call))

/* Makes the call, and keeps the thread's message whatever comes of it. */
#define QUIETLY(call) (error_mute(true), (void)(call), error_unmute(true))

/* Makes the call whatever `status` holds. The first failure stays, and so does its message. */
#define ALSO(status, call)                         \
    do {                                           \
        const bool failed_ = (status) != WEFFT_OK; \
        error_mute(failed_);                       \
        const wefft_status also_ = (call);         \
        error_unmute(failed_);                     \
        if (!failed_) (status) = also_;            \
    } while (0)

void error_mute(bool mute);
void error_unmute(bool muted);

#endif
