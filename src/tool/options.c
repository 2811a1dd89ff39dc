/* The command line: one table drives both the parser and the help. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

const char *const order_names[] = {"natural", "transposed", "cyclic", NULL};
const char *const route_names[] = {"direct", "shared", "mpi", NULL};
const char *const kind_names[] = {"c2c", "r2c", "r2r", "transpose", NULL};
const char *const precision_names[] = {"double", "single", NULL};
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

enum type { FLAG, CHOICE, R2R_KINDS, COUNT, INDEX, LARGE_COUNT, GRID, GIGA, MICRO, PATH };

struct option {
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
#define PROBLEM(...) OPTION(COMMAND_PLAN | COMMAND_BENCH | COMMAND_TUNE, __VA_ARGS__)
#define PLAN(...) OPTION(COMMAND_PLAN, __VA_ARGS__)
#define TUNE(...) OPTION(COMMAND_TUNE, __VA_ARGS__)
#define BENCH(...) OPTION(COMMAND_BENCH, __VA_ARGS__)

/* clang-format off */
static const struct option options[] = {
    PROBLEM("kind", "KIND", CHOICE, problem.kind, kind_names, "c2c (default), r2c, r2r or transpose"),
    PROBLEM("r2r", "KIND,...", R2R_KINDS, r2r, NULL, "r2hc (default), hc2r, dht, dct1-4 or dst1-4; one, or one for each axis"),
    PROBLEM("precision", "NAME", CHOICE, problem.precision, precision_names, "double (default) or single"),
    PROBLEM("order", "ORDER", CHOICE, problem.order, order_names, "natural (default), transposed or cyclic"),
    PROBLEM("batch", "N", LARGE_COUNT, problem.batch, NULL, "arrays to transform at once"),
    PROBLEM("grid", "P0xP1", GRID, problem.grid, NULL, "ranks along the first two axes"),
    PROBLEM("in-place", "", FLAG, problem.in_place, NULL, "overwrite the input"),
    PROBLEM("low-memory", "", FLAG, problem.low_memory, NULL, "in place, with next to no workspace"),
    PROBLEM("twiddle", "", FLAG, problem.twiddle, NULL, "fuse the twiddle into a transpose"),
    PROBLEM("single-wire", "", FLAG, problem.single_wire, NULL, "exchange in single precision"),
    BENCH("backward", "", FLAG, backward, NULL, "time the backward transform"),
    BENCH("reachable", "", FLAG, reachable, NULL, "take the buffers from wefft_buffer_create"),
    BENCH("measure", "", FLAG, problem.measure, NULL, "plan by measuring"),
    BENCH("repeats", "N", COUNT, repeats, NULL, "timed runs (default: about a second's worth)"),
    BENCH("json", "", FLAG, json, NULL, "print one JSON object"),
    TUNE("wisdom", "FILE", PATH, wisdom, NULL, "to add to (default wefft.wisdom)"),
    PLAN("ranks", "P", COUNT, machine.ranks, NULL, "ranks in the job (default 1)"),
    PLAN("rank", "R", INDEX, machine.rank, NULL, "whose schedule to show (default 0)"),
    PLAN("ranks-per-node", "N", COUNT, machine.ranks_per_node, NULL, "(default 1)"),
    PLAN("route", "ROUTE", CHOICE, machine.route, route_names, "in a node: direct (default), shared or mpi"),
    PLAN("cpu", "", FLAG, machine.cpu, NULL, "plan for CPU devices"),
    PLAN("device-rate", "GB/S", GIGA, machine.device_rate, NULL, "of a copy, read plus written (default 3000)"),
    PLAN("node-rate", "GB/S", GIGA, machine.node_rate, NULL, "from a rank to its node (default 20)"),
    PLAN("network-rate", "GB/S", GIGA, machine.network_rate, NULL, "out of a node (default 25)"),
    PLAN("latency", "MICROS", MICRO, machine.latency, NULL, "for each message (default 5)"),
};
/* clang-format on */
static const struct option *const options_end = options + sizeof options / sizeof *options;

