#include "plan/pass/slices.h"

enum { RUNS_IN_A_SLICE = 4096 }; /* of slice_bytes; a bus moves shorter runs slowly */

static const struct side *side_of(const struct shape *shape, enum form_name form)
{
    return form == FORM_LOAD ? &shape->load : &shape->store;
}

static bool is_plain(const struct shape *shape, enum form_name form)
{
    const struct side *side = side_of(shape, form);
    return !shape->ragged && !shape->sectioned && !shape->adjacent && side->kind == ACCESS_PLAIN &&
           !side->ops && side->format != FORMAT_PLANAR;
}

/* The nest as a box, with an axis for the line and one for each loop. */
static struct box box_of(const struct nest *nest, enum form_name name)
{
    const struct form *form = &nest->form[name];
    struct box box = {.offset = nest->origin[name]};
    for (int axis = 0; axis < AXES; axis++) {
        const bool loop = axis < nest->shape.loops, line = axis == AXES - 1;
        box.range[axis] = (struct range){0,
                                         loop   ? nest->count[axis]
                                         : line ? tile_points(&nest->shape)
                                                : 1,
                                         1};
        box.stride[axis] = loop ? form->loop[axis] : form->line;
        if (loop) box.offset += nest->first[axis] * form->loop[axis];
    }
    return box;
}

struct region slices_region(const struct kernel_config *config, const struct nest *slice,
                            enum form_name form)
{
    const struct box box = box_of(slice, form);
    return box_span(
        &box, format_bytes((enum format)side_of(&slice->shape, form)->format, config->precision));
}

struct slices slices_along(int loop, int64_t count, int64_t wanted)
{
    return (struct slices){(int)ceil_div(count, ceil_div(count, wanted)), loop,
                           ceil_div(count, wanted)};
}

struct nest slices_nest(const struct nest *whole, struct slices slices, int slice)
{
    struct nest nest = *whole;
    const int64_t iterations = whole->count[slices.loop], first = slice * slices.iterations;
    nest.first[slices.loop] += first;
    nest.count[slices.loop] = min64(slices.iterations, iterations - first);
    nest.lines = whole->lines / iterations * nest.count[slices.loop];
    return nest;
}

struct slices slices_choose(const struct kernel_config *config, const struct nest *nest,
                            enum form_name form, int64_t bytes)
{
    const struct slices none = {0};
    const int64_t *step = nest->form[form].loop, slice_bytes = config->tuning.slice_bytes;
    const int64_t wanted = min64(MOST_PASS_SLICES, bytes / slice_bytes);
    if (wanted < 2 || nest->shape.loops >= AXES || !is_plain(&nest->shape, form) ||
        nest->form[form].line <= 0)
        return none;

    struct slices slices = {.loop = -1};
    for (int i = 0; i < nest->shape.loops; i++) {
        if (nest->count[i] == 1) continue;
        if (step[i] <= 0) return none;
        if (slices.loop < 0 || step[i] > step[slices.loop]) slices.loop = i;
    }
    const struct region whole = slices_region(config, nest, form);
    if (slices.loop < 0 || region_bytes(&whole) != bytes) return none;
    slices = slices_along(slices.loop, nest->count[slices.loop], wanted);
    const struct nest first = slices_nest(nest, slices, 0);
    const int64_t run = slices_region(config, &first, form).count[0];
    return run >= slice_bytes / RUNS_IN_A_SLICE ? slices : none;
}
