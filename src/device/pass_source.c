#include "device/pass_source.h"

#include <inttypes.h>
#include <string.h>

#include "base/integer.h"
#include "base/text.h"
#include "kernels/sources.h"

enum { SCRATCH_CELL = 16 };

static void name_callbacks(const wefft_problem *problem, char *options)
{
    const char *const names[][2] = {{"FORWARD_LOAD", problem->forward_load},
                                    {"FORWARD_STORE", problem->forward_store},
                                    {"BACKWARD_LOAD", problem->backward_load},
                                    {"BACKWARD_STORE", problem->backward_store}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i][1])
            text_append(options, OPTIONS_CAPACITY, " -DWEFFT_%s=%s", names[i][0], names[i][1]);
    text_append(options, OPTIONS_CAPACITY, " -DWEFFT_REAL_INPUT=%d -DWEFFT_REAL_OUTPUT=%d",
                problem->input_format == WEFFT_REALS, problem->output_format == WEFFT_REALS);
}

static void describe_function(const struct spec *spec, const struct shape *shape, char *options)
{
    const wefft_pointwise *pointwise = &spec->pointwise;
    text_append(options, OPTIONS_CAPACITY,
                " -DWEFFT_INPUTS=%d -DWEFFT_OUTPUTS=%d -DWEFFT_REAL_MIDDLE=%d -DPARTS=%" PRId64
                " -DSUMS=%d -DMAXIMA=%d -DTHERE_EXPONENT=%d",
                pointwise->inputs, pointwise->outputs, spec_middle_is_real(spec),
                shape->inputs / pointwise->inputs, pointwise->sums, pointwise->maxima,
                scale_exponent(spec->there.scale, spec->problem.precision));
    if (pointwise->function)
        text_append(options, OPTIONS_CAPACITY, " -DWEFFT_FUNCTION=%s", pointwise->function);
}

