/* An axis of length L1 L2 L3 is three digits. Its input index is (j1 L2 + j2) L3 + j3 and its
 * output index is k1 + L1 (k2 + L2 k3). Pass p transforms jp into kp, after multiplying by exp(-2
 * pi i jp K / (L1 ... Lp)), where K is the output index of the digits already done.
 *
 * That holds wherever the digits lie in memory. So one pass reorders them from the input's
 * order to the output's, and all other passes store where they loaded. That is free if its own
 * digit is the fastest on one side, since a tile can be read along one edge and written along the
 * other. */
#include "plan/pass/chain.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "plan/pass/digits.h"
#include "plan/pass/fuse.h"
#include "plan/pass/pair.h"

enum { IN, OUT };

struct digit {
    int axis;
    int64_t count;
    int64_t weight[2]; /* in the local index on its axis, before and after the transform */
};

/* The digits of a box. The first `transformed` take a pass each, in this order. */
struct tensor {
    struct digit digit[MAX_LOOPS];
    int count, transformed;
    int reorder; /* the pass that does; `transformed` stands for a transpose at the end */
    bool joint;  /* whether its second and third digits share a pass */
    double cost;
};

struct placement {
    int64_t origin, stride[MAX_LOOPS], elements;
};

static int fastest_axis(const struct box *box, const struct box *local)
{
    int fastest = NO_AXIS;
    for (int axis = 0; axis < AXES; axis++)
        if (box->range[axis].count > 1 &&
            (fastest == NO_AXIS || llabs(local->stride[axis]) < llabs(local->stride[fastest])))
            fastest = axis;
    return fastest;
}

static void add_axis(struct tensor *tensor, int axis, int64_t n, const struct digits *digits)
{
    tensor->cost += tensor->count + digits->count > MAX_LOOPS ? INFINITY : digits->cost;
    int64_t done = 1;
    for (int i = 0; i < digits->count && !isinf(tensor->cost); i++) {
        const int64_t count = digits->length[i];
        tensor->digit[tensor->count++] = (struct digit){axis, count, {n / done / count, done}};
        done *= count;
    }
}

static bool needs_whole_lines(const struct work *work)
{
    return work->store.ops & OP_SPLIT || work->pointwise;
}

/* A convolution transforms back with its digits reversed, so that it starts on the lines on which
 * the forward transform has ended. */
static struct digits digits_for(const struct kernel_config *config, const struct work *work,
                                int64_t n, bool along)
{
    if (needs_whole_lines(work)) return (struct digits){.count = 1, .length = {n}};
    if (work->stays) return digits_choose_in_place(config, n, along);
    const struct digits digits = digits_choose(config, n, along);
    struct digits reversed = digits;
    for (int i = 0; i < digits.count; i++)
        reversed.length[i] = digits.length[digits.count - 1 - i];
    return work->load.ops & OP_TABLE ? reversed : digits;
}

/* Tries three passes for just two axes, the first of which is the fastest and reorders. */
static void try_joint(const struct kernel_config *config, const struct box *box,
                      struct tensor *tensor)
{
    const int first = tensor->digit[0].axis, second = tensor->digit[tensor->count - 1].axis;
    for (int i = 0; i < tensor->count; i++)
        if (first == second || (tensor->digit[i].axis != first && tensor->digit[i].axis != second))
            return;
    struct digits digits[2];
    struct tensor joint = {.joint = true};
    digits_choose_joint(config, box->range[first].count, box->range[second].count, digits);
    add_axis(&joint, first, box->range[first].count, &digits[0]);
    add_axis(&joint, second, box->range[second].count, &digits[1]);
    if (joint.cost < tensor->cost) *tensor = joint;
}

/* The axes to transform, in order. The input's fastest goes first and the output's last, so that
 * whichever does not reorder has contiguous lines. Returns their number. */
