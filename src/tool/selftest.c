/* wefft selftest: check a sample of problems, and measure each way that data travels. */
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rates.h"
#include "results.h"

enum { MOST_WAYS = 12, LINE_ROOM = 160 };

/* A way, within a node or between two, and the first pair of ranks that takes it. */
struct way {
    struct way_text name;
    int pair[2];
    bool far;
    double rate, latency;
};

struct selftest {
    wefft_context *context;
    int *node_of; /* for each rank, the lowest of its node */
    int checks, failures;
    char first_failure[LINE_ROOM];
    struct way ways[MOST_WAYS];
    int way_count;
    wefft_machine machine;
};

/* Says what is about to run, so that a job that hangs or crashes shows where. */
__attribute__((format(printf, 2, 3))) static void begin(struct selftest *test, const char *format,
                                                        ...)
{
    char line[LINE_ROOM];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (test->failures == 0) memcpy(test->first_failure, line, sizeof line);
    if (world_rank() == 0) printf("%s\n", line);
    fflush(stdout);
}

static void end(struct selftest *test, bool correct)
{
    test->checks++;
    test->failures += !correct;
    if (world_rank() == 0 && !correct) puts("  FAILED");
}

/* ---- Problems on all ranks, and so on all routes at once ---- */

/* Each is a size, in which S stands for a length that gives every rank a share, and options. */
static const char *const samples[] = {
    "SxS --order transposed",
    "Sx3*S --in-place --precision single",
    "S*S",
    "5*S*S --kind r2c",
    "Sx20x36 --kind r2c --order transposed --modes 0x13x24 --reachable",
    "SxSx6 --batch 2 --single-wire",
    "Sx101 --kind r2r --r2r dct2,dst1",
    "Sx2*S --kind transpose --low-memory",
};

static void check_sample(struct selftest *test, const char *sample)
{
    enum { MOST_WORDS = 12 };
    char line[LINE_ROOM] = "bench ", *words[MOST_WORDS], *rest = NULL;
    int count = 0, side = 256;
    while (side < world_size())
        side *= 2;
    for (const char *c = sample; *c; c++) {
        const size_t used = strlen(line);
        snprintf(line + used, sizeof line - used, *c == 'S' ? "%d" : "%c", *c == 'S' ? side : *c);
    }
    begin(test, "%s", line);
    for (char *word = strtok_r(line, " ", &rest); word && count < MOST_WORDS;
         word = strtok_r(NULL, " ", &rest))
        words[count++] = word;
    struct request request = {.command = COMMAND_BENCH, .repeats = 1};
    struct results results;
    end(test, options_read(count, words, &request) &&
                  bench_quietly(test->context, &request, &results) && results.correct);
}

/* ---- Each way by itself ---- */

/* Collective. */
static bool find_nodes(struct selftest *test)
{
    MPI_Comm node = MPI_COMM_NULL;
    int lowest = world_rank();
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, node);
    MPI_Comm_free(&node);
    test->node_of = calloc((size_t)world_size(), sizeof *test->node_of);
    if (!all_require(test->node_of != NULL, "out of memory") || !test->node_of) return false;
    MPI_Allgather(&lowest, 1, MPI_INT, test->node_of, 1, MPI_INT, MPI_COMM_WORLD);
    return true;
}

static bool is_known(const struct selftest *test, const struct way *way)
{
    for (const struct way *known = test->ways; known < test->ways + test->way_count; known++)
        if (known->far == way->far && strcmp(known->name.text, way->name.text) == 0) return true;
    return false;
}

