#include <stdlib.h>
#include <string.h>

#include "arrays.h"
#include "tool.h"

static const struct {
    const char *name;
    enum command command;
    int (*run)(wefft_context *context, const struct request *request); /* NULL: needs no MPI job */
} commands[] = {
    {"info", COMMAND_INFO, info_run},
    {"plan", COMMAND_PLAN, NULL},
    {"bench", COMMAND_BENCH, bench_run},
    {"tune", COMMAND_TUNE, tune_run},
    {"selftest", COMMAND_SELFTEST, selftest_run},
};

enum { COMMANDS = sizeof commands / sizeof *commands };

static void print_help(FILE *stream)
{
    fputs("Usage: mpirun -np P wefft info [--runtime NAME]\n"
          "       mpirun -np P wefft selftest [--runtime NAME]\n"
          "       mpirun -np P wefft bench SIZE [OPTION...]\n"
          "       mpirun -np P wefft tune SIZE [OPTION...]\n"
          "       wefft plan SIZE [OPTION...]\n"
          "       wefft --help | --version\n\n"
          "  info      shows each rank's device and routes\n"
          "  selftest  checks and measures every route in use; a first job for a new cluster\n"
          "  bench     times a transform or an operator on random data, and checks the result\n"
          "  tune      measures several tunings, and adds the fastest to a wisdom file\n"
          "  plan      shows the boxes, steps, memory and predicted time; needs no device\n\n"
          "SIZE gives the lengths, slowest axis first: 4096, 2^24, 3*2^20, 10^8, 8192x8192.\n"
          "A power is one length, so a cube is 512x512x512, and not 512^3.\n",
          stream);
    options_print(stream);
}

/* An MPI's own launcher comes before the batch systems, under which it may run. */
static int launched_rank(void)
{
    static const char *const variables[] = {
        "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
        "PALS_RANKID",          "FLUX_TASK_RANK",      "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *value = getenv(variables[i]);
        if (value && *value) return (int)strtol(value, NULL, 10);
    }
    return 0;
}

int world_rank(void)
{
    int rank = 0, started = 0;
    MPI_Initialized(&started);
    if (!started) return launched_rank();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int world_size(void)
{
    int size = 1;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

int complain(const char *message)
{
    if (world_rank() == 0) fprintf(stderr, "wefft: %s\n", message);
    return EXIT_FAILURE;
}

bool succeeded(wefft_status status)
{
    if (status != WEFFT_OK) complain(wefft_error_message());
    return status == WEFFT_OK;
}

wefft_status request_plan(wefft_context *context, const struct request *request,
                          const wefft_problem *problem, wefft_plan **plan)
{
    return request->pointwise.function
               ? wefft_operator_create(context, problem, &request->pointwise, plan)
               : wefft_plan_create(context, problem, plan);
}

bool all_require(bool holds, const char *message)
{
    int all = holds;
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    if (!all) complain(message);
    return all;
}

static int run_job(int (*run)(wefft_context *, const struct request *),
                   const struct request *request)
{
    wefft_context *context = NULL;
    if (run == selftest_run) setenv("WEFFT_VERIFY", "1", 0);
    const int result = arrays_open_context(request->runtime, &context) == WEFFT_OK
                           ? run(context, request)
                           : complain(wefft_error_message());
    wefft_context_destroy(context);
    return result;
}

static int run_command(size_t which, int count, char **words)
{
    struct request request = {.command = commands[which].command};
    if (!options_read(count, words, &request)) {
        complain(request.complaint);
        return EXIT_USAGE;
    }
    if (*request.remark) complain(request.remark);
    if (commands[which].run) return run_job(commands[which].run, &request);
    const wefft_status status =
        request.pointwise.function
            ? wefft_operator_describe(&request.problem, &request.pointwise, &request.machine,
                                      stdout)
            : wefft_problem_describe(&request.problem, &request.machine, stdout);
    return succeeded(status) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool has_word(int argc, char **argv, const char *word)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], word) == 0) return true;
    return false;
}

static bool asks_for_help(int argc, char **argv)
{
    return has_word(argc, argv, "--help") || has_word(argc, argv, "-h") ||
           has_word(argc, argv, "--version");
}

static int dispatch(int argc, char **argv)
{
    size_t which = 0;
    while (which < COMMANDS && (argc < 2 || strcmp(argv[1], commands[which].name) != 0))
        which++;
    const bool job = which < COMMANDS && commands[which].run && !asks_for_help(argc, argv);

    /* Under a launcher, one rank does what needs no job. If another failed first, the launcher
     * might end that one before it has said why. */
    if (!job && world_rank() != 0) return EXIT_SUCCESS;
    if (has_word(argc, argv, "--version")) return printf("wefft %s\n", wefft_version()) < 0;
    if (asks_for_help(argc, argv)) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (which < COMMANDS) {
        if (job) MPI_Init(NULL, NULL);
        const int result = run_command(which, argc - 1, argv + 1);
        if (job) MPI_Finalize();
        return result;
    }
    if (argc > 1)
        fprintf(stderr, "wefft: \"%s\" is not a command; try wefft --help\n", argv[1]);
    else
        print_help(stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    const int result = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout)) return result;
    perror("wefft: writing the output");
    return EXIT_FAILURE;
}
