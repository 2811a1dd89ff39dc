#include "device/launch.h"

#include <math.h>
#include <string.h>

#include "base/integer.h"
#include "device/build_log.h"
#include "device/pass_source.h"
#include "device/program.h"
#include "plan/schedule/tables.h"
#include "tuning/tile.h"

wefft_status launch_find_kernel(struct launch *launch, bool unaligned)
{
    struct pass_texts texts;
    if (launch->kernel[unaligned] || pass_role(launch->pass) == ROLE_FOLLOWER) return WEFFT_OK;
    const struct source source =
        pass_source(launch->device->runtime->info.dialect, launch->config, launch->spec,
                    launch->pointwise, launch->pass, unaligned, &texts);
    const wefft_status status = program_kernel(launch->device, &source, &launch->kernel[unaligned]);
    if (status != WEFFT_OK && pass_has_callers_code(launch->pass))
        build_log_explain(&source, launch->spec, launch->pass);
    return status;
}

static wefft_status upload_nest(struct launch *launch)
{
    struct runtime *runtime = launch->device->runtime;
    if (runtime->info.constants_by_value) return WEFFT_OK;
    return runtime->make_table(runtime, &launch->pass->nest, sizeof(struct nest), &launch->nest);
}

static wefft_status prepare_pointwise(struct launch *launch)
{
    struct runtime *runtime = launch->device->runtime;
    const struct shape *shape = &launch->pass->nest.shape;
    const struct pointwise_ops *pointwise = &launch->pointwise->kernel;
    TRY(runtime->make_table(runtime, pointwise, sizeof *pointwise, &launch->pointwise_table));
    if (shape_reductions(shape) == 0) return WEFFT_OK;
    return device_allocate(launch->device, tables_partial_bytes(launch->spec, launch->pass),
                           &launch->partials);
}

static wefft_status prepare_pair(struct launch *launch)
{
    struct runtime *runtime = launch->device->runtime;
    const int64_t bytes = tables_counter_bytes(launch->pass);
    TRY(device_allocate(launch->device, bytes, &launch->counters));
    return runtime->clear(runtime, launch->counters, bytes);
}

/* plan/schedule/tables.c counts what this makes. */
wefft_status launch_prepare(struct launch *launch, const nest_int *targets)
{
    struct runtime *runtime = launch->device->runtime;
    const struct pass *pass = launch->pass;
    const struct nest *nest = &pass->nest;
    TRY(launch_find_kernel(launch, false));
    TRY(upload_nest(launch));
    if (pass_body(pass) == BODY_POINTWISE) TRY(prepare_pointwise(launch));
    if (pass_role(pass) == ROLE_LEADER) TRY(prepare_pair(launch));
    if (!IS_SCATTER(nest->shape.store.kind)) return WEFFT_OK;
    return runtime->make_table(runtime, targets + pass->first_target,
                               (size_t)tables_target_bytes(pass), &launch->targets);
}

void launch_free(struct launch *launch)
{
    struct memory **const tables[] = {&launch->nest, &launch->targets, &launch->pointwise_table,
                                      &launch->partials, &launch->counters};
    for (size_t i = 0; i < COUNT_OF(tables) && launch->device; i++)
        runtime_drop_memory(launch->device->runtime, tables[i]);
}

/* ---- Arguments ---- */

/* A kernel's arguments, and room for those that are its `real`s. */
struct argument_list {
    struct argument at[64];
    size_t count;
    bool wide;
    double reals[MOST_VALUES + 2 * 3];
    size_t reals_used;
};

static void add(struct argument_list *list, struct argument argument)
{
    list->at[list->count++] = argument;
}

static void add_reals(struct argument_list *list, const double *values, size_t count)
{
    char *room = (char *)(list->reals + list->reals_used);
    const size_t size = list->wide ? sizeof(double) : sizeof(float);
    for (size_t i = 0; i < count; i++) {
        const float narrow = (float)values[i];
        memcpy(room + i * size, list->wide ? (const void *)&values[i] : &narrow, size);
    }
    list->reals_used += count;
    add(list, (struct argument){count * size, room});
}

static void add_roots(const struct launch *launch, int use, struct argument_list *list)
{
    add(list, MEMORY_ARGUMENT(launch->roots[launch->pass->roots[use]]));
}

/* The conjugator and the scale of a transform. */
static void add_factors(const struct launch *launch, int sign, double scale, bool conjugates,
                        struct argument_list *list)
{
    const double factor = ldexp(scale, -scale_exponent(scale, launch->config->precision));
    add_reals(list, (const double[]){-sign}, 1);
    add_reals(list, (const double[]){factor, factor * (conjugates ? sign : -sign)}, 2);
}

