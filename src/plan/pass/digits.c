#include "plan/pass/digits.h"

#include <math.h>

#include "base/integer.h"
#include "tuning/radices.h"

enum { LONGEST_DIGIT = 4096, CANDIDATES = 3 };

/* The cheapest `count` digits of n, none above `most`. Even digits are best, so only the first few
 * divisors from the count-th root on are tried. The first digit is the longest, so it is no shorter
 * than any prime factor. */
static struct digits search(const struct kernel_config *config, int64_t n, int count, int64_t most)
{
    struct digits best = {.cost = count == 0 && n == 1 ? 0 : INFINITY};
    if (count == 0) return best;
    int64_t length = max64(radices_largest_prime(n), (int64_t)(pow((double)n, 1.0 / count) + 0.5));
    for (int tried = 0; length <= min64(n, most) && tried < CANDIDATES; length++) {
        if (n % length != 0) continue;
        tried++;
        const double cost = tile_cost(config, length, false);
        if (isinf(cost)) continue;
        struct digits digits = search(config, n / length, count - 1, length);
        digits.cost += cost;
        if (digits.cost >= best.cost) continue;
        for (int i = digits.count++; i > 0; i--)
            digits.length[i] = digits.length[i - 1];
        digits.length[0] = length;
        best = digits;
    }
    return best;
}

struct digits digits_choose(const struct kernel_config *config, int64_t n, bool along)
{
    struct digits best = {.count = 1, .length = {n}, .cost = tile_cost(config, n, along)};
    for (int count = 2; count < best.cost && count <= MAX_LOOPS; count++) {
        const struct digits digits = search(config, n, count, LONGEST_DIGIT);
        if (digits.cost < best.cost) best = digits;
    }
    return best;
}

void digits_choose_joint(const struct kernel_config *config, int64_t n0, int64_t n1,
                         struct digits joint[2])
{
    enum { LONGEST = 1024 };
    joint[0] = joint[1] = (struct digits){.cost = INFINITY};
    for (int64_t a = max64(2, ceil_div(n0, LONGEST)); a < min64(n0, LONGEST); a++) {
        const double first = n0 % a == 0 ? tile_cost(config, n0 / a, false) : INFINITY;
        for (int64_t b = max64(2, ceil_div(n1, LONGEST));
             isfinite(first) && b < n1 && a * b <= LONGEST; b++) {
            if (n1 % b != 0) continue;
            const double last = tile_cost(config, n1 / b, false);
            if (first + 1 + last >= joint[0].cost + joint[1].cost) continue;
            const double middle = tile_joint_cost(config, a, b);
            if (first + middle + last >= joint[0].cost + joint[1].cost) continue;
            joint[0] = (struct digits){2, {n0 / a, a}, first + middle / 2};
            joint[1] = (struct digits){2, {b, n1 / b}, middle / 2 + last};
        }
    }
}