static int64_t count_lines(const char *text)
{
    int64_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

/* NVIDIA's OpenCL compiler ignores #line, and counts the lines of all sources together. */
static void renumber_log(const struct source *source, const char *callers, const char *name)
{
    static const char mark[] = "<kernel>:";
    char log[ERROR_CAPACITY] = "";
    const char *rest = error_text();
    int64_t before = 0;
    const char *const *text = source->texts;
    for (; *text && *text != callers; text++)
        before += count_lines(*text);
    if (!*text) return;
    for (const char *found = rest; (found = strstr(found, mark)); found++) {
        int64_t line = 0;
        const char *after = text_read_count(found + strlen(mark), &line);
        if (!after || line <= before || line > before + count_lines(callers) + 1) continue;
        text_append(log, sizeof log, "%.*s%s:%" PRId64, (int)(found - rest), rest, name,
                    line - before);
        rest = after;
    }
    error_set("%s%s", log, rest);
}

void pass_source_renumber_log(const struct source *source, const struct spec *spec)
{
    renumber_log(source, spec->problem.callback_source, "callback_source");
    renumber_log(source, spec->pointwise.source, "source");
}

static void define_shape(const struct pass *pass, char *options)
{
    const struct square_tile *tile = &pass->square_tile;
#define DEFINE_FIELD(name) \
    text_append(options, OPTIONS_CAPACITY, " -Dshape_" #name "=%" PRId64, pass->nest.shape.name);
    SHAPE_FIELDS(DEFINE_FIELD)
    if (pass->kind == PASS_SQUARES)
        text_append(options, OPTIONS_CAPACITY,
                    " -DSIDE=%" PRId64 " -DDEPTH=%" PRId64 " -DITEMS=%" PRId64, tile->side,
                    tile->depth, tile->items);
}

/* ---- Kernels for one pass ---- */

/* An operator's passes have more arithmetic than a copy can hide, unless the compiler knows which
 * modes are dropped and what the indices are divided by. Copies are many, and gain nothing. */
static bool is_worth_fixing(const struct spec *spec, const struct pass *pass)
{
    return spec_is_operator(spec) && (pass->nest.shape.radix0 > 1 || pass->kind == PASS_MIDDLE);
}

static void define_factors(const char *prefix, int sign, double scale, bool conjugates,
                           char *options)
{
    text_append(options, OPTIONS_CAPACITY, " -D%sCONJUGATOR=%d -D%sSCALED=%d -D%sEXIT_SIGN=%d",
                prefix, -sign, prefix, scale != 1, prefix, conjugates ? sign : -sign);
}

/* The structs of nest.h hold nothing but nest_int. */
static void define_struct(const char *name, const void *value, size_t size,
                          struct pass_texts *texts)
{
    text_append(texts->known, sizeof texts->known, "__constant struct %s wefft_known_%s = {", name,
                name);
    for (size_t at = 0; at < size; at += sizeof(nest_int)) {
        nest_int number = 0;
        memcpy(&number, (const char *)value + at, sizeof number);
        text_append(texts->known, sizeof texts->known, "%" PRId64 ",", number);
    }
    text_append(texts->known, sizeof texts->known, "};\n");
}

static void fix_pass(const struct middle_plan *middle, const struct pass *pass,
                     struct pass_texts *texts)
{
    struct nest nest = pass->nest;
    nest.lines = 0;
    memset(nest.first, 0, sizeof nest.first);
    memset(nest.count, 0, sizeof nest.count);
    for (struct form *form = nest.form; form < nest.form + FORM_COUNT; form++)
        form->origin = form->origin != 0;
    define_struct("nest", &nest, sizeof nest, texts);
    define_factors("", pass->sign, pass->scale, pass->conjugates, texts->options);
    if (pass->kind != PASS_MIDDLE) return;
    define_struct("middle", &middle->kernel, sizeof middle->kernel, texts);
    define_factors("THERE_", middle->sign, middle->scale, false, texts->options);
}

/* ---- Texts ---- */

static void add_text(struct source *source, const char *text)
{
    const char **next = source->texts;
    while (*next)
        next++;
    *next = text;
}

static void add_kernel(const struct pass *pass, bool vectors, struct source *source)
{
    const bool middle = pass->kind == PASS_MIDDLE;
    if (middle) add_text(source, source_pointwise);
    if (pass->kind == PASS_SQUARES) {
        add_text(source, source_squares);
    } else if (vectors) {
        add_text(source, source_bands);
        add_text(source, source_band_stages);
        add_text(source, source_tile);
        add_text(source, source_band_ops);
        add_text(source, source_tile_access);
        add_text(source, middle ? source_middle_cpu : source_pass_cpu);
    } else {
        add_text(source, source_stages);
        add_text(source, middle ? source_middle_gpu : source_pass_gpu);
    }
    source->kernel = middle                       ? "wefft_middle"
                     : pass->kind == PASS_SQUARES ? "wefft_squares"
                                                  : "wefft_pass";
}

/* One text may hold both the callbacks and the function. */
static void add_callers_code(const struct spec *spec, const struct pass *pass,
                             struct source *source)
{
    const char *callbacks = pass_calls_back(pass) ? spec->problem.callback_source : NULL;
    const char *function = pass->kind == PASS_MIDDLE ? spec->pointwise.source : NULL;
    add_text(source, source_undefine);
    if (callbacks) {
        add_text(source, "#line 1 \"callback_source\"\n");
        add_text(source, callbacks);
    }
    if (function && !(callbacks && strcmp(callbacks, function) == 0)) {
        add_text(source, "\n#line 1 \"source\"\n");
        add_text(source, function);
    }
    add_text(source, "\n#line 1 \"callbacks.cl\"\n");
    add_text(source, source_callbacks);
}

struct source pass_source(wefft_runtime runtime, const struct kernel_config *config,
                          const struct spec *spec, const struct middle_plan *middle,
                          const struct pass *pass, bool unaligned, struct pass_texts *texts)
{
    char *options = texts->options;
    const bool vectors = config->tuning.vectors && pass->kind != PASS_SQUARES;
    const bool callers = pass_has_callers_code(pass);
    const bool fixed = !vectors && is_worth_fixing(spec, pass);
    *options = *texts->known = '\0';
    text_append(
        options, OPTIONS_CAPACITY,
        "-w -DDOUBLE=%d -DVECTORS=%d -DUNALIGNED=%d -DCALLBACKS=%d -DSCRATCH_CELLS=%" PRId64,
        config->precision == WEFFT_F64, vectors, unaligned || vectors, callers,
        callers ? ceil_div(config->scratch_bytes, SCRATCH_CELL) : 0);
    text_append(options, OPTIONS_CAPACITY, " -DFIXED=%d -DDIMENSIONS=%d", fixed,
                callers && !vectors ? spec->problem.ndim : WEFFT_MAX_DIMS);
    if (!vectors) define_shape(pass, options);
    if (fixed) fix_pass(middle, pass, texts);
    if (pass_calls_back(pass)) name_callbacks(&spec->problem, options);
    if (pass->kind == PASS_MIDDLE) describe_function(spec, &pass->nest.shape, options);

    struct source source = {.texts = {source_dialect(runtime), callers ? source_rename : "",
                                      source_nest, texts->known, source_radices, source_prelude,
                                      source_constants, source_butterfly, source_element,
                                      source_ops, source_access},
                            .options = options,
                            .lays_out_local = !vectors};
    add_kernel(pass, vectors, &source);
    if (callers) add_callers_code(spec, pass, &source);
    return source;
}
