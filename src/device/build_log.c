#include "device/build_log.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "device/pass_source.h"
#include "kernels/sources.h"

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

static void add_callback(const char *field, const char *name, bool loads, wefft_format format,
                         char *text)
{
    const char *type = source_value_type(format == WEFFT_REALS);
    if (!name) return;
    text_append(text, ERROR_CAPACITY, "%s must be declared as\n    ", field);
    if (loads)
        text_append(text, ERROR_CAPACITY, "%s %s(const wefft_access *at)\n", type, name);
    else
        text_append(text, ERROR_CAPACITY, "void %s(const wefft_access *at, %s value)\n", name,
                    type);
}

/* An operator's callbacks may have been given under the name of either direction. */
static void add_callbacks(const struct spec *spec, char *text)
{
    const wefft_problem *problem = &spec->problem;
    const char *load = spec_is_operator(spec) ? "the load callback" : NULL;
    const char *store = spec_is_operator(spec) ? "the store callback" : NULL;
    const wefft_format in = problem->input_format, out = problem->output_format;
    add_callback(load ? load : "forward_load", problem->forward_load, true, in, text);
    add_callback(store ? store : "forward_store", problem->forward_store, false, out, text);
    add_callback(load ? load : "backward_load", problem->backward_load, true, out, text);
    add_callback(store ? store : "backward_store", problem->backward_store, false, in, text);
}

static void add_function(const struct spec *spec, char *text)
{
    const wefft_pointwise *pointwise = &spec->pointwise;
    const char *type = source_value_type(spec_pointwise_is_real(spec));
    text_append(text, ERROR_CAPACITY,
                "the function runs %s, and must be declared as\n"
                "    void %s(const wefft_access *at, const %s *in, %s *out",
                pointwise->side == WEFFT_INPUT ? "on the grid, as `side` is the input"
                                               : "in the spectrum, as `side` is the output",
                pointwise->function, type, type);
    for (int i = 0; i < spec_table_count(spec); i++)
        text_append(text, ERROR_CAPACITY, ", const %s *table%d",
                    source_value_type(pointwise->tables[i] == WEFFT_TABLE_REAL), i);
    text_append(text, ERROR_CAPACITY, ")\n");
}

void build_log_explain(const struct source *source, const struct spec *spec,
                       const struct pass *pass)
{
    const char *real = spec->problem.precision == WEFFT_F32 ? "float" : "double";
    char signatures[ERROR_CAPACITY] = "";
    renumber_log(source, spec->problem.callback_source, "callback_source");
    renumber_log(source, spec->pointwise.source, "source");
    renumber_log(source, source_callbacks, "callbacks.cl");
    if (!strstr(error_text(), "callbacks.cl")) return;
    if (pass_body(pass) == BODY_POINTWISE && spec->pointwise.function)
        add_function(spec, signatures);
    if (pass_calls_back(pass)) add_callbacks(spec, signatures);
    error_set("%sIn this plan, wefft_real is %s and wefft_complex is %s2.\n%s", signatures, real,
              real, error_text());
}
