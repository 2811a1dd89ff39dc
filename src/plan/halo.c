#include "plan/halo.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/integer.h"
#include "plan/ghost_tables.h"
#include "problem/ghosts.h"

struct halo {
    const struct spec *spec;
    const struct rank_context *context;
    struct schedule *schedule;
    bool adds;
    image_list outgoing, incoming;

    struct box array;           /* with its ghost cells */
    int64_t words, planes;      /* of a value */
    int axis[GHOST_AXES];       /* the planner's, for each of the kernel's */
    struct ghost_launch launch; /* with only its axes */
};

/* All ranks pack in the same order of the axes, whatever their own strides. */
static void describe_array(struct halo *halo)
{
    const struct spec *spec = halo->spec;
    const struct layout *layout = &spec->side[WEFFT_INPUT];
    const int64_t value = spec_value_bytes(spec, WEFFT_INPUT);
    halo->schedule->value_bytes = min64(value & -value, spec_real_bytes(spec));
    halo->words = value / halo->schedule->value_bytes;
    halo->planes = spec_planes(spec, WEFFT_INPUT);
    halo->array = layout_ghosted_box(layout, halo->context->rank);
    struct ghost_launch *launch = &halo->launch;
    launch->reach = box_extent(&halo->array) * halo->words;
    if (halo->words * layout->n[TUPLE_AXIS] > 1) {
        halo->axis[launch->axes] = TUPLE_AXIS;
        launch->stride[launch->axes++] = 1;
    }
    for (int place = AXES - 1; place >= 0; place--) {
        const int axis = layout->storage.order[place];
        const bool has_ghosts = axis < WEFFT_MAX_DIMS && layout->storage.halo[axis] > 0;
        if (axis == TUPLE_AXIS || (layout->n[axis] == 1 && !has_ghosts)) continue;
        halo->axis[launch->axes] = axis;
        launch->stride[launch->axes++] = halo->array.stride[axis] * halo->words;
    }
}

/* ---- Buffers: each peer's images lie side by side, in the order of the ranks ---- */

/* A fill copies a rank's own images within its array. */
static int64_t packed_words(const struct halo *halo, const struct image *image, int rank)
{
    if (image->peer == rank && !halo->adds) return 0;
    return box_volume(&image->own) * halo->words * halo->planes;
}

/* Where a direct peer, or this rank, wants this rank's images. */
static wefft_status find_target(const struct halo *halo, int peer, int64_t *address)
{
    image_list theirs;
    const wefft_status status = ghosts_list(halo->spec, peer, !halo->adds, &theirs);
    *address = 0;
    EACH (const struct image, image, theirs)
        if (image->peer < halo->context->rank) *address += packed_words(halo, image, peer);
    free(theirs.at);
    return status;
}

/* ---- Launches ---- */

/* Adds a piece for each plane to the last step. A packed `address` moves on. */
static wefft_status add_pieces(const struct halo *halo, const struct box *box, int slot,
                               int64_t *address)
{
    struct step *step = LAST(halo->schedule->steps);
    struct ghost_piece piece = {.words = box_volume(box) * halo->words, .slot = slot};
    for (int k = 0; k < halo->launch.axes; k++) {
        const int axis = halo->axis[k];
        piece.start[k] = box->range[axis].start - halo->array.range[axis].start;
        piece.count[k] = box->range[axis].count * (axis == TUPLE_AXIS ? halo->words : 1);
    }
    for (; piece.plane < halo->planes; piece.plane++) {
        piece.address = *address;
        TRY(APPEND(halo->schedule->ghost_pieces, piece));
        if (slot != GHOST_ARRAY) *address += piece.words;
        step->ghosts.count++;
        step->moved_bytes += piece.words * halo->schedule->value_bytes;
    }
    return WEFFT_OK;
}

static wefft_status add_step(const struct halo *halo, enum step_kind kind, size_t from, size_t to,
                             const char *name)
{
    TRY(schedule_add_step(halo->schedule, kind, from, to));
    struct step *step = LAST(halo->schedule->steps);
    snprintf(step->name, sizeof step->name, "%s%s", name, kind == STEP_START ? " + exchange" : "");
    step->ghosts = halo->launch;
    step->ghosts.adds = halo->adds;
    step->ghosts.unpacks = to == BUFFER_RESULT;
    step->ghosts.first = (int64_t)halo->schedule->ghost_pieces.count;
    return WEFFT_OK;
}

/* Takes the images from `first` to `end`, which go to one peer. `sent` counts the words in the send
 * buffer. */
