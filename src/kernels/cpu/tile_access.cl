/* Loading and storing a CPU's tile. It is cut into stretches wherever a guard, an edge or a scatter
 * breaks the even spacing of a line. Callbacks, and ops that are not listed here, go through
 * access.cl element by element. */
#define MIXING_OPS (OP_SPLIT | OP_JOIN)
#define STRETCH_OPS (OP_GUARD | OP_RESUME | OP_ZERO | OP_PERMUTE | FACTOR_OPS)

INLINE bool has_only(__constant struct nest *nest, long ops, bool storing)
{
    return !IS_CALLBACK(storing ? SHAPE(store) : SHAPE(load)) && !(ON_SIDE(ops) & ~ops);
}

/* ---- Finding stretches ---- */

/* How many of `count` numbers, from x on by `step`, are on the same side of `bound` as x. */
INLINE int before_crossing(integer x, integer step, integer bound, int count)
{
    if ((x < bound) == (x + (count - 1) * step < bound)) return count;
    return (step > 0 ? bound - 1 - x : bound - x) / step + 1;
}

INLINE enum fate fate_of(__constant struct nest *nest, const struct line *line, int t, bool storing)
{
    const integer p = AT(POSITION_FORM, t);
    if (!exists(nest, line, t)) return FATE_DROPPED;
    if (storing && SHAPE(store_ops) & OP_ZERO && p == OP->limit) return FATE_ZEROED;
    return is_dropped(OP, ON_SIDE(ops), p) ? FATE_DROPPED : FATE_KEPT;
}

/* How many of `count` elements, from t on and `step` apart in FORM_SPLIT, go to one target. */
INLINE int same_target(__constant struct nest *nest, const struct kernel_args *args,
                       const struct line *line, int t, integer step, int count)
{
    const integer split = split_at(nest, line, t);
    if (nest->cyclic) return step % nest->divisor == 0 ? count : 1;
    if (fate_of(nest, line, t, true) == FATE_DROPPED) return count;
    natural place;
    __global const struct target *target = find_target(nest, args, split, &place);
    return before_crossing(split, step, step > 0 ? target->end : target->start, count);
}

/* How many of `count` elements from t on share a fate, and are evenly spaced in one buffer. */
INLINE int evenly_spaced(__constant struct nest *nest, const struct kernel_args *args,
                         const struct line *line, int t, int count, bool storing)
{
    const long ops = ON_SIDE(ops);
    const integer p = AT(POSITION_FORM, t), step = nest->form[POSITION_FORM].line;
    if (SHAPE(ragged))
        count = before_crossing(AT(FORM_EDGE, t), nest->form[FORM_EDGE].line, nest->edge, count);
    if (ops & OP_PERMUTE) {
        count =
            before_crossing(p, step, OP->end, before_crossing(p, step, (OP->end + 1) / 2, count));
        if (ops & OP_GUARD)
            count = before_crossing(permuted(OP, p), 2 * p < OP->end ? 2 * step : -2 * step,
                                    OP->limit, count);
    } else if (ops & OP_GUARD) {
        count = before_crossing(p, step, OP->limit, count);
    }
    if (ops & OP_ZERO) count = before_crossing(p, step, OP->limit + 1, count);
    if (ops & OP_RESUME)
        count = before_crossing(p, step, OP->end, before_crossing(p, step, OP->resume, count));
    if (!storing || !IS_SCATTER(SHAPE(store))) return count;
    return same_target(nest, args, line, t, split_at(nest, line, t + 1) - split_at(nest, line, t),
                       count);
}

/* The buffer and the address of an element that is not dropped. */
OUTLINED integer find_element(__constant struct nest *nest, const struct kernel_args *args,
                              const struct line *line, int t, bool storing, __global char **buffer)
{
    if (storing && IS_SCATTER(SHAPE(store))) return aim(nest, args, line, t, buffer);
    *buffer = storing ? args->out : args->in;
    return AT(storing ? FORM_STORE : FORM_LOAD, t) +
           jump_at(OP, ON_SIDE(ops), AT(POSITION_FORM, t), OP->address_jump);
}

