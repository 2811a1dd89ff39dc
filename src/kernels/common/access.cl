/* Loading and storing one element of a pass, with all that is fused into it.
 *
 * Kernels only transform forward. A pass with the other sign conjugates as it loads and stores.
 *
 * Build constants:
 *   CALLBACKS       1 if the caller's source and callbacks.cl follow
 *   DIMENSIONS      at least as many as the problem has; indices on further axes are 0
 *   SCRATCH_CELLS   16-byte cells of local memory that callbacks get for each work-item
 *   FIXED           1 if the kernel serves only one pass. Then wefft_known_nest has its numbers,
 * but for those in which ranks and slices differ, and these say the rest: CONJUGATOR, SCALED,
 * EXIT_SIGN   as in struct ports; whether the scale is not 1; its sign */
#if FIXED
#define KNOWN(pointer) (&wefft_known_##pointer)
#define KNOWN_CONJUGATOR(known, given) (known)
#define KNOWN_SCALE(scaled, sign, given) ((scaled) ? (given) : CPLX(1, sign))
#else
#define KNOWN(pointer) pointer
#define KNOWN_CONJUGATOR(known, given) (given)
#define KNOWN_SCALE(scaled, sign, given) (given)
#endif

/* clang-format off */
#define PEERS(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(a) X(b) X(c) X(d) X(e) X(f)
/* clang-format on */
#define PEER_PARAMETER(digit) , __global char *peer##digit
#define NOTE_PEER(digit) slots[1 + 0x##digit] = peer##digit + offsets.peer[0x##digit];

/* What an execution brings for the caller's code. */
#if CALLBACKS
struct given_values {
    real of[MOST_VALUES];
};
/* clang-format off */
#define BUFFERS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
/* clang-format on */
#define BUFFER_PARAMETER(digit) , __global char *buffer##digit
#define NOTE_BUFFER(digit) buffer##digit,
#define GIVEN_PARAMETERS , struct given_values given BUFFERS(BUFFER_PARAMETER)
#define OPEN_GIVEN                       \
    const real *const values = given.of; \
    __global void *const buffers[MOST_BUFFERS] = {BUFFERS(NOTE_BUFFER)};
#else
#define GIVEN_PARAMETERS
#define OPEN_GIVEN                \
    const real *const values = 0; \
    __global void *const *const buffers = 0;
#endif

/* A scatter's `out` is the outbox. */
#define PASS_PARAMETERS                                                                       \
    CONSTANT_PARAMETER(struct nest)                                                           \
    nest, __global const cplx *restrict roots, __global const cplx *restrict twiddles,        \
        __global const cplx *restrict load_roots, __global const cplx *restrict store_roots,  \
        __global const cplx *restrict filter, __global const struct target *restrict targets, \
        real conjugator, cplx scale, __global char *user, __global char *in,                  \
        __global char *in_imag, __global char *out, __global char *out_imag,                  \
        struct offsets offsets PEERS(PEER_PARAMETER) GIVEN_PARAMETERS

struct ports {
    __global char *in, *in_imag, *out, *out_imag, *user;
    __global const cplx *load_roots, *store_roots; /* or an op's table */
    __global const struct target *targets;
    __global char *__local *slots;
    __local long2 *scratch;
    real conjugator; /* -1 to conjugate on entry, else 1 */
    cplx scale;      /* for the real and the imaginary part, on exit */
    real boost;      /* the power of two that follows it */
    const real *values;
    __global void *const *buffers;
};

#define BOOST(exponent) ((exponent) > 0 ? 0x1p126F : (exponent) < 0 ? 0x1p-126F : 1)

/* The local memory of the ports, in a kernel with this many work-items. */
#if VECTORS || shape_scattered
#define SLOTS (1 + MAX_DIRECT)
#else
#define SLOTS 1
#endif
#define PORT_ARRAYS(X, items)                                        \
    X(long2, scratch, [SCRATCH_CELLS ? SCRATCH_CELLS * (items) : 1]) \
    X(__global char *, slots, [SLOTS])

/* Declares `ports` in a kernel that has those arrays and these parameters. */
#define OPEN_PORTS                                                         \
    OPEN_GIVEN                                                             \
    const struct ports ports = {in + offsets.in,                           \
                                in_imag + offsets.in_imag,                 \
                                out + offsets.out,                         \
                                out_imag + offsets.out_imag,               \
                                user,                                      \
                                load_roots,                                \
                                store_roots,                               \
                                targets,                                   \
                                slots,                                     \
                                scratch + SCRATCH_CELLS * get_local_id(0), \
                                KNOWN_CONJUGATOR(CONJUGATOR, conjugator),  \
                                KNOWN_SCALE(SCALED, EXIT_SIGN, scale),     \
                                BOOST(SHAPE(scale_exponent)),              \
                                values,                                    \
                                buffers}

