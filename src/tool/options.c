/* The command line: one table drives both the parser and the help. */
#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../verify/definition.h"
#include "tool.h"

const char *const order_names[] = {"natural", "transposed", "cyclic", NULL};
const char *const route_names[] = {"direct", "shared", "mpi", NULL};
const char *const runtime_names[] = {"opencl", "cuda", NULL};
const char *const operator_names[] = {"cross", "poisson", "convolution", NULL};
const char *const kind_names[] = {"c2c", "r2c", "r2r", "transpose", NULL};
const char *const precision_names[] = {"double", "single", NULL};
const char *const format_names[] = {"interleaved", "planar", "reals", "bytes", NULL};
const char *const axis_names[] = {"fourier", "r2r", "skip", NULL};
const char *const r2r_names[] = {"r2hc", "hc2r", "dht",  "dct1", "dct3", "dct2",
                                 "dct4", "dst1", "dst3", "dst2", "dst4", NULL};

/* The readers return what follows what they read, or NULL. */
static const char *read_digits(const char *text, int64_t *number)
{
    const size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 18) return NULL;
    *number = strtoll(text, NULL, 10);
    return text + digits;
}

/* Such as 3*2^24. */
static const char *read_product(const char *text, int64_t *product)
{
    for (*product = 1;; text++) {
        int64_t base = 0, power = 1;
        text = read_digits(text, &base);
        if (text && *text == '^') text = read_digits(text + 1, &power);
        if (!text || power > 63) return NULL;
        while (power-- > 0)
            if (__builtin_mul_overflow(*product, base, product)) return NULL;
        if (*text != '*') return text;
    }
}

/* Such as 64x2^10. Returns the number of lengths, or 0. */
static int read_lengths(const char *text, int64_t *lengths, int most)
{
    for (int count = 1; count <= most; count++, text++) {
        text = read_product(text, lengths++);
        if (!text || (*text && *text != 'x')) return 0;
        if (!*text) return count;
    }
    return 0;
}

enum type {
    FLAG,
    CHOICE,
    CHOICES,
    COUNT,
    INDEX,
    LARGE_COUNT,
    BYTES,
    LENGTHS,
    OUTER,
    GRID,
    GIGA,
    MICRO,
    PATH
};

/* For the types that have no choices. */
static const char *const good_values[] = {
    [COUNT] = "a whole number from 1 to 2147483647",
    [INDEX] = "a whole number from 0 to 2147483647",
    [LARGE_COUNT] = "a whole number from 1 on, such as 3 or 2^20",
    [BYTES] = "a number of bytes from 1 on, such as 2^20, 1e9, 512M or 1.5GiB",
    [LENGTHS] = "a whole number, or one for each axis, such as 341 or 64x64x32",
    [OUTER] = "up to three whole numbers, such as 4 or 4x2",
    [GRID] = "two numbers of ranks, such as 4x2",
    [GIGA] = "a positive number",
    [MICRO] = "a positive number",
    [PATH] = "the name of a file"};

struct setting {
    const char *name, *argument, *help;
    size_t offset;
    const char *const *choices;
    enum type type;
    int commands;
};

#define OPTION(commands, name, argument, type, field, choices, help)                   \
    {                                                                                  \
        name, argument, help, offsetof(struct request, field), choices, type, commands \
    }
#define PROBLEM(...) OPTION(WITH_A_SIZE, __VA_ARGS__)
#define JOB(...) OPTION(COMMAND_INFO | COMMAND_SELFTEST | COMMAND_BENCH | COMMAND_TUNE, __VA_ARGS__)
#define PLAN(...) OPTION(COMMAND_PLAN, __VA_ARGS__)
#define TUNE(...) OPTION(COMMAND_TUNE, __VA_ARGS__)
#define BENCH(...) OPTION(COMMAND_BENCH, __VA_ARGS__)