/* As POINTWISE_PARAMETERS in pointwise.cl. */
static void add_pointwise(const struct launch *launch, const struct given *given,
                          struct argument_list *list)
{
    add(list, MEMORY_ARGUMENT(launch->pointwise_table));
    add_roots(launch, ROOTS_THERE, list);
    add_roots(launch, ROOTS_BACK, list);
    add_factors(launch, launch->pointwise->sign, launch->pointwise->scale, false, list);
    add(list, MEMORY_ARGUMENT(launch->partials));
    add(list, ARGUMENT(launch->pointwise->table.box.batch_stride));
    for (int i = 0; i < spec_table_count(launch->spec); i++)
        add(list, MEMORY_ARGUMENT(given->buffers[FIRST_TABLE + i]));
}

/* The nest, and then as TABLE_PARAMETERS in args.cl. */
static void add_tables(const struct launch *launch, struct argument_list *list)
{
    const struct pass *pass = launch->pass;
    add(list, launch->nest ? MEMORY_ARGUMENT(launch->nest) : ARGUMENT(pass->nest));
    add_roots(launch, ROOTS_STAGES, list);
    add_roots(launch, ROOTS_TWIDDLE, list);
    if (pass->nest.shape.load.ops & OP_TABLE)
        add(list, MEMORY_ARGUMENT(launch->chirp_table));
    else
        add_roots(launch, ROOTS_LOAD, list);
    add_roots(launch, ROOTS_STORE, list);
    add(list, MEMORY_ARGUMENT(launch->chirp_table));
    add_factors(launch, pass->sign, pass->scale, pass->conjugates, list);
}

/* As PASS_PARAMETERS. */
static void add_pass(const struct launch *launch, const struct kernel_args *args,
                     struct offsets *offsets, struct argument_list *list)
{
    const struct pass *pass = launch->pass;
    const bool has_peers =
        IS_SCATTER(launch_store_kind(pass)) || pass_uses_vectors(launch->config, pass);
    add_tables(launch, list);
    add(list, MEMORY_ARGUMENT(launch[passes_in_launch(pass) - 1].targets));
    add(list, MEMORY_ARGUMENT(args->given->user));
    add(list, MEMORY_ARGUMENT(args->in.memory));
    add(list, MEMORY_ARGUMENT(args->in.imag));
    add(list, MEMORY_ARGUMENT(args->out.memory));
    add(list, MEMORY_ARGUMENT(args->out.imag));
    add(list, ARGUMENT(*offsets));
    for (int peer = 0; peer < MAX_DIRECT && has_peers; peer++) {
        add(list, MEMORY_ARGUMENT(args->peer[peer].memory));
        offsets->peer[peer] = args->peer[peer].offset;
    }
    if (!pass_has_callers_code(pass)) return;
    add_reals(list, args->given->values, MOST_VALUES);
    for (int i = 0; i < MOST_BUFFERS; i++)
        add(list, MEMORY_ARGUMENT(args->given->buffers[i]));
}

/* ---- Launching ---- */

wefft_status launch_enqueue(const struct launch *launch, const struct kernel_args *args,
                            struct event **done)
{
    const struct pass *pass = launch->pass;
    const struct shape *shape = &pass->nest.shape;
    struct offsets offsets = {.in = args->in.offset,
                              .in_imag = args->in.imag_offset,
                              .out = args->out.offset,
                              .out_imag = args->out.imag_offset,
                              .ring = args->blocks.offset};
    struct argument_list list; /* too large to clear for each launch */
    int64_t items = tile_fields(shape) * shape->width * shape->items;
    if (pass_role(pass) == ROLE_FOLLOWER) return WEFFT_OK;
    list.count = list.reals_used = 0;
    list.wide = launch->config->precision == WEFFT_F64;
    add_pass(launch, args, &offsets, &list);
    if (pass_body(pass) == BODY_POINTWISE) add_pointwise(launch, args->given, &list);
    if (pass_role(pass) == ROLE_LEADER) {
        items = pass->pairing.items;
        add_tables(launch + 1, &list);
        add(&list, MEMORY_ARGUMENT(args->blocks.memory));
        add(&list, MEMORY_ARGUMENT(launch->counters));
    } else if (pass_body(pass) == BODY_SQUARES) {
        items = pass->square_tile.items;
    } else if (launch->config->tuning.vectors) {
        items = 1;
        add(&list, (struct argument){(size_t)tile_local_bytes(launch->config, shape), NULL});
    }
    const struct invocation invocation = {launch->kernel[args->unaligned], list.at, list.count,
                                          pass_groups(pass), items};
    return launch->device->runtime->launch(launch->device->runtime, &invocation, done);
}

wefft_status launch_enqueue_slice(const struct launch *whole, const struct nest *nest,
                                  const struct kernel_args *args, struct event **done)
{
    struct pass pass = *whole->pass;
    struct launch launch = *whole;
    pass.nest = *nest;
    launch.pass = &pass;
    TRY(upload_nest(&launch));
    const wefft_status status = launch_enqueue(&launch, args, done);
    runtime_drop_memory(launch.device->runtime, &launch.nest);
    return status;
}
