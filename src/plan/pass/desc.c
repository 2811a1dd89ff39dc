#include "plan/pass/desc.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/integer.h"
#include "plan/pass/two_for_one.h"
#include "plan/pass/type_iv.h"
#include "tuning/radices.h"

enum { LEAST_LOOPS = 2 }; /* nests are padded to this depth, so that more of them share a kernel */

bool desc_may_overwrite(const struct pass_desc *desc)
{
    const struct nest *nest = &desc->pass.nest;
    bool same =
        nest->shape.load.format == nest->shape.store.format &&
        !IS_CALLBACK(nest->shape.load.kind) && nest->shape.store.kind == ACCESS_PLAIN &&
        (!(nest->shape.load.ops & (OP_SPLIT | OP_JOIN)) || shape_half_length(&nest->shape)) &&
        nest->origin[FORM_LOAD] == nest->origin[FORM_STORE] && !loop_moves(&desc->line);

    for (int i = 0; i < desc->field_loops; i++)
        same = same && !loop_moves(&desc->field_loop[i]);

    /* A jump must stay on its line. */
    for (const struct loop *loop = desc->loop; loop < desc->loop + desc->loops; loop++)
        same = same && !loop_moves(loop) &&
               !(nest->load_op.address_jump && loop->step[FORM_LOAD_POSITION]) &&
               !(nest->store_op.address_jump && loop->step[FORM_STORE_POSITION]);
    return same;
}

bool desc_stays_in_lines(const struct pass_desc *desc, wefft_precision precision)
{
    const struct nest *nest = &desc->pass.nest;
    const struct side *load = &nest->shape.load, *store = &nest->shape.store;
    const int64_t body = nest->shape.body.kind,
                  loaded = format_bytes((enum format)load->format, precision),
                  stored = format_bytes((enum format)store->format, precision);
    bool stays = (body == BODY_FFT || body == BODY_FILTER) && load->kind == ACCESS_PLAIN &&
                 store->kind == ACCESS_PLAIN && load->format != FORMAT_PLANAR &&
                 store->format != FORMAT_PLANAR && desc->line.step[FORM_LOAD] == 1 &&
                 desc->line.step[FORM_STORE] == 1 &&
                 nest->origin[FORM_LOAD] * loaded == nest->origin[FORM_STORE] * stored;
    for (const struct loop *loop = desc->loop; loop < desc->loop + desc->loops; loop++)
        stays = stays && loop->step[FORM_LOAD] * loaded == loop->step[FORM_STORE] * stored &&
                !loop->step[FORM_LOAD_POSITION] && !loop->step[FORM_STORE_POSITION];
    return stays;
}

static void sort_loops(struct pass_desc *desc, enum form_name form)
{
    for (int i = 1; i < desc->loops; i++) {
        const struct loop loop = desc->loop[i];
        int j = i;
        for (; j > 0 && llabs(desc->loop[j - 1].step[form]) > llabs(loop.step[form]); j--)
            desc->loop[j] = desc->loop[j - 1];
        desc->loop[j] = loop;
    }
}

void desc_remove_loop(struct pass_desc *desc, int i)
{
    for (desc->loops--; i < desc->loops; i++)
        desc->loop[i] = desc->loop[i + 1];
}

static bool is_mixed(const struct pass_desc *desc, const struct loop *loop)
{
    return loop->axis != NO_AXIS && desc->mixed & AXIS(loop->axis);
}

bool loop_continues(const struct pass_desc *desc, const struct loop *inner,
                    const struct loop *outer)
{
    for (int form = 0; form < FORM_COUNT; form++)
        if (outer->step[form] != inner->step[form] * inner->count) return false;
    if (IS_SCATTER(desc->pass.nest.shape.store.kind) &&
        (inner->axis != outer->axis || outer->weight != inner->weight * inner->count))
        return false; /* each target has strides of its own */
    return is_mixed(desc, inner) == is_mixed(desc, outer);
}

struct loop loop_cut(struct loop *loop, int64_t count)
{
    struct loop outer = *loop;
    outer.count = ceil_div(loop->count, count);
    outer.weight *= count;
    for (int form = 0; form < FORM_COUNT; form++)
        outer.step[form] *= count;
    loop->count = count;
    return outer;
}

