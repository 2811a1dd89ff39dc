/* Loading and storing one element of a pass, with all that rides on it.
 *
 * Kernels only transform forward. A pass with the other sign conjugates as it loads and stores. */

/* clang-format off */
#define PEERS(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(a) X(b) X(c) X(d) X(e) X(f)
/* clang-format on */
#define PEER_PARAMETER(digit) __global char *peer##digit,
#define NOTE_PEER(digit) slots[1 + 0x##digit] = peer##digit + peer_offsets.s##digit;

/* Offsets are in bytes. A scatter's `out` is the outbox. */
#define PASS_PARAMETERS                                                                         \
    __constant struct nest *nest, __global const cplx *restrict roots,                          \
        __global const cplx *restrict twiddles, __global const struct target *restrict targets, \
        real conjugator, real scale, __global char *in, __global char *out, long2 offsets,      \
        PEERS(PEER_PARAMETER) long16 peer_offsets

struct ports {
    __global const char *in;
    __global char *out;
    __global const struct target *targets;
    __global char *__local *slots;
    real conjugator; /* -1 to conjugate, else 1 */
    real scale;
};

#define PORTS_OF_PARAMETERS                                                  \
    {                                                                        \
        in + offsets.s0, out + offsets.s1, targets, slots, conjugator, scale \
    }
#define FILL_SLOTS        \
    slots[0] = ports.out; \
    PEERS(NOTE_PEER)

/* A line's loop counters, and each form at its first element. */
struct line {
    index counter[LOOP_ROOM], base[FORM_COUNT];
};

INLINE void locate(__constant struct nest *nest, natural number, struct line *line)
{
    EACH_LOOP (i) {
        const natural count = (natural)nest->count[i];
        const natural outer = i == SHAPE(loops) - 1 ? 0 : number / count;
        line->counter[i] = (index)nest->first[i] + (index)(number - outer * count);
        number = outer;
    }
    UNROLLED (form, FORM_COUNT) {
        line->base[form] = (index)nest->form[form].origin;
        EACH_LOOP (i)
            line->base[form] += line->counter[i] * (index)nest->form[form].loop[i];
    }
}

/* A form at element t of `line`. */
#define AT(name, t) (line->base[name] + (index)(t) * (index)nest->form[name].line)

INLINE bool exists(__constant struct nest *nest, const struct line *line, int t)
{
    return !SHAPE(ragged) || AT(FORM_EDGE, t) < (index)nest->edge;
}

INLINE cplx read_element(__global const char *buffer, index address, long format)
{
    if (format == FORMAT_NARROW) {
        const float2 narrow = ((__global const float2 *)buffer)[address];
        return (cplx)(narrow.x, narrow.y);
    }
    return ((__global const cplx *)buffer)[address];
}

INLINE void write_element(__global char *buffer, index address, long format, cplx z)
{
    if (format == FORMAT_NARROW)
        ((__global float2 *)buffer)[address] = convert_float2(z);
    else
        ((__global cplx *)buffer)[address] = z;
}

INLINE cplx load(__constant struct nest *nest, const struct ports *ports, const struct line *line,
                 int t)
{
    if (!exists(nest, line, t)) return 0;
    return read_element(ports->in, AT(FORM_LOAD, t), SHAPE(load_format));
}

/* A pass that does arithmetic applies the first to what it loads, and the second to what it stores.
 */
INLINE value on_entry(const struct ports *ports, value v)
{
    return (value){v.re, v.im * ports->conjugator};
}

INLINE value on_exit(const struct ports *ports, value v)
{
    return (value){v.re * ports->scale, v.im * (ports->scale * ports->conjugator)};
}

/* Finds the buffer of the target that takes element t, and returns the address there. */
INLINE index aim(__constant struct nest *nest, const struct ports *ports, const struct line *line,
                 int t, __global char **buffer)
{
    const natural split = (natural)AT(FORM_SPLIT, t), divisor = (natural)nest->divisor;
    const natural quotient = split / divisor, remainder = split - quotient * divisor;
    __global const struct target *target = ports->targets + (nest->cyclic ? remainder : quotient);
    index address = (index)target->address.origin + t * (index)target->address.line +
                    (index)(nest->cyclic ? quotient : remainder) * (index)target->stride;
    EACH_LOOP (i)
        address += line->counter[i] * (index)target->address.loop[i];
    *buffer = ports->slots[target->slot];
    return address;
}

INLINE void store(__constant struct nest *nest, const struct ports *ports, const struct line *line,
                  int t, cplx z)
{
    if (!exists(nest, line, t)) return;
    __global char *buffer = ports->out;
    const index address = SHAPE(scattered) ? aim(nest, ports, line, t, &buffer) : AT(FORM_STORE, t);
    write_element(buffer, address, SHAPE(store_format), z);
}
