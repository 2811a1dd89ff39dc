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
    text_append(
        options, OPTIONS_CAPACITY,
        " -DWEFFT_INPUTS=%d -DWEFFT_OUTPUTS=%d -DWEFFT_REAL_POINTWISE=%d -DCOMPONENTS=%" PRId64
        " -DSUMS=%d -DMAXIMA=%d -DTHERE_EXPONENT=%d",
        pointwise->inputs, pointwise->outputs, spec_pointwise_is_real(spec),
        shape_inputs(shape) / pointwise->inputs, pointwise->sums, pointwise->maxima,
        scale_exponent(spec->there.scale, spec->problem.precision));
    if (pointwise->function)
        text_append(options, OPTIONS_CAPACITY, " -DWEFFT_FUNCTION=%s", pointwise->function);
}

/* A macro with parameters is not a portable build option, so it goes into the text. */
static void list_tables(const struct spec *spec, struct pass_texts *texts)
{
    const wefft_pointwise *pointwise = &spec->pointwise;
    text_append(texts->known, sizeof texts->known, "#define WEFFT_TABLES(X)");
    for (int i = 0; i < spec_table_count(spec); i++)
        text_append(texts->known, sizeof texts->known, " X(%d, %s, %d)", i,
                    source_value_type(pointwise->tables[i] == WEFFT_TABLE_REAL),
                    pointwise->components[i]);
    text_append(texts->known, sizeof texts->known, "\n");
}