static int order_axes(const struct work *work, const struct box *box, const int fastest[2],
                      int order[AXES])
{
    enum { FIRST, MIDDLE, LAST_OF_ALL };
    int count = 0;
    for (int group = FIRST; group <= LAST_OF_ALL; group++)
        for (int i = 0; i < AXES; i++) {
            const int axis = work->inward ? i : AXES - 1 - i;
            const int own = axis == fastest[IN]    ? FIRST
                            : axis == fastest[OUT] ? LAST_OF_ALL
                                                   : MIDDLE;
            if (own == group && work->axes & AXIS(axis) && box->range[axis].count > 1)
                order[count++] = axis;
        }
    return count;
}

/* Whether the lines of an axis are contiguous on both sides of its passes. */
static bool is_contiguous(int axis, const int fastest[2], int reordering_axis, bool reordered)
{
    if (fastest[IN] == fastest[OUT]) return axis == fastest[IN];
    return axis != reordering_axis && axis == fastest[reordered ? OUT : IN];
}

static void add_untransformed_axes(axis_set axes, const struct box *box, struct tensor *tensor)
{
    for (int axis = 0; axis < AXES; axis++) {
        const struct digits whole = {.count = 1, .length = {box->range[axis].count}};
        if (whole.length[0] > 1 && !(axes & AXIS(axis)))
            add_axis(tensor, axis, whole.length[0], &whole);
    }
}

/* The digits if the axis that is fastest on `side` reorders: with its last digit if that side is
 * the input, and with its first if it is the output. */
static struct tensor arrange(const struct kernel_config *config, const struct work *work,
                             const struct box *box, const int fastest[2], int side)
{
    enum { NOT_YET = -1 };
    struct tensor tensor = {.reorder = NOT_YET};
    int order[AXES];
    const int count = order_axes(work, box, fastest, order);
    for (const int *axis = order; axis < order + count; axis++) {
        const int64_t n = box->range[*axis].count;
        const bool along = is_contiguous(*axis, fastest, fastest[side], tensor.reorder != NOT_YET);
        const struct digits digits = digits_for(config, work, n, along);
        if (*axis == fastest[side])
            tensor.reorder = tensor.count + (side == IN ? digits.count - 1 : 0);
        add_axis(&tensor, *axis, n, &digits);
    }
    const bool same = fastest[IN] == fastest[OUT];
    if (config_fuses(config) && !work->stays && same && tensor.reorder == 0 && tensor.count >= 3)
        try_joint(config, box, &tensor);
    tensor.transformed = tensor.count;

    if (needs_whole_lines(work)) tensor.reorder = 0; /* no other pass may follow */

    /* That axis is not transformed. Any pass will do if it stays the fastest, and else none. */
    if (tensor.reorder == NOT_YET) {
        tensor.reorder = same ? 0 : tensor.transformed;
        tensor.cost += !same;
    }
    add_untransformed_axes(work->axes, box, &tensor);
    return tensor;
}

static struct placement place_as(const struct tensor *tensor, const struct box *local, int side)
{
    struct placement placement = {.origin = local->offset, .elements = box_extent(local)};
    for (int i = 0; i < tensor->count; i++)
        placement.stride[i] = local->stride[tensor->digit[i].axis] * tensor->digit[i].weight[side];
    return placement;
}

/* The digits in the order of `model`, without gaps. */
static struct placement place_packed(const struct tensor *tensor, const struct placement *model)
{
    struct placement placement = {.elements = 1};
    for (int i = 0; i < tensor->count; i++) {
        placement.elements *= tensor->digit[i].count;
        placement.stride[i] = 1;
        for (int j = 0; j < tensor->count; j++) {
            const int64_t lead = llabs(model->stride[i]) - llabs(model->stride[j]);
            if (lead > 0 || (lead == 0 && j < i)) placement.stride[i] *= tensor->digit[j].count;
        }
    }
    return placement;
}