static void merge_loops(struct pass_desc *desc)
{
    sort_loops(desc, FORM_LOAD);
    for (int i = desc->loops - 1; i > 0; i--) {
        if (!loop_continues(desc, &desc->loop[i - 1], &desc->loop[i])) continue;
        desc->loop[i - 1].count *= desc->loop[i].count;
        desc_remove_loop(desc, i);
    }
}

void desc_narrow(struct pass_desc *desc, int i, int64_t first, int64_t count)
{
    for (int form = 0; form < FORM_COUNT; form++)
        desc->pass.nest.origin[form] += first * desc->loop[i].step[form];
    desc->loop[i].count = count;
}

void desc_tidy(struct pass_desc *desc)
{
    for (int i = desc->loops - 1; i >= 0; i--)
        if (desc->loop[i].count == 1) desc_remove_loop(desc, i);
    merge_loops(desc);
}

/* Gives a copy its line: a stretch of the loop that is fastest where it loads. A very short loop,
 * such as the members of a tuple, is passed over. */
static void cut_line(struct pass_desc *desc, const struct tuning *tuning)
{
    enum { SHORT_LOOP = 4, PLAIN_COPY_FACTOR = 8 };
    struct nest *nest = &desc->pass.nest;
    if (desc->loops == 0) return;
    sort_loops(desc, FORM_LOAD);
    struct loop *loop = &desc->loop[desc->loops > 1 && desc->loop[0].count <= SHORT_LOOP &&
                                    desc->loop[1].count > SHORT_LOOP];
    const bool transposes = llabs(loop->step[FORM_STORE]) > SHORT_LOOP;
    int64_t length = tuning->copy_length * (transposes || tuning->vectors ? 1 : PLAIN_COPY_FACTOR);
    while (length >= 4 * loop->count)
        length = ceil_div(length, 4);
    const int64_t fields = floor_pow2(shape_inputs(&nest->shape) + shape_outputs(&nest->shape));
    length = max64(1, min64(length, tuning->local_bytes / (8 * WIDEST_VECTOR * fields)));

    nest->edge = loop->count;
    nest->shape.ragged = loop->count % length != 0 ? RAGGED_ALONG : 0;
    loop->step[FORM_EDGE] = 1;
    desc->line = *loop;
    *loop = loop_cut(&desc->line, length);
}

/* Whether no loop walks memory more finely than the line. */
static bool runs_along(const struct pass_desc *desc, enum form_name form)
{
    for (int i = 0; i < desc->loops; i++)
        if (desc->loop[i].count > 1 &&
            llabs(desc->loop[i].step[form]) < llabs(desc->line.step[form]))
            return false;
    return true;
}

/* Where rows are padded to whole runs, the tiles of a strided pass start each row afresh. */
static void align_tiles(struct pass_desc *desc, const struct kernel_config *config)
{
    struct nest *nest = &desc->pass.nest;
    struct loop *row = desc->loop;
    int64_t run = 1;
    if (desc->loops < 2 || config->tuning.vectors || IS_SCATTER(nest->shape.store.kind) ||
        nest->shape.ragged || IS_TWO_FOR_ONE(nest->shape.body.kind))
        return;
    for (enum form_name form = FORM_LOAD; form <= FORM_STORE; form += FORM_STORE - FORM_LOAD) {
        int64_t steps = desc->line.step[form] | nest->origin[form] | config_run_length(config);
        for (int i = 1; i < desc->loops; i++)
            steps |= desc->loop[i].step[form];
        if (row->step[form] == 1) run = max64(run, steps & -steps);
    }
    if (row->count % run == 0 || row->count < 4 * run) return;
    nest->shape.ragged = RAGGED_ACROSS;
    nest->edge = row->count;
    row->step[FORM_EDGE] = 1;
    row->count = round_up(row->count, run);
}

/* An op looks up a root for every element, which is cheapest in a table that has them all. */
nest_int desc_root_table(const struct op_data *data, nest_int ops)
{
    enum { MOST_FLAT_ROOTS = 1 << 16 };
    return ops & OPS_WITH_ROOTS && data->order > MOST_FLAT_ROOTS ? ops | OP_LEVELS : ops;
}

