/* Times wefft beside its peers, checks every result, and writes a table and a plot. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../src/tool/tool.h"
#include "comparison.h"

static const char usage[] =
    "Usage: mpirun -np P compare [OPTION...] [SIZE | headline | smooth | cpu]...\n"
    "The default lists are headline and smooth on a GPU, and cpu on a CPU.\n"
    "  --peers A,B,...     of wefft, wefft-CUDA, cuFFT, VkFFT, clFFT and FFTW-MPI\n"
    "                      (default: all that suit)\n"
    "  --precision NAME    double or single (default: both)\n"
    "  --order ORDER       natural (default), transposed or cyclic\n"
    "  --tuning SETTINGS   also run wefft with this WEFFT_TUNING, or \"measure\"; may be repeated\n"
    "  --steps             show the time of each of wefft's steps\n"
    "  --runs N            timed runs (default 9)\n"
    "  --output STEM       add the records to STEM.tsv, and write STEM.md and STEM.svg from all\n"
    "  --report-only       measure nothing\n";

static const struct peer *const peers[] = {&peer_wefft,
#ifdef HAVE_CUFFT
                                           &peer_wefft_cuda,
                                           &peer_cufft,
#endif
#ifdef HAVE_VKFFT
                                           &peer_vkfft,
#endif
#ifdef HAVE_CLFFT
                                           &peer_clfft,
#endif
#ifdef HAVE_FFTW_MPI
                                           &peer_fftw,
#endif
                                           NULL};

static const struct list {
    const char *name;
    cl_device_type device; /* on which it is a default */
    const char *sizes[11];
} lists[] = {{"headline",
              CL_DEVICE_TYPE_GPU,
              {"2^24", "2^26", "2^28", "10^8", "16777259", "4096x4096", "8192x8192", "16384x16384",
               "10000x10000", "512x512x512"}},
             {"smooth", CL_DEVICE_TYPE_GPU, {"3*2^24", "6144x6144", "7000x9000", "384x384x384"}},
             {"cpu", CL_DEVICE_TYPE_CPU, {"2^24", "4096x4096", "256x256x256"}},
             {0}};

static struct {
    int rank, ranks;
    const char *peers, *stem, *tunings[MOST_CONTENDERS / 2];
    size_t tuning_count;
    int precision, order; /* a precision of -1 means both */
    bool report_only, wefft_failed;
    wefft_context *context;
    cl_device_type device;
    struct contender contenders[MOST_CONTENDERS];
    size_t count;
    struct judge judge;
    struct comparison comparison;
    struct records records;
    FILE *log;
} run = {.precision = -1, .comparison = {.runs = 9}};

/* All ranks meet the same mistakes, and mpirun ends the job if one meets a mishap alone. */
static _Noreturn void quit(const char *subject, const char *complaint)
{
    fprintf(stderr, "compare: %s: %s\n", subject, complaint);
    exit(EXIT_FAILURE);
}

static int choose(const char *word, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (strcmp(word, choices[i]) == 0) return i;
    quit(word, "not a choice; try --help");
}

static void read_options(int argc, char **argv)
{
    static const struct option options[] = {{"peers", 1, NULL, 'p'},  {"precision", 1, NULL, 'f'},
                                            {"order", 1, NULL, 'o'},  {"tuning", 1, NULL, 't'},
                                            {"steps", 0, NULL, 's'},  {"runs", 1, NULL, 'n'},
                                            {"output", 1, NULL, 'w'}, {"report-only", 0, NULL, 'r'},
                                            {"help", 0, NULL, 'h'},   {0}};
    for (int option = 0; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'p': run.peers = optarg; break;
        case 'f': run.precision = choose(optarg, precision_names); break;
        case 'o': run.order = choose(optarg, order_names); break;
        case 't':
            if (run.tuning_count == MOST_CONTENDERS / 2) quit(optarg, "one tuning too many");
            run.tunings[run.tuning_count++] = optarg;
            break;
        case 's': run.comparison.show_steps = true; break;
        case 'n': run.comparison.runs = (int)strtol(optarg, NULL, 10); break;
        case 'w': run.stem = optarg; break;
        case 'r': run.report_only = true; break;
        default: fputs(usage, option == 'h' ? stdout : stderr); exit(option != 'h');
        }
    }
    if (run.comparison.runs < 1 || run.comparison.runs > MOST_RUNS) quit("--runs", "out of range");
}

static struct contender *add_contender(const struct peer *peer, const char *name)
{
    if (run.count == MOST_CONTENDERS) quit(name, "one contender too many");
    struct contender *contender = &run.contenders[run.count++];
    *contender = (struct contender){.peer = peer, .context = run.context};
    snprintf(contender->name, sizeof contender->name, "%s", name);
    return contender;
}

static void add_named_peer(const char *name, size_t length)
{
    const struct peer *const *peer = peers;
    while (*peer && strncasecmp(name, (*peer)->name, length) != 0)
        peer++;
    if (!*peer) quit(name, "this build has no such peer");
    add_contender(*peer, (*peer)->name);
}

/* A context reads its tuning when it is made. All of them share one queue. */
static void add_tuning(const char *tuning)
{
    struct contender *contender = add_contender(&peer_wefft, tuning);
    contender->measure = strcmp(tuning, "measure") == 0;
    if (contender->measure) return;
    setenv("WEFFT_TUNING", tuning, 1);
    if (wefft_context_create(MPI_COMM_WORLD, wefft_context_queue(run.context),
                             &contender->context) != WEFFT_OK)
        quit(tuning, wefft_error_message());
}

