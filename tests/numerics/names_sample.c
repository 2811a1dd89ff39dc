/* For names_test.sh: writes a kernel of each sort, with callbacks, to TEST_KERNEL_FOLDER. */
#include <stdlib.h>

#include "features_seen.h"
#include "trial.h"

START_TEST(each_sort_of_kernel)
{
    const char *folder = getenv("TEST_KERNEL_FOLDER");
    wefft_problem transform = {.ndim = 1, .n = {64}, .precision = (wefft_precision)_i};
    wefft_problem square = {.kind = WEFFT_TRANSPOSE, .ndim = 2, .n = {64, 64}, .low_memory = true};
    const wefft_pointwise function = {
        .source =
            "void load(const wefft_access *at, const wefft_complex *in, wefft_complex *out) {}",
        .function = "load",
        .sums = 1};
    REQUIRE(folder != NULL);
    add_scaling_callbacks(&transform);
    add_scaling_callbacks(&square);
    retune(_i ? "cpu" : "gpu");
    features_write_kernels(&transform, NULL, folder);
    features_write_kernels(&square, NULL, folder);
    features_write_kernels(&(wefft_problem){.ndim = 1, .n = {64}, .precision = transform.precision},
                           &function, folder);
    if (_i) return;
    wefft_problem paired = {.ndim = 3, .n = {16, 10, 80}, .kind = WEFFT_R2C};
    add_scaling_callbacks(&paired);
    retune("gpu,lag_bytes=4096");
    features_allow_pairs();
    REQUIRE(features_have_a_pair(&paired, NULL));
    features_write_kernels(&paired, NULL, folder);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_sort_of_kernel, 0, 2);
}