#define FILL_SLOTS        \
    slots[0] = ports.out; \
    PEERS(NOTE_PEER)

/* A line's loop counters, and each form at its first element. */
struct line {
    integer counter[LOOP_CAPACITY], base[FORM_COUNT];
};

INLINE void locate(__constant struct nest *nest, natural number, struct line *line)
{
    EACH_LOOP (i) {
        const natural count = (natural)nest->count[i];
        const natural outer = i == SHAPE(loops) - 1 ? 0 : number / count;
        line->counter[i] = (integer)nest->first[i] + (integer)(number - outer * count);
        number = outer;
    }
    UNROLLED (form, FORM_COUNT) {
        line->base[form] =
            FIXED && !KNOWN(nest)->form[form].origin ? 0 : (integer)nest->form[form].origin;
        EACH_LOOP (i)
            line->base[form] += line->counter[i] * (integer)KNOWN(nest)->form[form].loop[i];
    }
}

/* A form at element t of `line`. */
#define AT(name, t) (line->base[name] + ALONG(name, t))
#if shape_minor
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
    return SHAPE(ragged) != RAGGED_ALONG || AT(FORM_EDGE, t) < (integer)KNOWN(nest)->edge;
}

/* `first` is the number of the line's first element. Most indices are often those of that one, and
 * a compiler that knows it finds them once. */
INLINE wefft_access describe(const struct ports *ports, __constant struct numbering *numbering,
                             natural first, natural number, __global char *data,
                             __global char *imag, integer address, long format)
{
    wefft_access at;
    at.data = data;
    at.imag = imag;
    at.offset = address + numbering->first_field * numbering->field_stride;
    at.user = ports->user;
    at.scratch = ports->scratch;
    at.values = ports->values;
    at.buffers = ports->buffers;
    at.format = (int)format;
    at.totals = 0;
    at.sums = at.maxima = 0;
    const natural along = FIXED && numbering->line_axes ? number - first : 0;
    number -= along;
#define INDEX_ON(axis) \
    (number / (natural)numbering->weight[axis] % (natural)numbering->length[axis])
    UNROLLED (axis, NUMBERED_FIELD) {
        const long period = numbering->period[axis];
        at.index[axis] = axis >= DIMENSIONS ? 0
                         : FIXED && numbering->line_axes >> axis & 1
                             ? along / (natural)numbering->weight[axis]
                             : INDEX_ON(axis);
        at.wavenumber[axis] = at.index[axis] - (2 * at.index[axis] > period ? period : 0);
    }
    at.field = numbering->first_field + INDEX_ON(NUMBERED_FIELD);
    at.field_stride = numbering->field_stride;
    at.batch = number / (natural)numbering->weight[NUMBERED_BATCH];
    at.member = number % (natural)numbering->length[NUMBERED_MEMBER];
    return at;
}

INLINE cplx fetch(__constant struct nest *nest, const struct ports *ports, integer address)
{
    return read_element(ports->in, ports->in_imag, address, SHAPE(load_format));
}

/* A join may need an element's partner even if the element itself is dropped. */
INLINE bool is_loaded(__constant struct nest *nest, const struct line *line, int t)
{
    return exists(nest, line, t) &&
           (SHAPE(load_ops) & OP_JOIN ||
            !is_dropped(&KNOWN(nest)->load_op, SHAPE(load_ops), AT(FORM_LOAD_POSITION, t)));
}

INLINE cplx fetch_mode(__constant struct nest *nest, const struct ports *ports, integer first,
                       integer p)
{
    const integer address = first + p * (integer)KNOWN(nest)->load_op.stride;
    const bool dropped =
        SHAPE(load_ops) & OP_JOIN && is_dropped(&KNOWN(nest)->load_op, SHAPE(load_ops), p);
    return dropped ? CPLX(0, 0) : fetch(nest, ports, address);
}

/* A load in two halves. A GPU begins all of a work-item's before it ends any, so that they wait for
 * the memory together. */
