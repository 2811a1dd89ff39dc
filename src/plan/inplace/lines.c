/* A permutation falls into cycles and, if some slots start or end empty, paths. Each is a track. A
 * work-group carries the same slice of every line of its track, so it waits for no other.
 *
 * There may be just one cycle, which would leave most of a device idle. So long tracks are cut: the
 * line at each cut is saved to the scratch first, and the track before the cut ends there.
 *
 * Only the ends of the tracks are listed. The kernel finds the slots between them by the rule. */
#include "plan/inplace/lines.h"

#include <stdlib.h>

#include "base/integer.h"

enum { LEAST_TRACK = 64 }; /* of a cut track; each cut costs one more line to move */

typedef LIST(struct track) track_list;

struct tracing {
    const struct line_swap *swap;
    const slot_int *sources;
    int64_t length;   /* to cut the tracks to */
    uint64_t *traced; /* a bit for each slot at which no track is to start */
    track_list saves, tracks;
};

void lines_add_digit(struct source_rule *rule, int64_t radix, int64_t weight)
{
    rule->radix[rule->digits] = (slot_int)radix;
    rule->weight[rule->digits++] = (slot_int)weight;
}

bool lines_are_suitable(const struct in_place *in_place, int64_t count, int64_t width)
{
    enum { FEW = 4096, MANY = 1 << 22, SCRATCH_FOR_EACH = 64 };
    const int64_t most = in_place->scratch * in_place->value_bytes / SCRATCH_FOR_EACH;
    return width * in_place->value_bytes >= in_place->context->config.tuning.run_bytes &&
           count <= min64(MANY, max64(FEW, most));
}

/* ---- Tracing ---- */

static slot_int source_of(const struct tracing *tracing, slot_int slot)
{
    const struct source_rule *rule = &tracing->swap->rule;
    if (slot < rule->first || slot - rule->first >= rule->count) return NO_SLOT;
    return rule->digits ? source_by_digits(rule, slot)
                        : tracing->sources[rule->origin + slot - rule->first];
}

static size_t words_for(int64_t slots)
{
    return (size_t)slots / 64 + 1;
}

static void mark(uint64_t *bits, slot_int slot)
{
    bits[slot / 64] |= UINT64_C(1) << slot % 64;
}

static bool is_marked(const uint64_t *bits, slot_int slot)
{
    return bits[slot / 64] >> slot % 64 & 1;
}

/* Saves the line of a slot, and points that to the copy. */
static wefft_status save(struct tracing *tracing, slot_int *slot)
{
    const slot_int copy = (slot_int)tracing->swap->slots.count + (slot_int)tracing->saves.count;
    const struct track track = {copy, copy, *slot, 1};
    *slot = copy;
    return APPEND(tracing->saves, track);
}

/* Makes tracks of the path or the cycle from `start` on. The end of a cut cycle is a cut too. */
static wefft_status trace_from(struct tracing *tracing, slot_int start)
{
    slot_int slot = start, next = source_of(tracing, start);
    struct track track = {.first = start};
    for (bool ends = next == NO_SLOT || next == start; !ends;) {
        mark(tracing->traced, slot);
        track = (struct track){track.first, slot, next, track.links + 1};
        slot = next;
        next = source_of(tracing, slot);
        ends = next == NO_SLOT || slot == start;
        if (!ends && track.links < tracing->length) continue;
        if (!ends || (slot == start && track.first != start)) TRY(save(tracing, &track.end));
        TRY(APPEND(tracing->tracks, track));
        track = (struct track){.first = slot};
    }
    return WEFFT_OK;
}

/* Paths start at the slots whose lines nobody wants. */
static wefft_status trace_paths(struct tracing *tracing)
{
    const int64_t count = tracing->swap->slots.count;
    uint64_t *wanted = calloc(words_for(count), sizeof *wanted);
    wefft_status status = WEFFT_OK;
    if (!wanted) return OUT_OF_HOST_MEMORY();
    for (slot_int slot = 0; slot < count; slot++) {
        const slot_int source = source_of(tracing, slot);
        if (source != NO_SLOT) mark(wanted, source);
    }
    for (slot_int slot = 0; slot < count; slot++)
        if (!is_marked(wanted, slot)) THEN(status, trace_from(tracing, slot));
    free(wanted);
    return status;
}

/* Without spares no slot is empty, and there are only cycles. */
static wefft_status trace(struct tracing *tracing)
{
    const struct slots *slots = &tracing->swap->slots;
    if (slots->spares > 0) TRY(trace_paths(tracing));
    for (slot_int slot = 0; slot < slots->count; slot++)
        if (!is_marked(tracing->traced, slot)) TRY(trace_from(tracing, slot));
    return WEFFT_OK;
}

/* ---- Steps ---- */

static int longest_first(const void *first, const void *second)
{
    const struct track *a = first, *b = second;
    if (a->links != b->links) return a->links > b->links ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

/* The longest tracks start first, so that none is left running alone. */
static wefft_status add_step(struct in_place *in_place, const struct tracing *tracing,
                             track_list *tracks, int plane)
{
    const struct line_swap *swap = tracing->swap;
    struct schedule *schedule = in_place->schedule;
    const int64_t width = swap->slots.width, saved = (int64_t)tracing->saves.count * width;
    if (tracks->count == 0) return WEFFT_OK;
    TRY(in_place_add_step(in_place, STEP_LINES, plane));
    struct step *step = LAST(schedule->steps);
    step->shuffle = (struct shuffle){.first = (int64_t)schedule->tracks.count,
                                     .count = (int64_t)tracks->count,
                                     .work_groups = in_place_slices(in_place, width),
                                     .repeats = swap->repeats,
                                     .stride = swap->stride,
                                     .scratch_stride = saved,
                                     .slots = swap->slots,
                                     .rule = swap->rule};
    qsort(tracks->at, tracks->count, sizeof *tracks->at, longest_first);
    EACH (const struct track, track, *tracks) {
        TRY(APPEND(schedule->tracks, *track));
        step->moved_bytes += track->links * width * swap->repeats * in_place->value_bytes;
    }
    in_place_occupy(in_place, swap->slots.cut_address + swap->repeats * saved);
    return WEFFT_OK;
}

/* A cycle that is just longer than a track takes two cuts. */
wefft_status lines_add_steps(struct in_place *in_place, const struct line_swap *swap, int plane)
{
    const int64_t count = swap->slots.count;
    const int64_t cuts = max64(0, swap->free_count) / (swap->slots.width * swap->repeats);
    if (count > MOST_SLOTS) return FAIL(WEFFT_UNSUPPORTED, BUDGET_PIECES_OBSTACLE);
    struct tracing tracing = {.swap = swap,
                              .sources = in_place->schedule->sources.at,
                              .length = max64(LEAST_TRACK, ceil_div(2 * count, max64(1, cuts))),
                              .traced = calloc(words_for(count), sizeof(uint64_t))};
    wefft_status status = tracing.traced ? trace(&tracing) : OUT_OF_HOST_MEMORY();
    THEN(status, add_step(in_place, &tracing, &tracing.saves, plane));
    THEN(status, add_step(in_place, &tracing, &tracing.tracks, plane));
    free(tracing.traced);
    free(tracing.saves.at);
    free(tracing.tracks.at);
    return status;
}

wefft_status lines_swap(struct in_place *in_place, const struct line_swap *swap)
{
    in_place_announce(in_place, "swap lines");
    for (int plane = 0; plane < in_place->planes; plane++)
        TRY(lines_add_steps(in_place, swap, plane));
    return WEFFT_OK;
}
