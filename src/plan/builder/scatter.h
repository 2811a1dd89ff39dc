/* The pieces that a rank gives in one exchange, and the passes that hand them out. */
#ifndef WEFFT_PLAN_BUILDER_SCATTER_H
#define WEFFT_PLAN_BUILDER_SCATTER_H

#include "plan/builder/arrival.h"
#include "plan/pass/desc.h"

/* The elements that go to one box of one rank. */
struct piece {
    int peer, box;
    struct box target; /* in the peer's buffer */
};

/* Pieces that one pass can serve: they share out `source` along one axis. */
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

/* Adds the exchange's step, which has no pass yet. */
wefft_status scatter_open_step(const struct scatter *scatter, struct schedule *schedule);

/* Makes `description`, which would store the pack's source packed, hand out its pieces instead. */
wefft_status scatter_add_passes(const struct scatter *scatter, const struct pack *pack,
                                struct pass_desc *desc, struct exchange_step *step);

void scatter_free(struct scatter *scatter);

#endif
