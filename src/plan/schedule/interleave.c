#include "plan/schedule/interleave.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuning/tuning.h"

/* One virtual rank's steps that have not been taken yet. */
struct chain_of_steps {
    struct step *next, *end;
    struct step *start; /* of the exchange in hand, which keeps its lists of pieces */
};

struct exchange {
    int rows; /* that leave as they are packed */
    bool diagonal;
    size_t received; /* the buffer whose fields are those of the receivers */
    size_t sent[MOST_SPLIT_PARTS];
};

struct merge {
    struct schedule *schedule;
    struct chain_of_steps chains[MOST_SPLIT_PARTS];
    int count;
    bool messages;
};

static size_t field(size_t buffer, int i)
{
    return buffer + 1 + (size_t)i;
}

/* The rows that the link could carry while they are being packed, if it were just as slow as all
 * passes together. That order also suits any other ratio: a slower link still always has a block to
 * carry, and a faster one still delivers each column in time. */
static int early_rows(const phase_list *phases, const struct phase *phase, int count)
{
    double work = 0, sent = 0, work_so_far = 0, sent_before = 0;
    bool has_function = false;
    EACH (const struct phase, other, *phases) {
        has_function |= other->has_function;
        work += other->work;
        sent += other->sent;
        work_so_far += other <= phase ? other->work : 0;
        sent_before += other < phase ? other->sent : 0;
    }
    const double rows = count * (work_so_far / work * sent - sent_before) / phase->sent;

    /* Their send buffers are the first memory that the next exchange can use again. An operator has
     * room to spare. */
    const double fewest = has_function ? 1 : ceil(count / 4.0);
    return (int)fmin(count - 1, fmax(fewest, round(rows)));
}

/* ---- Buffers ---- */

/* A pass stores into all receivers of a rank from one address, so their buffers become one. */
static wefft_status join_receive_buffers(const struct merge *merge, size_t *whole)
{
    struct schedule *schedule = merge->schedule;
    TRY(schedule_add_buffer(schedule, BUFFER_FIELDS, 0, whole));
    for (int i = 0; i < merge->count; i++) {
        const struct chain_of_steps *chain = &merge->chains[i];
        const size_t old = chain->start->buffer[OPERAND_TO];
        const int64_t bytes = interleave_pitch(schedule->buffers.at[old].bytes);
        size_t new = BUFFER_NONE;
        TRY(schedule_add_within(schedule, *whole, schedule->buffers.at[*whole].bytes, bytes, &new));
        schedule->buffers.at[*whole].bytes += bytes;
        for (struct step *step = chain->start; step < chain->end; step++)
            for (size_t *buffer = step->buffer; buffer < step->buffer + OPERANDS; buffer++)
                if (*buffer == old) *buffer = new;
    }
    return WEFFT_OK;
}

static wefft_status open_exchange(struct merge *merge, const phase_list *phases,
                                  const struct phase *phase, struct exchange *exchange)
{
    const bool by_rows = phase->diagonal || !merge->messages;
    exchange->rows = by_rows ? merge->count : early_rows(phases, phase, merge->count);
    exchange->diagonal = phase->diagonal;
    for (int i = 0; i < merge->count; i++) {
        struct chain_of_steps *chain = &merge->chains[i];
        for (chain->start = chain->next; chain->start->kind != STEP_START;)
            chain->start++;
        exchange->sent[i] = chain->start->buffer[OPERAND_SCRATCH];
        merge->schedule->buffers.at[exchange->sent[i]].kind = BUFFER_ROW;
    }
    return join_receive_buffers(merge, &exchange->received);
}

/* ---- Starts ---- */

/* Gives the last step, which is a start, the block from sender `i` to receiver `j`. */
static wefft_status add_block(const struct merge *merge, int i, int j)
{
    const struct step *sender = merge->chains[i].start, *receiver = merge->chains[j].start;
    struct step *step = LAST(merge->schedule->steps);
    const size_t own = receiver->buffer[OPERAND_TO];
    EACH (const struct send, piece, sender->alltoall.sends) {
        struct send send = *piece;
        send.peer /= merge->count;
        if (step->passes.count == 0) send.passes = 0;
        if (piece->peer % merge->count == j) TRY(APPEND(step->alltoall.sends, send));
    }
    EACH (const struct receive, piece, receiver->alltoall.receives) {
        struct receive receive = *piece;
        receive.peer /= merge->count;
        if (own != step->buffer[OPERAND_TO])
            receive.offset += merge->schedule->buffers.at[own].offset;
        if (piece->peer % merge->count == i) TRY(APPEND(step->alltoall.receives, receive));
    }
    return WEFFT_OK;
}

