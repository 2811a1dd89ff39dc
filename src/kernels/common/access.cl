/* Loading and storing one element of a pass, with all that is fused into it.
 *
 * Kernels only transform forward. A pass with the other sign conjugates as it loads and stores. */
INLINE void locate(__constant struct nest *nest, natural number, struct line *line)
{
    EACH_LOOP (i) {
        const natural count = (natural)HEAD->count[i];
        const natural outer = i == SHAPE(loops) - 1 ? 0 : number / count;
        line->counter[i] = (integer)HEAD->first[i] + (integer)(number - outer * count);
        number = outer;
    }
    UNROLLED (form, FORM_COUNT) {
        line->base[form] = FIXED && !KNOWN(nest)->origin[form] ? 0 : (integer)nest->origin[form];
        EACH_LOOP (i)
            line->base[form] += line->counter[i] * (integer)KNOWN(nest)->form[form].loop[i];
    }
}

/* A form at element t of `line`. */
#define AT(name, t) (line->base[name] + ALONG(name, t))
#undef ALONG
#if shape_body == BODY_PLANE
/* A plane's first axis is the slow digit of t before the transform, and the fast one after it. */
#define MAJOR (shape_length / shape_minor)
#define ON_PLANE(name, first, second)                              \
    ((integer)(first) * (integer)KNOWN(nest)->form[name].line +    \
     (name == FORM_LOAD || name == FORM_STORE                      \
          ? (integer)(second) * (integer)KNOWN(nest)->minor_stride \
          : 0))
#define ALONG(name, t)                                                                    \
    (name < FORM_STORE ? ON_PLANE(name, (uint)(t) / shape_minor, (uint)(t) % shape_minor) \
                       : ON_PLANE(name, (uint)(t) % MAJOR, (uint)(t) / MAJOR))
#else
#define ALONG(name, t) ((integer)(t) * (integer)KNOWN(nest)->form[name].line)
#endif

INLINE bool exists(__constant struct nest *nest, const struct line *line, int t)
{
    if (SHAPE(points)) return t < SHAPE(points);
    return SHAPE(ragged) != RAGGED_ALONG || AT(FORM_EDGE, t) < (integer)KNOWN(nest)->edge;
}

INLINE cplx fetch(__constant struct nest *nest, const struct kernel_args *args, integer address)
{
    if (SHAPE(role) == ROLE_LEADER)
        return read_once(args->in, args->in_imag, address, SHAPE(load_format));
    return read_element(args->in, args->in_imag, address, SHAPE(load_format));
}

/* A join may need an element's partner even if the element itself is dropped. */
INLINE bool is_loaded(__constant struct nest *nest, const struct line *line, int t)
{
    return exists(nest, line, t) &&
           (SHAPE(load_ops) & OP_JOIN ||
            !is_dropped(&KNOWN(nest)->load_op, SHAPE(load_ops), AT(FORM_LOAD_POSITION, t)));
}

INLINE cplx fetch_mode(__constant struct nest *nest, const struct kernel_args *args, integer first,
                       integer p)
{
    const integer address = first + p * (integer)KNOWN(nest)->load_op.stride;
    const bool dropped =
        SHAPE(load_ops) & OP_JOIN && is_dropped(&KNOWN(nest)->load_op, SHAPE(load_ops), p);
    return dropped ? CPLX(0, 0) : fetch(nest, args, address);
}

INLINE integer load_address(__constant struct nest *nest, const struct line *line, int t)
{
    __constant struct op_data *data = &KNOWN(nest)->load_op;
    return AT(FORM_LOAD, t) +
           jump_at(data, SHAPE(load_ops), AT(FORM_LOAD_POSITION, t), data->address_jump);
}

/* For complex elements, or for adjacent reals. */
INLINE void prefetch_load(__constant struct nest *nest, const struct kernel_args *args,
                          const struct line *line, int t)
{
    if (exists(nest, line, t) &&
        !is_dropped(&KNOWN(nest)->load_op, SHAPE(load_ops), AT(FORM_LOAD_POSITION, t)))
        read_ahead(args->in, load_address(nest, line, t) >> SHAPE(adjacent));
}

