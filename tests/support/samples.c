#include "samples.h"

#include "harness.h"

static const char callbacks[] =
    "wefft_complex load(const wefft_access *at) { return wefft_load(at); }\n"
    "void store(const wefft_access *at, wefft_complex z) { wefft_store(at, z); }\n";

/* The first two lengths are multiplied by the number of ranks; in 1D, by its square. */
static const wefft_problem samples[] = {
    {.ndim = 2, .n = {6, 10}},
    {.ndim = 1, .n = {180}, .in_place = true, .forward_scale = 0.5},
    {.ndim = 1, .n = {77}, .order = WEFFT_CYCLIC, .precision = WEFFT_F32, .batch = 2},
    {.ndim = 3, .n = {4, 2, 13}, .order = WEFFT_TRANSPOSED, .single_wire = true},
    {.ndim = 2, .n = {37, 19}, .kind = WEFFT_TRANSPOSE, .twiddle = true},
    {.ndim = 1, .n = {37}, .input_format = WEFFT_PLANAR},
    {.ndim = 2, .n = {3, 4}, .kind = WEFFT_R2C, .order = WEFFT_TRANSPOSED, .tuple = 2},
    {.ndim = 1, .n = {30}, .kind = WEFFT_R2C},
    {.ndim = 2, .n = {3, 5}, .kind = WEFFT_R2R, .r2r = {WEFFT_DCT2, WEFFT_DST1}},
    {.ndim = 2,
     .n = {4, 4},
     .callback_source = callbacks,
     .forward_load = "load",
     .forward_store = "store"},
    {.ndim = 3,
     .n = {4, 5, 80},
     .kind = WEFFT_R2C,
     .order = WEFFT_TRANSPOSED,
     .axis = {WEFFT_AXIS_R2R},
     .r2r = {WEFFT_DCT2},
     .modes = {3, 4, 52},
     .points = {0, 3, 40}},
};

int sample_count(void)
{
    return COUNT(samples);
}

wefft_problem sample(int number)
{
    wefft_problem problem = samples[number];
    problem.n[0] *= ranks;
    problem.n[problem.ndim > 1] *= ranks;
    return problem;
}