/* Takes the passes of the chain's start, and leaves it the pieces. */
static wefft_status start_row(struct merge *merge, const struct exchange *exchange, int i)
{
    struct step *start = merge->chains[i].start, row = *start;
    row.buffer[OPERAND_TO] = exchange->received;
    row.resumes = i > 0;
    row.alltoall = (struct alltoall){.direct_bytes = start->alltoall.direct_bytes};
    row.alltoall.targets = start->alltoall.targets;
    TRY(APPEND(merge->schedule->steps, row));
    start->passes.at = NULL;
    start->desc = NULL;
    start->alltoall.targets.at = NULL;
    merge->chains[i].next += 2; /* its wait too */
    for (int j = 0; j < merge->count && i < exchange->rows; j++)
        TRY(add_block(merge, i, j));
    return WEFFT_OK;
}

/* Each block has a start of its own, as each row has its own send buffer. */
static wefft_status start_columns(const struct merge *merge, const struct exchange *exchange)
{
    for (int j = 0; j < merge->count; j++)
        for (int i = exchange->rows; i < merge->count; i++) {
            const struct step start = {
                STEP_START, "send the rest", j > 0 || i > exchange->rows, .resumes = true,
                .buffer = {BUFFER_NONE, field(exchange->received, j), exchange->sent[i]}};
            TRY(APPEND(merge->schedule->steps, start));
            TRY(add_block(merge, i, j));
        }
    return WEFFT_OK;
}

/* ---- Waits ---- */

static wefft_status add_wait(const struct merge *merge, bool first, size_t received, size_t sent)
{
    const struct step wait = {STEP_WAIT, "wait", LAST(merge->schedule->steps)->kind == STEP_WAIT,
                              .resumes = !first, .buffer = {BUFFER_NONE, received, sent}};
    return APPEND(merge->schedule->steps, wait);
}

/* For all that receiver `j` needs, and that the receivers before it have not. */
static wefft_status wait_for_receiver(const struct merge *merge, const struct exchange *exchange,
                                      int j)
{
    const size_t own = field(exchange->received, j);
    if (exchange->diagonal) return add_wait(merge, j == 0, own, exchange->sent[j]);
    const size_t first = merge->schedule->steps.count;
    for (int i = 0; i < merge->count && j == 0; i++)
        TRY(add_wait(merge, i == 0, exchange->received, exchange->sent[i]));
    for (int i = exchange->rows; i < merge->count; i++)
        TRY(add_wait(merge, false, own, exchange->sent[i]));
    for (size_t i = first; i + 1 < merge->schedule->steps.count; i++)
        merge->schedule->steps.at[i].awaits_more = true;
    return WEFFT_OK;
}

/* ---- All ---- */

static wefft_status take_local_steps(struct schedule *schedule, struct chain_of_steps *chain)
{
    for (; chain->next < chain->end && chain->next->kind != STEP_START; chain->next++) {
        TRY(APPEND(schedule->steps, *chain->next));
        *chain->next = (struct step){0};
    }
    return WEFFT_OK;
}

/* One phase of every chain, and then the next. So all of the source has been read before any of the
 * result is written, as work in place needs. */
static wefft_status merge_phases(struct merge *merge, const phase_list *phases)
{
    struct exchange before = {0}, after = {0};
    for (size_t phase = 0; phase < phases->count; phase++, before = after) {
        const bool last = phase == phases->count - 1;
        if (!last) TRY(open_exchange(merge, phases, &phases->at[phase], &after));
        for (int i = 0; i < merge->count; i++) {
            if (phase > 0) TRY(wait_for_receiver(merge, &before, i));
            TRY(take_local_steps(merge->schedule, &merge->chains[i]));
            if (!last) TRY(start_row(merge, &after, i));
        }
        if (!last) TRY(start_columns(merge, &after));
    }
    return WEFFT_OK;
}

wefft_status interleave_chains(struct schedule *schedule, const size_t *first, int count,
                               const phase_list *phases, bool messages)
{
    const size_t total = first[count] - first[0];
    struct merge merge = {schedule, .count = count, .messages = messages};
    struct step *steps = malloc(total * sizeof *steps);
    if (!steps) return OUT_OF_HOST_MEMORY();
    memcpy(steps, schedule->steps.at + first[0], total * sizeof *steps);
    schedule->steps.count = first[0];
    for (int i = 0; i < count; i++)
        merge.chains[i] = (struct chain_of_steps){steps + (first[i] - first[0]),
                                                  steps + (first[i + 1] - first[0]), NULL};
    const wefft_status status = merge_phases(&merge, phases);
    for (size_t i = 0; i < total; i++)
        step_free(&steps[i]);
    free(steps);
    return status;
}
