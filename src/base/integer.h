/* 64-bit arithmetic on sizes, none of which is negative. */
#ifndef WEFFT_BASE_INTEGER_H
#define WEFFT_BASE_INTEGER_H

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t ceil_div(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

static inline int64_t round_up(int64_t a, int64_t multiple)
{
    return ceil_div(a, multiple) * multiple;
}

static inline int64_t common_divisor(int64_t a, int64_t b) /* the greatest */
{
    return b == 0 ? a : common_divisor(b, a % b);
}

/* The product, or INT64_MAX if it overflows. */
static inline int64_t saturating_mul(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

/* The number of binary digits of `a`; 0 has none. */
static inline int bit_length(int64_t a)
{
    return a == 0 ? 0 : 64 - __builtin_clzll((unsigned long long)a);
}

/* The largest power of two up to `a`, and at least 1. */
static inline int64_t floor_pow2(int64_t a)
{
    return a < 2 ? 1 : INT64_C(1) << (bit_length(a) - 1);
}

#endif
