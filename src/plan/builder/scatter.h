/* The sending side of an all-to-all: a rank's pieces, and the passes that pack them. */
#ifndef WEFFT_PLAN_BUILDER_SCATTER_H
#define WEFFT_PLAN_BUILDER_SCATTER_H

#include "plan/builder/arrival.h"
#include "plan/pass/desc.h"

/* The elements that go to one box of one rank. */
struct piece {
    int peer, box;
    struct box target; /* in the peer's buffer */
};

/* The pieces that one pass packs. They divide `source` along one axis. */
struct pack {
    struct box source;
    size_t first_piece, piece_count;
    int axis;
    int64_t divisor; /* as in struct nest */
    bool cyclic, uneven;
};

struct scatter {
    struct reshape reshape;
    LIST(struct piece) pieces;
    LIST(struct pack) packs;
    LIST(struct send) ready; /* pieces that are sent as they lie, and are in neither list */
};

/* Finds the pieces and packs of an array that lies as `from` says. With `unchanged`, its elements
 * are already what the wire must carry. */
wefft_status scatter_find_pieces(struct scatter *scatter, const struct layout *from,
                                 bool unchanged);

/* Adds the STEP_START, which reads buffer `from` and has no pass yet. */
wefft_status scatter_open_step(const struct scatter *scatter, struct schedule *schedule,
                               size_t from);

/* Takes a pass that would store the pack's source contiguously, makes it store each piece where
 * that must go, and adds it to the last step. */
wefft_status scatter_add_passes(const struct scatter *scatter, const struct pack *pack,
                                struct pass_desc *desc, struct schedule *schedule);

/* Rewrites the targets of a start that has kept its `desc`, for `changed`: the same pass with its
 * loops cut, joined or reordered. */
wefft_status scatter_change_loops(const struct kernel_config *config,
                                  const struct pass_desc *changed, struct step *start);

void scatter_free(struct scatter *scatter);

#endif