INLINE cplx begin_load(__constant struct nest *nest, const struct ports *ports,
                       const struct line *line, int t)
{
    __constant struct op_data *data = &KNOWN(nest)->load_op;
    const long ops = SHAPE(load_ops);
    const integer p = AT(FORM_LOAD_POSITION, t);
    const integer address = AT(FORM_LOAD, t) + jump_at(data, ops, p, data->address_jump);
    if (!is_loaded(nest, line, t)) return CPLX(0, 0);
    if (ops & (OP_SPLIT | OP_JOIN)) {
        /* A split's input has no mode m: that is mode 0 again. */
        const integer m = (integer)data->edge, first = address - p * (integer)data->stride;
        const bool wraps = ops & OP_SPLIT && (p == 0 || p == m);
        return mix_with_partner(data, ops, ports->load_roots, p,
                                fetch_mode(nest, ports, first, wraps ? 0 : p),
                                fetch_mode(nest, ports, first, wraps ? 0 : m - p));
    }
#if CALLBACKS
    if (SHAPE(load_callback)) {
        const integer number = AT(FORM_LOAD_NUMBER, t) + jump_at(data, ops, p, data->number_jump);
        const wefft_access at =
            describe(ports, &KNOWN(nest)->load_numbering, line->base[FORM_LOAD_NUMBER], number,
                     ports->in, ports->in_imag, address, SHAPE(load_format));
        return wefft_call_load(SHAPE(load_callback) == CALLBACK_FORWARD, &at);
    }
#endif
    return fetch(nest, ports, address);
}

INLINE cplx end_load(__constant struct nest *nest, const struct ports *ports,
                     const struct line *line, int t, cplx z)
{
    if (!SHAPE(load_ops) || !is_loaded(nest, line, t)) return z;
    return apply_ops(&KNOWN(nest)->load_op, SHAPE(load_ops), ports->load_roots,
                     AT(FORM_LOAD_POSITION, t), z);
}

INLINE cplx load(__constant struct nest *nest, const struct ports *ports, const struct line *line,
                 int t)
{
    return end_load(nest, ports, line, t, begin_load(nest, ports, line, t));
}

/* A pass that does arithmetic applies the first to what it loads, and the second to what it stores.
 */
INLINE value on_entry(const struct ports *ports, value v)
{
    return make_value(v.re, v.im * ports->conjugator);
}

INLINE value on_exit(const struct ports *ports, value v)
{
    return make_value(v.re * ports->scale.x * ports->boost, v.im * ports->scale.y * ports->boost);
}

/* Finds the buffer of the target that takes element t, and returns the address there. */
INLINE integer aim(__constant struct nest *nest, const struct ports *ports, const struct line *line,
                   int t, __global char **buffer)
{
    __constant struct op_data *data = &KNOWN(nest)->store_op;
    const integer p = AT(FORM_STORE_POSITION, t);
    const natural split =
        (natural)(AT(FORM_SPLIT, t) + jump_at(data, SHAPE(store_ops), p, data->split_jump));
    const natural divisor = (natural)KNOWN(nest)->divisor;
    const natural quotient = split / divisor, remainder = split - quotient * divisor;
    __global const struct target *target =
        ports->targets + (KNOWN(nest)->cyclic ? remainder : quotient);
    integer address =
        (integer)target->address.origin + t * (integer)target->address.line +
        (integer)(KNOWN(nest)->cyclic ? quotient : remainder) * (integer)target->stride;
    EACH_LOOP (i)
        address += line->counter[i] * (integer)target->address.loop[i];
    *buffer = ports->slots[target->slot];
    return address + jump_at(data, SHAPE(store_ops), p, target->jump);
}

INLINE void store(__constant struct nest *nest, const struct ports *ports, const struct line *line,
                  int t, cplx z)
{
    __constant struct op_data *data = &KNOWN(nest)->store_op;
    const long ops = SHAPE(store_ops);
    const integer p = AT(FORM_STORE_POSITION, t);
    const bool zero = ops & OP_ZERO && p == (integer)data->limit;
    if (!exists(nest, line, t) || (is_dropped(data, ops, p) && !zero)) return;
    z = zero ? CPLX(0, 0) : apply_ops(data, ops, ports->store_roots, p, z);
    __global char *buffer = ports->out;
    const integer address = SHAPE(scattered)
                                ? aim(nest, ports, line, t, &buffer)
                                : AT(FORM_STORE, t) + jump_at(data, ops, p, data->address_jump);
#if CALLBACKS
    if (SHAPE(store_callback)) {
        const integer number = AT(FORM_STORE_NUMBER, t) + jump_at(data, ops, p, data->number_jump);
        const wefft_access at =
            describe(ports, &KNOWN(nest)->store_numbering, line->base[FORM_STORE_NUMBER], number,
                     buffer, ports->out_imag, address, SHAPE(store_format));
        wefft_call_store(SHAPE(store_callback) == CALLBACK_FORWARD, &at, z);
        return;
    }
#endif
    write_element(buffer, ports->out_imag, address, SHAPE(store_format), z);
}
