/* Every feature of the GPU's kernels, in as few builds as a greedy choice from random problems
 * allows. With TEST_KERNEL_FOLDER, the kernels are written there instead of run. */
#include <stdlib.h>

#include "features_seen.h"
#include "operators.h"

/* What chance would seldom find: many stages, a plane, large butterflies, roots in levels, a large
 * prime factor, partners far off, a long DCT-IV, a single point, squares with a vast scale. */
static const wefft_problem rare[] = {
    {.ndim = 2, .n = {2, 9375}, .precision = WEFFT_F32, .order = WEFFT_TRANSPOSED},
    {.ndim = 2, .n = {2, 1024}, .precision = WEFFT_F32, .order = WEFFT_TRANSPOSED},
    {.ndim = 2, .n = {2, 32L * 31}, .precision = WEFFT_F32, .order = WEFFT_TRANSPOSED},
    {.ndim = 2, .n = {2, 625}, .order = WEFFT_TRANSPOSED},
    {.ndim = 2, .n = {17L * 19, 23L * 29}},
    {.ndim = 2, .n = {2, 62}, .kind = WEFFT_R2C, .order = WEFFT_TRANSPOSED},
    {.ndim = 3, .n = {1, 128, 2048}, .grid = {0, 1}, .in_place = true},
    {.ndim = 2, .n = {2, 9000}, .kind = WEFFT_R2R, .r2r = {WEFFT_DHT, WEFFT_DCT4}},
    {.ndim = 3, .n = {1, 1, 37L * 16}},
    {.ndim = 3, .n = {2, 1, 2048}, .kind = WEFFT_R2C},
    {.ndim = 3, .n = {1, 1, 2048}, .kind = WEFFT_R2R, .r2r = {[2] = WEFFT_DCT4}, .grid = {0, 1}},
    {.ndim = 1, .n = {1}},
    {.ndim = 2,
     .n = {9, 14},
     .kind = WEFFT_TRANSPOSE,
     .tuple = 3,
     .input_format = WEFFT_BYTES,
     .output_format = WEFFT_BYTES},
    {.ndim = 2,
     .n = {64, 64},
     .kind = WEFFT_TRANSPOSE,
     .precision = WEFFT_F32,
     .in_place = true,
     .low_memory = true,
     .forward_scale = 1e-45,
     .backward_scale = 1e45},
};

/* And of operators: rows that are padded, and a line that is cut into a matrix. */
static const wefft_problem rare_operators[] = {
    {.ndim = 3, .n = {4, 4, 252}, .kind = WEFFT_R2C, .order = WEFFT_TRANSPOSED, .grid = {0, 1}},
    {.ndim = 1, .n = {64}, .order = WEFFT_TRANSPOSED},
};

enum { POOL = 500, OPERATORS = 100 }; /* those come last */

static void draw_into_pool(int i, struct drawn *drawn)
{
    const int place = i - (POOL - OPERATORS);
    *drawn = (struct drawn){0};
    if (i < COUNT(rare)) {
        drawn->problem = rare[i];
    } else if (i == COUNT(rare)) { /* and squares with callbacks */
        drawn->problem = (wefft_problem){.ndim = 2,
                                         .n = {64, 64},
                                         .kind = WEFFT_TRANSPOSE,
                                         .in_place = true,
                                         .low_memory = true};
        add_scaling_callbacks(&drawn->problem);
    } else if (place < 0) {
        draw_any_problem(20000, i % 4 == 3, drawn);
    } else if (place < COUNT(rare_operators)) {
        drawn->problem = rare_operators[place];
        add_test_function(&drawn->problem, &drawn->pointwise, false);
    } else {
        draw_any_operator(2000, drawn);
    }
}

static const wefft_pointwise *pointwise_of(const struct drawn *drawn)
{
    return drawn->pointwise.source ? &drawn->pointwise : NULL;
}

/* The device's own limits, then small ones, and then what those would never choose. Pairs would
 * take the place of a small plane. */
static const char *const tunings[] = {
    "gpu",
    "gpu,local_bytes=16384,max_items=64,room_bytes=16384,lag_bytes=4096",
    "gpu,max_radix=13,fuses=0,wide=1",
    "gpu,local_bytes=8192,max_items=32,pair_bytes=0",
};