static wefft_status pack_for_peer(const struct halo *halo, const struct image *first,
                                  const struct image *end, int64_t *sent)
{
    const int peer = first->peer, rank = halo->context->rank;
    const int slot = halo->spec->ranks == 1 ? GHOST_BUFFER : halo->context->slots[peer];
    const int64_t size = halo->schedule->value_bytes;
    int64_t address = *sent;
    if (slot != GHOST_BUFFER) TRY(find_target(halo, peer, &address));
    const int64_t start = address;
    for (const struct image *image = first; image < end; image++) {
        int64_t ghosts = image->other.offset * halo->words;
        TRY(peer == rank && !halo->adds ? add_pieces(halo, &image->own, GHOST_ARRAY, &ghosts)
                                        : add_pieces(halo, &image->own, slot, &address));
    }
    if (peer == rank) return WEFFT_OK;
    struct alltoall *alltoall = &LAST(halo->schedule->steps)->alltoall;
    const int64_t bytes = (address - start) * size;
    const struct send send = {peer, start * size, bytes, 1, bytes};
    if (slot != GHOST_BUFFER) alltoall->direct_bytes += bytes;
    if (slot == GHOST_BUFFER) *sent = address;
    return slot == GHOST_BUFFER ? APPEND(alltoall->sends, send) : WEFFT_OK;
}

/* The end of the images with the same peer as `first`. */
static const struct image *end_of_peer(const image_list *images, const struct image *first)
{
    const struct image *end = first;
    while (end <= LAST(*images) && end->peer == first->peer)
        end++;
    return end;
}

/* Gives the last step its receives, and the receive buffer its size. */
static wefft_status add_receives(const struct halo *halo, size_t buffer)
{
    struct alltoall *alltoall = &LAST(halo->schedule->steps)->alltoall;
    int64_t *filled = &halo->schedule->buffers.at[buffer].bytes;
    EACH (const struct image, image, halo->incoming) {
        const struct receive receive = {image->peer, *filled, 0};
        const int64_t bytes =
            packed_words(halo, image, halo->context->rank) * halo->schedule->value_bytes;
        *filled += bytes;
        if (halo->context->slots[image->peer]) continue;
        if (alltoall->receives.count == 0 || LAST(alltoall->receives)->peer != image->peer)
            TRY(APPEND(alltoall->receives, receive));
        LAST(alltoall->receives)->bytes += bytes;
    }
    return WEFFT_OK;
}

static wefft_status add_packing(const struct halo *halo, size_t received)
{
    struct schedule *schedule = halo->schedule;
    const bool alone = halo->spec->ranks == 1;
    size_t send_buffer = BUFFER_NONE;
    int64_t sent = 0;
    TRY(schedule_add_buffer(schedule, BUFFER_TEMPORARY, 0, &send_buffer));
    TRY(add_step(halo, alone ? STEP_PASSES : STEP_START, BUFFER_RESULT, received,
                 alone && !halo->adds ? "copy to ghost cells" : "pack"));
    EACH (const struct image, first, halo->outgoing) {
        const struct image *end = end_of_peer(&halo->outgoing, first);
        TRY(pack_for_peer(halo, first, end, &sent));
        first = end - 1;
    }
    LAST(schedule->steps)->buffer[OPERAND_SCRATCH] = send_buffer;
    schedule->buffers.at[send_buffer].bytes = sent * schedule->value_bytes;
    TRY(add_receives(halo, received));
    return alone ? WEFFT_OK : schedule_add_wait(schedule);
}

static wefft_status add_steps(struct halo *halo)
{
    const int rank = halo->context->rank;
    size_t received = BUFFER_NONE;
    int64_t address = 0;
    TRY(ghosts_list(halo->spec, rank, halo->adds, &halo->outgoing));
    TRY(ghosts_list(halo->spec, rank, !halo->adds, &halo->incoming));
    TRY(schedule_add_buffer(halo->schedule, BUFFER_TEMPORARY, 0, &received));
    TRY(add_packing(halo, received));
    if (halo->schedule->buffers.at[received].bytes == 0) return WEFFT_OK;
    TRY(add_step(halo, STEP_PASSES, received, BUFFER_RESULT,
                 halo->adds ? "add to owners" : "unpack"));
    EACH (const struct image, image, halo->incoming)
        if (packed_words(halo, image, rank) > 0)
            TRY(add_pieces(halo, &image->own, GHOST_BUFFER, &address));
    return WEFFT_OK;
}

wefft_status halo_add_steps(const struct build *build, const struct task *task)
{
    struct halo halo = {build->spec, build->context, build->schedule,
                        .adds = task->direction == WEFFT_BACKWARD};
    TRY(schedule_open(build->spec, task, build->context->rank, build->schedule));
    describe_array(&halo);
    const wefft_status status = add_steps(&halo);
    free(halo.outgoing.at);
    free(halo.incoming.at);
    TRY(status);
    return ghost_tables_complete(build->schedule);
}
