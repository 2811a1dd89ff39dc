#include "cases.h"

#include <stdlib.h>
#include <string.h>

#include "../src/tool/tool.h"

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
    {"dct", false, {"512^3:dct2:double", "4096^2:dct2:double", "257^3:dct1:double"}},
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

static int find(const char *text, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (strcmp(text, choices[i]) == 0) return i;
    return -1;
}

static bool read_trait(const char *text, struct bench_case *read)
{
    static const char batch[] = "batch=";
    wefft_problem *problem = &read->problem;
    const int kind = find(text, kind_names), r2r = find(text, r2r_names),
              precision = find(text, precision_names), order = find(text, order_names);
    if (kind == WEFFT_C2C || kind == WEFFT_R2C) {
        problem->kind = (wefft_kind)kind;
    } else if (r2r == WEFFT_DCT1 || r2r == WEFFT_DCT2) {
        problem->kind = WEFFT_R2R;
        for (int axis = 0; axis < problem->ndim; axis++)
            problem->r2r[axis] = (wefft_r2r_kind)r2r;
    } else if (precision >= 0) {
        problem->precision = (wefft_precision)precision;
        read->has_precision = true;
    } else if (order >= 0) {
        problem->order = (wefft_order)order;
        read->has_order = true;
    } else {
        char *rest = NULL;
        if (strncmp(text, batch, strlen(batch)) != 0) return false;
        problem->batch = strtoll(text + strlen(batch), &rest, 10);
        return !*rest && problem->batch > 0;
    }
    return true;
}

/* The checks count elements in doubles, and no device holds this many. */
static bool is_sound(const wefft_problem *problem)
{
    const double most_elements = 0x1p48;
    double elements = (double)problem->batch;
    for (int axis = 0; axis < problem->ndim; axis++) {
        if (problem->n[axis] < (problem->r2r[axis] == WEFFT_DCT1 ? 2 : 1)) return false;
        elements *= (double)problem->n[axis];
    }
    return elements <= most_elements;
}

bool case_read(const char *word, struct bench_case *read)
{
    char text[WORD_SIZE], *rest = text;
    *read = (struct bench_case){.problem = {.batch = 1}};
    if (snprintf(text, sizeof text, "%s", word) >= WORD_SIZE) return false;
    bool well = read_size(strsep(&rest, ":"), &read->problem);
    while (well && rest)
        well = read_trait(strsep(&rest, ":"), read);
    return well && is_sound(&read->problem);
}