/* clang-format off */
static const struct setting options[] = {
    PROBLEM("kind", "KIND", CHOICE, problem.kind, kind_names, "c2c (default), r2c, r2r or transpose"),
    PROBLEM("r2r", "KIND,...", CHOICES, r2r, r2r_names, "r2hc (default), hc2r, dht, dct1-4 or dst1-4; one, or one for each r2r axis"),
    PROBLEM("axes", "SORT,...", CHOICES, axes, axis_names, "fourier, r2r or skip; one, or one for each axis"),
    PROBLEM("modes", "M[xM...]", LENGTHS, modes, NULL, "kept in the output; one number, or one for each axis"),
    PROBLEM("points", "N[xN...]", LENGTHS, points, NULL, "held by the input, the rest being zeros; likewise"),
    PROBLEM("precision", "NAME", CHOICE, problem.precision, precision_names, "double (default) or single"),
    PROBLEM("order", "ORDER", CHOICE, problem.order, order_names, "natural (default), transposed or cyclic"),
    PROBLEM("batch", "N", LARGE_COUNT, problem.batch, NULL, "arrays to transform at once"),
    PROBLEM("outer-batch", "N[xN]", OUTER, problem.outer_batch, NULL, "further batch axes, ever slower"),
    PROBLEM("tuple", "N", LARGE_COUNT, problem.tuple, NULL, "values side by side in an element"),
    PROBLEM("input-format", "NAME", CHOICE, problem.input_format, format_names, "interleaved (default), planar, reals or bytes"),
    PROBLEM("output-format", "NAME", CHOICE, problem.output_format, format_names, "likewise"),
    PROBLEM("grid", "P0xP1", GRID, problem.grid, NULL, "ranks along the first two axes"),
    PROBLEM("in-place", "", FLAG, problem.in_place, NULL, "overwrite the input"),
    PROBLEM("low-memory", "", FLAG, problem.low_memory, NULL, "in place, with next to no workspace"),
    PROBLEM("workspace-limit", "N", BYTES, problem.workspace_limit, NULL, "bytes for any rank, at most, such as 1e9 or 1G"),
    PROBLEM("twiddle", "", FLAG, problem.twiddle, NULL, "fuse the twiddle into a transpose"),
    PROBLEM("single-wire", "", FLAG, problem.single_wire, NULL, "exchange in single precision"),
    PROBLEM("operator", "NAME", CHOICE, standard, operator_names, "of real fields: cross (u x omega, 2/3 rule), poisson or convolution"),
    JOB("runtime", "NAME", CHOICE, runtime, runtime_names, "opencl (default) or cuda"),
    BENCH("backward", "", FLAG, backward, NULL, "time the backward transform"),
    BENCH("reachable", "", FLAG, reachable, NULL, "take the arrays from wefft_buffer_create or wefft_malloc"),
    BENCH("measure", "", FLAG, problem.measure, NULL, "plan by measuring"),
    BENCH("repeats", "N", COUNT, repeats, NULL, "timed runs (default: about a second's worth)"),
    BENCH("json", "", FLAG, json, NULL, "print one JSON object"),
    TUNE("wisdom", "FILE", PATH, wisdom, NULL, "to add to (default wefft.wisdom)"),
    PLAN("ranks", "P", COUNT, machine.ranks, NULL, "ranks in the job (default 1)"),
    PLAN("rank", "R", INDEX, machine.rank, NULL, "whose schedule to show (default 0)"),
    PLAN("ranks-per-node", "N", COUNT, machine.ranks_per_node, NULL, "(default 1)"),
    PLAN("route", "ROUTE", CHOICE, machine.route, route_names, "in a node: direct (default), shared or mpi"),
    PLAN("one-gpu", "", FLAG, machine.one_gpu, NULL, "the ranks of a node share one GPU"),
    PLAN("peer-copies", "", FLAG, machine.peer_copies, NULL, "direct takes copy engines, as between GPUs under OpenCL"),
    PLAN("gpu-aware", "", FLAG, machine.gpu_aware, NULL, "MPI takes device pointers"),
    PLAN("packet-bytes", "N", BYTES, machine.packet_bytes, NULL, "of a message between nodes, at most"),
    PLAN("cpu", "", FLAG, machine.cpu, NULL, "plan for CPU devices"),
    PLAN("local-bytes", "N", BYTES, machine.local_bytes, NULL, "of local memory (default 200K, or 2M for a CPU)"),
    PLAN("max-items", "N", LARGE_COUNT, machine.max_items, NULL, "in a work-group (default 1024)"),
    PLAN("wavefront", "N", LARGE_COUNT, machine.wavefront, NULL, "32 (default) or 64"),
    PLAN("no-pairs", "", FLAG, machine.no_pairs, NULL, "the GPU cannot run two passes in one launch"),
    PLAN("vector-bytes", "N", LARGE_COUNT, machine.vector_bytes, NULL, "of a CPU's registers (default 64)"),
    PLAN("device-rate", "GB/S", GIGA, machine.device_rate, NULL, "of a copy, read plus written (default 3000, or 16 for a CPU)"),
    PLAN("node-rate", "GB/S", GIGA, machine.node_rate, NULL, "from a rank to its node (default 370 on direct)"),
    PLAN("network-rate", "GB/S", GIGA, machine.network_rate, NULL, "out of a node (default 25 for each of its ranks)"),
    PLAN("latency", "MICROS", MICRO, machine.latency, NULL, "for each message (default 1)"),
};
/* clang-format on */
static const struct setting *const options_end = options + sizeof options / sizeof *options;

