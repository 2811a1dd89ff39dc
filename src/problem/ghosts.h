/* Which ghost cells stand for which rank's elements. */
#ifndef WEFFT_PROBLEM_GHOSTS_H
#define WEFFT_PROBLEM_GHOSTS_H

#include "base/list.h"
#include "problem/spec.h"

/* A box of ghost cells that one rank keeps of another's elements, or of its own across a periodic
 * end. */
struct image {
    int peer;
    struct box own;   /* on the rank whose list this is: its ghost cells, or its elements */
    struct box other; /* on the peer, of which only the place counts */
    size_t turn;      /* in which it was found */
};

typedef LIST(struct image) image_list;

/* With `kept`, the ghost cells of this rank; else its elements that others keep ghost cells of.
 * They are sorted by peer, and then by the indices of the ghost cells. So both ends list the images
 * between them in the same order. Free the list even if this fails. */
wefft_status ghosts_list(const struct spec *spec, int rank, bool kept, image_list *images);

#endif
