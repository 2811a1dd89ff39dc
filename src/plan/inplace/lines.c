/* A permutation falls into cycles and, if some slots start or end empty, paths. Each is a track. A
 * work-group carries the same slice of every line of its track, so it waits for no other.
 *
 * There may be just one cycle, which would leave most of a device idle. So long tracks are cut: the
 * line at each cut is saved to the scratch first, and the track before the cut ends there. */
#include "plan/inplace/lines.h"

#include <stdlib.h>

#include "base/integer.h"

enum { LEAST_TRACK = 32 }; /* of a cut track; each cut costs one more line to move */

struct track {
    size_t first, count; /* of the stops */
};

/* The tracks of one launch. */
struct tracks {
    LIST(int64_t) stops;
    LIST(struct track) list;
};

struct tracing {
    const struct line_swap *swap;
    int64_t length; /* to cut the tracks to */
    bool *wanted, *seen;
    LIST(int64_t) path;
    struct tracks saves, tracks;
};

wefft_status lines_open(struct line_swap *swap)
{
    swap->source = malloc((size_t)swap->slots.count * sizeof *swap->source);
    if (!swap->source) return OUT_OF_HOST_MEMORY();
    for (int64_t slot = 0; slot < swap->slots.count; slot++)
        swap->source[slot] = NO_SLOT;
    return WEFFT_OK;
}

bool lines_are_suitable(const struct in_place *in_place, int64_t count, int64_t width)
{
    enum { FEW = 4096, SCRATCH_FOR_EACH = 64 };
    return width * in_place->value_bytes >= in_place->site->config.tuning.run_bytes &&
           count <= max64(FEW, in_place->scratch * in_place->value_bytes / SCRATCH_FOR_EACH);
}

static wefft_status add_track(struct tracks *tracks, const int64_t *stops, int64_t links,
                              int64_t end)
{
    const struct track track = {tracks->stops.count, (size_t)links + 1};
    for (int64_t i = 0; i < links; i++)
        TRY(APPEND(tracks->stops, stops[i]));
    TRY(APPEND(tracks->stops, end));
    return APPEND(tracks->list, track);
}

/* Saves the line at `address`, and points that to the copy. */
static wefft_status save(struct tracing *tracing, int64_t *address)
{
    const struct line_swap *swap = tracing->swap;
    struct tracks *saves = &tracing->saves;
    const int64_t copy = swap->free_address + (int64_t)saves->list.count * swap->slots.width;
    TRY(add_track(saves, &copy, 1, *address));
    *address = copy;
    return WEFFT_OK;
}

/* Makes tracks of the path. The end of a cut cycle is a cut too. */
static wefft_status cut_path(struct tracing *tracing, bool cycle)
{
    const int64_t *path = tracing->path.at, links = (int64_t)tracing->path.count - 1;
    const int64_t parts = max64(1, links / tracing->length);
    for (int64_t part = 0; part < parts; part++) {
        const int64_t first = part * links / parts, last = (part + 1) * links / parts;
        int64_t end = path[last];
        if (last < links || (cycle && parts > 1)) TRY(save(tracing, &end));
        TRY(add_track(&tracing->tracks, path + first, last - first, end));
    }
    return WEFFT_OK;
}

static wefft_status trace_from(struct tracing *tracing, int64_t first)
{
    const struct line_swap *swap = tracing->swap;
    int64_t slot = first;
    if (swap->source[first] == NO_SLOT || swap->source[first] == first) return WEFFT_OK;
    tracing->path.count = 0;
    for (;; slot = swap->source[slot]) {
        const int64_t address = slot_address(&swap->slots, slot);
        TRY(APPEND(tracing->path, address));
        if (tracing->seen[slot] || swap->source[slot] == NO_SLOT) break;
        tracing->seen[slot] = true;
    }
    return cut_path(tracing, slot == first);
}