void desc_write_nest(const struct pass_desc *desc, const struct kernel_config *config,
                     struct nest *nest)
{
    nest->shape.scale_exponent = scale_exponent(desc->pass.scale, config->precision);
    nest->shape.length = desc->line.count / (nest->shape.body.kind == BODY_TYPE_IV ? 2 : 1);
    nest->shape.loops = max64(LEAST_LOOPS, desc->loops);
    nest->lines = 1;
    for (int i = 0; i < nest->shape.loops; i++) {
        nest->count[i] = i < desc->loops ? desc->loop[i].count : 1;
        if (i < desc->loops - desc->field_loops) nest->lines *= nest->count[i];
    }
    for (int form = 0; form < FORM_COUNT; form++) {
        nest->form[form].line = desc->line.step[form];
        for (int i = 0; i < desc->loops; i++)
            nest->form[form].loop[i] = desc->loop[i].step[form];
    }
    if (nest->form[FORM_ROW].line != 0) {
        const struct form row = nest->form[FORM_ROW];
        const nest_int origin = nest->origin[FORM_ROW];
        nest->form[FORM_ROW] = nest->form[FORM_COLUMN];
        nest->origin[FORM_ROW] = nest->origin[FORM_COLUMN];
        nest->form[FORM_COLUMN] = row;
        nest->origin[FORM_COLUMN] = origin;
    }
    nest->shape.load.ops = desc_root_table(&nest->load_op, nest->shape.load.ops);
    nest->shape.store.ops = desc_root_table(&nest->store_op, nest->shape.store.ops);
    if (nest->shape.twiddled) nest->twiddle_bits = bit_length(nest->twiddle_order - 1);
}

/* The numbers beside the forms that a kernel converts to its own integers. */
static int64_t largest_constant(const struct nest *nest)
{
    int64_t most = max64(nest->twiddle_order,
                         (nest->lines + tile_lines(&nest->shape)) * tile_fields(&nest->shape));
    most = max64(most, max64(nest->edge, nest->divisor));
    for (int side = 0; side < 2; side++) {
        const struct op_data *data = side ? &nest->store_op : &nest->load_op;
        const struct numbering *numbering = side ? &nest->store_numbering : &nest->load_numbering;
        most = max64(most, max64(data->order, data->limit));
        most = max64(most, max64(max64(data->edge, data->period), data->end));
        for (int axis = 0; axis < NUMBERED_AXES; axis++)
            most = max64(most, max64(numbering->weight[axis], numbering->length[axis]));
    }
    return most;
}

void nest_choose_width(const struct kernel_config *config, struct nest *nest, int64_t reach)
{
    reach = max64(reach, largest_constant(nest));
    const int64_t minor = shape_row(&nest->shape) ? 1 : max64(1, shape_minor(&nest->shape));
    const int64_t points = max64(nest->shape.length, tile_points(&nest->shape)) *
                           (shape_half_length(&nest->shape) ? 2 : 1);
    for (const struct form *form = nest->form; form < nest->form + FORM_COUNT; form++) {
        int64_t most = llabs(nest->origin[form - nest->form]) +
                       llabs(form->line) * (points / minor - 1) + nest->minor_stride * (minor - 1);
        for (int i = 0; i < nest->shape.loops; i++)
            most += llabs(form->loop[i]) * (nest->first[i] + nest->count[i] - 1);
        if (form == &nest->form[FORM_LOAD] && nest->shape.load.ops & OP_JOIN)
            most += llabs(nest->load_op.stride); /* it loads one mode more than it gives */
        if (nest->shape.store.ops & OP_SPLIT)
            most += llabs(form->line); /* and this stores one more */
        reach = max64(reach, most);
    }
    nest->shape.wide = config->tuning.wide || reach > INT32_MAX;
}

/* Two-for-one pairs neighbouring lines that may be mixed, and needs enough of those. */
static void choose_two_for_one(struct pass_desc *desc)
{
    enum { FEWEST_LINES = 8 };
    struct nest *nest = &desc->pass.nest;
    int mixed = 0;
    nest->section = 1;
    while (mixed < desc->loops && is_mixed(desc, &desc->loop[mixed]))
        nest->section *= desc->loop[mixed++].count;
    if (nest->section < FEWEST_LINES) return;
    two_for_one_adopt(desc);
    nest->shape.sectioned = mixed < desc->loops;
}

