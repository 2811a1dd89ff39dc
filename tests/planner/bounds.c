#include "bounds.h"

#include <math.h>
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
    int64_t capacity[OPERANDS];
};

/* Check records each assertion that passes, which would take most of the time. */
#define ENSURE(condition)                                                                  \
    if (!(condition))                                                                      \
    ck_abort_msg("%s, rank %d of %d, %s: %s", problem_summary(&audit->spec->problem).text, \
                 audit->context->rank, audit->context->ranks, audit->step->name, #condition)

/* ---- Passes ---- */

/* What the lines past a ragged edge would add. One loop runs up to it, or strips that a second loop
 * counts; but the blocks between a pair have only one strip. */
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

/* The targets whose buffers this rank knows: its send buffer, and its own box. */
static void check_targets(const struct audit *audit, const struct pass *pass)
{
    const struct nest *nest = &pass->nest;
    const struct step *step = audit->step;
    const int64_t splits =
        extreme_of(nest, &nest->form[FORM_SPLIT], nest->origin[FORM_SPLIT], 1) + 1;
    for (int64_t i = 0; i < (int64_t)pass->target_count; i++) {
        const size_t words = TARGET_WORDS((size_t)nest->shape.loops);
        struct target whole = {0}, *target = &whole;
        memcpy(target, step->alltoall.targets.at + pass->first_target + (size_t)i * words,
               words * sizeof(nest_int));
        if (target->slot != 0 && target->slot != audit->context->slots[audit->context->rank])
            continue;
        const int64_t capacity = audit->capacity[target->slot ? OPERAND_TO : OPERAND_SCRATCH];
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

/* What one side of a pass may reach. Between the two of a pair, that is one block, if they have
 * any. */
static int64_t room_for(const struct audit *audit, const struct pass *pass, bool store)
{
    const struct pairing *pairing = &pass[-(pass_role(pass) == ROLE_FOLLOWER)].pairing;
    const bool between = pass_role(pass) == (store ? ROLE_LEADER : ROLE_FOLLOWER);
    ENSURE(pairing->slots * pairing->slot_bytes <= audit->capacity[OPERAND_BLOCKS]);
    if (between && pairing->slots) return pairing->slot_bytes;
    return audit->capacity[between || store ? OPERAND_TO : OPERAND_FROM];
}

/* A guard or a split keeps a pass from some addresses, so it cannot be judged by its forms. Nor can
 * a pointwise pass whose loop over the fields has two ends. */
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

static bool is_workspace(const struct audit *audit, enum operand operand)
{
    return audit->schedule->buffers.at[audit->step->buffer[operand]].allocation >= ALLOCATION_WORK;
}

static void check_exchange(const struct audit *audit)
{
    const struct step *step = audit->step;
    const struct alltoall *alltoall = &step->alltoall;
    const bool split = audit->schedule->split > 0;
    const bool packs =
        !split && !alltoall->from_source && step->buffer[OPERAND_FROM] != step->buffer[OPERAND_TO];
    const int64_t send_bytes = audit->capacity[OPERAND_SCRATCH];
    int64_t packed = 0;
    EACH (const struct send, send, alltoall->sends) {
        ENSURE(send->bytes > 0 && send->offset >= 0 && send->offset + send->bytes <= send_bytes);
        ENSURE(!packs || send->offset == packed);
        ENSURE(send->passes + (size_t)((send->bytes - 1) / send->pass_bytes) <= step->passes.count);
        packed += send->bytes;
    }
    ENSURE(!packs || packed == send_bytes);
    ENSURE(!alltoall->from_source || send_bytes <= audit->capacity[OPERAND_FROM]);
    EACH (const struct receive, receive, alltoall->receives)
        ENSURE(receive->offset >= 0 &&
               receive->offset + receive->bytes <= audit->capacity[OPERAND_TO]);
    ENSURE(!audit->context->by_address || (is_workspace(audit, OPERAND_TO) &&
                                           (is_workspace(audit, OPERAND_SCRATCH) || packed == 0)));
    ENSURE(split || step[1].kind == STEP_WAIT);
    ENSURE(split || memcmp(step->buffer, step[1].buffer, sizeof step->buffer) == 0);
}

/* ---- Steps in place ---- */

static bool holds_run(const struct audit *audit, int64_t address, int64_t width)
{
    const bool scratch = address >= SCRATCH;
    return address >= 0 && (address - scratch * SCRATCH + width) * audit->schedule->value_bytes <=
                               audit->capacity[scratch ? OPERAND_SCRATCH : OPERAND_FROM];
}

static void check_moves(const struct audit *audit)
{
    const struct shuffle *shuffle = &audit->step->shuffle;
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
    const struct shuffle *shuffle = &audit->step->shuffle;
    const int64_t address = slot_address(&shuffle->slots, slot);
    const int64_t stride = address >= SCRATCH ? shuffle->scratch_stride : shuffle->stride;
    ENSURE(slot >= 0 &&
           holds_run(audit, address, (shuffle->repeats - 1) * stride + shuffle->slots.width));
}

/* Follows them as the kernel does. */
static void check_tracks(const struct audit *audit)
{
    const struct shuffle *shuffle = &audit->step->shuffle;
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

/* ---- Buffers ---- */

static bool share_memory(const struct buffer *a, const struct buffer *b)
{
    return a->allocation == b->allocation && a->bytes > 0 && b->bytes > 0 &&
           a->offset < b->offset + b->bytes && b->offset < a->offset + a->bytes;
}

static size_t outermost(const struct schedule *schedule, size_t buffer)
{
    return schedule->buffers.at[buffer].parent ? schedule->buffers.at[buffer].parent : buffer;
}

/* A rank that has nothing to send still starts the exchange, and names a buffer that it never
 * reads. */
static bool reads_its_input(const struct step *step)
{
    const struct alltoall *alltoall = &step->alltoall;
    if (step->kind != STEP_START) return step->kind != STEP_WAIT;
    return step_launches(step) + alltoall->sends.count + alltoall->copies.count > 0;
}

/* No other buffer may have been written over the step's input since that was last written. In
 * place, the source and the result are one array, which tests of the results must judge. */
static void check_input_is_intact(const struct audit *audit)
{
    const struct schedule *schedule = audit->schedule;
    const size_t input = audit->step->buffer[OPERAND_FROM];
    const bool in_place =
        audit->spec->problem.in_place && outermost(schedule, input) <= BUFFER_RESULT;
    bool intact = true;
    for (const struct step *step = audit->step; step-- > schedule->steps.at;)
        for (enum operand operand = OPERAND_TO; operand < OPERANDS; operand++) {
            const size_t written = step->buffer[operand];
            if (written == input || outermost(schedule, written) == input ||
                written == outermost(schedule, input)) {
                ENSURE(intact);
                return;
            }
            intact = intact &&
                     (!share_memory(&schedule->buffers.at[written], &schedule->buffers.at[input]) ||
                      (in_place && outermost(schedule, written) == BUFFER_RESULT));
        }
    ENSURE(intact || outermost(schedule, input) > BUFFER_RESULT);
}

static void check_operands(const struct audit *audit)
{
    const struct step *step = audit->step;
    const struct buffer *buffers = audit->schedule->buffers.at;
    for (enum operand one = OPERAND_FROM; one < OPERANDS; one++) {
        const struct buffer *buffer = &buffers[step->buffer[one]];
        ENSURE(buffer->allocation != ALLOCATION_NONE || buffer->bytes == 0);
        ENSURE(buffer->allocation != ALLOCATION_SRC || one == OPERAND_FROM ||
               audit->spec->problem.destroy_input);
        ENSURE(buffer->offset + buffer->bytes <=
               (buffer->allocation >= ALLOCATION_WORK
                    ? audit->schedule->work_bytes[buffer->allocation]
                    : buffers[buffer->allocation == ALLOCATION_SRC ? BUFFER_SOURCE : BUFFER_RESULT]
                          .bytes));
        for (enum operand other = one + 1; other < OPERANDS; other++)
            ENSURE(!share_memory(buffer, &buffers[step->buffer[other]]) ||
                   (other == OPERAND_TO && step->may_overwrite) ||
                   step->buffer[one] == step->buffer[other] ||
                   (other == OPERAND_TO && audit->spec->problem.in_place &&
                    buffer->allocation == ALLOCATION_DST &&
                    outermost(audit->schedule, step->buffer[one]) <= BUFFER_RESULT));
    }
}

/* Until its wait, no step may write over what a start sends or receives. Only the starts of the
 * same exchange add to the same buffers. */
static void check_start_is_undisturbed(const struct audit *audit)
{
    const struct schedule *schedule = audit->schedule;
    const struct buffer *buffers = schedule->buffers.at;
    const struct step *start = audit->step, *step = schedule->steps.at;
    int under_way = 0;
    for (; step <= start; step++)
        under_way += (step->kind == STEP_START) - (step->kind == STEP_WAIT);
    for (; step <= LAST(schedule->steps) && (under_way -= step->kind == STEP_WAIT) > 0; step++)
        for (enum operand operand = OPERAND_TO; operand < OPERANDS && step->passes.count > 0;
             operand++) {
            const struct buffer *written = &buffers[step->buffer[operand]];
            const size_t whole = outermost(schedule, step->buffer[operand]);
            struct buffer piece = buffers[start->buffer[OPERAND_SCRATCH]];
            ENSURE(start->alltoall.sends.count == 0 || !share_memory(written, &piece));
            piece = buffers[start->buffer[OPERAND_TO]];
            EACH (const struct receive, receive, start->alltoall.receives) {
                piece.offset = buffers[start->buffer[OPERAND_TO]].offset + receive->offset;
                piece.bytes = receive->bytes;
                ENSURE(!share_memory(written, &piece) ||
                       whole == outermost(schedule, start->buffer[OPERAND_TO]));
            }
        }
    ENSURE(under_way == 0);
}

/* ---- All ---- */

static void check_step(const struct audit *audit)
{
    const struct step *step = audit->step;
    check_operands(audit);
    if (reads_its_input(step)) check_input_is_intact(audit);
    EACH (const struct pass, pass, step->passes)
        check_pass(audit, pass);
    if (step->kind == STEP_START) check_exchange(audit);
    if (step->kind == STEP_START && audit->schedule->split) check_start_is_undisturbed(audit);
    if (step->kind == STEP_MOVES) check_moves(audit);
    if (step->kind == STEP_LINES) check_tracks(audit);
}

void check_bounds(const struct spec *spec, const struct rank_context *context,
                  const struct schedule *schedule)
{
    struct audit audit = {.spec = spec, .context = context, .schedule = schedule};
    EACH (const struct step, step, schedule->steps) {
        audit.step = step;
        for (enum operand operand = OPERAND_FROM; operand < OPERANDS; operand++) {
            const bool shifts = operand <= OPERAND_TO && step->buffer[operand] == BUFFER_RESULT;
            int64_t farthest = 0;
            for (size_t i = 0; shifts && i < step->repeat.count; i++)
                farthest =
                    max64(farthest, schedule->shifts.at[step->repeat.first + i].bytes[operand]);
            audit.capacity[operand] = schedule->buffers.at[step->buffer[operand]].bytes - farthest;
        }
        check_step(&audit);
    }
}

size_t schedule_host_bytes(const struct schedule *schedule)
{
    size_t bytes = 0;
    EACH (const struct step, step, schedule->steps)
        bytes += LIST_BYTES(step->passes) + LIST_BYTES(step->alltoall.sends) +
                 LIST_BYTES(step->alltoall.receives) + LIST_BYTES(step->alltoall.targets);
    return bytes;
}

wefft_status plan_fastest(const struct spec *spec, wefft_direction direction,
                          const struct rank_context *context, struct schedule *schedule)
{
    struct schedule schedules[MOST_TASKS];
    struct schedule *wanted = &schedules[spec_task(spec, direction) - spec->task];
    const wefft_status status = planner_schedule(
        spec, context, (struct attempt){INFINITY, .pairs_scatters = true}, schedules);
    *schedule = *wanted;
    *wanted = (struct schedule){0};
    planner_free_all(schedules);
    return status;
}