/* A load in two halves. A GPU begins all of a work-item's before it ends any, so that they wait for
 * the memory together. */
INLINE cplx begin_load(__constant struct nest *nest, const struct kernel_args *args,
                       const struct line *line, int t)
{
    __constant struct op_data *data = &KNOWN(nest)->load_op;
    const long ops = SHAPE(load_ops);
    const integer p = AT(FORM_LOAD_POSITION, t);
    const integer address = load_address(nest, line, t);
    if (!is_loaded(nest, line, t)) return CPLX(0, 0);
    if (ops & (OP_SPLIT | OP_JOIN)) {
        /* A split's input has no mode m: that is mode 0 again. */
        const integer m = (integer)data->edge, first = address - p * (integer)data->stride;
        const bool wraps = ops & OP_SPLIT && (p == 0 || p == m);
        return mix_with_partner(data, ops, args->load_roots, p,
                                fetch_mode(nest, args, first, wraps ? 0 : p),
                                fetch_mode(nest, args, first, wraps ? 0 : m - p));
    }
#if CALLBACKS
    if (IS_CALLBACK(SHAPE(load))) {
        const integer number = AT(FORM_LOAD_NUMBER, t) + jump_at(data, ops, p, data->number_jump);
        const wefft_access at =
            describe(args, &KNOWN(nest)->load_numbering, line->base[FORM_LOAD_NUMBER], number,
                     args->in, args->in_imag, address, SHAPE(load_format));
        return wefft_call_load(SHAPE(load) == ACCESS_FORWARD_CALLBACK, &at);
    }
#endif
    return fetch(nest, args, address);
}

INLINE cplx end_load(__constant struct nest *nest, const struct kernel_args *args,
                     const struct line *line, int t, cplx z)
{
    if (!SHAPE(load_ops) || !is_loaded(nest, line, t)) return z;
    return apply_ops(&KNOWN(nest)->load_op, SHAPE(load_ops), args->load_roots,
                     AT(FORM_LOAD_POSITION, t), z);
}

INLINE cplx load(__constant struct nest *nest, const struct kernel_args *args,
                 const struct line *line, int t)
{
    return end_load(nest, args, line, t, begin_load(nest, args, line, t));
}

/* A pass that does arithmetic applies the first to what it loads, and the second to what it stores.
 */
INLINE value on_entry(const struct kernel_args *args, value v)
{
    return make_value(v.re, v.im * args->conjugator);
}

INLINE value on_exit(const struct kernel_args *args, value v)
{
    return make_value(v.re * args->scale.x * args->boost, v.im * args->scale.y * args->boost);
}

INLINE integer split_at(__constant struct nest *nest, const struct line *line, int t)
{
    __constant struct op_data *data = &KNOWN(nest)->store_op;
    return AT(FORM_SPLIT, t) +
           jump_at(data, SHAPE(store_ops), AT(FORM_STORE_POSITION, t), data->split_jump);
}

#define TARGET(i) \
    ((__global const struct target *)(args->targets + (i) * (natural)TARGET_WORDS(SHAPE(loops))))

/* Uneven targets are about the same size, so an estimate is off by little. */
INLINE __global const struct target *find_target(__constant struct nest *nest,
                                                 const struct kernel_args *args, natural split,
                                                 natural *place)
{
    const natural divisor = (natural)KNOWN(nest)->divisor;
    if (SHAPE(store) != STORE_SCATTER_UNEVENLY) {
        const natural quotient = split / divisor, remainder = split - quotient * divisor;
        *place = KNOWN(nest)->cyclic ? quotient : remainder;
        return TARGET(KNOWN(nest)->cyclic ? remainder : quotient);
    }
    const int count = (int)KNOWN(nest)->targets;
    natural i = min(count - 1, (int)((float)split / (float)divisor * (float)count));
    while (split < (natural)TARGET(i)->start)
        i--;
    while (split >= (natural)TARGET(i)->end)
        i++;
    *place = split - (natural)TARGET(i)->start;
    return TARGET(i);
}

