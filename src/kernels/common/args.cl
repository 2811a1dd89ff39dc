/* What a pass is given: its kernel's parameters, and what it makes of them. Build constants:
 *   CALLBACKS       1 if the caller's source and callbacks.cl follow
 *   DIMENSIONS      at least as many as the problem has; indices on further axes are 0
 *   SCRATCH_CELLS   16-byte cells of local memory that callbacks get for each work-item
 *   PAIR_ITEMS      the work-items of a kernel that runs two passes; else 0
 *   SCATTERS        1 if the kernel's last pass scatters
 *   FIXED           a set of FIXED_*; unless it is empty, wefft_known_nest has the pass's numbers
 *   CONJUGATOR, SCALED, EXIT_SIGN   for FIXED_SIGNS: as in struct kernel_args; whether the scale is
 *                                   not 1; its sign */
#if FIXED
#define KNOWN(pointer) (&wefft_known_##pointer)
#define NEST_PARAMETER CONSTANT_PARAMETER(struct nest, NEST_HEAD_WORDS)
#else
#define KNOWN(pointer) pointer
#define NEST_PARAMETER CONSTANT_PARAMETER(struct nest, sizeof(struct nest) / sizeof(nest_int))
#endif
#if FIXED & FIXED_SIGNS
#define KNOWN_CONJUGATOR(known, given) (known)
#define KNOWN_SCALE(scaled, sign, given) ((scaled) ? (given) : CPLX(1, sign))
#else
#define KNOWN_CONJUGATOR(known, given) (given)
#define KNOWN_SCALE(scaled, sign, given) (given)
#endif
#if FIXED & FIXED_COUNTS
#define HEAD KNOWN(nest)
#else
#define HEAD nest
#endif

#if VECTORS || SCATTERS
#define SLOTS (1 + MAX_DIRECT)
/* clang-format off */
#define PEERS(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(a) X(b) X(c) X(d) X(e) X(f)
/* clang-format on */
#define PEER_PARAMETER(digit) , __global char *peer##digit
#define NOTE_PEER(digit) slots[1 + 0x##digit] = peer##digit + offsets.peer[0x##digit];
#else
#define SLOTS 1
#define PEERS(X)
#endif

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

/* What each pass of a kernel has of its own, under names that start with `own`. */
#define TABLE_PARAMETERS(own)                                                                      \
    __global const cplx *restrict own##roots, __global const cplx *restrict own##twiddles,         \
        __global const cplx *restrict own##load_roots,                                             \
        __global const cplx *restrict own##store_roots, __global const cplx *restrict own##filter, \
        real own##conjugator, cplx own##scale

/* A scatter's `out` is the send buffer. */
#define PASS_PARAMETERS                                                                     \
    NEST_PARAMETER nest, TABLE_PARAMETERS(), __global const nest_int *restrict targets,     \
        __global char *user, __global char *in, __global char *in_imag, __global char *out, \
        __global char *out_imag, struct offsets offsets PEERS(PEER_PARAMETER) GIVEN_PARAMETERS

struct kernel_args {
    __global char *in, *in_imag, *out, *out_imag, *user;
    __global const cplx *load_roots, *store_roots; /* or an op's table */
    __global const nest_int *targets;
    __global char *__local *slots;
    __local long2 *scratch;
    real conjugator; /* -1 to conjugate on entry, else 1 */
    cplx scale;      /* for the real and the imaginary part, on exit */
    real boost;      /* the power of two that follows it */
    const real *values;
    __global void *const *buffers;
};

#define BOOST(exponent) ((exponent) > 0 ? 0x1p126F : (exponent) < 0 ? 0x1p-126F : 1)

/* The local memory of the args, in a kernel with this many work-items. */
#define ARG_ARRAYS(X, items)                                         \
    X(long2, scratch, [SCRATCH_CELLS ? SCRATCH_CELLS * (items) : 1]) \
    X(__global char *, slots, [SLOTS])

/* Declares `args` in a kernel that has those arrays and these parameters. */
#define OPEN_ARGS                                                               \
    OPEN_GIVEN                                                                  \
    const struct kernel_args args = {in + offsets.in,                           \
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

#define FILL_SLOTS       \
    slots[0] = args.out; \
    PEERS(NOTE_PEER)

/* A line's loop counters, and each form at its first element. */
struct line {
    integer counter[LOOP_CAPACITY], base[FORM_COUNT];
};

/* `first` is the number of the line's first element. Most indices are often those of that one, and
 * a compiler that knows it finds them once. */
INLINE wefft_access describe(const struct kernel_args *args, __constant struct numbering *numbering,
                             natural first, natural number, __global char *data,
                             __global char *imag, integer address, long format)
{
    wefft_access at;
    at.data = data;
    at.imag = imag;
    at.offset = address + numbering->first_field * numbering->field_stride;
    at.user = args->user;
    at.scratch = args->scratch;
    at.values = args->values;
    at.buffers = args->buffers;
    at.format = (int)format;
    at.totals = 0;
    at.sums = at.maxima = 0;
    const natural along = FIXED && numbering->line_axes ? number - first : 0;
    number -= along;
#define INDEX_ON(axis) \
    (number / (natural)numbering->weight[axis] % (natural)numbering->length[axis])
    UNROLLED (axis, NUMBERED_FIELD) {
        const long period = numbering->period[axis];
        at.index[axis] = axis >= DIMENSIONS || (VECTORS && numbering->length[axis] == 1) ? 0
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
