/* The calls that need no context. */
#include "api/sized.h"
#include "kernels/sources.h"
#include "plan/model/report.h"
#include "wefft.h"

const char *wefft_version(void)
{
    return PACKAGE_VERSION;
}

const char *wefft_error_message(void)
{
    return error_text();
}

const char *wefft_opencl_header(void)
{
    return source_wefft_cl;
}

static wefft_status describe(const wefft_problem *problem, size_t problem_size,
                             const wefft_pointwise *pointwise, const wefft_machine *machine,
                             size_t machine_size, FILE *stream)
{
    wefft_problem our_problem;
    wefft_machine our_machine;
    TRY(sized_read("problem", problem, problem_size, &our_problem, sizeof our_problem));
    TRY(sized_read("machine", machine, machine_size, &our_machine, sizeof our_machine));
    if (!stream) return FAIL(WEFFT_INVALID, "stream is NULL");
    return report_print(&our_problem, pointwise, our_machine, stream);
}

wefft_status wefft_problem_describe_sized(const wefft_problem *problem, size_t problem_size,
                                          const wefft_machine *machine, size_t machine_size,
                                          FILE *stream)
{
    return describe(problem, problem_size, NULL, machine, machine_size, stream);
}

wefft_status wefft_operator_describe_sized(const wefft_problem *problem, size_t problem_size,
                                           const wefft_pointwise *pointwise, size_t pointwise_size,
                                           const wefft_machine *machine, size_t machine_size,
                                           FILE *stream)
{
    wefft_pointwise ours;
    TRY(sized_read("pointwise", pointwise, pointwise_size, &ours, sizeof ours));
    return describe(problem, problem_size, &ours, machine, machine_size, stream);
}
