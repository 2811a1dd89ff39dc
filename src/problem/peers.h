/* Finding the ranks whose boxes may overlap some given boxes, without asking every rank. On pencils
 * that is a row or a column of the grid. */
#ifndef WEFFT_PROBLEM_PEERS_H
#define WEFFT_PROBLEM_PEERS_H

#include "problem/layout.h"

/* A peer takes one of the pieces from `first` to `last` of each cut. */
struct peers {
    int ranks, cuts;
    struct {
        int64_t every, pieces, first, last;
    } cut[AXES];
};

/* Includes every rank whose box in `layout` overlaps one of `boxes`, and maybe others. */
struct peers peers_of(const struct layout *layout, int ranks, const struct box *boxes, int count);

/* The first of them from `rank` on, or else the number of ranks. */
int peers_next(const struct peers *peers, int rank);

#define EACH_PEER(peer, peers)                                       \
    for (int peer = peers_next(&(peers), 0); (peer) < (peers).ranks; \
         (peer) = peers_next(&(peers), (peer) + 1))

#endif
