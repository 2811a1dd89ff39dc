#include "device/launch.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/integer.h"
#include "base/text.h"
#include "device/program.h"
#include "device/roots.h"
#include "kernels/sources.h"
#include "plan/inplace/mirror.h"

enum { SCRATCH_CELL = 16 };

static void name_callbacks(const wefft_problem *problem, char *options)
{
    const char *const names[][2] = {{"FORWARD_LOAD", problem->forward_load},
                                    {"FORWARD_STORE", problem->forward_store},
                                    {"BACKWARD_LOAD", problem->backward_load},
                                    {"BACKWARD_STORE", problem->backward_store}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i][1])
            text_append(options, OPTIONS_ROOM, " -DWEFFT_%s=%s", names[i][0], names[i][1]);
    text_append(options, OPTIONS_ROOM, " -DWEFFT_REAL_INPUT=%d -DWEFFT_REAL_OUTPUT=%d",
                problem->input_format == WEFFT_REALS, problem->output_format == WEFFT_REALS);
}

static int64_t count_lines(const char *text)
{
    int64_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

/* NVIDIA's compiler ignores #line, and counts the lines of all sources together. */
static void renumber_log(const struct recipe *recipe, const char *callers)
{
    static const char mark[] = "<kernel>:";
    char log[ERROR_ROOM] = "";
    const char *rest = error_text();
    int64_t before = 0;
    for (const char *const *source = recipe->sources; *source != callers; source++)
        before += count_lines(*source);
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

void launch_recipe(const struct engine *engine, const wefft_problem *problem,
                   const struct pass *pass, bool unaligned, char options[OPTIONS_ROOM],
                   struct recipe *recipe)
{
    const struct shape *shape = &pass->nest.shape;
    const bool vectors = engine->tuning.vectors && !pass->mirrored;
    const bool callbacks = shape->load_callback || shape->store_callback;
    *options = '\0';
    text_append(
        options, OPTIONS_ROOM,
        "-w -DDOUBLE=%d -DVECTORS=%d -DUNALIGNED=%d -DCALLBACKS=%d -DSCRATCH_CELLS=%" PRId64,
        engine->precision == WEFFT_F64, vectors, unaligned || vectors, callbacks,
        callbacks ? ceil_div(engine->scratch_bytes, SCRATCH_CELL) : 0);
#define DEFINE_FIELD(name) \
    text_append(options, OPTIONS_ROOM, " -Dshape_" #name "=%" PRId64, shape->name);
    if (!vectors) {
        SHAPE_FIELDS(DEFINE_FIELD)
    }
    if (callbacks) name_callbacks(problem, options);
    const char *source = pass->mirrored ? source_mirror
                         : vectors      ? source_pass_cpu
                                        : source_pass_gpu;
    *recipe = (struct recipe){
        .sources = {callbacks ? source_prefix : "", source_nest, source_prelude, source_circles,
                    source_butterfly, source_element, source_riders, source_access, source_bands,
                    source_band_stages, source, callbacks ? source_release : NULL,
                    "#line 1 \"callback_source\"\n", problem->callback_source,
                    "\n#line 1 \"callbacks.cl\"\n", source_callbacks},
        .options = options,
        .kernel = pass->mirrored ? "wefft_mirror" : "wefft_pass"};
}

wefft_status launch_find_kernel(const struct workshop *workshop, bool unaligned,
                                struct launch *launch)
{
    const struct shape *shape = &launch->pass->nest.shape;
    char options[OPTIONS_ROOM];
    struct recipe recipe;
    if (launch->kernel[unaligned]) return WEFFT_OK;
    launch_recipe(workshop->engine, workshop->problem, launch->pass, unaligned, options, &recipe);
    const wefft_status status =
        program_kernel(workshop->device, &recipe, &launch->kernel[unaligned]);
    if (status != WEFFT_OK && (shape->load_callback || shape->store_callback))
        renumber_log(&recipe, workshop->problem->callback_source);
    return status;
}

static wefft_status share_table(const struct workshop *workshop, const struct pass *pass,
                                cl_mem *table)
{
    TRY_CL(clRetainMemObject(workshop->tables[pass->table]), "retaining a table");
    *table = workshop->tables[pass->table];
    return WEFFT_OK;
}

static wefft_status prepare_rider(const struct workshop *workshop, const struct pass *pass,
                                  const struct rider *rider, int64_t rides, cl_mem *table)
{
    if (rides & RIDE_TABLE) return share_table(workshop, pass, table);
    if (!(rides & RIDES_WITH_ROOTS)) return WEFFT_OK;
    return (rides & RIDE_LEVELS ? roots_in_levels : roots_flat)(workshop->device, rider->order,
                                                                workshop->engine->precision, table);
}

wefft_status launch_prepare(const struct workshop *workshop, const struct step *step,
                            const struct pass *pass, struct launch *launch)
{
    const struct device *device = workshop->device;
    const struct nest *nest = &pass->nest;
    const wefft_precision precision = workshop->engine->precision;
    *launch = (struct launch){.pass = pass, .engine = workshop->engine};
    TRY(launch_find_kernel(workshop, false, launch));
    TRY(device_table(device, nest, sizeof *nest, &launch->nest));
    if (nest->shape.radix1 > 1)
        TRY(roots_for_stages(device, &nest->shape, precision, &launch->roots));
    if (nest->shape.twiddled && pass->mirrored)
        TRY(roots_for_tile(device, nest, precision, &launch->roots));
    if (nest->shape.twiddled)
        TRY(roots_in_levels(device, nest->twiddle_order, precision, &launch->twiddles));
    TRY(prepare_rider(workshop, pass, &nest->load_rider, nest->shape.load_rides,
                      &launch->load_roots));
    TRY(prepare_rider(workshop, pass, &nest->store_rider, nest->shape.store_rides,
                      &launch->store_roots));
    if (nest->shape.filtered) TRY(share_table(workshop, pass, &launch->filter));
    if (nest->shape.scattered)
        TRY(device_table(device, &step->targets.at[pass->first_target],
                         pass->target_count * sizeof(struct target), &launch->targets));
    return WEFFT_OK;
}

void launch_free(struct launch *launch)
{
    opencl_drop_memory(&launch->nest);
    opencl_drop_memory(&launch->roots);
    opencl_drop_memory(&launch->twiddles);
    opencl_drop_memory(&launch->load_roots);
    opencl_drop_memory(&launch->store_roots);
    opencl_drop_memory(&launch->filter);
    opencl_drop_memory(&launch->targets);
}

/* One or two of a kernel's `real`, in either precision. */
struct reals {
    cl_double wide[2];
    cl_float narrow[2];
};

static struct reals reals_of(double first, double second)
{
    return (struct reals){{first, second}, {(cl_float)first, (cl_float)second}};
}

static struct argument reals_argument(const struct launch *launch, const struct reals *reals,
                                      size_t count)
{
    if (launch->engine->precision == WEFFT_F64)
        return (struct argument){count * sizeof(cl_double), reals->wide};
    return (struct argument){count * sizeof(cl_float), reals->narrow};
}

/* The arguments follow PASS_PARAMETERS in access.cl. */
wefft_status launch_enqueue(const struct device *device, const struct launch *launch,
                            const struct ports *ports, cl_event *event)
{
    enum { FIRST_PEER = 15 };
    const struct pass *pass = launch->pass;
    const struct shape *shape = &pass->nest.shape;
    const struct reals conjugator = reals_of(-pass->sign, 0);
    cl_kernel kernel = launch->kernel[ports->unaligned];
    const double factor = ldexp(pass->scale, -(int)shape->scale_exponent);
    const struct reals scale =
        reals_of(factor, factor * (pass->conjugates ? pass->sign : -pass->sign));
    const cl_long4 offsets = {
        {ports->in.offset, ports->in.imag_offset, ports->out.offset, ports->out.imag_offset}};
    cl_long16 peer_offsets;
    struct argument arguments[FIRST_PEER + MAX_DIRECT + 2] = {
        MEMORY_ARGUMENT(launch->nest),
        MEMORY_ARGUMENT(launch->roots),
        MEMORY_ARGUMENT(launch->twiddles),
        MEMORY_ARGUMENT(launch->load_roots),
        MEMORY_ARGUMENT(launch->store_roots),
        MEMORY_ARGUMENT(launch->filter),
        MEMORY_ARGUMENT(launch->targets),
        reals_argument(launch, &conjugator, 1),
        reals_argument(launch, &scale, 2),
        MEMORY_ARGUMENT(ports->user),
        MEMORY_ARGUMENT(ports->in.memory),
        MEMORY_ARGUMENT(ports->in.imag),
        MEMORY_ARGUMENT(ports->out.memory),
        MEMORY_ARGUMENT(ports->out.imag),
        ARGUMENT(offsets)};
    size_t count = FIRST_PEER;
    for (int peer = 0; peer < MAX_DIRECT; peer++) {
        arguments[count++] = MEMORY_ARGUMENT(ports->peer[peer].memory);
        peer_offsets.s[peer] = ports->peer[peer].offset;
    }
    arguments[count++] = ARGUMENT(peer_offsets);
    if (pass->mirrored)
        return program_run(device, kernel, arguments, count, mirror_groups(&pass->nest),
                           shape->items, event);

    const bool vectors = launch->engine->tuning.vectors;
    if (vectors)
        arguments[count++] =
            (struct argument){(size_t)tile_local_bytes(launch->engine, shape), NULL};
    return program_run(device, kernel, arguments, count, ceil_div(pass->nest.lines, shape->width),
                       vectors ? 1 : shape->width * shape->items, event);
}