/* Whether guards and edges break all lines in a run of the fastest loop at the same elements. */
INLINE bool rows_break_alike(__constant struct nest *nest, bool storing)
{
    return !(SHAPE(ragged) && nest->form[FORM_EDGE].loop[0]) &&
           !(ON_SIDE(ops) & (OP_GUARD | OP_PERMUTE) && nest->form[POSITION_FORM].loop[0]);
}

/* Finds how far from stretch->first on, up to `end`, no line breaks, and where the elements lie. */
OUTLINED void find_stretch(__constant struct nest *nest, const struct kernel_args *args,
                           struct tile *tile, int end, bool storing, struct stretch *stretch)
{
    const bool alike = rows_break_alike(nest, storing);
    const integer split_across =
        storing && IS_SCATTER(SHAPE(store)) ? nest->form[FORM_SPLIT].loop[0] : 0;
    const int t = stretch->first;
    int count = end - t;
    if ((!alike || split_across) && t == 0) locate_other_lines(nest, tile);
    for (int w = 0, lines; w < tile->lines; w += lines) {
        const struct line *line = &tile->line[w];
        __global char *buffer = 0;
        integer start = 0, step = 0, across = 0;
        lines = alike ? lines_in_row(nest, tile, w) : 1;
        if (split_across && lines > 1)
            lines = same_target(nest, args, line, t, split_across, lines);
        count = evenly_spaced(nest, args, line, t, count, storing);

        /* If the first and the last line stay with one target, so do those between them. */
        if (split_across && lines > 1)
            count = evenly_spaced(nest, args, line + lines - 1, t, count, storing);
        const enum fate fate = fate_of(nest, line, t, storing);
        if (fate != FATE_DROPPED) {
            start = find_element(nest, args, line, t, storing, &buffer);
            if (count > 1) step = find_element(nest, args, line, t + 1, storing, &buffer) - start;
            if (lines > 1) {
                next_line(nest, line, &tile->line[w + 1]);
                across = find_element(nest, args, line + 1, t, storing, &buffer) - start;
            }
        }
        for (int i = 0; i < lines; i++) {
            stretch->buffer[w + i] = buffer;
            stretch->start.of[w + i] = start + i * across;
            stretch->step.of[w + i] = step;
            stretch->fate[w + i] = fate;
        }
    }
    stretch->end = t + count;
    for (int w = 0; w < tile->lines && count == 1; w++)
        stretch->step.of[w] = 0;
}

/* ---- Loading and storing ---- */

/* For what stretches cannot load. Of a split or a join, the ordinary modes of each band still go a
 * cell at a time; they form one interval. */
OUTLINED void load_elements(__constant struct nest *nest, const struct kernel_args *args,
                            struct tile *tile)
{
    const struct medium medium = medium_of(SHAPE(load_format), args->in_imag);
    const bool along = SHAPE(load_along);
    const bool mixes =
        has_only(nest, MIXING_OPS | OP_GUARD | OP_LEVELS, false) && medium.format == FORMAT_COMPLEX;
    int first[MOST_BANDS] = {0}, end[MOST_BANDS] = {0};
    bool done = mixes;
    locate_other_lines(nest, tile);
    for (int b = 0; b * LANES < tile->lines && mixes; b++) {
        for (end[b] = tile->length;
             end[b] > 0 && !has_ordinary_modes(nest, tile, b * LANES, end[b] - 1);)
            end[b]--;
        while (first[b] < end[b] && !has_ordinary_modes(nest, tile, b * LANES, first[b]))
            first[b]++;
        if (end[b] > 0) load_with_partners(nest, args, tile, b * LANES, first[b], end[b]);
        done &= end[b] - first[b] == tile->length;
    }
    if (done) return;
    EACH_ELEMENT(along, tile->length, {
        if (t >= first[w / LANES] && t < end[w / LANES]) continue;
        prefetch_at(medium, args->in, AT(FORM_LOAD, t + AHEAD));
        set_lane(tile, w, tile->cell[t], load(nest, args, line, t));
    })
}

