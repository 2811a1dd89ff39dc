/* What the preloaded mocks share. */
#ifndef WEFFT_TESTS_MOCK_H
#define WEFFT_TESTS_MOCK_H

#include <CL/cl.h>
#include <dlfcn.h>
#include <string.h>

/* The function that the mock's own of this name hides. */
#define NEXT(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

/* Answers one of OpenCL's queries. */
static inline cl_int answer(const void *value, size_t size, size_t room, void *to, size_t *told)
{
    if (told) *told = size;
    if (to && room < size) return CL_INVALID_VALUE;
    if (to) memcpy(to, value, size);
    return CL_SUCCESS;
}

#define ANSWER(type, ...) \
    answer(&(type){__VA_ARGS__}, sizeof(type), param_value_size, param_value, param_value_size_ret)

#endif