/* Paths start at the slots whose lines nobody wants. What they leave is cycles. */
static wefft_status trace(struct tracing *tracing)
{
    const struct line_swap *swap = tracing->swap;
    for (int64_t slot = 0; slot < swap->slots.count; slot++)
        if (swap->source[slot] != NO_SLOT) tracing->wanted[swap->source[slot]] = true;
    for (int64_t slot = 0; slot < swap->slots.count; slot++)
        if (!tracing->wanted[slot]) TRY(trace_from(tracing, slot));
    for (int64_t slot = 0; slot < swap->slots.count; slot++)
        if (!tracing->seen[slot]) TRY(trace_from(tracing, slot));
    return WEFFT_OK;
}

static int longest_first(const void *first, const void *second)
{
    const struct track *a = first, *b = second;
    if (a->count != b->count) return a->count > b->count ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

/* Writes the table that struct shuffle describes. The longest tracks start first, so that none is
 * left running alone. */
static wefft_status write_table(struct tracks *tracks, struct schedule *schedule)
{
    int64_t start = (int64_t)(schedule->stops.count + tracks->list.count + 1);
    qsort(tracks->list.at, tracks->list.count, sizeof(struct track), longest_first);
    TRY(APPEND(schedule->stops, start));
    EACH (const struct track, track, tracks->list) {
        start += (int64_t)track->count;
        TRY(APPEND(schedule->stops, start));
    }
    EACH (const struct track, track, tracks->list)
        for (size_t i = 0; i < track->count; i++)
            TRY(APPEND(schedule->stops, tracks->stops.at[track->first + i]));
    return WEFFT_OK;
}

static wefft_status add_step(struct in_place *in_place, const struct tracing *tracing,
                             struct tracks *tracks, int plane)
{
    const struct line_swap *swap = tracing->swap;
    struct schedule *schedule = in_place->schedule;
    const int64_t count = (int64_t)tracks->list.count, width = swap->slots.width;
    const int64_t first = (int64_t)schedule->stops.count;
    if (count == 0) return WEFFT_OK;
    TRY(write_table(tracks, schedule));
    TRY(in_place_add_step(in_place, STEP_LINES, plane));
    struct step *step = LAST(schedule->steps);
    step->shuffle.launch =
        (struct shuffle){.first = first,
                         .count = count,
                         .parts = in_place_slices(in_place, width),
                         .width = width,
                         .repeats = swap->repeats,
                         .stride = swap->stride,
                         .scratch_stride = (int64_t)tracing->saves.list.count * width};
    step->shuffle.moved_bytes =
        ((int64_t)tracks->stops.count - count) * width * swap->repeats * in_place->value_bytes;
    in_place_occupy(in_place,
                    swap->free_address + swap->repeats * step->shuffle.launch.scratch_stride);
    return WEFFT_OK;
}

wefft_status lines_add_steps(struct in_place *in_place, const struct line_swap *swap, int plane)
{
    const int64_t count = swap->slots.count;
    const int64_t cuts = max64(0, swap->free_count) / (swap->slots.width * swap->repeats);
    struct tracing tracing = {.swap = swap,
                              .length = max64(LEAST_TRACK, ceil_div(count, max64(1, cuts))),
                              .wanted = calloc((size_t)count, sizeof(bool)),
                              .seen = calloc((size_t)count, sizeof(bool))};
    wefft_status status = tracing.wanted && tracing.seen ? trace(&tracing) : OUT_OF_HOST_MEMORY();
    THEN(status, add_step(in_place, &tracing, &tracing.saves, plane));
    THEN(status, add_step(in_place, &tracing, &tracing.tracks, plane));
    free(tracing.wanted);
    free(tracing.seen);
    free(tracing.path.at);
    free(tracing.saves.stops.at);
    free(tracing.saves.list.at);
    free(tracing.tracks.stops.at);
    free(tracing.tracks.list.at);
    return status;
}

wefft_status lines_finish(struct in_place *in_place, const struct line_swap *swap)
{
    wefft_status status = WEFFT_OK;
    in_place_announce(in_place, "swap lines");
    for (int plane = 0; plane < in_place->planes; plane++)
        THEN(status, lines_add_steps(in_place, swap, plane));
    free(swap->source);
    return status;
}
