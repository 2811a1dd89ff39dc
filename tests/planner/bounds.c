#include "bounds.h"

#include <string.h>

#include "base/integer.h"
#include "draw.h"
#include "problem/public_box.h"
#include "problem/summary.h"
#include "tuning/tile.h"

struct audit {
    const struct spec *spec;
    const struct rank_context *context;
    const struct schedule *schedule;
    const struct step *step;
    int64_t capacity[BUFFER_COUNT];
};

/* Check records each assertion that passes, which would take most of the time. */
#define ENSURE(condition)                                                                  \
    if (!(condition))                                                                      \
    ck_abort_msg("%s, rank %d of %d, %s: %s", problem_summary(&audit->spec->problem).text, \
                 audit->context->rank, audit->context->ranks, audit->step->name, #condition)

/* ---- Passes ---- */

/* What the lines past a ragged edge would add. One loop runs up to it, or strips that a second loop
 * counts; but a ring has only one strip. */
static int64_t past_edge(const struct nest *nest, const struct form *form, int sign)
{
    int64_t lines = 1, step = 0;
    for (int i = 0; i < nest->shape.loops; i++) {
        if (nest->form[FORM_EDGE].loop[i] && form->loop[i]) lines *= nest->count[i];
        if (nest->form[FORM_EDGE].loop[i] == 1) step = max64(0, sign * form->loop[i]);
    }
    return step * max64(0, lines - nest->edge);
}

/* The highest address of a form, or with a `sign` of -1 the lowest. The edge of a ragged copy is
 * taken off where it is exact. */
static int64_t extreme_of(const struct nest *nest, const struct form *form, int64_t origin,
                          int sign)
{
    const int64_t minor = shape_row(&nest->shape) ? 1 : max64(1, shape_minor(&nest->shape));
    int64_t most = sign * origin +
                   max64(0, sign * form->line) * (tile_points(&nest->shape) / minor - 1) +
                   max64(0, sign * nest->minor_stride) * (minor - 1);
    int64_t edge = nest->shape.length - 1;
    for (int i = 0; i < nest->shape.loops; i++) {
        const int64_t step = sign * form->loop[i], last = nest->first[i] + nest->count[i] - 1;
        most += max64(step * nest->first[i], step * last);
        edge += nest->form[FORM_EDGE].loop[i] * last;
    }
    if (nest->shape.ragged == RAGGED_ALONG)
        most -= max64(0, sign * form->line) * max64(0, edge + 1 - nest->edge);
    if (nest->shape.ragged == RAGGED_ACROSS) most -= past_edge(nest, form, sign);
    return sign * most;
}

static bool stays_within(const struct audit *audit, const struct nest *nest,
                         const struct form *form, int64_t origin, int64_t format, int64_t capacity)
{
    const int64_t element = format_bytes((enum format)format, audit->spec->problem.precision);
    return extreme_of(nest, form, origin, -1) >= 0 &&
           (extreme_of(nest, form, origin, 1) + 1) * element <= capacity;
}

/* The targets whose buffers this rank knows: its send buffer, and its own share. */
static void check_targets(const struct audit *audit, const struct pass *pass)
{
    const struct nest *nest = &pass->nest;
    const struct step *step = audit->step;
    const int64_t splits =
        extreme_of(nest, &nest->form[FORM_SPLIT], nest->origin[FORM_SPLIT], 1) + 1;
    for (int64_t i = 0; i < (int64_t)pass->target_count; i++) {
        const size_t words = TARGET_WORDS((size_t)nest->shape.loops);
        struct target whole = {0}, *target = &whole;
        memcpy(target, step->exchange.targets.at + pass->first_target + (size_t)i * words,
               words * sizeof(nest_int));
        if (target->slot != 0 && target->slot != audit->context->slots[audit->context->rank])
            continue;
        const int64_t capacity = target->slot ? step->bytes : step->exchange.send_bytes;
        const int64_t places = nest->targets  ? target->end - target->start
                               : nest->cyclic ? ceil_div(splits - i, nest->divisor)
                                              : min64(nest->divisor, splits - i * nest->divisor);
        const int64_t last = target->origin + (places - 1) * target->stride;
        if (places <= 0) continue;
        ENSURE(stays_within(audit, nest, &target->address, target->origin, nest->shape.store.format,
                            capacity));
        ENSURE(
            stays_within(audit, nest, &target->address, last, nest->shape.store.format, capacity));
    }
}

/* Makes the nest of some squares run over all of their elements. */
static void add_rows(struct nest *nest)
{
    const int64_t rows = nest->shape.loops++;
    nest->shape.length = nest->count[rows] = nest->squares.side;
    for (int form = 0; form < FORM_COUNT; form++)
        nest->form[form].loop[rows] = nest->squares.row[form];
}

/* What one side of a pass may reach. Between the two of a pair, that is a slot of the ring, if they
 * have one. Steps in place state no size, as each takes a part of a buffer. */
static int64_t room_for(const struct audit *audit, const struct pass *pass, bool store)
{
    const struct step *step = audit->step;
    const struct pairing *pairing = &pass[-(pass_role(pass) == ROLE_FOLLOWER)].pairing;
    const bool between = pass_role(pass) == (store ? ROLE_LEADER : ROLE_FOLLOWER);
    ENSURE(pairing->slots * pairing->slot_bytes <= audit->capacity[BUFFER_RING]);
    if (between && pairing->slots) return pairing->slot_bytes;
    if (!between && !store) return audit->capacity[step->from];
    return step->bytes ? step->bytes : audit->capacity[step->to];
}

/* A guard or a split keeps a pass from some addresses, so it cannot be judged by its forms. Nor can
 * a middle whose loop over the fields has two ends. */
static void check_pass(const struct audit *audit, const struct pass *pass)
{
    struct nest nest = pass->nest;
    const struct shape *shape = &nest.shape;
    if (pass_body(pass) == BODY_SQUARES) add_rows(&nest);
    if (pass_body(pass) == BODY_POINTWISE && shape_inputs(shape) != shape_outputs(shape)) return;
    if (!(shape->load.ops & (OP_GUARD | OP_SPLIT)))
        ENSURE(stays_within(audit, &nest, &nest.form[FORM_LOAD], nest.origin[FORM_LOAD],
                            shape->load.format, room_for(audit, pass, false)));
    if (shape->store.ops & OP_GUARD) return;
    if (IS_SCATTER(shape->store.kind))
        check_targets(audit, pass);
    else
        ENSURE(stays_within(audit, &nest, &nest.form[FORM_STORE], nest.origin[FORM_STORE],
                            shape->store.format, room_for(audit, pass, true)));
}

/* ---- Exchanges ---- */

static void check_receives(const struct audit *audit, int64_t capacity)
{
    EACH (const struct receive, receive, step_alltoall(audit->step)->receives)
        ENSURE(receive->offset >= 0 && receive->offset + receive->bytes <= capacity);
}

static void check_exchange(const struct audit *audit)
{
    const struct step *step = audit->step;
    int64_t packed = 0;
    ENSURE(step->exchange.send_bytes <= audit->capacity[step->exchange.send_buffer]);
    ENSURE(step->exchange.send_buffer != step->from && step->exchange.send_buffer != step->to);
    EACH (const struct send, send, step_alltoall(step)->sends) {
        ENSURE(send->bytes > 0 && send->offset + send->bytes <= step->exchange.send_bytes);
        ENSURE(step->exchange.from_source || send->offset == packed);
        ENSURE(send->passes + (size_t)((send->bytes - 1) / send->pass_bytes) <=
               step->exchange.passes.count);
        packed += send->bytes;
    }
    ENSURE(step->exchange.from_source ? step->exchange.send_bytes <= audit->capacity[step->from]
                                      : packed == step->exchange.send_bytes);
    ENSURE(!audit->context->by_address ||
           ((step->to >= BUFFER_WORK || step->bytes == 0) &&
            step->exchange.send_buffer != BUFFER_SRC && step->exchange.send_buffer != BUFFER_DST));
    check_receives(audit, step->bytes);
}

/* ---- Steps in place ---- */

static bool holds_run(const struct audit *audit, int64_t address, int64_t width)
{
    const bool scratch = address >= SCRATCH;
    return address >= 0 && (address - scratch * SCRATCH + width) * audit->schedule->value_bytes <=
                               audit->capacity[scratch ? BUFFER_WORK : audit->schedule->home];
}

static void check_moves(const struct audit *audit)
{
    const struct shuffle *shuffle = &audit->step->shuffle.launch;
    for (int64_t i = 0; i < shuffle->count; i++) {
        const struct move *move = &audit->schedule->moves.at[shuffle->first + i];
        ENSURE(holds_run(audit, move->from, move->width) &&
               holds_run(audit, move->to, move->width));
        ENSURE(holds_run(audit, move->from + (move->rows - 1) * move->from_pitch, move->width));
        ENSURE(holds_run(audit, move->to + (move->rows - 1) * move->to_pitch, move->width));
    }
}

static void check_slot(const struct audit *audit, slot_int slot)
{
    const struct shuffle *shuffle = &audit->step->shuffle.launch;
    const int64_t address = slot_address(&shuffle->slots, slot);
    const int64_t stride = address >= SCRATCH ? shuffle->scratch_stride : shuffle->stride;
    ENSURE(slot >= 0 &&
           holds_run(audit, address, (shuffle->repeats - 1) * stride + shuffle->slots.width));
}

/* Follows them as the kernel does. */
static void check_tracks(const struct audit *audit)
{
    const struct shuffle *shuffle = &audit->step->shuffle.launch;
    const struct source_rule *rule = &shuffle->rule;
    for (int64_t i = 0; i < shuffle->count; i++) {
        const struct track *track = &audit->schedule->tracks.at[shuffle->first + i];
        slot_int slot = track->first;
        for (slot_int link = 1; link < track->links; link++) {
            check_slot(audit, slot);
            ENSURE(slot >= rule->first && slot - rule->first < rule->count);
            slot = rule->digits ? source_by_digits(rule, slot)
                                : audit->schedule->sources.at[rule->origin + slot - rule->first];
        }
        ENSURE(slot == track->last);
        check_slot(audit, slot);
        check_slot(audit, track->end);
    }
}

static void check_swap(const struct audit *audit)
{
    EACH (const struct send, send, step_alltoall(audit->step)->sends)
        ENSURE(send->offset >= 0 && send->offset + send->bytes <= audit->capacity[BUFFER_WORK]);
    check_receives(audit, audit->capacity[BUFFER_WORK]);
}

/* ---- All ---- */

static void check_step(const struct audit *audit)
{
    const struct step *step = audit->step;
    ENSURE(step->bytes <= audit->capacity[step->to]);
    ENSURE(step->to != step->from || step->may_overwrite || step->bytes == 0);
    ENSURE(step->to != BUFFER_SRC || audit->spec->problem.destroy_input);
    EACH (const struct pass, pass, *step_passes(step))
        check_pass(audit, pass);
    switch (step->kind) {
    case STEP_LOCAL: break;
    case STEP_EXCHANGE: check_exchange(audit); break;
    case STEP_MOVES: check_moves(audit); break;
    case STEP_LINES: check_tracks(audit); break;
    case STEP_SWAP: check_swap(audit); break;
    }
}

void check_bounds(const struct spec *spec, wefft_direction direction,
                  const struct rank_context *context, const struct schedule *schedule)
{
    struct audit audit = {.spec = spec, .context = context, .schedule = schedule};
    for (int buffer = BUFFER_WORK; buffer < BUFFER_COUNT; buffer++)
        audit.capacity[buffer] = schedule->work_bytes[buffer];
    audit.capacity[BUFFER_SRC] =
        (int64_t)spec_box(spec, spec_task(spec, direction)->source, context->rank).bytes;
    audit.capacity[BUFFER_DST] =
        (int64_t)spec_box(spec, spec_task(spec, direction)->result, context->rank).bytes;
    EACH (const struct step, step, schedule->steps) {
        audit.step = step;
        for (int buffer = 0; buffer < BUFFER_COUNT; buffer++)
            audit.capacity[buffer] -= step->offset[buffer];
        int64_t farthest = 0; /* of its groups */
        for (size_t i = 0; i < step->groups.count; i++)
            farthest = max64(farthest, schedule->group_offsets.at[step->groups.first + i]);
        audit.capacity[schedule->home] -= farthest;
        check_step(&audit);
        audit.capacity[schedule->home] += farthest;
        for (int buffer = 0; buffer < BUFFER_COUNT; buffer++)
            audit.capacity[buffer] += step->offset[buffer];
    }
}

size_t schedule_host_bytes(const struct schedule *schedule)
{
    size_t bytes = 0;
    EACH (const struct step, step, schedule->steps)
        bytes += LIST_BYTES(*step_passes(step)) + LIST_BYTES(step_alltoall(step)->sends) +
                 LIST_BYTES(step_alltoall(step)->receives) +
                 (step->kind == STEP_EXCHANGE ? LIST_BYTES(step->exchange.targets) : 0);
    return bytes;
}