/* Converts the work's forms for one side from global indices into digits. */
static void bind_forms(const struct work *work, const struct tensor *tensor, const struct box *box,
                       int side, struct loop *loops, struct nest *nest)
{
    const int first = side == IN ? FORM_LOAD : FORM_STORE;
    for (int f = first + 1; f < (side == IN ? FORM_STORE : FORM_COUNT); f++) {
        const struct axis_form *form = &work->form[f];
        nest->origin[f] = form->origin;
        for (int axis = 0; axis < AXES; axis++)
            nest->origin[f] += form->weight[axis] * box->range[axis].start;
        for (int i = 0; i < tensor->count; i++) {
            const struct digit *digit = &tensor->digit[i];
            loops[i].step[f] =
                form->weight[digit->axis] * box->range[digit->axis].step * digit->weight[side];
        }
    }
}

/* The twiddle between digit p and the earlier ones of its axis. */
static void twiddle_digit(const struct tensor *tensor, int p, struct loop *loops, struct nest *nest)
{
    const struct digit *digit = &tensor->digit[p];
    if (digit->weight[OUT] == 1) return;
    nest->twiddle_order = digit->weight[OUT] * digit->count;
    loops[p].step[FORM_COLUMN] = 1;
    for (int i = 0; i < p; i++)
        if (tensor->digit[i].axis == digit->axis)
            loops[i].step[FORM_ROW] = tensor->digit[i].weight[OUT];
}

/* A 1D array may pass for a matrix, and a jump must be along the line. */
static nest_int whole_line(const struct access *access, const struct axis_form *position,
                           const struct box *box, const struct digit *digit)
{
    const struct numbering *numbering = &access->numbering;
    const bool whole = digit->count == box->range[digit->axis].count && !access->folded &&
                       numbering->weight[0] > numbering->length[NUMBERED_MEMBER] &&
                       (!access->closes || position->weight[digit->axis]);
    return whole ? AXIS(digit->axis) : 0;
}

static void describe_pass(const struct work *work, const struct tensor *tensor,
                          const struct box *box, const struct placement ends[2], int p, bool last,
                          struct pass_desc *desc)
{
    *desc = (struct pass_desc){.pass = {.sign = work->sign, .scale = last ? work->scale : 1},
                               .line = {.count = 1, .axis = NO_AXIS},
                               .elements = ends[OUT].elements,
                               .mixed = work->mixed};
    struct nest *nest = &desc->pass.nest;
    struct loop loops[MAX_LOOPS] = {0};
    nest->origin[FORM_LOAD] = ends[IN].origin;
    nest->origin[FORM_STORE] = ends[OUT].origin;
    if (p == 0) {
        nest->shape.load.format = work->load.format;
        nest->shape.load.ops = work->load.ops;
        nest->shape.load.kind = work->load.callback;
        nest->load_op = work->load.data;
        nest->load_numbering = work->load.numbering;
        for (int axis = 0; axis < AXES; axis++)
            nest->load_op.stride += work->form[FORM_LOAD_POSITION].weight[axis] * box->stride[axis];
        desc->pass.table = work->table;
        nest->twiddle_order = work->twiddle_order;
        bind_forms(work, tensor, box, IN, loops, nest);
    }
    if (last) {
        nest->shape.store.format = work->store.format;
        nest->shape.store.ops = work->store.ops;
        nest->shape.store.kind = work->store.callback;
        nest->store_op = work->store.data;
        nest->store_numbering = work->store.numbering;
        bind_forms(work, tensor, box, OUT, loops, nest);
    }
    if (p < tensor->transformed) nest->shape.body.kind = BODY_FFT;
    if (p < tensor->transformed) twiddle_digit(tensor, p, loops, nest);
    if (p < tensor->transformed && IS_CALLBACK(nest->shape.load.kind))
        nest->load_numbering.line_axes =
            whole_line(&work->load, &work->form[FORM_LOAD_POSITION], box, &tensor->digit[p]);
    if (p < tensor->transformed && IS_CALLBACK(nest->shape.store.kind))
        nest->store_numbering.line_axes =
            whole_line(&work->store, &work->form[FORM_STORE_POSITION], box, &tensor->digit[p]);
    nest->shape.twiddled = nest->twiddle_order > 1;

