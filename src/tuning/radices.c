#include "tuning/radices.h"

#include "base/integer.h"
#include "kernels/abi/radices.h"

#define ROW(radix, on_cpu, method, a, b, points) {radix, (on_cpu) != 0, (a) != 0},
static const struct {
    int64_t radix;
    bool on_cpu, is_product;
} all[] = {RADICES(ROW)};
_Static_assert(COUNT_OF(all) <= MOST_RADICES, "a list holds every radix");

struct radices radices_of(const struct tuning *tuning)
{
    struct radices radices = {{0}};
    int64_t *next = radices.at;
    for (size_t i = COUNT_OF(all); i-- > 0;)
        if ((all[i].radix <= tuning->max_radix || !all[i].is_product) &&
            (all[i].on_cpu || !tuning->vectors))
            *next++ = all[i].radix;
    return radices;
}

bool radices_suffice(int64_t n)
{
    for (size_t i = 0; i < COUNT_OF(all); i++)
        while (n % all[i].radix == 0)
            n /= all[i].radix;
    return n == 1;
}

int64_t radices_largest_prime(int64_t n)
{
    for (size_t i = COUNT_OF(all); i-- > 0;)
        if (!all[i].is_product && all[i].radix % 2 != 0 && n % all[i].radix == 0)
            return all[i].radix;
    return 2;
}
