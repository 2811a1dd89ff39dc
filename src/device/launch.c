#include "device/launch.h"

#include <inttypes.h>

#include "base/integer.h"
#include "base/text.h"
#include "device/program.h"
#include "device/roots.h"
#include "kernels/sources.h"

static wefft_status find_kernel(struct device *device, struct launch *launch)
{
    const struct shape *shape = &launch->pass->nest.shape;
    const bool vectors = launch->engine->tuning.vectors;
    char options[1024] = "-w";
    text_append(options, sizeof options, " -DDOUBLE=%d -DVECTORS=%d",
                launch->engine->precision == WEFFT_F64, vectors);
#define DEFINE_FIELD(name) \
    text_append(options, sizeof options, " -Dshape_" #name "=%" PRId64, shape->name);
    if (!vectors) {
        SHAPE_FIELDS(DEFINE_FIELD)
    }
    const struct recipe recipe = {{source_nest, source_prelude, source_circles, source_butterfly,
                                   source_access, vectors ? source_pass_cpu : source_pass_gpu},
                                  options,
                                  "pass"};
    return program_kernel(device, &recipe, &launch->kernel);
}

wefft_status launch_prepare(struct device *device, const struct engine *engine,
                            const struct step *step, const struct pass *pass, struct launch *launch)
{
    const struct nest *nest = &pass->nest;
    *launch = (struct launch){.pass = pass, .engine = engine};
    TRY(find_kernel(device, launch));
    TRY(device_table(device, nest, sizeof *nest, &launch->nest));
    if (nest->shape.radix1 > 1)
        TRY(roots_for_stages(device, &nest->shape, engine->precision, &launch->roots));
    if (nest->shape.twiddled)
        TRY(roots_in_levels(device, nest->twiddle_order, engine->precision, &launch->twiddles));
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
    opencl_drop_memory(&launch->targets);
}

/* A kernel's `real`, in either precision. */
struct real {
    cl_double wide;
    cl_float narrow;
};

static struct argument real_argument(const struct launch *launch, struct real *real, double value)
{
    *real = (struct real){value, (cl_float)value};
    return launch->engine->precision == WEFFT_F64 ? ARGUMENT(real->wide) : ARGUMENT(real->narrow);
}

/* The arguments follow PASS_PARAMETERS in access.cl. */
wefft_status launch_enqueue(const struct device *device, const struct launch *launch,
                            const struct ports *ports, cl_event *event)
{
    enum { FIRST_PEER = 9 };
    const struct pass *pass = launch->pass;
    const struct shape *shape = &pass->nest.shape;
    const cl_long2 offsets = {{ports->in.offset, ports->out.offset}};
    cl_long16 peer_offsets;
    struct real conjugator, scale;
    struct argument arguments[FIRST_PEER + MAX_DIRECT + 2] = {
        MEMORY_ARGUMENT(launch->nest),
        MEMORY_ARGUMENT(launch->roots),
        MEMORY_ARGUMENT(launch->twiddles),
        MEMORY_ARGUMENT(launch->targets),
        real_argument(launch, &conjugator, -pass->sign),
        real_argument(launch, &scale, pass->scale),
        MEMORY_ARGUMENT(ports->in.memory),
        MEMORY_ARGUMENT(ports->out.memory),
        ARGUMENT(offsets)};
    size_t count = FIRST_PEER;
    for (int peer = 0; peer < MAX_DIRECT; peer++) {
        arguments[count++] = MEMORY_ARGUMENT(ports->peer[peer].memory);
        peer_offsets.s[peer] = ports->peer[peer].offset;
    }
    arguments[count++] = ARGUMENT(peer_offsets);

    const bool vectors = launch->engine->tuning.vectors;
    if (vectors)
        arguments[count++] =
            (struct argument){(size_t)tile_local_bytes(launch->engine, shape), NULL};
    return program_run(device, launch->kernel, arguments, count,
                       ceil_div(pass->nest.lines, shape->width),
                       vectors ? 1 : shape->width * shape->items, event);
}
