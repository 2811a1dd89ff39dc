#include "low_memory.h"

#include <inttypes.h>
#include <string.h>

void limit_scratch(int64_t bytes)
{
    char settings[64] = "";
    if (bytes) snprintf(settings, sizeof settings, "run_bytes=64,room_bytes=%" PRId64, bytes);
    retune(settings);
}

static const struct way {
    int64_t rows, columns, tuple;
    const char *step;
    bool before; /* on several ranks, it is the matrix before the exchange that is transposed */
} ways[WAYS] = {
    {70, 70, 1, "mirror 70", false},            /* with edge tiles */
    {21, 21, 3, "mirror 21", false},            /* with deep tiles */
    {37, 259, 1, "mirror 37", false},           /* squares side by side */
    {407, 37, 1, "mirror 37", true},            /* stacked */
    {60, 100, 1, "mirror 20", false},           /* a common divisor */
    {11, 23, 17, "swap lines", false},          /* elements that are lines themselves */
    {13, 17, 1, "transpose in scratch", false}, /* small enough */
    {131, 67, 1, "spread lines", false},        /* tall, with a tail */
    {67, 131, 1, "pack lines", false},          /* wide, with a tail */
    {6000, 3, 1, "transpose panels", true},     /* skinny, with no tail */
    {2, 8192, 1, "transpose panels", false},    /* likewise, and wide */
    {101, 31, 3, "spread lines", false},        /* of tuples */
};

wefft_problem way_problem(int way)
{
    const int64_t rows = ways[way].rows, columns = ways[way].columns;
    const bool before = ways[way].before;
    return (wefft_problem){.kind = WEFFT_TRANSPOSE,
                           .ndim = 2,
                           .n = {before ? rows * ranks : rows, before ? columns : columns * ranks},
                           .tuple = ways[way].tuple,
                           .in_place = true,
                           .low_memory = true};
}

void require_step(const wefft_plan *plan, const char *words)
{
    bool found = false;
    for (size_t i = 0; i < wefft_plan_step_count(plan, WEFFT_FORWARD); i++)
        found = found || strstr(wefft_plan_step_name(plan, WEFFT_FORWARD, i), words);
    require(found, "the plan has no step \"%s\"", words);
}

void require_way(int way, const wefft_problem *problem)
{
    wefft_plan *plan = NULL;
    REQUIRE_OK(wefft_plan_create(context, problem, &plan));
    require_step(plan, ways[way].step);
    wefft_plan_destroy(plan);
}
