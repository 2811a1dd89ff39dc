#include "problem/ghosts.h"

#include <stdlib.h>

#include "base/integer.h"
#include "problem/peers.h"

/* A ghost cell's index is its owner's, plus so many periods on each axis. */
struct periods {
    int64_t count[WEFFT_MAX_DIMS], most[WEFFT_MAX_DIMS];
};

static wefft_status first_periods(const struct spec *spec, struct periods *periods)
{
    enum { MOST_COPIES = 10000 };
    const struct layout *layout = &spec->side[WEFFT_INPUT];
    int64_t copies = 1;
    for (int axis = 0; axis < WEFFT_MAX_DIMS; axis++) {
        periods->most[axis] =
            spec->problem.wall[axis] ? 0 : ceil_div(layout->storage.halo[axis], layout->n[axis]);
        periods->count[axis] = -periods->most[axis];
        copies = saturating_mul(copies, 2 * periods->most[axis] + 1);
    }
    if (copies <= MOST_COPIES) return WEFFT_OK;
    return FAIL(WEFFT_UNSUPPORTED,
                "the halo is so wide that it holds more than %d periodic copies of the array",
                MOST_COPIES);
}

/* In C order. Returns false after the last. */
static bool next_periods(struct periods *periods)
{
    for (int axis = WEFFT_MAX_DIMS - 1; axis >= 0; axis--) {
        if (periods->count[axis]++ < periods->most[axis]) return true;
        periods->count[axis] = -periods->most[axis];
    }
    return false;
}

/* The same memory, with indices that are `sign` times the periods higher. */
static struct box shifted(struct box box, const struct layout *layout,
                          const struct periods *periods, int sign)
{
    for (int axis = 0; axis < WEFFT_MAX_DIMS; axis++)
        box.range[axis].start += sign * periods->count[axis] * layout->n[axis];
    return box;
}

static bool is_unshifted(const struct periods *periods)
{
    int64_t any = 0;
    for (int axis = 0; axis < WEFFT_MAX_DIMS; axis++)
        any |= periods->count[axis];
    return any == 0;
}

/* One box reaches another with its ghost cells just if the other reaches it. */
static wefft_status add_images(const struct spec *spec, int rank, bool kept,
                               const struct periods *periods, image_list *images)
{
    const struct layout *layout = &spec->side[WEFFT_INPUT];
    const struct box own = layout_box(layout, rank);
    const struct box reach =
        shifted(layout_ghosted_box(layout, rank), layout, periods, kept ? -1 : 1);
    const struct peers peers = peers_of(layout, spec->ranks, &reach, 1);
    EACH_PEER (peer, peers) {
        const struct box theirs = layout_box(layout, peer);
        if (box_overlap(&reach, &theirs) == 0 || (peer == rank && is_unshifted(periods))) continue;
        const struct box ghosts =
            kept ? reach : shifted(layout_ghosted_box(layout, peer), layout, periods, -1);
        const struct box *owned = kept ? &theirs : &own;
        const struct box ends[2] = {box_within(owned, &ghosts), box_within(&ghosts, owned)};
        struct image image = {peer, ends[kept], ends[!kept], images->count};
        if (kept) image.own = shifted(image.own, layout, periods, 1);
        TRY(APPEND(*images, image));
    }
    return WEFFT_OK;
}

static int by_peer(const void *one, const void *other)
{
    const struct image *a = one, *b = other;
    return a->peer != b->peer ? a->peer - b->peer : (a->turn > b->turn) - (a->turn < b->turn);
}

wefft_status ghosts_list(const struct spec *spec, int rank, bool kept, image_list *images)
{
    struct periods periods;
    *images = (image_list){0};
    TRY(first_periods(spec, &periods));
    if (layout_volume(&spec->side[WEFFT_INPUT], rank) == 0) return WEFFT_OK;
    do
        TRY(add_images(spec, rank, kept, &periods, images));
    while (next_periods(&periods));
    if (images->at) qsort(images->at, images->count, sizeof *images->at, by_peer);
    return WEFFT_OK;
}