void options_print(FILE *stream)
{
    for (const struct setting *option = options; option < options_end; option++) {
        if (option == options || option->commands != option[-1].commands)
            fprintf(stream, "\nOptions of %s:\n",
                    option->commands == COMMAND_PLAN    ? "plan"
                    : option->commands == COMMAND_BENCH ? "bench"
                    : option->commands == COMMAND_TUNE  ? "tune"
                    : option->commands & COMMAND_INFO   ? "info, selftest, bench and tune"
                                                        : "plan, bench and tune");
        fprintf(stream, "  --%s %-*s %s\n", option->name, 20 - (int)strlen(option->name),
                option->argument, option->help);
    }
}

static bool is_name(const char *text, size_t length, const char *name)
{
    return strlen(name) == length && strncmp(text, name, length) == 0;
}

static bool read_choice(const char *text, size_t length, const char *const *choices, int *choice)
{
    for (*choice = 0; choices[*choice]; ++*choice)
        if (is_name(text, length, choices[*choice])) return true;
    return false;
}

/* Such as dct2,dst1. */
static bool read_choices(const char *text, const char *const *names, struct choices *kinds)
{
    for (kinds->count = 0; kinds->count < WEFFT_MAX_DIMS; text++) {
        const size_t length = strcspn(text, ",");
        if (!read_choice(text, length, names, &kinds->at[kinds->count++])) return false;
        text += length;
        if (!*text) return true;
    }
    return false;
}

static bool read_ints(const char *text, int count, int least, int *ints)
{
    int64_t numbers[2] = {0};
    if (read_lengths(text, numbers, count) != count) return false;
    for (int i = 0; i < count; i++) {
        if (numbers[i] < least || numbers[i] > INT_MAX) return false;
        ints[i] = (int)numbers[i];
    }
    return true;
}

static bool read_amount(const char *text, double unit, double *amount)
{
    char *rest = NULL;
    *amount = unit * strtod(text, &rest);
    return !*rest && isfinite(*amount) && *amount > 0;
}

/* K, M, G and T are powers of 1024, with or without B or iB. */
static bool read_bytes(const char *text, int64_t *bytes)
{
    static const char prefixes[] = "KMGT";
    if (read_lengths(text, bytes, 1) == 1) return *bytes > 0;
    char *unit = NULL;
    double amount = strtod(text, &unit);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) amount = ldexp(amount, 10 * (int)(prefix - prefixes + 1));
    if (prefix) unit += strcasecmp(unit + 1, "iB") == 0 ? 2 : 1;
    if (!(amount >= 1 && amount < 0x1p63) || (*unit && strcasecmp(unit, "B") != 0)) return false;
    *bytes = (int64_t)amount;
    return true;
}