static void gather_contenders(void)
{
    if (wefft_context_create(MPI_COMM_WORLD, NULL, &run.context) != WEFFT_OK)
        quit("no context", wefft_error_message());
    clGetDeviceInfo(opencl_of(run.context).device, CL_DEVICE_TYPE, sizeof run.device, &run.device,
                    NULL);
    if (!judge_open(run.context, run.device & CL_DEVICE_TYPE_CPU, &run.judge))
        quit(wefft_context_device_name(run.context), "cannot build the checks, which need doubles");
    for (const char *name = run.peers; name && *name; name += strspn(name, ",")) {
        add_named_peer(name, strcspn(name, ","));
        name += strcspn(name, ",");
    }
    for (const struct peer *const *peer = peers; *peer && !run.peers; peer++)
        if (((*peer)->device & run.device) && ((*peer)->distributed || run.ranks == 1))
            add_contender(*peer, (*peer)->name);
    for (size_t i = 0; i < run.tuning_count; i++)
        add_tuning(run.tunings[i]);
}

static struct record label(const char *list, const char *size, const struct contender *contender)
{
    struct record record = {0};
    snprintf(record.list, LABEL_SIZE, "%s", list);
    snprintf(record.name, LABEL_SIZE, "%s %s%s%s", size,
             precision_names[run.comparison.problem.precision], run.order ? " " : "",
             run.order ? order_names[run.order] : "");
    memcpy(record.contender, contender->name, LABEL_SIZE);
    snprintf(record.machine, LABEL_SIZE, "%s, %d rank%s", wefft_context_device_name(run.context),
             run.ranks, run.ranks > 1 ? "s" : "");
    return record;
}

/* On a CPU, where other programs disturb the times, all contenders share one comparison. On a GPU,
 * whose memory would not hold them all, each has its own. */
static void run_case(const char *list, const char *size)
{
    static struct record records[MOST_CONTENDERS];
    for (size_t i = 0; i < run.count; i++)
        records[i] = label(list, size, &run.contenders[i]);
    run.judge.primed = false;
    run.comparison.judge = &run.judge;
    run.comparison.count = run.device & CL_DEVICE_TYPE_CPU ? run.count : 1;
    for (size_t i = 0; i < run.count; i++) {
        run.comparison.contenders = &run.contenders[i];
        if (i % run.comparison.count == 0) comparison_run(&run.comparison, &records[i]);
        run.wefft_failed |= run.contenders[i].peer == &peer_wefft && records[i].median <= 0;
        if (run.log) record_write(&records[i], run.log);
        if (!records_add(&run.records, &records[i])) quit(size, "too many records");
    }
}

static void run_size(const char *list, const char *size)
{
    struct request request = {.command = COMMAND_BENCH};
    if (!options_read_size(size, &request)) quit("bad size", request.complaint);
    for (int precision = WEFFT_F64; precision <= WEFFT_F32; precision++) {
        run.comparison.problem = request.problem;
        run.comparison.problem.precision = (wefft_precision)precision;
        run.comparison.problem.order = (wefft_order)run.order;
        if (run.precision < 0 || run.precision == precision) run_case(list, size);
    }
}

/* Runs a list or a size, or for NULL the device's lists. */
static void run_word(const char *word)
{
    bool listed = !word;
    for (const struct list *list = lists; list->name; list++) {
        if (word ? strcmp(word, list->name) != 0 : !(list->device & run.device)) continue;
        listed = true;
        for (const char *const *size = list->sizes; *size; size++)
            run_size(list->name, *size);
    }
    if (!listed) run_size("other sizes", word);
}

static void measure(int count, char **words)
{
    gather_contenders();
    for (int i = 0; i < count || i == 0; i++)
        run_word(words[i]);
    judge_close(&run.judge);
    for (size_t i = 0; i < run.count; i++)
        if (run.contenders[i].context != run.context)
            wefft_context_destroy(run.contenders[i].context);
    wefft_context_destroy(run.context);
}

static FILE *open_output(const char *suffix, const char *mode)
{
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s.%s", run.stem, suffix);
    FILE *stream = fopen(path, mode);
    if (!stream) quit(path, "cannot be opened");
    return stream;
}

static void save(const struct grid *grid, const char *suffix,
                 void (*write)(const struct grid *, FILE *))
{
    FILE *stream = open_output(suffix, "w");
    write(grid, stream);
    if (fclose(stream) != 0) quit(run.stem, "cannot be written");
}

static void report(void)
{
    static struct grid grid;
    grid_arrange(&run.records, &grid);
    if (grid.rows == 0) quit("no records", "nothing to report");
    putchar('\n');
    table_write(&grid, stdout);
    if (!run.stem) return;
    save(&grid, "md", table_write);
    save(&grid, "svg", plot_write);
}

int main(int argc, char **argv)
{
    read_options(argc, argv);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &run.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &run.ranks);
    if (run.stem && run.rank == 0) {
        run.log = open_output("tsv", "a+");
        rewind(run.log);
        if (!records_read(&run.records, run.log)) quit(run.stem, "its records are damaged");
    }
    if (!run.report_only) measure(argc - optind, argv + optind);
    if (run.rank == 0) report();
    if (run.log && fclose(run.log) != 0) quit(run.stem, "cannot be written");
    MPI_Finalize();
    return run.wefft_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