static void define_shape(const struct pass *pass, char *options)
{
    const struct square_tile *tile = &pass->square_tile;
#define DEFINE_FIELD(name, value)                                         \
    text_append(options, OPTIONS_CAPACITY, " -Dshape_" #name "=%" PRId64, \
                shape_##name(&pass->nest.shape));
    SHAPE_FIELDS(DEFINE_FIELD)
    if (pass_body(pass) == BODY_SQUARES)
        text_append(options, OPTIONS_CAPACITY,
                    " -DSIDE=%" PRId64 " -DDEPTH=%" PRId64 " -DITEMS=%" PRId64, tile->side,
                    tile->depth, tile->items);
}

/* ---- Kernels for one pass ---- */

/* A pass has more arithmetic than a copy can hide, unless the compiler knows the strides, and which
 * modes are dropped. Copies are many, and gain nothing; nor are tiny passes worth a build each. */
static int what_to_fix(const struct spec *spec, const struct pass *pass)
{
    enum { FEW_ELEMENTS = 1 << 14 };
    const struct nest *nest = &pass->nest;
    if (pass_role(pass) == ROLE_LEADER) return FIXED_FORMS | FIXED_COUNTS;
    if (pass_body(pass) == BODY_COPY || pass_body(pass) == BODY_SQUARES) return 0;
    if (spec_is_operator(spec)) return FIXED_FORMS | FIXED_SIGNS;
    if (nest->shape.store.kind == STORE_SCATTER_UNEVENLY)
        return 0; /* no two ranks would share it */
    return nest->lines * nest->shape.length > FEW_ELEMENTS ? FIXED_FORMS : 0;
}

static void define_factors(const char *prefix, int sign, double scale, bool conjugates,
                           char *options)
{
    text_append(options, OPTIONS_CAPACITY, " -D%sCONJUGATOR=%d -D%sSCALED=%d -D%sEXIT_SIGN=%d",
                prefix, -sign, prefix, scale != 1, prefix, conjugates ? sign : -sign);
}

/* The structs of nest.h hold nothing but nest_int. */
static void define_struct(const char *name, const void *value, size_t size, char *text,
                          size_t capacity)
{
    text_append(text, capacity, "__constant struct %s wefft_known_%s = {", name, name);
    for (size_t at = 0; at < size; at += sizeof(nest_int)) {
        nest_int number = 0;
        memcpy(&number, (const char *)value + at, sizeof number);
        text_append(text, capacity, "%" PRId64 ",", number);
    }
    text_append(text, capacity, "};\n");
}

#define DEFINE_STRUCT(name, value, text) \
    define_struct(#name, &(value), sizeof(value), text, sizeof(text))

/* Of the head, the kernel knows only what it must, so that ranks and slices share it. */
static struct nest known_nest(struct nest nest, int fixed)
{
    _Static_assert(offsetof(struct nest, shape) == NEST_HEAD_WORDS * sizeof(nest_int), "the head");
    if (!(fixed & FIXED_COUNTS)) memset(&nest, 0, offsetof(struct nest, origin));
    for (int form = 0; form < FORM_COUNT; form++)
        nest.origin[form] = nest.origin[form] != 0;
    return nest;
}

static void fix_pass(const struct pointwise_plan *pointwise, const struct pass *pass, int fixed,
                     struct pass_texts *texts)
{
    const struct nest nest = known_nest(pass->nest, fixed);
    DEFINE_STRUCT(nest, nest, texts->known);
    if (fixed & FIXED_SIGNS)
        define_factors("", pass->sign, pass->scale, pass->conjugates, texts->options);
    if (pass_body(pass) != BODY_POINTWISE) return;
    DEFINE_STRUCT(pointwise_ops, pointwise->kernel, texts->known);
    define_factors("THERE_", pointwise->sign, pointwise->scale, false, texts->options);
}

static void define_follower(const struct pass *leader, int fixed, struct pass_texts *texts)
{
    const struct nest nest = known_nest(leader[1].nest, fixed);
#define REDEFINE_FIELD(name, value)                                              \
    text_append(texts->next, sizeof texts->next,                                 \
                "#undef shape_" #name "\n#define shape_" #name " %" PRId64 "\n", \
                shape_##name(&nest.shape));
    SHAPE_FIELDS(REDEFINE_FIELD)
    DEFINE_STRUCT(nest, nest, texts->next);
    DEFINE_STRUCT(pairing, leader->pairing, texts->known);
    text_append(texts->options, OPTIONS_CAPACITY, " -DPAIR_CELLS=%" PRId64, leader->pairing.cells);
}

uint64_t pass_texts_hash(const struct pass_texts *texts)
{
    const char *const all[] = {texts->options, texts->known, texts->next};
    uint64_t hash = HASH_SEED;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        hash = hash_bytes(hash, all[i], strlen(all[i]));
    return hash;
}

/* ---- Texts ---- */

static void add_text(struct source *source, const char *text)
{
    const char **next = source->texts;
    while (*next)
        next++;
    *next = text;
}

/* The files that depend on the shape. Makefile.am lists them in `shaped_files`. */
static void add_tile(const struct pass *pass, struct source *source)
{
    add_text(source, source_threads);
    add_text(source, source_cells);
    add_text(source, source_stages);
    add_text(source, source_ends);
    add_text(source, pass_body(pass) == BODY_POINTWISE ? source_pointwise_gpu : source_whole_tile);
}

static void add_gpu_pass(const struct pass *pass, const struct pass_texts *texts,
                         struct source *source)
{
    add_text(source, source_group);
    add_tile(pass, source);
    if (pass_body(pass) != BODY_POINTWISE && pass_role(pass) == ROLE_ALONE)
        add_text(source, source_pass_gpu);
    if (pass_role(pass) != ROLE_LEADER) return;
    add_text(source, source_next);
    add_text(source, texts->next);
    add_text(source, source_access);
    add_tile(pass + 1, source);
    add_text(source, source_pair_gpu);
}

static void add_kernel(const struct pass *pass, bool vectors, const struct pass_texts *texts,
                       struct source *source)
{
    const bool pointwise = pass_body(pass) == BODY_POINTWISE;
    if (pointwise) add_text(source, source_pointwise);
    if (pass_body(pass) == BODY_SQUARES) {
        add_text(source, source_squares);
    } else if (vectors) {
        add_text(source, source_bands);
        add_text(source, source_band_stages);
        add_text(source, source_tile);
        add_text(source, source_band_ops);
        add_text(source, source_tile_access);
        add_text(source, pointwise ? source_pointwise_cpu : source_pass_cpu);
    } else {
        add_gpu_pass(pass, texts, source);
    }
    source->kernel = pointwise                         ? "wefft_pointwise_pass"
                     : pass_body(pass) == BODY_SQUARES ? "wefft_squares"
                     : pass_role(pass) == ROLE_LEADER  ? "wefft_paired"
                                                       : "wefft_pass";
}

/* One text may hold both the callbacks and the function. */
static void add_callers_code(const struct spec *spec, const struct pass *pass,
                             struct source *source)
{
    const char *callbacks = pass_calls_back(pass) ? spec->problem.callback_source : NULL;
    const char *function = pass_body(pass) == BODY_POINTWISE ? spec->pointwise.source : NULL;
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

struct source pass_source(const char *dialect, const struct kernel_config *config,
                          const struct spec *spec, const struct pointwise_plan *pointwise,
                          const struct pass *pass, bool unaligned, struct pass_texts *texts)
{
    char *options = texts->options;
    const bool vectors = pass_uses_vectors(config, pass);
    const bool callers = pass_has_callers_code(pass);
    const int fixed = vectors ? 0 : what_to_fix(spec, pass);
    *options = *texts->known = *texts->next = '\0';
    text_append(
        options, OPTIONS_CAPACITY,
        "-DDOUBLE=%d -DVECTORS=%" PRId64 " -DUNALIGNED=%d -DCALLBACKS=%d -DSCRATCH_CELLS=%" PRId64,
        config->precision == WEFFT_F64, vectors ? config_lanes(config) : 0, unaligned || vectors,
        callers, callers ? ceil_div(config->scratch_bytes, SCRATCH_CELL) : 0);
    text_append(options, OPTIONS_CAPACITY, " -DFIXED=%d -DDIMENSIONS=%d", fixed,
                callers && !vectors ? spec->problem.ndim : WEFFT_MAX_DIMS);
    if (!vectors) define_shape(pass, options);
    text_append(options, OPTIONS_CAPACITY, " -DPAIR_ITEMS=%" PRId64 " -DSCATTERS=%d",
                pass->pairing.items, IS_SCATTER(launch_store_kind(pass)));
    if (fixed) fix_pass(pointwise, pass, fixed, texts);
    if (pass_role(pass) == ROLE_LEADER) define_follower(pass, fixed, texts);
    if (pass_calls_back(pass)) name_callbacks(&spec->problem, options);
    if (pass_body(pass) == BODY_POINTWISE) describe_function(spec, &pass->nest.shape, options);
    if (pass_body(pass) == BODY_POINTWISE) list_tables(spec, texts);

    struct source source = {.texts = {dialect, callers ? source_rename : "", source_nest,
                                      texts->known, source_radices, source_prelude,
                                      source_constants, source_butterfly, source_element,
                                      source_ops, source_args, source_access},
                            .options = options,
                            .gpu_pass = !vectors,
                            .registers = (int)pass->nest.shape.registers};
    add_kernel(pass, vectors, texts, &source);
    if (callers) add_callers_code(spec, pass, &source);
    return source;
}
