#include "plan/pass/fuse.h"

/* The loop of `draft` that stores as `loop` of the next pass loads, or NULL. */
static const struct loop *feeder_of(const struct draft *draft, const struct loop *loop)
{
    for (const struct loop *own = draft->loop; own < draft->loop + draft->loops; own++)
        if (own->count == loop->count && own->step[FORM_STORE] == loop->step[FORM_LOAD]) return own;
    return NULL;
}

void fuse_plane(struct draft *first, const struct draft *second)
{
    const struct loop *minor = feeder_of(first, &second->line);
    first->pass.nest.shape.minor = second->line.count;
    first->pass.nest.minor_stride = second->line.step[FORM_LOAD];
    first->line.count *= second->line.count;
    first->loop[minor - first->loop] = first->loop[--first->loops];
}

static void take_loads(const struct loop *from, struct loop *to)
{
    to->step[FORM_FILTER] = to->step[FORM_LOAD_POSITION];
    for (int form = FORM_LOAD; form < FORM_STORE; form++)
        to->step[form] = from->step[form];
}

bool fuse_filter(const struct draft *first, struct draft *second)
{
    const struct nest *front = &first->pass.nest;
    struct nest *nest = &second->pass.nest;
    if (nest->shape.load_ops != OP_TABLE || first->pass.kind != PASS_LINES ||
        first->loops != second->loops || first->line.count != second->line.count ||
        first->line.count == 1 || first->line.step[FORM_STORE] != second->line.step[FORM_LOAD])
        return false;
    for (int i = 0; i < second->loops; i++)
        if (!feeder_of(first, &second->loop[i])) return false;

    for (int i = 0; i < second->loops; i++)
        take_loads(feeder_of(first, &second->loop[i]), &second->loop[i]);
    take_loads(&first->line, &second->line);
    nest->form[FORM_FILTER] = nest->form[FORM_LOAD_POSITION];
    for (int form = FORM_LOAD; form < FORM_STORE; form++)
        nest->form[form] = front->form[form];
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