/* A thread's next tile most likely follows along the fastest loop. Lines of one butterfly have no
 * time to hide a prefetch in, and guarded ones may not be all there. */
INLINE struct lookahead lookahead_of(__constant struct nest *nest, const struct kernel_args *args,
                                     const struct tile *tile, struct medium medium)
{
    const long across = nest->form[FORM_LOAD].loop[0], along = nest->form[FORM_LOAD].line;
    if (SHAPE(radix1) <= 1 || !has_only(nest, ~OP_GUARD, false) || !has_runs(medium.format) ||
        medium.format == FORMAT_PLANAR || (along != 1 && across != 1))
        return (struct lookahead){0};
    const long first = tile->line[0].base[FORM_LOAD] + tile->lines * across;
    return (struct lookahead){.run = args->in + first * medium.element_bytes,
                              .step = (along == 1 ? across : along) * medium.element_bytes,
                              .runs = along == 1 ? tile->lines : tile->length,
                              .bytes =
                                  (along == 1 ? tile->length : tile->lines) * medium.element_bytes};
}

OUTLINED void load_tile(__constant struct nest *nest, const struct kernel_args *args,
                        struct tile *tile)
{
    const long ops = SHAPE(load_ops);
    const bool joins_lines = ops & OP_JOIN && nest->form[FORM_LOAD_POSITION].line == 1 &&
                             tile->length == nest->load_op.edge;
    const int end = tile->length + joins_lines;
    struct stretch part;
    part.medium = medium_of(SHAPE(load_format), args->in_imag);
    tile->next = lookahead_of(nest, args, tile, part.medium);
    clear_idle_lanes(tile);
    if (!has_only(nest, joins_lines ? OP_JOIN | OP_GUARD | OP_LEVELS : STRETCH_OPS, false)) {
        load_elements(nest, args, tile);
        return;
    }
    for (part.first = 0; part.first < end; part.first = part.end) {
        find_stretch(nest, args, tile, end, false, &part);
        load_stretch(tile, &part);
        if (ops & (OP_WEIGHT | OP_PHASE | OP_TABLE))
            apply_factors(nest, args->load_roots, tile, &part, false);
    }
    if (joins_lines) mix_lines(nest, args->load_roots, tile, false);
}

OUTLINED void store_tile(__constant struct nest *nest, const struct kernel_args *args,
                         struct tile *tile)
{
    const long ops = SHAPE(store_ops);
    const bool along = SHAPE(store_along), splits = ops & OP_SPLIT;
    const int end = tile->length + splits;
    struct stretch part;
    part.medium = medium_of(SHAPE(store_format), args->out_imag);
    if (splits) mix_lines(nest, args->store_roots, tile, true);
    if (!has_only(nest, STRETCH_OPS | OP_SPLIT, true)) {
        locate_other_lines(nest, tile);
        EACH_ELEMENT(along, end, {
            if (!IS_SCATTER(SHAPE(store)))
                prefetch_at(part.medium, args->out, AT(FORM_STORE, t + AHEAD));
            store(nest, args, line, t, get_lane(tile, w, t));
        })
        return;
    }
    for (part.first = 0; part.first < end; part.first = part.end) {
        find_stretch(nest, args, tile, end, true, &part);
        if (ops & (OP_WEIGHT | OP_PHASE | OP_TABLE))
            apply_factors(nest, args->store_roots, tile, &part, true);
        for (int w = 0; w < tile->lines && ops & OP_ZERO; w++)
            for (int t = part.first; t < part.end && part.fate[w] == FATE_ZEROED; t++)
                set_lane(tile, w, t, CPLX(0, 0));
        store_stretch(tile, &part);
    }
}
