#include "device/launch.h"

#include <math.h>

#include "base/integer.h"
#include "device/pass_source.h"
#include "device/program.h"
#include "device/roots.h"
#include "plan/inplace/squares.h"

wefft_status launch_find_kernel(struct launch *launch, bool unaligned)
{
    const struct shape *shape = &launch->pass->nest.shape;
    char options[OPTIONS_CAPACITY];
    if (launch->kernel[unaligned]) return WEFFT_OK;
    const struct source source = pass_source(launch->device->runtime->info.kind, launch->config,
                                             launch->problem, launch->pass, unaligned, options);
    const wefft_status status = program_kernel(launch->device, &source, &launch->kernel[unaligned]);
    if (status != WEFFT_OK && (shape->load_callback || shape->store_callback))
        pass_source_renumber_log(&source, launch->problem->callback_source);
    return status;
}

static wefft_status prepare_op(const struct launch *launch, const struct op_data *data, int64_t ops,
                               struct memory **table)
{
    if (!(ops & OPS_WITH_ROOTS)) return WEFFT_OK;
    return (ops & OP_LEVELS ? roots_in_levels : roots_flat)(launch->device->runtime, data->order,
                                                            launch->config->precision, table);
}

static wefft_status upload_nest(struct launch *launch)
{
    struct runtime *runtime = launch->device->runtime;
    if (runtime->info.constants_by_value) return WEFFT_OK;
    return runtime->make_table(runtime, &launch->pass->nest, sizeof(struct nest), &launch->nest);
}

wefft_status launch_prepare(struct launch *launch, const struct target *targets)
{
    struct runtime *runtime = launch->device->runtime;
    const struct pass *pass = launch->pass;
    const struct nest *nest = &pass->nest;
    const wefft_precision precision = launch->config->precision;
    TRY(launch_find_kernel(launch, false));
    TRY(upload_nest(launch));
    if (nest->shape.radix1 > 1)
        TRY(roots_for_stages(runtime, &nest->shape, precision, &launch->roots));
    if (nest->shape.twiddled && pass->kind == PASS_SQUARES)
        TRY(roots_for_tile(runtime, nest, pass->square_tile.side, precision, &launch->roots));
    if (nest->shape.twiddled)
        TRY(roots_in_levels(runtime, nest->twiddle_order, precision, &launch->twiddles));
    TRY(prepare_op(launch, &nest->load_op, nest->shape.load_ops, &launch->load_roots));
    TRY(prepare_op(launch, &nest->store_op, nest->shape.store_ops, &launch->store_roots));
    if (!nest->shape.scattered) return WEFFT_OK;
    return runtime->make_table(runtime, targets + pass->first_target,
                               pass->target_count * sizeof *targets, &launch->targets);
}

void launch_free(struct launch *launch)
{
    struct memory **const tables[] = {&launch->nest,       &launch->roots,       &launch->twiddles,
                                      &launch->load_roots, &launch->store_roots, &launch->targets};
    for (size_t i = 0; i < COUNT_OF(tables) && launch->device; i++)
        runtime_drop_memory(launch->device->runtime, tables[i]);
}

/* One or two of a kernel's `real`, in either precision. */
struct reals {
    double wide[2];
    float narrow[2];
};

static struct reals reals_of(double first, double second)
{
    return (struct reals){{first, second}, {(float)first, (float)second}};
}

static struct argument reals_argument(const struct launch *launch, const struct reals *reals,
                                      size_t count)
{
    if (launch->config->precision == WEFFT_F64)
        return (struct argument){count * sizeof(double), reals->wide};
    return (struct argument){count * sizeof(float), reals->narrow};
}

/* The arguments follow PASS_PARAMETERS in access.cl. */
wefft_status launch_enqueue(const struct launch *launch, const struct ports *ports,
                            struct event **done)
{
    enum { FIRST_PEER = 15 };
    const struct pass *pass = launch->pass;
    const struct shape *shape = &pass->nest.shape;
    const double factor = ldexp(pass->scale, -(int)shape->scale_exponent);
    const struct reals conjugator = reals_of(-pass->sign, 0);
    const struct reals scale =
        reals_of(factor, factor * (pass->conjugates ? pass->sign : -pass->sign));
    struct offsets offsets = {.in = ports->in.offset,
                              .in_imag = ports->in.imag_offset,
                              .out = ports->out.offset,
                              .out_imag = ports->out.imag_offset};
    struct memory *load_table =
        shape->load_ops & OP_TABLE ? launch->chirp_table : launch->load_roots;
    struct argument arguments[FIRST_PEER + MAX_DIRECT + 1] = {
        launch->nest ? MEMORY_ARGUMENT(launch->nest) : ARGUMENT(pass->nest),
        MEMORY_ARGUMENT(launch->roots),
        MEMORY_ARGUMENT(launch->twiddles),
        MEMORY_ARGUMENT(load_table),
        MEMORY_ARGUMENT(launch->store_roots),
        MEMORY_ARGUMENT(launch->chirp_table),
        MEMORY_ARGUMENT(launch->targets),
        reals_argument(launch, &conjugator, 1),
        reals_argument(launch, &scale, 2),
        MEMORY_ARGUMENT(ports->user),
        MEMORY_ARGUMENT(ports->in.memory),
        MEMORY_ARGUMENT(ports->in.imag),
        MEMORY_ARGUMENT(ports->out.memory),
        MEMORY_ARGUMENT(ports->out.imag),
        ARGUMENT(offsets)};
    struct invocation invocation = {launch->kernel[ports->unaligned], arguments, FIRST_PEER, 0, 1};
    for (int peer = 0; peer < MAX_DIRECT; peer++) {
        arguments[invocation.argument_count++] = MEMORY_ARGUMENT(ports->peer[peer].memory);
        offsets.peer[peer] = ports->peer[peer].offset;
    }

    const bool squares = pass->kind == PASS_SQUARES;
    invocation.groups = squares ? squares_groups(pass) : ceil_div(pass->nest.lines, shape->width);
    if (squares)
        invocation.items = pass->square_tile.items;
    else if (launch->config->tuning.vectors)
        arguments[invocation.argument_count++] =
            (struct argument){(size_t)tile_local_bytes(launch->config, shape), NULL};
    else
        invocation.items = shape->width * shape->items;
    return launch->device->runtime->launch(launch->device->runtime, &invocation, done);
}

wefft_status launch_enqueue_slice(const struct launch *whole, const struct nest *nest,
                                  const struct ports *ports, struct event **done)
{
    struct pass pass = *whole->pass;
    struct launch launch = *whole;
    pass.nest = *nest;
    launch.pass = &pass;
    TRY(upload_nest(&launch));
    const wefft_status status = launch_enqueue(&launch, ports, done);
    runtime_drop_memory(launch.device->runtime, &launch.nest);
    return status;
}
