/* Time, for deadlines and measurements. */
#ifndef WEFFT_BASE_CLOCK_H
#define WEFFT_BASE_CLOCK_H

#include <time.h>

static inline double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline void clock_nap(long microseconds)
{
    const struct timespec nap = {.tv_nsec = 1000 * microseconds};
    nanosleep(&nap, NULL);
}

#endif
