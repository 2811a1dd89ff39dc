/* Random cases, which show whether tuning for the listed ones carries over. Each takes a listed
 * case as its model, and keeps all of it but the sides. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cases.h"

/* SplitMix64, from 0 to 1. */
static double uniform(uint64_t *state)
{
    uint64_t x = *state += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return (double)((x ^ x >> 31) >> 11) * 0x1p-53;
}

static bool is_prime(int64_t n)
{
    for (int64_t divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0) return false;
    return true;
}

/* What is left without the factors up to 7. */
static int64_t rough_part(int64_t n)
{
    for (int64_t factor = 2; factor <= 7; factor++)
        while (n % factor == 0)
            n /= factor;
    return n;
}

/* The sorts of length are 7-smooth, that times one factor from 17 to 31, and prime. For a transpose
 * they are odd and even. cuFFT's operators need even sides. */
static bool is_like(int64_t n, int64_t model, unsigned features)
{
    const int64_t rough = rough_part(n), models = rough_part(model);
    if (features & (OPERATOR | TRANSPOSE) && n % 2 != model % 2) return false;
    if (features & TRANSPOSE) return true;
    if (models == 1) return rough == 1;
    return models <= 31 ? rough >= 17 && rough <= 31 : is_prime(n);
}

/* Each side lies within half an octave of the model's, and their product within a factor of 4/3.
 * In an operator or a transpose, a side that is a multiple of the shortest stays that multiple. */
static void draw_sides(const struct bench_case *like, uint64_t *state, int64_t *n)
{
    const wefft_problem *model = &like->problem;
    const unsigned features = case_features(like);
    /* A DCT of type 1 is as hard as the length that is one less. */
    const int64_t extra = model->r2r[0] == WEFFT_DCT1;
    int shortest = 0;
    for (int axis = 1; axis < model->ndim; axis++)
        if (model->n[axis] < model->n[shortest]) shortest = axis;
    double growth = 0;
    while (growth < 0.75 || growth > 1 / 0.75) {
        for (int axis = 0; axis < model->ndim; axis++) {
            const int64_t length = model->n[axis] - extra;
            do
                n[axis] = llround((double)length * exp2(uniform(state) - 0.5));
            while (!is_like(n[axis], length, features));
        }
        growth = 1;
        for (int axis = 0; axis < model->ndim; axis++) {
            if (features & (OPERATOR | TRANSPOSE) && model->n[axis] % model->n[shortest] == 0)
                n[axis] = model->n[axis] / model->n[shortest] * n[shortest];
            growth *= (double)n[axis] / (double)(model->n[axis] - extra);
            n[axis] += extra;
        }
    }
}

static bool has_sides(const char *word, const int64_t *n)
{
    struct bench_case read;
    return !case_read(word, &read) && memcmp(read.problem.n, n, sizeof read.problem.n) == 0;
}

static void spell(const int64_t *n, const char *model, char word[WORD_SIZE])
{
    size_t used = 0;
    for (int axis = 0; axis < WEFFT_MAX_DIMS && n[axis]; axis++)
        used +=
            (size_t)snprintf(word + used, WORD_SIZE - used, "%s%" PRId64, axis ? "x" : "", n[axis]);
    snprintf(word + used, WORD_SIZE - used, "%s", model + strcspn(model, ":"));
}

size_t group_draw(const struct group *group, uint64_t seed, size_t count, char words[][WORD_SIZE])
{
    uint64_t state = seed;
    size_t listed = 1, drawn = 0;
    for (const char *c = group->name; *c; c++)
        state = state * 131 + (uint64_t)*c;
    while (group->words[listed])
        listed++;

    /* The models take turns, so that a few cases already cover the group. */
    const size_t first = (size_t)(uniform(&state) * (double)listed);
    for (size_t attempt = 0; attempt < 10 * count && drawn < count; attempt++) {
        const char *word = group->words[(first + attempt) % listed];
        struct bench_case model;
        int64_t n[WEFFT_MAX_DIMS] = {0};
        bool known = false;
        case_read(word, &model);
        draw_sides(&model, &state, n);
        for (size_t i = 0; i < listed + drawn; i++)
            known |= has_sides(i < listed ? group->words[i] : words[i - listed], n);
        if (!known) spell(n, word, words[drawn++]);
    }
    return drawn;
}
