/* Small problems that between them take every kind of step, for the suites that are too slow to
 * draw many. */
#ifndef TESTS_SAMPLES_H
#define TESTS_SAMPLES_H

#include <wefft.h>

int sample_count(void);
wefft_problem sample(int number);

#endif
