/* Calls to LeakSanitizer, in a build that has it. */
#ifndef TESTS_LEAKS_H
#define TESTS_LEAKS_H

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define LEAKS(call) __lsan_##call()
#else
#define LEAKS(call) (void)0
#endif

#endif