/* The problem with the most new features for each kernel that it takes; -1 if none has any. */
static int choose(const struct features *features)
{
    int best = -1;
    double most = 0;
    for (int i = 0; i < POOL; i++) {
        const double gain = features_new(&features[i]) / ((double)features[i].kernels + 0.5);
        if (gain > most) best = i;
        if (gain > most) most = gain;
    }
    return best;
}

/* Returns the number of kernels. */
static int64_t cover(const char *tuning, const char *folder)
{
    static struct drawn pool[POOL];
    static struct features features[POOL];
    int64_t kernels = 0;
    retune(tuning);
    if (folder && getenv("TEST_KERNELS_FOR_CUDA")) features_allow_pairs();
    for (int i = 0; i < POOL; i++) {
        draw_into_pool(i, &pool[i]);
        features[i] = features_of(&pool[i].problem, pointwise_of(&pool[i]));
    }
    for (int best = 0; (best = choose(features)) >= 0;) {
        if (folder)
            features_write_kernels(&pool[best].problem, pointwise_of(&pool[best]), folder);
        else if (pointwise_of(&pool[best]))
            verify_operator(&pool[best].problem, &pool[best].pointwise);
        else
            verify(&pool[best].problem);
        features_add(&features[best]);
        kernels += features[best].kernels;
    }
    return kernels;
}

/* What the first pools lack by chance comes from further ones, which cost builds only for that. */
START_TEST(each_field_takes_each_kind_of_value)
{
    enum { MOST_POOLS = 30 };
    int64_t kernels = 0;
    unsetenv("TEST_ONE_IN");
    for (int i = 0; i < COUNT(tunings) || (i < MOST_POOLS && *features_missing()); i++)
        kernels += cover(tunings[i % COUNT(tunings)], NULL);
    if (rank == 0) printf("%lld kernels\n", (long long)kernels);
    require(!*features_missing(), "no kernel had%s", features_missing());
}
END_TEST

/* Which kernel takes an unaligned array is not the plan's choice, so the cover does not see it. */
START_TEST(unaligned_arrays)
{
    const wefft_problem problem = {.kind = WEFFT_R2C, .ndim = 2, .n = {6, 20}, .in_place = true};
    retune("gpu");
    verify_in(&problem, AT_ODD_OFFSETS);
}
END_TEST

#define GFX90A "gpu,local_bytes=65536,pair_bytes=0,wavefront=64"

START_TEST(large_kernels_for_a_gfx90a)
{
    static const wefft_problem large[] = {
        {.ndim = 1, .n = {1 << 26}},
        {.ndim = 2, .n = {8192, 8192}},
        {.ndim = 3, .n = {512, 512, 512}},
        {.ndim = 3, .n = {1024, 1024, 1024}},
        {.ndim = 3, .n = {1024, 1024, 1024}, .precision = WEFFT_F32},
        {.ndim = 3, .n = {1024, 1024, 1024}, .kind = WEFFT_R2C},
        {.ndim = 3, .n = {2048, 2048, 2048}, .kind = WEFFT_R2C},
        {.ndim = 2, .n = {8192, 8192}, .kind = WEFFT_R2C},
    };
    for (int i = 0; i < COUNT(large); i++)
        features_write_kernels_on_paper(&large[i], GFX90A, getenv("TEST_LARGE_KERNEL_FOLDER"));
}
END_TEST

START_TEST(kernels_for_another_compiler)
{
    const char *folder = getenv("TEST_KERNEL_FOLDER");
    REQUIRE(cover("gpu,local_bytes=65536,max_items=256,wavefront=64", folder) > 0);
    REQUIRE(cover("gpu,local_bytes=16384,max_items=64,wide=1,lag_bytes=4096", folder) > 0);
}
END_TEST

void add_tests(TCase *tests)
{
    if (getenv("TEST_LARGE_KERNEL_FOLDER")) tcase_add_test(tests, large_kernels_for_a_gfx90a);
    if (getenv("TEST_KERNEL_FOLDER")) {
        tcase_add_test(tests, kernels_for_another_compiler);
        return;
    }
    tcase_add_test(tests, each_field_takes_each_kind_of_value);
    tcase_add_test(tests, unaligned_arrays);
}