/* Finds the buffer of the target that takes element t, and returns the address there. */
INLINE integer aim(__constant struct nest *nest, const struct kernel_args *args,
                   const struct line *line, int t, __global char **buffer)
{
    __constant struct op_data *data = &KNOWN(nest)->store_op;
    const integer p = AT(FORM_STORE_POSITION, t);
    natural place;
    __global const struct target *target =
        find_target(nest, args, (natural)split_at(nest, line, t), &place);
    integer address = (integer)target->origin + t * (integer)target->address.line +
                      (integer)place * (integer)target->stride;
    EACH_LOOP (i)
        address += line->counter[i] * (integer)target->address.loop[i];
    *buffer = args->slots[target->slot];
    return address + jump_at(data, SHAPE(store_ops), p, target->jump);
}

INLINE bool is_zeroed(__constant struct nest *nest, const struct line *line, int t)
{
    return SHAPE(store_ops) & OP_ZERO &&
           AT(FORM_STORE_POSITION, t) == (integer)KNOWN(nest)->store_op.limit;
}

INLINE bool is_stored(__constant struct nest *nest, const struct line *line, int t)
{
    return exists(nest, line, t) &&
           (!is_dropped(&KNOWN(nest)->store_op, SHAPE(store_ops), AT(FORM_STORE_POSITION, t)) ||
            is_zeroed(nest, line, t));
}

/* A store in two halves, for an element that is stored: the ops, and then the access. */
INLINE cplx begin_store(__constant struct nest *nest, const struct kernel_args *args,
                        const struct line *line, int t, cplx z)
{
    return is_zeroed(nest, line, t) ? CPLX(0, 0)
                                    : apply_ops(&KNOWN(nest)->store_op, SHAPE(store_ops),
                                                args->store_roots, AT(FORM_STORE_POSITION, t), z);
}

INLINE integer store_address(__constant struct nest *nest, const struct line *line, int t)
{
    __constant struct op_data *data = &KNOWN(nest)->store_op;
    return AT(FORM_STORE, t) +
           jump_at(data, SHAPE(store_ops), AT(FORM_STORE_POSITION, t), data->address_jump);
}

INLINE void end_store(__constant struct nest *nest, const struct kernel_args *args,
                      const struct line *line, int t, cplx z)
{
    __global char *buffer = args->out;
    const integer address =
        IS_SCATTER(SHAPE(store)) ? aim(nest, args, line, t, &buffer) : store_address(nest, line, t);
#if CALLBACKS
    if (IS_CALLBACK(SHAPE(store))) {
        __constant struct op_data *data = &KNOWN(nest)->store_op;
        const integer number =
            AT(FORM_STORE_NUMBER, t) +
            jump_at(data, SHAPE(store_ops), AT(FORM_STORE_POSITION, t), data->number_jump);
        const wefft_access at =
            describe(args, &KNOWN(nest)->store_numbering, line->base[FORM_STORE_NUMBER], number,
                     buffer, args->out_imag, address, SHAPE(store_format));
        wefft_call_store(SHAPE(store) == ACCESS_FORWARD_CALLBACK, &at, z);
        return;
    }
#endif
    if (SHAPE(role) == ROLE_FOLLOWER)
        write_once(buffer, args->out_imag, address, SHAPE(store_format), z);
    else
        write_element(buffer, args->out_imag, address, SHAPE(store_format), z);
}

INLINE void store(__constant struct nest *nest, const struct kernel_args *args,
                  const struct line *line, int t, cplx z)
{
    if (is_stored(nest, line, t))
        end_store(nest, args, line, t, begin_store(nest, args, line, t, z));
}
