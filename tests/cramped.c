#include "cramped.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void cramp(int64_t bytes)
{
    static int64_t present;
    char usual[256], tuning[512];
    if (bytes == present) return;
    present = bytes;
    snprintf(usual, sizeof usual, "%s", getenv("WEFFT_TUNING") ? getenv("WEFFT_TUNING") : "");
    snprintf(tuning, sizeof tuning, "%s%srun_bytes=64,room_bytes=%" PRId64, usual,
             *usual ? "," : "", bytes);
    if (bytes) setenv("WEFFT_TUNING", tuning, 1);
    wefft_context_destroy(context);
    REQUIRE_OK(wefft_context_create(MPI_COMM_WORLD, NULL, &context));
    setenv("WEFFT_TUNING", usual, 1);
}

static const struct way {
    int64_t rows, columns, tuple;
    const char *step;
} ways[WAYS] = {
    {70, 70, 1, "mirror 70"},            /* with edge tiles */
    {21, 21, 3, "mirror 21"},            /* with deep tiles */
    {37, 259, 1, "mirror 37"},           /* squares side by side */
    {407, 37, 1, "mirror 37"},           /* stacked */
    {60, 100, 1, "mirror 20"},           /* a common divisor */
    {11, 23, 17, "swap lines"},          /* elements that are lines themselves */
    {13, 17, 1, "transpose in scratch"}, /* small enough */
    {131, 67, 1, "spread lines"},        /* tall, with a tail */
    {67, 131, 1, "pack lines"},          /* wide, with a tail */
    {6000, 3, 1, "transpose panels"},    /* skinny, with no tail */
    {2, 8192, 1, "transpose panels"},    /* likewise, and wide */
    {101, 31, 3, "spread lines"},        /* of tuples */
};

wefft_problem way_problem(int way)
{
    return (wefft_problem){.kind = WEFFT_TRANSPOSE,
                           .ndim = 2,
                           .n = {ways[way].rows, ways[way].columns * ranks},
                           .tuple = ways[way].tuple,
                           .in_place = true,
                           .low_memory = true};
}

void require_way(int way, const wefft_problem *problem)
{
    wefft_plan *plan = NULL;
    bool found = ranks > 1; /* an exchange may choose another order of the axes */
    REQUIRE_OK(wefft_plan_create(context, problem, &plan));
    for (size_t i = 0; i < wefft_plan_step_count(plan, WEFFT_FORWARD); i++)
        found = found || strstr(wefft_plan_step_name(plan, WEFFT_FORWARD, i), ways[way].step);
    wefft_plan_destroy(plan);
    require(found, "way %d has no step \"%s\"", way, ways[way].step);
}
