#include "problem/factor.h"

#include "base/integer.h"

static const int64_t primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31};

bool factor_is_smooth(int64_t n)
{
    for (unsigned p = 0; p < COUNT_OF(primes); p++)
        while (n % primes[p] == 0)
            n /= primes[p];
    return n == 1;
}

int64_t factor_largest_prime(int64_t n)
{
    for (int64_t divisor = 2; divisor <= UINT16_MAX && divisor * divisor <= n; divisor++)
        while (n % divisor == 0 && n > divisor)
            n /= divisor;
    return n;
}

/* The largest divisor up to sqrt(n) that extends `divisor` with primes from the p-th on. */
static int64_t extend_divisor(int64_t n, int64_t divisor, unsigned p)
{
    int64_t best = divisor;
    for (; p < COUNT_OF(primes); p++) {
        const int64_t next = divisor * primes[p];
        if (n % next == 0 && next <= n / next) best = max64(best, extend_divisor(n, next, p));
    }
    return best;
}

int64_t factor_near_root(int64_t n, int ranks)
{
    const int64_t square = (int64_t)ranks * ranks;
    return n % square == 0 ? ranks * extend_divisor(n / square, 1, 0) : extend_divisor(n, 1, 0);
}

/* A small factor times a power of two: at most 6% too long, and its rows stay aligned. */
int64_t factor_fast_length(int64_t n, int ranks)
{
    enum { FACTOR_BITS = 8, FAST_PRIME = 7, FAIR_PRIME = 13 };
    const int64_t square = (int64_t)ranks * ranks;
    int64_t unit =
        factor_largest_prime(ranks) <= FAIR_PRIME && square <= n >> FACTOR_BITS ? square : 1;
    unit <<= max64(0, bit_length(n / unit) - FACTOR_BITS);
    int64_t factor = ceil_div(n, unit);
    while (factor_largest_prime(factor) > FAST_PRIME)
        factor++;
    return factor * unit;
}
