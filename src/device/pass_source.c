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

static int64_t count_lines(const char *text)
{
    int64_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

/* NVIDIA's OpenCL compiler ignores #line, and counts the lines of all sources together. */
void pass_source_renumber_log(const struct source *source, const char *callers)
{
    static const char mark[] = "<kernel>:";
    char log[ERROR_CAPACITY] = "";
    const char *rest = error_text();
    int64_t before = 0;
    for (const char *const *text = source->texts; *text != callers; text++)
        before += count_lines(*text);
    for (const char *found = rest; (found = strstr(found, mark)); found++) {
        int64_t line = 0;
        const char *after = text_read_count(found + strlen(mark), &line);
        if (!after || line <= before || line > before + count_lines(callers) + 1) continue;
        text_append(log, sizeof log, "%.*scallback_source:%" PRId64, (int)(found - rest), rest,
                    line - before);
        rest = after;
    }
    error_set("%s%s", log, rest);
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

struct source pass_source(wefft_runtime runtime, const struct kernel_config *config,
                          const wefft_problem *problem, const struct pass *pass, bool unaligned,
                          char options[OPTIONS_CAPACITY])
{
    const struct shape *shape = &pass->nest.shape;
    const bool squares = pass->kind == PASS_SQUARES, vectors = config->tuning.vectors && !squares;
    const bool callbacks = shape->load_callback || shape->store_callback;
    *options = '\0';
    text_append(
        options, OPTIONS_CAPACITY,
        "-w -DDOUBLE=%d -DVECTORS=%d -DUNALIGNED=%d -DCALLBACKS=%d -DSCRATCH_CELLS=%" PRId64,
        config->precision == WEFFT_F64, vectors, unaligned || vectors, callbacks,
        callbacks ? ceil_div(config->scratch_bytes, SCRATCH_CELL) : 0);
    if (!vectors) define_shape(pass, options);
    if (callbacks) name_callbacks(problem, options);
    return (struct source){.texts = {source_dialect(runtime), callbacks ? source_rename : "",
                                     source_nest, source_radices, source_prelude, source_constants,
                                     source_butterfly, source_element, source_ops, source_access,
                                     vectors ? source_bands : "", vectors ? source_band_stages : "",
                                     squares   ? source_squares
                                     : vectors ? source_pass_cpu
                                               : source_pass_gpu,
                                     callbacks ? source_undefine : NULL,
                                     "#line 1 \"callback_source\"\n", problem->callback_source,
                                     "\n#line 1 \"callbacks.cl\"\n", source_callbacks},
                           .options = options,
                           .kernel = squares ? "wefft_squares" : "wefft_pass",
                           .lays_out_local = !vectors};
}
