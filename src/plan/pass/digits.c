#include "plan/pass/digits.h"

#include <math.h>

#include "base/integer.h"
#include "problem/factor.h"
#include "tuning/radices.h"

#define JOINT_GAIN 0.6 /* the fraction of a gain that is left with such long lines */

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

/* What it saves if two digits with this product meet in the cache. Unless they are the whole of a
 * contiguous axis, a block of theirs is a run wide. */
static double gain_of(const struct kernel_config *config, int64_t product, bool along)
{
    const int64_t cell = format_bytes(FORMAT_COMPLEX, config->precision);
    return tile_pair_gain(config, saturating_mul(product, along ? cell : config->tuning.run_bytes));
}

static struct digits with_gains(const struct kernel_config *config, struct digits digits,
                                bool along)
{
    for (int i = digits.count - 2; i >= 0; i -= 2)
        digits.cost -=
            gain_of(config, digits.length[i] * digits.length[i + 1], along && digits.count == 2);
    return digits;
}

static struct digits joined(struct digits first, struct digits second)
{
    for (int i = 0; i < second.count && first.count < MAX_LOOPS; i++)
        first.length[first.count++] = second.length[i];
    first.cost += second.cost;
    return first;
}

static struct digits alone(const struct kernel_config *config, int64_t length, bool along)
{
    return (struct digits){1, {length}, tile_cost(config, length, along)};
}

/* Three digits, of which the first is so long that the others can meet in the cache. */
static struct digits uneven(const struct kernel_config *config, int64_t n)
{
    struct digits best = {.cost = INFINITY};
    int64_t length = max64(2, (int64_t)cbrt((double)n));
    for (int tried = 0; length <= LONGEST_DIGIT && tried < 2 * CANDIDATES; length++) {
        if (n % length != 0 || gain_of(config, n / length, false) == 0) continue;
        tried++;
        const struct digits rest = with_gains(config, search(config, n / length, 2, length), false);
        const struct digits digits = joined(alone(config, length, false), rest);
        if (digits.cost < best.cost) best = digits;
    }
    return best;
}

/* Four digits as two pairs, whose blocks are about equally large. The second digit of each must be
 * whole runs, or the blocks would be ragged. */
static struct digits two_pairs(const struct kernel_config *config, int64_t n)
{
    struct digits best = {.cost = INFINITY};
    const int64_t root = (int64_t)sqrt((double)n), run = config_run_length(config);
    for (int64_t part = root, tried = 0; part > root / 2 && tried < CANDIDATES; part--) {
        if (n % part != 0) continue;
        tried++;
        const struct digits digits = joined(search(config, n / part, 2, LONGEST_DIGIT),
                                            search(config, part, 2, LONGEST_DIGIT));
        if (isinf(digits.cost) || digits.length[1] % run != 0 || digits.length[3] % run != 0)
            continue;
        const struct digits paired = with_gains(config, digits, false);
        if (paired.cost < best.cost) best = paired;
    }
    return best;
}

/* A prime that has no butterfly is a digit of its own, and comes last, where its odd count leaves
 * the runs of the others aligned. */
struct digits digits_choose(const struct kernel_config *config, int64_t n, bool along)
{
    const int64_t prime = radices_suffice(n) ? n : factor_largest_prime(n);
    if (prime < n)
        return joined(digits_choose(config, n / prime, false), alone(config, prime, false));
    struct digits best = alone(config, n, along);
    const double most_gain = tile_pair_gain(config, 0);
    for (int count = 2; count * (1 - most_gain / 2) < best.cost && count <= MAX_LOOPS; count++) {
        struct digits digits = with_gains(config, search(config, n, count, LONGEST_DIGIT), along);
        if (digits.cost < best.cost) best = digits;
        if (count < 3 || count > 4 || most_gain == 0) continue;
        digits = count == 3 ? uneven(config, n) : two_pairs(config, n);
        if (digits.cost < best.cost) best = digits;
    }
    return best;
}

/* In place, one pass can exchange two digits of equal length, or move long runs in any way. */
static double reversal_cost(const struct digits *digits, bool along)
{
    const int64_t first = digits->length[0], last = digits->length[digits->count - 1];
    if (digits->count == 1) return 0;
    return !along || (first == last && digits->count <= 3) ? 1 : 2;
}

/* Digits whose first and last are `end`, with the best of those for the rest between them. */
static struct digits between_ends(const struct kernel_config *config, int64_t n, int64_t end)
{
    enum { MOST_INNER = 2 };
    const struct digits first = alone(config, end, false), last = alone(config, end, true);
    struct digits best = {.cost = INFINITY};
    for (int count = 0; count <= MOST_INNER && isfinite(first.cost); count++) {
        const struct digits inner = search(config, n / end / end, count, LONGEST_DIGIT);
        if (isinf(inner.cost) || (count > 0 && n == end * end)) continue;
        struct digits digits = with_gains(config, joined(joined(first, inner), last), true);
        digits.cost += reversal_cost(&digits, true);
        if (digits.cost < best.cost) best = digits;
    }
    return best;
}

struct digits digits_choose_in_place(const struct kernel_config *config, int64_t n, bool along)
{
    const int64_t run = config_run_length(config);
    const struct digits whole = alone(config, n, along);
    struct digits best = digits_choose(config, n, along);
    if (isinf(best.cost)) return best;
    best.cost += reversal_cost(&best, along);
    if (whole.cost < best.cost) best = whole;
    int tried = 0;
    for (int64_t end = LONGEST_DIGIT;
         along && best.count > 1 && end >= max64(2, run) && tried < 2 * CANDIDATES; end--) {
        if (n % (end * end) != 0) continue;
        const struct digits digits = between_ends(config, n, end);
        if (digits.cost < best.cost) best = digits;
        tried++;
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
            if (first + 1 - tile_pair_gain(config, 0) + last >= joint[0].cost + joint[1].cost)
                continue;
            const double middle =
                tile_joint_cost(config, a, b) -
                JOINT_GAIN * fmax(gain_of(config, n0 * b, true), gain_of(config, a * n1, false));
            if (first + middle + last >= joint[0].cost + joint[1].cost) continue;
            joint[0] = (struct digits){2, {n0 / a, a}, first + middle / 2};
            joint[1] = (struct digits){2, {b, n1 / b}, middle / 2 + last};
        }
    }
}
