#include "cases.h"

#include <stdlib.h>
#include <string.h>

#include "../src/tool/tool.h"

#define TRANSPOSES(size, traits) size ":transpose" traits, size ":transpose:twiddle" traits
#define IN_PLACE(size, precision) TRANSPOSES(size, ":low-memory" precision)
#define BY_PRECISION(doubles, singles) IN_PLACE(doubles, ":double"), IN_PLACE(singles, ":single")

const struct group groups[] = {
    {"large",
     false,
     {"2^24", "2^26", "2^28", "10^8", "16777259", "4096^2", "8192^2", "16384^2", "10000^2",
      "512^3"}},
    {"smooth", false, {"3*2^24", "6144^2", "7000x9000", "384^3"}},
    {"real",
     false,
     {"256^3:r2c:double", "512^3:r2c", "1024^3:r2c:single", "2^26:r2c:double", "768^3:r2c:single",
      "8192^2:r2c:double"}},
    {"small",
     false,
     {"32^3:double", "64^3:double", "128^3:double", "96^3:r2c:single", "1024^2:single",
      "2048^2:r2c:double"}},
    {"batched",
     false,
     {"32^3:batch=1024:single", "48x50x54:batch=256:double", "72^3:batch=64:double"}},
    {"factors", false, {"272^3:double", "304x368x248:single", "4352^2:double"}},
    {"dct",
     false,
     {"512^3:dct2:double", "4096^2:dct2:double", "257^3:dct1:double", "4096^2:dct3:double",
      "4096^2:dct4:double", "2048:dct4:batch=32768"}},
    {"pruned", false, {"512^3:r2c:dealiased", "512^3:r2c:padded", "512^3:r2c"}},
    {"operators", false, {"512^3:cross", "768^3:cross", "512^3:poisson", "512^3:convolution"}},
    {"transposes",
     false,
     {TRANSPOSES("8192^2", ":double"), TRANSPOSES("8192x16384", ":single"),
      BY_PRECISION("8192^2", "11584^2"), BY_PRECISION("8191^2", "11585^2"),
      BY_PRECISION("5792x11584", "8192x16384"), BY_PRECISION("11584x5792", "16384x8192"),
      BY_PRECISION("4736x14208", "6688x20064"), BY_PRECISION("2592x25920", "3664x36640"),
      BY_PRECISION("2591x25910", "3663x36630"), IN_PLACE("12000x5000", ""),
      IN_PLACE("7919x8191", ""), IN_PLACE("8191x7919", ""), BY_PRECISION("2x2^25", "2x2^26")}},
    {"64k",
     false,
     {"512^3:64k:double", "8192^2:64k:double", "2^26:64k:double", "1024^3:r2c:64k:double",
      "1024^3:64k:single"}},
    {"huge",
     false,
     {"1024^3", "1024^3:r2c:double", "65536x32768:r2c:single", "32768^2", "2^30:double",
      "2^31:single"}},
    {"cpu", true, {"2^24", "4096^2", "256^3"}},
    {"cpu-real",
     true,
     {"256^3:r2c:transposed:double", "4096^2:r2c:transposed:double",
      "384x192x320:r2c:transposed:double"}},
    {0}};

/* As the wefft command reads it, except that N^2 is a square and N^3 a cube. */
static bool read_size(char *text, wefft_problem *problem)
{
    struct request request = {.command = COMMAND_BENCH};
    char *power = text + strspn(text, "0123456789");
    const int sides = strcmp(power, "^2") == 0 ? 2 : strcmp(power, "^3") == 0 ? 3 : 0;
    if (sides) *power = '\0';
    if (!options_read_size(text, &request)) return false;
    problem->ndim = sides ? sides : request.problem.ndim;
    for (int axis = 0; axis < problem->ndim; axis++)
        problem->n[axis] = request.problem.n[sides ? 0 : axis];
    return true;
}

int find_name(const char *text, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (strcmp(text, choices[i]) == 0) return i;
    return -1;
}

