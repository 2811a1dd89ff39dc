/* Times wefft beside its peers, checks every result, and writes a table and a plot. */
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../src/tool/tool.h"
#include "cases.h"
#include "comparison.h"
#include "grid.h"

static const char usage[] =
    "Usage: mpirun -np P compare [OPTION...] [CASE | GROUP]...\n"
    "Times a forward plus a backward transform out of place, or an operator, or a transpose.\n"
    "A case is SIZE[:TRAIT]..., with a size such as 2^24, 7000x9000, 4096^2 (a square) or 512^3\n"
    "(a cube). The traits are:\n"
    "  r2c, dct1 to dct4, transpose, cross, poisson or convolution   (default: a complex FFT)\n"
    "  dealiased, padded (for an FFT); twiddle, low-memory (for a transpose)\n"
    "  batch=N; an order; double or single; 64k (wefft takes the limits of AMD's GPUs)\n"
    "The groups, which all run by default, are large, smooth, real, small, batched, factors, dct,\n"
    "pruned, operators, transposes, 64k and huge on a GPU, and cpu and cpu-real on a CPU.\n"
    "  --peers A,B,...     of wefft, wefft-CUDA, cuFFT, VkFFT, clFFT, FFTW-MPI and copy\n"
    "                      (default: all that suit)\n"
    "  --precision NAME    double or single (default: both); a group leaves out the other\n"
    "  --order ORDER       natural (default), transposed or cyclic, unless the case has one\n"
    "  --random N          in place of each group's cases, N others of that sort\n"
    "  --seed S            for those (default 1)\n"
    "  --tuning SETTINGS   also run the first wefft of the peers with this WEFFT_TUNING, or with\n"
    "                      \"measure\"; may be repeated\n"
    "  --steps             show wefft's steps, with their times in copies of the array\n"
    "  --runs N            timed runs (default 9)\n"
    "  --output STEM       add the records to STEM.tsv, and write STEM.md and STEM.svg from all\n"
    "  --report-only       measure nothing\n"
    "  --plan-only         only make wefft's plans, which fills the kernel cache\n"
    "  --list              only print the cases\n";

static struct {
    int rank, ranks;
    const char *peers, *stem, *tunings[MOST_CONTENDERS];
    size_t tuning_count, random;
    uint64_t seed;
    int precision, order; /* a precision of -1 means both */
    enum { MEASURE, REPORT_ONLY, PLAN_ONLY, LIST_ONLY } mode;
    bool wefft_failed;
    struct contenders contenders;
    struct comparison comparison;
    struct records records;
    FILE *log;
} run = {.seed = 1, .precision = -1, .comparison = {.runs = 9}};

/* ---- Options ---- */

static int64_t number(const char *word, int64_t least, int64_t most)
{
    char *rest = NULL;
    const int64_t value = strtoll(word, &rest, 10);
    if (!*word || *rest || value < least || value > most) quit(word, "not a number in range");
    return value;
}

static int choose(const char *word, const char *const *choices)
{
    const int found = find_name(word, choices);
    if (found < 0) quit(word, "not a choice; try --help");
    return found;
}

static void read_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"peers", 1, NULL, 'p'},     {"precision", 1, NULL, 'f'},
        {"order", 1, NULL, 'o'},     {"random", 1, NULL, 'a'},
        {"seed", 1, NULL, 'e'},      {"tuning", 1, NULL, 't'},
        {"steps", 0, NULL, 's'},     {"runs", 1, NULL, 'n'},
        {"output", 1, NULL, 'w'},    {"report-only", 0, NULL, 'r'},
        {"plan-only", 0, NULL, 'P'}, {"list", 0, NULL, 'l'},
        {"help", 0, NULL, 'h'},      {0}};
    for (int option = 0; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'p': run.peers = optarg; break;
        case 'f': run.precision = choose(optarg, precision_names); break;
        case 'o': run.order = choose(optarg, order_names); break;
        case 'a': run.random = (size_t)number(optarg, 1, MOST_DRAWN); break;
        case 'e': run.seed = (uint64_t)number(optarg, 0, INT64_MAX); break;
        case 't':
            if (run.tuning_count == MOST_CONTENDERS) quit(optarg, "one tuning too many");
            run.tunings[run.tuning_count++] = optarg;
            break;
        case 's': run.comparison.show_steps = true; break;
        case 'n': run.comparison.runs = (int)number(optarg, 1, MOST_RUNS); break;
        case 'w': run.stem = optarg; break;
        case 'r': run.mode = REPORT_ONLY; break;
        case 'P': run.mode = PLAN_ONLY; break;
        case 'l': run.mode = LIST_ONLY; break;
        default: fputs(usage, option == 'h' ? stdout : stderr); exit(option != 'h');
        }
    }
}

/* ---- One case ---- */

static struct record label(const char *group, const char *name, const struct contender *contender)
{
    struct record record = {0};
    snprintf(record.group, LABEL_SIZE, "%s", group);
    snprintf(record.name, LABEL_SIZE, "%s", name);
    memcpy(record.contender, contender->name, LABEL_SIZE);
    snprintf(record.machine, LABEL_SIZE, "%s, %d rank%s",
             wefft_context_device_name(contender->context), run.ranks, run.ranks > 1 ? "s" : "");
    return record;
}

static bool on_cpu(void)
{
    return context_is_on_cpu(run.contenders.at[0].context);
}

static bool needs_reference(const struct bench_case *asked)
{
    return case_features(asked) & (PRUNED | OPERATOR);
}

/* On a CPU, where other programs disturb the times, all contenders share one comparison. On a GPU,
 * whose memory would not hold them all, each has its own. */
