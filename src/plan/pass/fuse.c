#include "plan/pass/fuse.h"

/* The loop of `description` that stores as `loop` of the next pass loads, or NULL. */
static const struct loop *feeder_of(const struct pass_desc *desc, const struct loop *loop)
{
    for (const struct loop *own = desc->loop; own < desc->loop + desc->loops; own++)
        if (own->count == loop->count && own->step[FORM_STORE] == loop->step[FORM_LOAD]) return own;
    return NULL;
}

void fuse_plane(struct pass_desc *first, const struct pass_desc *second)
{
    const struct loop *minor = feeder_of(first, &second->line);
    first->pass.nest.shape.minor = second->line.count;
    first->pass.nest.minor_stride = second->line.step[FORM_LOAD];
    first->line.count *= second->line.count;
    first->loop[minor - first->loop] = first->loop[--first->loops];
}

static bool is_bare(const struct pass_desc *desc)
{
    const struct shape *shape = &desc->pass.nest.shape;
    return desc->pass.kind == PASS_LINES && desc->line.count > 1 && !loop_moves(&desc->line) &&
           !shape->load_ops && !shape->store_ops && !shape->load_callback &&
           !shape->store_callback && !shape->twiddled && !shape->filtered;
}

static struct shape along_both_sides(int64_t length, int64_t minor, int64_t row)
{
    return (struct shape){
        .length = length, .minor = minor, .row = row, .load_along = 1, .store_along = 1};
}

/* A pair would save some of the time too. And a few large tiles would leave most of the device
 * idle.
 */
static bool is_faster_packed(const struct kernel_config *config, const struct pass_desc *first,
                             const struct pass_desc *second, struct shape packed)
{
    enum { SMALL_TILE = 2048, FOR_EACH_TILE = 96 };
    const struct shape *own = &first->pass.nest.shape;
    int64_t tiles = 1;
    for (int i = 0; i < second->loops; i++)
        tiles *= second->loop[i].count;
    tiles /= first->line.count;
    return packed.length <= max64(SMALL_TILE, FOR_EACH_TILE * tiles) &&
           tile_fused_cost(config, packed) + tile_pair_gain(config, 0) <
               tile_fused_cost(config, along_both_sides(first->line.count, own->minor, own->row)) +
                   tile_cost(config, second->line.count, false);
}

bool fuse_packed(const struct kernel_config *config, const struct pass_desc *first,
                 struct pass_desc *second)
{
    const struct nest *front = &first->pass.nest;
    const int64_t inner = first->line.count;
    const struct loop *outer = feeder_of(first, &second->line);
    if (!is_bare(first) || !is_bare(second) || first->line.step[FORM_LOAD] != 1 ||
        second->line.step[FORM_LOAD] != inner || !outer || loop_moves(outer) ||
        front->shape.minor != front->shape.row || second->pass.nest.shape.minor ||
        front->shape.store_format != FORMAT_COMPLEX ||
        second->pass.nest.shape.load_format != FORMAT_COMPLEX ||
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
    const struct shape packed = along_both_sides(inner * second->line.count, inner,
                                                 front->shape.row ? front->shape.row : inner);
    if (!is_faster_packed(config, first, second, packed)) return false;
    struct nest *nest = &both.pass.nest;
    both.line = first->line;
    both.line.count = packed.length;
    nest->shape.minor = packed.minor;
    nest->shape.row = packed.row;
    nest->shape.load_format = front->shape.load_format;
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
    if (nest->shape.load_ops != OP_TABLE || first->pass.kind != PASS_LINES ||
        first->loops != second->loops || first->line.count != second->line.count ||
        first->line.count == 1 || front->shape.minor ||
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
    nest->shape.load_format = front->shape.load_format;
    nest->shape.load_ops = front->shape.load_ops;
    nest->shape.load_callback = front->shape.load_callback;
    nest->shape.twiddled = front->shape.twiddled;
    nest->shape.filtered = true;
    nest->twiddle_order = front->twiddle_order;
    nest->load_op = front->load_op;
    nest->load_numbering = front->load_numbering;

    /* The pass enters with the first sign, and leaves with the other. */
    second->pass.sign = first->pass.sign;
    second->pass.conjugates = true;
    return true;
}