/* A word has at most one of these. */
static bool read_kind(const char *text, struct bench_case *read)
{
    wefft_problem *problem = &read->problem;
    const int kind = find_name(text, kind_names), r2r = find_name(text, r2r_names),
              standard = find_name(text, operator_names);
    if (problem->kind != WEFFT_C2C) return false;
    if (kind >= 0 && kind != WEFFT_R2R) {
        problem->kind = (wefft_kind)kind;
    } else if (r2r >= WEFFT_DCT1 && r2r <= WEFFT_DCT4) {
        problem->kind = WEFFT_R2R;
        for (int axis = 0; axis < problem->ndim; axis++)
            problem->r2r[axis] = (wefft_r2r_kind)r2r;
    } else if (standard >= 0) {
        read->standard = (enum standard_operator)standard;
        read->pointwise = standard_operator(read->standard, problem);
    } else {
        return false;
    }
    return true;
}

/* Notes in `features` what the trait asks for, if only some kinds have that. */
static bool read_trait(const char *text, struct bench_case *read, unsigned *features)
{
    static const char batch[] = "batch=";
    wefft_problem *problem = &read->problem;
    const int precision = find_name(text, precision_names), order = find_name(text, order_names);
    if (precision >= 0) {
        problem->precision = (wefft_precision)precision;
        read->has_precision = true;
    } else if (order >= 0) {
        problem->order = (wefft_order)order;
        read->has_order = true;
    } else if (strcmp(text, "dealiased") == 0) {
        for (int axis = 0; axis < problem->ndim; axis++)
            problem->modes[axis] = (problem->n[axis] - 1) / 3 * 2 + 1;
        *features |= PRUNED;
    } else if (strcmp(text, "padded") == 0) {
        for (int axis = 0; axis < problem->ndim; axis++)
            problem->points[axis] = (problem->n[axis] + 1) / 2;
        *features |= PRUNED;
    } else if (strcmp(text, "twiddle") == 0) {
        problem->twiddle = true;
        *features |= TRANSPOSE;
    } else if (strcmp(text, "low-memory") == 0) {
        problem->low_memory = problem->in_place = true;
        *features |= TRANSPOSE;
    } else if (strcmp(text, "64k") == 0) {
        read->tuning = "local_bytes=65536,pair_bytes=0";
    } else if (strncmp(text, batch, strlen(batch)) == 0) {
        char *rest = NULL;
        problem->batch = strtoll(text + strlen(batch), &rest, 10);
        return !*rest && problem->batch > 0;
    } else {
        return read_kind(text, read);
    }
    return true;
}

unsigned case_features(const struct bench_case *read)
{
    static const unsigned of_kind[] = {
        [WEFFT_R2C] = REAL, [WEFFT_R2R] = DCT, [WEFFT_TRANSPOSE] = TRANSPOSE};
    const wefft_problem *problem = &read->problem;
    return of_kind[problem->kind] | (problem->batch > 1 ? BATCH : 0U) |
           (problem->modes[0] || problem->points[0] ? PRUNED : 0U) |
           (read->pointwise.function ? OPERATOR : 0U);
}

static const char *find_fault(const struct bench_case *read, unsigned asked_for)
{
    const double most_elements = 0x1p48; /* the checks count elements in doubles */
    const wefft_problem *problem = &read->problem;
    const unsigned features = case_features(read);
    double elements = (double)problem->batch;
    for (int axis = 0; axis < problem->ndim; axis++) {
        if (problem->n[axis] < (problem->r2r[axis] == WEFFT_DCT1 ? 2 : 1))
            return "a side is too short";
        elements *= (double)problem->n[axis];
    }
    if (asked_for & PRUNED && features & (DCT | OPERATOR | TRANSPOSE))
        return "only a complex or a real FFT can be dealiased or padded";
    if (asked_for & ~features & TRANSPOSE) return "only a transpose takes twiddle and low-memory";
    if (features & TRANSPOSE && problem->ndim != 2) return "a transpose has two axes";
    if (features & OPERATOR && features & BATCH) return "an operator takes no batch";
    return elements <= most_elements ? NULL : "no device holds so many elements";
}

const char *case_read(const char *word, struct bench_case *read)
{
    char text[WORD_SIZE], *rest = text;
    unsigned asked_for = 0;
    *read = (struct bench_case){.problem = {.batch = 1}};
    bool well = snprintf(text, sizeof text, "%s", word) < WORD_SIZE &&
                read_size(strsep(&rest, ":"), &read->problem);
    while (well && rest)
        well = read_trait(strsep(&rest, ":"), read, &asked_for);
    return well ? find_fault(read, asked_for) : "neither a group nor a case; try --help";
}