static bool read_value(const struct setting *option, const char *text, void *field)
{
    switch (option->type) {
    case FLAG: *(bool *)field = true; return true;
    case CHOICE: return read_choice(text, strlen(text), option->choices, field);
    case CHOICES: return read_choices(text, option->choices, field);
    case LENGTHS: {
        struct lengths *lengths = field;
        lengths->count = read_lengths(text, lengths->at, WEFFT_MAX_DIMS);
        return lengths->count > 0;
    }
    case COUNT: return read_ints(text, 1, 1, field);
    case INDEX: return read_ints(text, 1, 0, field);
    case LARGE_COUNT: return read_lengths(text, field, 1) == 1 && *(int64_t *)field > 0;
    case BYTES: return read_bytes(text, field);
    case OUTER: return read_lengths(text, field, WEFFT_MAX_OUTER) > 0;
    case GRID: return read_ints(text, 2, 1, field);
    case PATH: *(const char **)field = text; return *text;
    case GIGA: return read_amount(text, 1e9, field);
    case MICRO: return read_amount(text, 1e-6, field);
    }
    return false;
}

#define REFUSE(...) (snprintf(request->complaint, sizeof request->complaint, __VA_ARGS__), false)

static bool refuse_value(const struct setting *option, const char *text, struct request *request)
{
    char *complaint = request->complaint;
    const size_t room = sizeof request->complaint;
    snprintf(complaint, room, "\"%.80s\" is not a value for --%s; it takes %s", text, option->name,
             option->choices ? option->choices[0] : good_values[option->type]);
    for (size_t i = 1; option->choices && option->choices[i]; i++) {
        const size_t used = strlen(complaint);
        snprintf(complaint + used, room - used, "%s %s", option->choices[i + 1] ? "," : " or",
                 option->choices[i]);
    }
    return false;
}

/* Whoever writes 512^3 most likely means a cube. */
static void remark_on_power(const char *text, struct request *request)
{
    int64_t side = 0;
    const char *rest = read_digits(text, &side);
    const bool square = rest && strcmp(rest, "^2") == 0, cube = rest && strcmp(rest, "^3") == 0;
    if (!square && !cube) return;
    const int digits = (int)(rest - text);
    snprintf(request->remark, sizeof request->remark,
             "%s is one axis of %" PRId64 " points; for a %s, write %.*sx%.*s%s%.*s", text,
             request->problem.n[0], cube ? "cube" : "square", digits, text, digits, text,
             cube ? "x" : "", cube ? digits : 0, text);
}

bool options_read_size(const char *text, struct request *request)
{
    wefft_problem *problem = &request->problem;
    if (!((int)request->command & WITH_A_SIZE) || problem->ndim > 0)
        return REFUSE("\"%.80s\" is one argument too many", text);
    problem->ndim = read_lengths(text, problem->n, WEFFT_MAX_DIMS);
    if (problem->ndim == 0)
        return REFUSE("\"%.80s\" is not a size of up to %d axes, such as 2^24 or 8192x8192", text,
                      WEFFT_MAX_DIMS);
    remark_on_power(text, request);
    return true;
}

/* ---- Options for each axis. The size and the kind may come later, so these wait until all is read
 * ---- */

static bool apply_axes(struct request *request)
{
    const struct choices *axes = &request->axes;
    if (axes->count > 1 && axes->count != request->problem.ndim)
        return REFUSE("--axes names %d sorts; it takes one, or one for each axis of the size",
                      axes->count);
    for (int axis = 0; axis < request->problem.ndim && axes->count > 0; axis++)
        request->problem.axis[axis] =
            (wefft_axis)(WEFFT_AXIS_FOURIER + axes->at[axis % axes->count]);
    return true;
}

static bool apply_r2r_kinds(struct request *request)
{
    wefft_problem *problem = &request->problem;
    const struct choices *kinds = &request->r2r;
    int count = 0;
    if (kinds->count == 0) return true;
    for (int axis = 0; axis < problem->ndim; axis++)
        if (axis_sort(problem, axis) == WEFFT_AXIS_R2R)
            problem->r2r[axis] = (wefft_r2r_kind)kinds->at[count++ % kinds->count];
    if (count == 0) return REFUSE("--r2r needs --kind r2r, or an r2r axis in --axes");
    if (kinds->count == 1 || kinds->count == count) return true;
    return REFUSE("--r2r names %d kinds; it takes one, or one for each r2r axis", kinds->count);
}