/* Collective. Returns whether there is another. */
static bool find_next_way(const struct selftest *test, struct way *way)
{
    const int rank = world_rank(), ranks = world_size();
    int finder = ranks;
    for (int peer = 0; peer < ranks && finder == ranks; peer++) {
        *way = (struct way){way_text(test->context, peer),
                            {rank, peer},
                            .far = test->node_of[peer] != test->node_of[rank]};
        if (peer != rank && !is_known(test, way)) finder = rank;
    }
    MPI_Allreduce(MPI_IN_PLACE, &finder, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (finder < ranks) MPI_Bcast(way, sizeof *way, MPI_BYTE, finder, MPI_COMM_WORLD);
    return finder < ranks;
}

static struct timed time_transpose(struct selftest *test, struct members members, bool large,
                                   const char *among)
{
    begin(test, "a %s transpose among %s", large ? "large" : "small", among);
    const struct timed timed = rates_time_transpose(test->context, members, large);
    end(test, timed.correct);
    return timed;
}

/* Each of the two sends half of its share. */
static void measure_way(struct selftest *test, struct way *way)
{
    char among[LINE_ROOM];
    const int rank = world_rank();
    const struct members pair = {2, rank == way->pair[0] ? 0 : rank == way->pair[1] ? 1 : -1};
    snprintf(among, sizeof among, "ranks %d and %d, by %s", way->pair[0], way->pair[1],
             way->name.text);
    way->latency = time_transpose(test, pair, false, among).seconds;
    const struct timed large = time_transpose(test, pair, true, among);
    way->rate = large.correct ? rates_share_bytes(&large, 2) / 2 / large.seconds : 0;
}

/* ---- The model ---- */

/* Collective. Only a CPU's device rate comes from an FFT, so rank 0's device decides. */
static struct timed time_local_fft(struct selftest *test)
{
    int cpu = test->machine.cpu;
    MPI_Bcast(&cpu, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (!cpu) return (struct timed){0};
    begin(test, "an FFT without an exchange");
    const struct timed timed = rates_time_local_fft(test->context);
    end(test, timed.correct);
    return timed;
}

/* Only rank 0 is left with the machine. */
static void fit_model(struct selftest *test)
{
    const struct members all = {world_size(), world_rank()};
    struct members node = {.place = -1};
    for (int rank = 0; rank < world_size(); rank++) {
        if (test->node_of[rank] == 0 && rank == world_rank()) node.place = node.count;
        node.count += test->node_of[rank] == 0;
    }
    const struct timed small = time_transpose(test, all, false, "all ranks");
    const struct timed large = time_transpose(test, all, true, "all ranks");
    const bool apart = node.count > 1 && node.count < all.count;
    const struct timed near =
        apart ? time_transpose(test, node, true, "the ranks of the first node") : large;

    wefft_machine *machine = &test->machine;
    wefft_context_machine(test->context, machine);
    const struct timed local = time_local_fft(test);
    if (world_rank() != 0 || !small.correct || !large.correct || !near.correct) return;
    machine->device_rate = 2 * rates_share_bytes(&large, all.count) / large.copy_seconds;
    if (local.correct) rates_fit(&local, machine, &machine->device_rate);

    /* A small transpose pays the fixed cost of an execution too, which many messages would share.
     * So the context's own measure of the latency is better, if it has one. */
    if (machine->latency == 0) {
        wefft_machine free_links = *machine;
        free_links.node_rate = free_links.network_rate = DBL_MAX;
        rates_fit(&large, &free_links, &free_links.latency);
        rates_fit(&small, machine, &machine->latency);
        machine->latency = fmin(machine->latency, free_links.latency / 4);
    }

    machine->ranks = node.count;
    rates_fit(&near, machine, &machine->node_rate);
    machine->ranks = all.count;
    rates_fit(&large, machine, &machine->network_rate);
}

/* ---- The report ---- */

static void print_setting(const struct selftest *test)
{
    char library[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0, nodes = 0;
    MPI_Get_library_version(library, &length);
    for (int rank = 0; rank < world_size(); rank++)
        nodes += test->node_of[rank] == rank;
    printf("wefft      %s, under %s\n", wefft_version(),
           runtime_names[wefft_context_runtime(test->context)]);
    printf("MPI        %.*s\n", (int)strcspn(library, ",\n"), library);
    printf("device     %s; rank 0 sees %d GPUs\n", wefft_context_device_name(test->context),
           wefft_context_gpu_count(test->context));
    printf("job        %d ranks on %d nodes\n", world_size(), nodes);
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "WEFFT_", strlen("WEFFT_")) == 0)
            printf("variable   %s\n", *variable);
}

static void print_report(const struct selftest *test, double seconds)
{
    puts("\n---- report ----");
    print_setting(test);
    for (const struct way *way = test->ways; way < test->ways + test->way_count; way++)
        printf("route      %s %s: %.3g GB/s each way, latency %.0f us (ranks %d and %d)\n",
               way->name.text, way->far ? "between nodes" : "in a node", 1e-9 * way->rate,
               1e6 * way->latency, way->pair[0], way->pair[1]);
    printf("model      wefft plan SIZE ");
    rates_print(&test->machine);
    if (test->failures == 0)
        printf("\nresult     all %d checks passed, in %.0f s\n", test->checks, seconds);
    else
        printf("\nresult     %d of %d checks FAILED; the first was: %s\n", test->failures,
               test->checks, test->first_failure);
}

int selftest_run(wefft_context *context, const struct request *request)
{
    struct selftest test = {.context = context};
    const double start = MPI_Wtime();
    (void)request;
    const bool found = find_nodes(&test);
    for (size_t i = 0; found && i < sizeof samples / sizeof *samples; i++)
        check_sample(&test, samples[i]);
    while (found && test.way_count < MOST_WAYS && find_next_way(&test, &test.ways[test.way_count]))
        measure_way(&test, &test.ways[test.way_count++]);
    if (found) fit_model(&test);
    if (found && world_rank() == 0) print_report(&test, MPI_Wtime() - start);
    free(test.node_of);
    return found && test.failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
