/* The pointwise pass of an operator on a GPU. Each field has work-items of its own for all stages
 * but the last. Then all of them share out the last stage's butterflies, and each takes its
 * butterfly in every field, so that it can call the function on the results. That stage may have a
 * radix of 1.
 *
 * The matrix of a DFT is symmetric, so the way back is the way there transposed: the same stages in
 * reverse, each of which takes from where it gave, and rotates after its butterflies. */
#define FAN                            \
    (GROUP_ITEMS < 8     ? GROUP_ITEMS \
     : GROUP_ITEMS > 256 ? 32          \
                         : 8) /* work-items that share the first round of a reduction */
#define LAST_BUTTERFLIES BUTTERFLIES(LAST_RADIX)
#define EACH_OF(fields, ...)     \
    UNROLLED (f, fields) {       \
        thread.field = f;        \
        UNROLLED (r, LAST_RADIX) \
            __VA_ARGS__;         \
    }

/* Butterfly j of the last stage, there and back. */
INLINE void pointwise_butterfly(__constant struct nest *nest, const struct pointwise *pointwise,
                                const struct kernel_args *there, const struct kernel_args *back,
                                __global const cplx *restrict roots, const struct line *line,
                                __local cplx *tile, struct thread thread, int j, real *totals)
{
    value root[LAST_RADIX], x[FIELDS][LAST_RADIX];
    UNROLLED (r, LAST_RADIX - 1)
        root[r + 1] = stage_root(roots, r + 1, LAST_BUTTERFLIES, j);
    EACH_OF(INPUTS, x[f][r] = value_of(TAKEN_CELL(LAST_RADIX)))
    EACH_OF(INPUTS, if (r > 0) x[f][r] = times(x[f][r], root[r]))
    UNROLLED (f, INPUTS)
        DFT(LAST_RADIX)(x[f]);
    UNROLLED (r, LAST_RADIX) {
        cplx in[INPUTS], out[OUTPUTS];
        UNROLLED (f, INPUTS)
            in[f] = cplx_of(on_exit(there, x[f][r]));
        visit_element(nest, pointwise, back, line, TAKEN(LAST_RADIX), in, out, totals);
        UNROLLED (f, OUTPUTS)
            x[f][r] = on_entry(back, value_of(out[f]));
    }
    UNROLLED (f, OUTPUTS)
        DFT(LAST_RADIX)(x[f]);
    EACH_OF(OUTPUTS, if (r > 0) x[f][r] = times(x[f][r], root[r]))
    EACH_OF(OUTPUTS, TAKEN_CELL(LAST_RADIX) = cplx_of(x[f][r]))
}

#define TAKE_BACK(radix, done)                                          \
    EACH_VALUE(radix, VALUE(radix) = value_of(GIVEN_CELL(radix, done))) \
    EACH_BUTTERFLY(radix, DFT(radix)(v + b * radix))

#define STAGE_BACK(radix, done)                                  \
    TAKE_BACK(radix, done)                                       \
    ROTATE(radix, done)                                          \
    barrier(CLK_LOCAL_MEM_FENCE);                                \
    EACH_VALUE(radix, TAKEN_CELL(radix) = cplx_of(VALUE(radix))) \
    barrier(CLK_LOCAL_MEM_FENCE);

/* The last of them is placed for the store. */
INLINE struct thread run_stages_back(__global const cplx *restrict roots, __local cplx *tile,
                                     struct thread thread, value *v)
{
#if shape_radix5
    STAGE_BACK(shape_radix4, DONE4)
#endif
#if shape_radix4
    STAGE_BACK(shape_radix3, DONE3)
#endif
#if shape_radix3
    STAGE_BACK(shape_radix2, DONE2)
#endif
#if shape_radix2
    STAGE_BACK(shape_radix1, shape_radix0)
#endif
    thread = placed_for_store(thread);
    TAKE_BACK(shape_radix0, 1)
    return thread;
}

/* One round of the reductions: `few` work-items for each fold its first `many` cells. They are the
 * last of the group, which are the first to be idle on the way back. */
#define FOLD_TOTALS(many, few, result)                                                             \
    for (int id = GROUP_ITEMS - 1 - get_local_id(0); id < REDUCTIONS * (few); id += GROUP_ITEMS) { \
        __local real *own = cells + id / (few)*GROUP_ITEMS + id % (few);                           \
        real sum = *own, most = sum;                                                               \
        UNROLLED (k, ((many)-1) / (few))                                                           \
            if (id % (few) + (k + 1) * (few) < (many)) {                                           \
                sum += own[(k + 1) * (few)];                                                       \
                most = larger_or_nan(most, own[(k + 1) * (few)]);                                  \
            }                                                                                      \
        result = id / (few) < SUMS ? sum : most;                                                   \
    }

#define POINTWISE_ARRAYS(X) \
    TILE_ARRAYS(X) X(real, cells, [REDUCTIONS ? REDUCTIONS * GROUP_ITEMS : 1])
LAY_OUT_LOCAL(POINTWISE_ARRAYS)

__kernel __attribute__((reqd_work_group_size(GROUP_ITEMS, 1, 1))) void
wefft_pointwise_pass(POINTWISE_PARAMETERS)
{
    DECLARE_LOCAL(POINTWISE_ARRAYS)
    OPEN_ARGS;
    OPEN_POINTWISE;
    SHARE_SLOTS
    AWAIT_PREDECESSOR

    struct thread thread = locate_thread(get_group_id(0), shape_load_along, false);
    struct line line;
    value v[REGISTERS];
    real totals[REDUCTIONS + 1];
    const bool live = find_line(nest, thread, 0, &line);
    thread.idle = INPUTS < FIELDS && thread.field >= INPUTS;
    load_values(nest, &there, twiddles, &line, live, tile, thread, v);
    run_stages(roots, tile, thread, v, false);
    HAND_ON(PENULTIMATE_RADIX, LAST_BUTTERFLIES / PENULTIMATE_RADIX, true, 0)

    start_totals(totals);
    UNROLLED (b, (LAST_BUTTERFLIES + FIELDS * ITEMS - 1) / (FIELDS * ITEMS)) {
        const int j = (b * FIELDS + thread.field) * ITEMS + thread.item;
        if (live && ((b + 1) * FIELDS * ITEMS <= LAST_BUTTERFLIES || j < LAST_BUTTERFLIES))
            pointwise_butterfly(nest, &pointwise, &there, &args, roots, &line, tile, thread, j,
                                totals);
    }
    UNROLLED (r, REDUCTIONS)
        cells[r * GROUP_ITEMS + get_local_id(0)] = totals[r];
    barrier(CLK_LOCAL_MEM_FENCE);

    if (REDUCTIONS) FOLD_TOTALS(GROUP_ITEMS, FAN, *own)
    thread.idle = OUTPUTS < FIELDS && thread.field >= OUTPUTS;
    value returning[REGISTERS]; /* apart from `v`, which idle work-items would have to keep */
    thread = run_stages_back(roots, tile, thread, returning);
    if (REDUCTIONS && !shape_radix2) barrier(CLK_LOCAL_MEM_FENCE); /* else the stages had one */
    if (REDUCTIONS) FOLD_TOTALS(FAN, 1, partials[(ulong)get_group_id(0) * REDUCTIONS + id])
    store_values(nest, &args, tile, thread, returning);
}