    for (int i = 0; i < tensor->count; i++) {
        struct loop *loop =
            i == p && p < tensor->transformed ? &desc->line : &desc->loop[desc->loops++];
        *loop = loops[i];
        loop->count = tensor->digit[i].count;
        loop->axis = tensor->digit[i].axis;
        loop->weight = tensor->digit[i].weight[OUT];
        loop->step[FORM_LOAD] = ends[IN].stride[i];
        loop->step[FORM_STORE] = ends[OUT].stride[i];
    }
}

/* An op that closes a gap goes by one axis. */
static void close_gaps(const struct work *work, const struct box *from, const struct box *to,
                       struct chain *chain)
{
    struct op_data *load = &chain->desc[0].pass.nest.load_op;
    struct pass_desc *last = &chain->desc[chain->count - 1];
    for (int axis = 0; axis < AXES; axis++) {
        const int64_t jump = -work->load.closes * work->form[FORM_LOAD_POSITION].weight[axis];
        load->address_jump += jump * from->stride[axis];
        load->number_jump += jump * work->form[FORM_LOAD_NUMBER].weight[axis];
        last->jump[axis] = -work->store.closes * work->form[FORM_STORE_POSITION].weight[axis];
        last->pass.nest.store_op.address_jump += last->jump[axis] * to->stride[axis];
        last->pass.nest.store_op.number_jump +=
            last->jump[axis] * work->form[FORM_STORE_NUMBER].weight[axis];
    }
}

wefft_status chain_plan(const struct kernel_config *config, const struct work *work,
                        const struct box *from, const struct box *to, struct chain *chain)
{
    struct box box = *from;
    struct kernel_config sized = *config;
    if (work->load.ops & (OP_CHIRP | OP_TABLE) || !pair_is_worth_it(config, box_volume(from)))
        sized.tuning.pair_bytes = 0;
    config = &sized;
    for (int axis = 0; axis < AXES; axis++)
        if (work->length[axis]) box.range[axis] = (struct range){0, work->length[axis], 1};
    if (work->pointwise)
        box.range[BATCH_AXIS].count = max64(work->pointwise->inputs, work->pointwise->outputs);
    const int fastest[2] = {fastest_axis(&box, from), fastest_axis(&box, work->stays ? from : to)};
    const struct tensor by_output = arrange(config, work, &box, fastest, OUT);
    const struct tensor by_input =
        fastest[IN] == fastest[OUT] ? by_output : arrange(config, work, &box, fastest, IN);
    const struct tensor *tensor = by_input.cost < by_output.cost ? &by_input : &by_output;
    if (isinf(tensor->cost))
        return FAIL(WEFFT_UNSUPPORTED,
                    "a box of %" PRId64 " elements needs more than %d loops on this device",
                    box_volume(from), MAX_LOOPS);

    const struct placement input = place_as(tensor, from, IN), output = place_as(tensor, to, OUT);
    struct placement ends[2] = {[OUT] = input};
    const bool moves = memcmp(&input, &output, sizeof input) != 0;
    const int reorder = !work->stays ? tensor->reorder : moves ? tensor->transformed : 0;
    chain->count = (int)max64(tensor->transformed, reorder + 1);
    for (int p = 0; p < chain->count; p++) {
        const bool last = p == chain->count - 1;
        ends[IN] = ends[OUT];
        ends[OUT] = last          ? output
                    : work->stays ? input
                                  : place_packed(tensor, p < reorder ? &input : &output);
        describe_pass(work, tensor, &box, ends, p, last, &chain->desc[p]);
    }
    close_gaps(work, from, to, chain);
    if (work->pointwise) pointwise_adapt(work->pointwise, &box, chain->desc);
    if (tensor->joint) {
        fuse_plane(&chain->desc[1], &chain->desc[2]);
        chain->desc[2] = chain->desc[--chain->count];
    }
    return WEFFT_OK;
}