void options_print(FILE *stream)
{
    for (const struct option *option = options; option < options_end; option++) {
        if (option == options || option->commands != option[-1].commands)
            fprintf(stream, "\nOptions of %s:\n",
                    option->commands == COMMAND_PLAN    ? "plan"
                    : option->commands == COMMAND_BENCH ? "bench"
                    : option->commands == COMMAND_TUNE  ? "tune"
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
static bool read_r2r_kinds(const char *text, struct r2r_kinds *kinds)
{
    for (kinds->count = 0; kinds->count < WEFFT_MAX_DIMS; text++) {
        const size_t length = strcspn(text, ",");
        if (!read_choice(text, length, r2r_names, &kinds->at[kinds->count++])) return false;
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

static bool read_value(const struct option *option, const char *text, void *field)
{
    switch (option->type) {
    case FLAG: *(bool *)field = true; return !text;
    case CHOICE: return read_choice(text, strlen(text), option->choices, field);
    case R2R_KINDS: return read_r2r_kinds(text, field);
    case COUNT: return read_ints(text, 1, 1, field);
    case INDEX: return read_ints(text, 1, 0, field);
    case LARGE_COUNT: return read_lengths(text, field, 1) == 1 && *(int64_t *)field > 0;
    case GRID: return read_ints(text, 2, 1, field);
    case PATH: *(const char **)field = text; return *text;
    case GIGA: return read_amount(text, 1e9, field);
    case MICRO: return read_amount(text, 1e-6, field);
    }
    return false;
}

#define REFUSE(...) (snprintf(request->complaint, sizeof request->complaint, __VA_ARGS__), false)

/* Takes "--name", "--name value" or "--name=value" from the words, and moves `*word` to its last.
 */
static bool read_option(char ***word, char **end, struct request *request)
{
    const char *name = **word + 2;
    const size_t length = strcspn(name, "=");
    for (const struct option *option = options; option < options_end; option++) {
        if (!(option->commands & (int)request->command) || !is_name(name, length, option->name))
            continue;
        const char *value = name[length] ? name + length + 1 : NULL;
        if (!value && option->type != FLAG) {
            if (++*word == end) return REFUSE("--%s needs a value", option->name);
            value = **word;
        }
        return read_value(option, value, (char *)request + option->offset) ||
               REFUSE("\"%.80s\" is not a value for --%s; try wefft --help", value, option->name);
    }
    return REFUSE("--%.80s is not an option of this command; try wefft --help", name);
}

/* The size and the kind may come after --r2r, so this waits until all is read. */
static bool apply_r2r_kinds(struct request *request)
{
    wefft_problem *problem = &request->problem;
    const struct r2r_kinds *kinds = &request->r2r;
    if (kinds->count == 0) return true;
    if (problem->kind != WEFFT_R2R) return REFUSE("--r2r needs --kind r2r");
    if (kinds->count != 1 && kinds->count != problem->ndim)
        return REFUSE("--r2r names %d kinds; it takes one, or one for each axis of the size",
                      kinds->count);
    for (int axis = 0; axis < problem->ndim; axis++)
        problem->r2r[axis] = (wefft_r2r_kind)kinds->at[axis % kinds->count];
    return true;
}

bool options_read(int count, char **words, struct request *request)
{
    wefft_problem *problem = &request->problem;
    const bool takes_size = request->command != COMMAND_INFO;
    for (char **word = words; word < words + count; word++) {
        if (strncmp(*word, "--", 2) == 0) {
            if (!read_option(&word, words + count, request)) return false;
        } else if (!takes_size || problem->ndim > 0) {
            return REFUSE("\"%.80s\" is one argument too many", *word);
        } else {
            problem->ndim = read_lengths(*word, problem->n, WEFFT_MAX_DIMS);
            if (problem->ndim == 0)
                return REFUSE("\"%.80s\" is not a size of up to %d axes, such as 2^24 or 8192x8192",
                              *word, WEFFT_MAX_DIMS);
        }
    }
    problem->in_place |= problem->low_memory;
    if (takes_size && problem->ndim == 0) return REFUSE("the size is missing; try wefft --help");
    return apply_r2r_kinds(request);
}