/* One number is for the axes that are transformed, if there are any. */
static bool apply_lengths(struct request *request, const char *name, const struct lengths *given,
                          int64_t *field)
{
    const wefft_problem *problem = &request->problem;
    if (given->count > 1 && given->count != problem->ndim)
        return REFUSE("--%s gives %d numbers; it takes one, or one for each axis of the size", name,
                      given->count);
    for (int axis = 0; axis < problem->ndim && given->count > 0; axis++)
        if (given->count > 1 || axis_sort(problem, axis) != WEFFT_AXIS_SKIP ||
            !problem_transforms(problem))
            field[axis] = given->at[axis % given->count];
    return true;
}

static bool apply_operator(const bool *given, struct request *request)
{
    static const char *const foreign[] = {"r2r",           "axes",    "batch",
                                          "outer-batch",   "tuple",   "input-format",
                                          "output-format", "twiddle", "backward"};
    bool wanted = false;
    const char *clash = NULL;
    for (const struct setting *option = options; option < options_end; option++) {
        if (!given[option - options]) continue;
        wanted |= option->choices == operator_names;
        if (option->choices == kind_names && request->problem.kind != WEFFT_R2C) clash = "kind";
        for (size_t i = 0; i < sizeof foreign / sizeof *foreign; i++)
            if (strcmp(option->name, foreign[i]) == 0) clash = option->name;
    }
    if (wanted && clash)
        return REFUSE("--%s does not go with --operator, whose fields are real and periodic",
                      clash);
    if (wanted) request->pointwise = standard_operator(request->standard, &request->problem);
    return true;
}

/* What getopt_long gives for a word that is no option, and for the first of the table. */
enum { OPERAND = 1, FIRST_OPTION = 256 };

static bool take(int found, const char *word, bool *given, struct request *request)
{
    if (found == OPERAND) return options_read_size(optarg, request);
    if (found >= FIRST_OPTION) {
        const struct setting *option = &options[found - FIRST_OPTION];
        given[option - options] = true;
        return read_value(option, optarg, (char *)request + option->offset) ||
               refuse_value(option, optarg, request);
    }
    if (optopt >= FIRST_OPTION)
        return REFUSE("--%s %s value", options[optopt - FIRST_OPTION].name,
                      found == ':' ? "needs a" : "takes no");
    if (optopt >= '0' && optopt <= '9') return options_read_size(word, request);
    return REFUSE("%.80s is not an option of this command; try wefft --help", word);
}

bool options_read(int count, char **words, struct request *request)
{
    struct option known[sizeof options / sizeof *options + 1] = {{0}}, *next = known;
    for (const struct setting *option = options; option < options_end; option++)
        if (option->commands & (int)request->command)
            *next++ = (struct option){option->name,
                                      option->type == FLAG ? no_argument : required_argument, NULL,
                                      FIRST_OPTION + (int)(option - options)};
    bool given[sizeof options / sizeof *options] = {0};
    optind = 0; /* starts getopt afresh */
    for (int at = 1, found = 0; (found = getopt_long(count, words, "-:", known, NULL)) != -1;
         at = optind)
        if (!take(found, words[at], given, request)) return false;
    for (int at = optind; at < count; at++)
        if (!options_read_size(words[at], request)) return false;

    request->problem.in_place |= request->problem.low_memory;
    if ((int)request->command & WITH_A_SIZE && request->problem.ndim == 0)
        return REFUSE("the size is missing; try wefft --help");
    return apply_axes(request) && apply_r2r_kinds(request) &&
           apply_lengths(request, "modes", &request->modes, request->problem.modes) &&
           apply_lengths(request, "points", &request->points, request->problem.points) &&
           apply_operator(given, request);
}
