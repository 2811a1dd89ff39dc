#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[ERROR_CAPACITY];
static _Thread_local int mutes;

void error_mute(bool mute)
{
    mutes += mute;
}

void error_unmute(bool muted)
{
    mutes -= muted;
}

void error_set(const char *format, ...)
{
    if (mutes > 0) return;
    char fresh[ERROR_CAPACITY]; /* the arguments may point into the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh, sizeof fresh, format, arguments);
    va_end(arguments);
    memcpy(message, fresh, strlen(fresh) + 1);
}

const char *error_text(void)
{
    return message;
}