static void time_case(const char *group, const char *name, const struct bench_case *asked)
{
    static struct reference reference;
    static struct record records[MOST_CONTENDERS];
    const struct contender *contenders = run.contenders.at;
    const size_t count = run.contenders.count;
    for (size_t i = 0; i < count; i++)
        records[i] = label(group, name, &contenders[i]);
    run.comparison.asked = asked;
    run.comparison.reference = needs_reference(asked) ? &reference : NULL;
    if (run.comparison.reference) reference_compute(contenders->context, asked, &reference);
    run.comparison.count = on_cpu() ? count : 1;
    for (size_t i = 0; i < count; i++) {
        run.comparison.contenders = &contenders[i];
        if (i % run.comparison.count == 0) comparison_run(&run.comparison, &records[i]);
        run.wefft_failed |= peer_is_wefft(contenders[i].peer) && records[i].outcome >= FAILED;
        if (run.log) record_write(&records[i], run.log);
        if (!records_add(&run.records, &records[i])) quit(name, "too many records");
    }
}

static void plan_with(const struct contender *contender, const char *name,
                      const struct bench_case *asked)
{
    wefft_context *context = contender_open(contender, asked->tuning);
    struct entry entry;
    const bool opened = entry_open(&entry, contender->peer, context, asked);
    entry.problem.measure = contender->measure;
    if (!opened || !entry_plan_wefft(&entry)) {
        fprintf(stderr, "compare: %s, %s: %s\n", name, contender->name, entry.note);
        run.wefft_failed = true;
    }
    entry_close(&entry, opened);
    contender_close(contender, context);
}

static void plan_case(const char *name, const struct bench_case *asked)
{
    const struct bench_case plain = reference_case(asked);
    for (size_t i = 0; i < run.contenders.count; i++) {
        const struct contender *contender = &run.contenders.at[i];
        if (!peer_is_wefft(contender->peer)) continue;
        plan_with(contender, name, asked);
        if (i == 0 && needs_reference(asked)) plan_with(contender, name, &plain);
    }
}

/* The name is a word that leaves nothing to the options. */
static void run_case(const char *group, const char *word, struct bench_case read)
{
    char name[LABEL_SIZE];
    const bool ordered =
        !read.has_order && run.order != WEFFT_NATURAL && read.problem.kind != WEFFT_TRANSPOSE;
    if (ordered) read.problem.order = (wefft_order)run.order;
    snprintf(name, sizeof name, "%.*s%s%s%s%s", WORD_SIZE, word, ordered ? ":" : "",
             ordered ? order_names[run.order] : "", read.has_precision ? "" : ":",
             read.has_precision ? "" : precision_names[read.problem.precision]);
    if (run.mode == MEASURE) time_case(group, name, &read);
    if (run.mode == PLAN_ONLY) plan_case(name, &read);
    if (run.mode == LIST_ONLY && run.rank == 0) puts(name);
}

/* ---- Words and groups ---- */

/* A word from the command line has no group, and its own precision holds against the option. */
static void run_word(const char *group, const char *word)
{
    struct bench_case read;
    case_read(word, &read);
    const int own = read.has_precision ? (int)read.problem.precision : -1;
    const int wanted = !group && own >= 0 ? own : run.precision;
    for (int precision = WEFFT_F64; precision <= WEFFT_F32; precision++) {
        read.problem.precision = (wefft_precision)precision;
        if ((own < 0 || own == precision) && (wanted < 0 || wanted == precision))
            run_case(group ? group : "other cases", word, read);
    }
}

static void run_group(const struct group *group)
{
    static char drawn[MOST_DRAWN][WORD_SIZE];
    char name[LABEL_SIZE];
    const size_t count = group_draw(group, run.seed, run.random, drawn);
    snprintf(name, sizeof name, "random %s (seed %" PRIu64 ")", group->name, run.seed);
    for (size_t i = 0; i < count; i++)
        run_word(name, drawn[i]);
    for (const char *const *word = group->words; *word && !run.random; word++)
        run_word(group->name, *word);
}

static const struct group *group_named(const char *name)
{
    for (const struct group *group = groups; group->name; group++)
        if (strcmp(name, group->name) == 0) return group;
    return NULL;
}

static void run_all(int count, char **words)
{
    struct bench_case read;
    for (int i = 0; i < count; i++) {
        const char *fault = group_named(words[i]) ? NULL : case_read(words[i], &read);
        if (fault) quit(words[i], fault);
    }
    if (run.mode != LIST_ONLY || count == 0) contenders_add_peers(&run.contenders, run.peers);
    for (size_t i = 0; i < run.tuning_count && run.mode != LIST_ONLY; i++)
        contenders_add_tuning(&run.contenders, run.tunings[i]);
    for (const struct group *group = groups; group->name && count == 0; group++)
        if (group->cpu == on_cpu()) run_group(group);
    for (int i = 0; i < count; i++) {
        const struct group *group = group_named(words[i]);
        if (group)
            run_group(group);
        else
            run_word(NULL, words[i]);
    }
    contenders_close(&run.contenders);
}

/* ---- The report ---- */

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
    const bool reports = run.rank == 0 && (run.mode == MEASURE || run.mode == REPORT_ONLY);
    if (run.stem && reports) {
        run.log = open_output("tsv", "a+");
        rewind(run.log);
        if (!records_read(&run.records, run.log)) quit(run.stem, "its records are damaged");
    }
    if (run.mode != REPORT_ONLY) run_all(argc - optind, argv + optind);
    if (reports) report();
    if (run.log && fclose(run.log) != 0) quit(run.stem, "cannot be written");
    MPI_Finalize();
    return run.wefft_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
