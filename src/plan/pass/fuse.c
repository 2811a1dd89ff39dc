#include "plan/pass/fuse.h"

/* The loop of `desc` that stores as `loop` of the next pass loads, or NULL. */
static const struct loop *feeder_of(const struct pass_desc *desc, const struct loop *loop)
{
    for (const struct loop *own = desc->loop; own < desc->loop + desc->loops; own++)
        if (own->count == loop->count && own->step[FORM_STORE] == loop->step[FORM_LOAD]) return own;
    return NULL;
}

void fuse_plane(struct pass_desc *first, const struct pass_desc *second)
{
    const struct loop *minor = feeder_of(first, &second->line);
    first->pass.nest.shape.body.kind = BODY_PLANE;
    first->pass.nest.shape.body.of.axes.minor = second->line.count;
    first->pass.nest.minor_stride = second->line.step[FORM_LOAD];
    first->line.count *= second->line.count;
    first->loop[minor - first->loop] = first->loop[--first->loops];
}

/* Whether the pass does nothing but transform, and leaves its lines where they are. */
static bool is_bare(const struct pass_desc *desc)
{
    const struct shape *shape = &desc->pass.nest.shape;
    return !loop_moves(&desc->line) && !shape->twiddled && !shape->load.ops && !shape->store.ops &&
           shape->load.kind == ACCESS_PLAIN && shape->store.kind == ACCESS_PLAIN;
}

static struct shape along_both_sides(int64_t length, struct body body)
{
    return (struct shape){.load.along = 1, .body = body, .store.along = 1, .length = length};
}

/* It must also beat a pair, and a few large tiles would leave most of the device idle. */
static bool is_faster_packed(const struct kernel_config *config, const struct pass_desc *first,
                             const struct pass_desc *second, struct shape packed)
{
    enum { SMALL_TILE = 2048, FOR_EACH_TILE = 96 };
    const struct shape *own = &first->pass.nest.shape;
    int64_t tiles = 1;
    for (int i = 0; i < second->loops; i++)
        tiles *= second->loop[i].count;
    tiles /= max64(1, first->line.count);
    return packed.length <= max64(SMALL_TILE, FOR_EACH_TILE * tiles) &&
           tile_fused_cost(config, packed) + tile_pair_gain(config, 0) <
               tile_fused_cost(config, along_both_sides(first->line.count, own->body)) +
                   tile_cost(config, second->line.count, false);
}

bool fuse_packed(const struct kernel_config *config, const struct pass_desc *first,
                 struct pass_desc *second)
{
    const struct nest *front = &first->pass.nest;
    const int64_t inner = first->line.count;
    const struct loop *outer = feeder_of(first, &second->line);
    const int64_t row = shape_row(&front->shape) ? shape_row(&front->shape) : inner;
    const bool has_few_axes =
        pass_body(&first->pass) == BODY_FFT || shape_minor(&front->shape) == row;
    if (!has_few_axes || pass_body(&second->pass) != BODY_FFT || !is_bare(first) ||
        !is_bare(second) || first->line.step[FORM_LOAD] != 1 ||
        second->line.step[FORM_LOAD] != inner || !outer || loop_moves(outer) ||
        front->shape.store.format != FORMAT_COMPLEX ||
        second->pass.nest.shape.load.format != FORMAT_COMPLEX ||
        first->pass.sign != second->pass.sign || first->pass.scale != 1)
        return false;

    /* The second's loops within the first's lines must leave their elements where they are. */
    struct pass_desc both = *second;
    for (int i = both.loops - 1; i >= 0; i--) {
        struct loop *loop = &both.loop[i];
        const bool within = loop->step[FORM_LOAD] < inner;
        const struct loop *feeder = feeder_of(first, loop);
        if (within ? loop_moves(loop) : !feeder) return false;
        if (within)
            desc_remove_loop(&both, i);
        else
            loop->step[FORM_LOAD] = feeder->step[FORM_LOAD];
    }
    struct body body = {.kind = BODY_PACKED};
    body.of.axes.minor = inner;
    body.of.axes.row = row;
    const struct shape packed = along_both_sides(inner * second->line.count, body);
    if (!is_faster_packed(config, first, second, packed)) return false;
    struct nest *nest = &both.pass.nest;
    both.line = first->line;
    both.line.count = packed.length;
    nest->shape.body = body;
    nest->shape.load.format = front->shape.load.format;
    nest->origin[FORM_LOAD] = front->origin[FORM_LOAD];
    *second = both;
    return true;
}

static void take_loads(const struct loop *from, struct loop *to)
{
    to->step[FORM_FILTER] = to->step[FORM_LOAD_POSITION];
    for (int form = FORM_LOAD; form < FORM_STORE; form++)
        to->step[form] = from->step[form];
}

bool fuse_filter(const struct pass_desc *first, struct pass_desc *second)
{
    const struct nest *front = &first->pass.nest;
    struct nest *nest = &second->pass.nest;
    if (nest->shape.load.ops != OP_TABLE || pass_body(&first->pass) != BODY_FFT ||
        pass_body(&second->pass) != BODY_FFT || first->loops != second->loops ||
        first->line.count != second->line.count ||
        first->line.step[FORM_STORE] != second->line.step[FORM_LOAD])
        return false;
    for (int i = 0; i < second->loops; i++)
        if (!feeder_of(first, &second->loop[i])) return false;

    for (int i = 0; i < second->loops; i++)
        take_loads(feeder_of(first, &second->loop[i]), &second->loop[i]);
    take_loads(&first->line, &second->line);
    nest->origin[FORM_FILTER] = nest->origin[FORM_LOAD_POSITION];
    for (int form = FORM_LOAD; form < FORM_STORE; form++)
        nest->origin[form] = front->origin[form];
    nest->shape.load = front->shape.load;
    nest->shape.twiddled = front->shape.twiddled;
    nest->shape.body.kind = BODY_FILTER;
    nest->twiddle_order = front->twiddle_order;
    nest->load_op = front->load_op;
    nest->load_numbering = front->load_numbering;

    /* The pass enters with the first sign, and leaves with the other. */
    second->pass.sign = first->pass.sign;
    second->pass.conjugates = true;
    return true;
}
