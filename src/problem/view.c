#include "problem/view.h"

#include <string.h>

#include "base/integer.h"

/* The rows from `first` to `last` of `half` that it has, as the conjugates of other elements:
 * the last elements of each row, backwards, stand for `columns`. */
static int reflect_rows(const struct box *half, int64_t rows, int64_t first, int64_t last,
                        struct range columns, struct box *image)
{
    const struct range held = half->range[0];
    first = max64(first, held.start);
    last = min64(last, held.start + held.count - 1);
    *image = *half;
    image->conjugated = true;
    image->range[0] = (struct range){(rows - last) % rows, last - first + 1, 1};
    image->range[1] = columns;
    image->offset +=
        (last - held.start) * half->stride[0] + (half->range[1].count - 1) * half->stride[1];
    image->stride[0] = -half->stride[0];
    image->stride[1] = -half->stride[1];
    return first <= last && columns.count > 0;
}

/* Mode k0 + n0 k1 is the conjugate of mode (n0 - k0) + n0 (n1 - 1 - k1). */
static int reflect_box(const struct layout *layout, const struct box *half, struct box *boxes)
{
    const int64_t n0 = layout->view.hermitian.rows, n1 = layout->n[1];
    int count = 1;
    boxes[0] = *half;
    count += reflect_rows(half, n0, 1, (n0 - 1) / 2, half->range[1], &boxes[count]);
    if (!layout->view.hermitian.twice) return count;
    count += reflect_rows(half, n0, 0, 0, (struct range){1, (n1 - 1) / 2, 1}, &boxes[count]);
    return count + reflect_rows(half, n0, ceil_div(n0, 2), n0 / 2, (struct range){0, n1 / 2, 1},
                                &boxes[count]);
}

/* Cuts the axis into a part of a row, whole rows and a part of a row. Its step divides a row. */
static int fold_box(const struct box *flat, const struct view *view, struct box *boxes)
{
    const struct range all = flat->range[view->fold.flat];
    const int64_t fold = view->fold.length, full_row = fold / all.step,
                  stride = flat->stride[view->fold.flat];
    int count = 0;
    for (int64_t done = 0; done < all.count; count++) {
        const int64_t index = all.start + done * all.step, column = index % fold;
        const int64_t columns = min64(all.count - done, ceil_div(fold - column, all.step));
        const int64_t rows = columns == full_row ? (all.count - done) / full_row : 1;
        struct box *box = &boxes[count];
        *box = *flat;
        box->range[view->fold.axis] = (struct range){column, columns, all.step};
        box->range[view->fold.rows] = (struct range){index / fold, rows, 1};
        box->stride[view->fold.axis] = stride;
        box->stride[view->fold.rows] = stride * full_row;
        box->offset += done * stride;
        done += rows * columns;
    }
    return count;
}

/* The parts on both sides of the gap, each by itself. */
static int fold_around_gap(const struct layout *layout, const struct box *box, struct box *boxes)
{
    if (layout->gap.length == 0) return fold_box(box, &layout->view, boxes);
    const struct range all = box->range[0];
    const int64_t before =
        min64(all.count, ceil_div(max64(0, layout->gap.at - all.start), all.step));
    struct box low = *box, high = *box;
    low.range[0].count = before;
    high.range[0].start += before * all.step + layout->gap.length;
    high.range[0].count -= before;
    high.offset += before * box->stride[0];
    const int count = fold_box(&low, &layout->view, boxes);
    return count + fold_box(&high, &layout->view, boxes + count);
}

int layout_boxes(const struct layout *layout, int rank, struct box boxes[MAX_BOXES])
{
    const struct box box = layout_box(layout, rank);
    if (box_volume(&box) == 0) return 0;
    if (layout_is_folded(layout)) return fold_around_gap(layout, &box, boxes);
    if (layout->view.kind == VIEW_HERMITIAN) return reflect_box(layout, &box, boxes);
    boxes[0] = box;
    return 1;
}

#define EQUAL(a, b) (memcmp(&(a), &(b), sizeof(a)) == 0)

/* A quick test that spares asking every rank. */
static bool are_dealt_alike(const struct layout *a, const struct layout *b)
{
    const struct distribution *x = &a->distribution, *y = &b->distribution;
    bool alike = EQUAL(a->n, b->n) && EQUAL(a->subset, b->subset) && EQUAL(x->dealt, y->dealt) &&
                 EQUAL(x->split, y->split) && !x->given && !y->given && x->ranks == y->ranks &&
                 a->view.kind == VIEW_PLAIN && b->view.kind == VIEW_PLAIN &&
                 a->storage.as_complex == b->storage.as_complex &&
                 a->storage.by_components == b->storage.by_components;
    for (int axis = 0; axis < AXES; axis++)
        alike = alike && x->cut[axis].ranks == y->cut[axis].ranks &&
                (x->cut[axis].ranks == 1 || (x->cut[axis].every == y->cut[axis].every &&
                                             x->cut[axis].cyclic == y->cut[axis].cyclic));
    return alike;
}

bool layout_same_boxes(const struct layout *a, const struct layout *b, int ranks)
{
    if (are_dealt_alike(a, b)) return true;
    for (int rank = 0; rank < ranks; rank++) {
        struct box in_a[MAX_BOXES], in_b[MAX_BOXES];
        const int count = layout_boxes(a, rank, in_a);
        if (count != layout_boxes(b, rank, in_b)) return false;
        for (int i = 0; i < count; i++)
            if (!box_same_ranges(&in_a[i], &in_b[i]) || in_a[i].conjugated != in_b[i].conjugated)
                return false;
    }
    return true;
}

struct axis_form layout_numbering(const struct layout *layout)
{
    struct axis_form form = {.weight = {[TUPLE_AXIS] = 1}};
    int64_t weight = layout->n[TUPLE_AXIS];
    for (int place = 0; place < TUPLE_AXIS; place++) {
        const int axis = place < BATCH_AXIS ? BATCH_AXIS - 1 - place : place;
        form.weight[axis] = weight;
        weight *= layout->n[axis];
    }
    const struct view *view = &layout->view;
    if (view->kind == VIEW_DIGITS) {
        form.weight[0] = layout->n[TUPLE_AXIS];
        form.weight[1] = form.weight[0] * layout->n[0];
    } else if (view->kind == VIEW_FOLDED) {
        const int64_t unit = form.weight[view->fold.flat];
        form.weight[view->fold.axis] = unit;
        form.weight[view->fold.rows] = unit * view->fold.length;
    }
    return form;
}
