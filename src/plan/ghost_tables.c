#include "plan/ghost_tables.h"

#include <stdlib.h>
#include <string.h>

#include "base/integer.h"

/* Cuts the core of a piece clear of another piece, on the axis where that leaves most. */
static void shrink_core(struct ghost_piece *piece, const struct ghost_piece *other, int64_t axes)
{
    nest_int *bound = NULL, value = 0;
    double most = -1;
    for (int k = 0; k < axes; k++) {
        const nest_int first = other->start[k] - piece->start[k], end = first + other->count[k];
        const nest_int below = first - piece->core_start[k], above = piece->core_end[k] - end;
        const nest_int length = piece->core_end[k] - piece->core_start[k];
        if (length <= 0 || max64(below, above) >= length) return;
        const double left = (double)max64(0, max64(below, above)) / (double)length;
        if (left <= most) continue;
        most = left;
        bound = below > above ? &piece->core_end[k] : &piece->core_start[k];
        value = below > above ? first : end;
    }
    if (bound) *bound = value;
}

static void find_cores(const struct schedule *schedule, const struct ghost_launch *launch)
{
    struct ghost_piece *first = schedule->ghost_pieces.at + launch->first;
    for (struct ghost_piece *piece = first; piece < first + launch->count; piece++) {
        memcpy(piece->core_end, piece->count, sizeof piece->count);
        for (const struct ghost_piece *other = first; other < first + launch->count; other++)
            if (other != piece && other->plane == piece->plane)
                shrink_core(piece, other, launch->axes);
    }
}

static int by_place(const void *one, const void *other)
{
    const struct ghost_group *a = one, *b = other;
    return (a->place > b->place) - (a->place < b->place);
}

static wefft_status add_groups(struct schedule *schedule, struct ghost_launch *launch)
{
    launch->first_group = (nest_int)schedule->ghost_groups.count;
    for (nest_int number = 0; number < launch->count; number++) {
        const struct ghost_piece *piece = &schedule->ghost_pieces.at[launch->first + number];
        for (nest_int word = 0; word < piece->words; word += GHOST_GROUP_WORDS) {
            struct ghost_group group = {0, number, word};
            for (nest_int k = 0, rest = word; k < launch->axes; rest /= piece->count[k++])
                group.place += (piece->start[k] + rest % piece->count[k]) * launch->stride[k];
            TRY(APPEND(schedule->ghost_groups, group));
            launch->groups++;
        }
    }
    qsort(schedule->ghost_groups.at + launch->first_group, (size_t)launch->groups,
          sizeof(struct ghost_group), by_place);
    return WEFFT_OK;
}

wefft_status ghost_tables_complete(struct schedule *schedule)
{
    EACH (struct step, step, schedule->steps) {
        if (step->ghosts.count == 0) continue;
        if (step->ghosts.adds && step->ghosts.unpacks) find_cores(schedule, &step->ghosts);
        TRY(add_groups(schedule, &step->ghosts));
    }
    return WEFFT_OK;
}