/* The partners of a line lie in the one that mirrors it, among the loops along their axis. */
static void find_partners(struct pass_desc *desc, const struct kernel_config *config)
{
    struct nest *nest = &desc->pass.nest;
    struct shape *shape = &nest->shape;
    int along = 0;
    int64_t lines = 1;
    if (!(shape->load.ops & (OP_SPLIT | OP_JOIN)) || config->tuning.vectors) return;
    if (shape->load.ops & OP_JOIN && desc->line.count == nest->load_op.edge &&
        desc->line.count > 1 && desc->line.step[FORM_LOAD_POSITION] == 1 &&
        radices_suffice(desc->line.count) && !shape->ragged) {
        /* Local memory is the bottleneck of a pointwise pass, so that had better load twice. */
        if (pass_body(&desc->pass) != BODY_POINTWISE) shape->load.kind = LOAD_PARTNERS_IN_LINE;
        return;
    }
    while (along < desc->loops && desc->loop[along].step[FORM_LOAD_POSITION])
        lines *= desc->loop[along++].count;
    const int64_t cell = format_bytes(FORMAT_COMPLEX, config->precision);
    if (lines * desc->line.count * cell < config->tuning.lag_bytes || IS_SCATTER(shape->store.kind))
        return;
    shape->load.kind = LOAD_PARTNERS_OPPOSITE;
    shape->sectioned = along < desc->loops;
    nest->section = lines;
}

void desc_arrange(struct pass_desc *desc, const struct kernel_config *config)
{
    struct shape *shape = &desc->pass.nest.shape;
    const bool transform = desc->line.count > 1;
    if (config->tuning.vectors || !two_for_one_suits(desc)) desc->mixed = 0;
    if (!IS_SCATTER(shape->store.kind)) merge_loops(desc);
    if (!transform) cut_line(desc, &config->tuning);

    /* Adjacent lines should be neighbours on the side where the elements of a line are not. */
    shape->load.along = runs_along(desc, FORM_LOAD);
    shape->store.along = runs_along(desc, FORM_STORE);
    sort_loops(desc, shape->load.along ? FORM_STORE : FORM_LOAD);
    choose_two_for_one(desc);
    if (!config->tuning.vectors) type_iv_adopt(desc);
    if (transform) align_tiles(desc, config);
    find_partners(desc, config);
    for (int i = 0; i < desc->field_loops; i++)
        desc->loop[desc->loops++] = desc->field_loop[i];
    shape->arithmetic = transform || shape->twiddled || desc->pass.scale != 1 ||
                        desc->pass.conjugates || pass_body(&desc->pass) == BODY_POINTWISE;
}

wefft_status desc_fit(struct pass_desc *desc, const struct kernel_config *config)
{
    struct nest *nest = &desc->pass.nest;
    const bool transform = desc->line.count > 1;
    desc_arrange(desc, config);
    desc_write_nest(desc, config, nest);
    if (!tile_fit(config, transform, nest->lines, &nest->shape))
        return FAIL(WEFFT_UNSUPPORTED, "a line of %" PRId64 " elements does not fit the device",
                    nest->shape.length);
    nest_choose_width(config, nest, desc->reach);
    return WEFFT_OK;
}

wefft_status desc_keep(const struct pass_desc *desc, struct step *step)
{
    step->desc = malloc(sizeof *desc);
    if (!step->desc) return OUT_OF_HOST_MEMORY();
    *step->desc = *desc;
    return WEFFT_OK;
}

wefft_status desc_add_step(struct schedule *schedule, const struct kernel_config *config,
                           struct pass_desc desc, size_t from, size_t to, bool may_join)
{
    TRY(schedule_add_step(schedule, STEP_PASSES, from, to));
    struct step *step = LAST(schedule->steps);
    step->may_overwrite = desc_may_overwrite(&desc);
    if (may_join) TRY(desc_keep(&desc, step));
    TRY(desc_fit(&desc, config));
    return APPEND(step->passes, desc.pass);
}
