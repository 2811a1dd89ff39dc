#include "harness.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "features_seen.h"
#include "leaks.h"

int rank, ranks;
wefft_context *context;
__attribute__((weak)) int thread_level = MPI_THREAD_SINGLE;

static int64_t requirements, questions, samples; /* in the present test */

void require(bool holds, const char *format, ...)
{
    requirements++;
    int first = holds ? ranks : rank;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == ranks) return;

    char message[2000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    MPI_Bcast(message, sizeof message, MPI_CHAR, first, MPI_COMM_WORLD);
    /* Check reports only at the end, which a job that is out of time never reaches. */
    if (rank == 0) fprintf(stderr, "failed on rank %d: %s\n", first, message);
    ck_abort_msg("on rank %d of %d: %s", first, ranks, message);
}

void require_ok(wefft_status status, const char *call)
{
    require(status == WEFFT_OK, "%s: %s", call, wefft_error_message());
}

void require_failure(wefft_status status, wefft_status wanted, const char *words, const char *call)
{
    require(status == wanted && strstr(wefft_error_message(), words),
            "%s gave %d, \"%s\", instead of %d, \"%s\"", call, status, wefft_error_message(),
            wanted, words);
}

void require_culprit_named(void)
{
    char words[32];
    snprintf(words, sizeof words, "rank %d: ", ranks - 1);
    require(ranks == 1 || strstr(wefft_error_message(), words) == wefft_error_message(), "%s",
            wefft_error_message());
}

bool sampled_either(const wefft_problem *problem, const wefft_pointwise *pointwise)
{
    const int64_t one_in = setting("TEST_ONE_IN", 1);
    const uint64_t lot =
        scramble(scramble((uint64_t)setting("TEST_SEED", 1)) + (uint64_t)questions);
    questions++;
    const bool taken = one_in == 1 || features_are_new(problem, pointwise) || samples == 0 ||
                       lot % (uint64_t)one_in == 0;
    if (taken && one_in > 1) features_note(problem, pointwise);
    samples += taken;
    return taken;
}

bool sampled(const wefft_problem *problem)
{
    return sampled_either(problem, NULL);
}

static void begin_test(void)
{
    requirements = questions = samples = 0;
}

static void end_test(void)
{
    ck_assert_msg(requirements > 0, "the test has checked nothing");
}

static void add_counted_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, begin_test, end_test);
    add_tests(tests);
}

void add_tuning(const char *settings)
{
    static char usual[256];
    static bool added;
    char tuning[512];
    const char *given = getenv("WEFFT_TUNING");
    if (!added) snprintf(usual, sizeof usual, "%s", given ? given : "");
    added = *settings != '\0';
    snprintf(tuning, sizeof tuning, "%s%s%s", usual, *usual && *settings ? "," : "", settings);
    setenv("WEFFT_TUNING", tuning, 1);
}

void retune(const char *settings)
{
    static char present[256];
    if (strcmp(settings, present) == 0) return;
    snprintf(present, sizeof present, "%s", settings);
    add_tuning(settings);
    wefft_context_destroy(context);
    const wefft_status status = open_context(MPI_COMM_WORLD, NULL, &context);
    add_tuning("");
    if (status != WEFFT_OK) require_ok(status, settings);
}

void *allocate(size_t bytes)
{
    void *memory = calloc(bytes + 1, 1);
    insist(memory != NULL, "calloc");
    return memory;
}

int main(int argc, char **argv)
{
    int provided = 0;
    LEAKS(disable);
    MPI_Init_thread(&argc, &argv, thread_level, &provided);
    LEAKS(enable);
    if (provided < thread_level) {
        puts("skipped: this MPI does not allow several threads");
        MPI_Finalize();
        return 77;
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    start_runtime(rank);
    const wefft_status status = open_context(MPI_COMM_WORLD, NULL, &context);
    insist(status == WEFFT_OK, wefft_error_message());
    if (rank == 0)
        printf("%d ranks on %s%s\n", ranks, wefft_context_device_name(context),
               on_cuda ? ", under CUDA" : "");

    const int result = run_tests(argv[0], add_counted_tests, rank == 0);
    wefft_context_destroy(context);
    MPI_Finalize();
    return result;
}

/* With TEST_SLOW_RANK, the culprit now and then dozes off in the middle of an exchange. */
static void doze(void)
{
    static _Thread_local uint64_t calls;
    if (is_culprit() && scramble(++calls) % 16 == 0 && setting("TEST_SLOW_RANK", 0)) usleep(1000);
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    doze();
    return PMPI_Test(request, flag, status);
}

int MPI_Barrier(MPI_Comm comm)
{
    const int code = PMPI_Barrier(comm);
    doze();
    return code;
}
