/* A pass as its kernel sees it. Both the C compiler and the kernels' compiler read this file.
 *
 * A pass is a nest of loops around a line of elements. Whatever it must know about an element
 * (where to load it, where to store it, its twiddle exponent) is an affine form of the loop
 * counters and of the element's place on the line. */
#ifndef WEFFT_KERNELS_ABI_NEST_H
#define WEFFT_KERNELS_ABI_NEST_H

#if defined __OPENCL_VERSION__ || defined __CUDACC_RTC__
typedef long nest_int;
#else
#include <stdint.h>
typedef int64_t nest_int;
#endif

#define MAX_LOOPS 16
#define MAX_STAGES 6
#define MOST_BANDS 8       /* vectors of lines in the tile of a CPU */
#define MAX_DIRECT 16      /* ranks, this one included, into whose buffers one kernel can store */
#define MOST_VALUES 16     /* that an execution brings for the caller's code, */
#define MOST_BUFFERS 8     /* and so many buffers */
#define COUNTERS_APART 32  /* words from a pair's ticket to its counts, which fill a cache line */
#define SCALE_EXPONENT 126 /* 2 to this power, and its inverse, are normal floats */
#define TWIDDLE_BITS 6     /* of the exponent, for each level of a twiddle table */

/* How an element lies in memory. */
enum format {
    FORMAT_COMPLEX,
    FORMAT_NARROW, /* complex in single precision, whatever the precision of the arithmetic */
    FORMAT_PLANAR,
    FORMAT_REAL, /* loads with a zero imaginary part, and stores without it */
    FORMAT_NARROW_REAL,
    FORMAT_BYTE,
    FORMAT_ONES /* not in memory: every element loads as 1 */
};

/* Those before FORM_STORE describe an element as it is loaded, and the others as it is stored. */
enum form_name {
    FORM_LOAD,          /* the address, in elements */
    FORM_LOAD_POSITION, /* what the op goes by */
    FORM_LOAD_NUMBER,   /* in the whole array, for a callback */
    FORM_ROW, /* the twiddle exponent is row * column, and the row is constant along a line */
    FORM_COLUMN,
    FORM_STORE,
    FORM_STORE_POSITION,
    FORM_STORE_NUMBER,
    FORM_FILTER, /* the place in the table of a filtered pass, or of an operator's caller */
    FORM_POINT,  /* the number of the point at which an operator's function runs */
    FORM_SPLIT,  /* a scatter's index on the axis that is dealt out to the targets */
    FORM_EDGE,   /* a copy cuts a long loop into lines; this is the counter of that loop */
    FORM_COUNT
};

/* What a step along the line, and one in each loop, add to a form. */
struct form {
    nest_int line, loop[MAX_LOOPS];
};

/* An op is an element-wise operation that is fused into a load or a store, as the twiddle is. With
 * p the element's position: */
enum op {
    OP_GUARD = 1,     /* from p = limit on, elements load as 0 and are not stored */
    OP_WEIGHT = 2,    /* multiply by a Gaussian integer: one for p = 0, < edge, = edge and > edge */
    OP_PHASE = 4,     /* multiply by exp(sign 2 pi i (linear p + constant_term) / order) */
    OP_CHIRP = 8,     /* add square p^2 to that exponent, with period - p for p past the edge */
    OP_TABLE = 16,    /* multiply by element p of a table, conjugated if the sign is positive */
    OP_SPLIT = 32,    /* make mode p of reals from modes p and edge - p of their pairs */
    OP_JOIN = 64,     /* the reverse. Both have real weights, for p = 0 or edge and for others */
    OP_RESUME = 128,  /* despite the guard, they exist from p = resume up to end, and lie earlier */
    OP_ZERO = 256,    /* despite the guard, a 0 is stored at p = limit */
    OP_LEVELS = 512,  /* the roots are in levels, as a twiddle's are, instead of one for each */
    OP_PERMUTE = 1024 /* p lies at index 2p or, if that is past the end, at 2 (end - p) - 1; guards
                         go by that */
};

#define OPS_WITH_ROOTS (OP_PHASE | OP_SPLIT | OP_JOIN)

/* The numbers that the ops of one load or store go by. */
struct op_data {
    nest_int limit, edge, weight[4][2];
    nest_int sign, order, square, linear, constant_term, period;
    nest_int order_bits, reciprocal; /* of the largest exponent; 2^64 / order */
    nest_int stride;                 /* of p in memory, for a split or a join */

    /* From p = resume on, the jumps are added to the address, to a callback's number and to
     * FORM_SPLIT. A permutation adds them once for each index by which it moves p. */
    nest_int resume, end, address_jump, number_jump, split_jump;
};

/* The axes that the caller's code is told of: the problem's 8, and then these. */
enum { NUMBERED_FIELD = 8, NUMBERED_BATCH, NUMBERED_MEMBER, NUMBERED_AXES };

/* An element's index on an axis is its number / weight mod length. */
struct numbering {
    nest_int weight[NUMBERED_AXES], length[NUMBERED_AXES];
    nest_int period[NUMBERED_FIELD]; /* indices past half of this have negative wavenumbers; or 0 */
    nest_int line_axes;    /* if not 0, a bit for the axis that the line is the whole of */
    nest_int first_field;  /* that of the pass, which counts from it */
    nest_int field_stride; /* in the caller's array */
};

/* Where FORM_EDGE can pass the edge: within lines, or only from one line to the next. */
enum { RAGGED_ALONG = 1, RAGGED_ACROSS };

/* ---- The shape: all that decides a kernel's code ----
 *
 * A GPU kernel is built for one shape, and the CPU kernel reads the shape as it runs. A pass has
 * one kind of load, one kind of body and one kind of store. The kinds are macros, so that #if can
 * test them. */

/* The kinds of both loads and stores. */
#define ACCESS_PLAIN 0
#define ACCESS_FORWARD_CALLBACK 1
#define ACCESS_BACKWARD_CALLBACK 2

/* OP_SPLIT and OP_JOIN load mode edge - p along with mode p. A GPU finds that partner either in the
 * same line, or in the line at the opposite end of the section. It then takes tiles from both ends
 * in turn, so that the partner is still in the cache. */
#define LOAD_PARTNERS_IN_LINE 3
#define LOAD_PARTNERS_OPPOSITE 4

/* The store packs for an all-to-all: each element goes to one of several `struct target`s. */
#define STORE_SCATTER_EVENLY 5
#define STORE_SCATTER_UNEVENLY 6

#define IS_CALLBACK(kind) ((kind) == ACCESS_FORWARD_CALLBACK || (kind) == ACCESS_BACKWARD_CALLBACK)
#define IS_SCATTER(kind) ((kind) >= STORE_SCATTER_EVENLY)

/* The load or the store of a pass. */
struct side {
    nest_int kind;
    nest_int format; /* an enum format */
    nest_int ops;    /* a set of enum op */
    nest_int along;  /* 1 if neighbours in memory are on one line, and 0 if on adjacent lines */
};

#define BODY_COPY 0      /* no transform: a copy or a transpose */
#define BODY_FFT 1       /* an FFT of each line */
#define BODY_POINTWISE 2 /* an FFT of each field, the operator's function, and the FFTs back */
#define BODY_SQUARES 3   /* a transpose of squares in place */

/* Only the GPU kernel has the following. */
#define BODY_PLANE 4     /* a 2D FFT of one digit from each of two axes */
#define BODY_PACKED 5    /* a 2D or 3D FFT of a small array that is contiguous in memory */
#define BODY_FILTER 6    /* an FFT, a multiplication by a table, and the FFT back */
#define BODY_BLUESTEIN 7 /* an FFT of prime length, by Bluestein's method on chip */
#define BODY_TYPE_IV 8   /* a DCT-IV or DST-IV of 2 `length` reals, as one FFT of `length` */

/* Two lines as the real and the imaginary part of one. Either their inputs are real, or only the
 * real parts of their results are kept. */
#define BODY_TWO_REAL_INPUTS 9
#define BODY_TWO_REAL_RESULTS 10
#define IS_TWO_FOR_ONE(kind) ((kind) >= BODY_TWO_REAL_INPUTS)

struct body {
    nest_int kind;
    union {
        struct {
            nest_int inputs, outputs; /* fields; the two components of one may count separately */
            nest_int there_ops, back_ops; /* that come before the function, and after it */
            nest_int half_length;         /* 1 if an element is two neighbouring reals there */
            nest_int reductions;          /* the sums and maxima that the function reports */
        } pointwise;

        /* BODY_PLANE and BODY_PACKED. All axes but the first have `minor` elements together. Only
         * BODY_PACKED has a `row`, which is the length of its last axis. */
        struct {
            nest_int minor, row;
        } axes;

        nest_int points; /* BODY_BLUESTEIN: of a line, before it is padded to `length` */
    } of;
};

/* Two passes can share a launch, as a `struct pairing`. The cache should then not keep what the
 * leader loads, nor what the follower stores. */
enum { ROLE_ALONE, ROLE_LEADER, ROLE_FOLLOWER };

/* On a GPU, the B butterflies of a stage are dealt out to the work-items of a line as 0, 1, 2 and
 * so on, in as many rounds as that takes. The last stage can have another order. */
#define ORDER_PLAIN 0

/* Whoever takes j also takes B - j, and so holds element length - t beside each element t. A split
 * then needs no local memory. Butterflies 0 and B/2 are their own mirror images, and go
 * together. Each work-item must have the same, even number of butterflies. */
#define ORDER_MIRRORED 1

/* 0, B - 1, 1, B - 2 and so on. A cosine transform stores elements t and length - 1 - t side by
 * side, so neighbouring work-items then store whole runs. */
#define ORDER_INTERLEAVED 2

struct shape {
    struct side load;
    struct body body;
    struct side store;
    nest_int role;

    nest_int adjacent; /* 1 if the two real lines of a two-for-one FFT are neighbours in memory */
    nest_int twiddled;
    nest_int arithmetic;     /* 0 if elements are only moved, so that every bit survives */
    nest_int scale_exponent; /* 0, or a power of two that is split off a scale beyond a float's */

    nest_int loops;
    nest_int ragged;    /* 0, RAGGED_ALONG or RAGGED_ACROSS */
    nest_int sectioned; /* 1 if tiles start afresh with each `section` of lines */
    nest_int wide;      /* 1 if indices need 64 bits */

    /* A tile is `width` lines of `length` elements, of each field. So many `items` share a line. */
    nest_int length, width, items;
    nest_int pitch, gap; /* in local memory, lines are `pitch` apart, and skip a cell every `gap` */
    nest_int words;      /* 1, 2 or 4: a value passes through its cell in so many, one at a time */
    nest_int registers; /* if not 0, the most for a work-item, so that enough groups are resident */
    nest_int prefetch;  /* if not 0, a work-group prefetches the tile so many after its own */

    /* Of the stages on chip, and 0 after the last. A copy has stages of radix 1. */
    nest_int radix0, radix1, radix2, radix3, radix4, radix5;
    nest_int order; /* of the butterflies in the last stage */
};

/* X(name, value) for each number in the shape `s`. The numbers of other kinds of body are 0. */
#define OF_BODY(first, last, member) \
    (s->body.kind >= (first) && s->body.kind <= (last) ? s->body.of.member : 0)
#define OF_POINTWISE(member) OF_BODY(BODY_POINTWISE, BODY_POINTWISE, pointwise.member)
/* clang-format off */
#define SHAPE_FIELDS(X)                                                                           \
    X(load, s->load.kind) X(load_format, s->load.format) X(load_ops, s->load.ops)                 \
    X(load_along, s->load.along) X(store, s->store.kind) X(store_format, s->store.format)         \
    X(store_ops, s->store.ops) X(store_along, s->store.along) X(body, s->body.kind)               \
    X(order, s->order) X(adjacent, s->adjacent)                                                   \
    X(inputs, OF_POINTWISE(inputs)) X(outputs, OF_POINTWISE(outputs))                             \
    X(there_ops, OF_POINTWISE(there_ops)) X(back_ops, OF_POINTWISE(back_ops))                     \
    X(half_length, OF_POINTWISE(half_length)) X(reductions, OF_POINTWISE(reductions))             \
    X(minor, OF_BODY(BODY_PLANE, BODY_PACKED, axes.minor))                                        \
    X(row, OF_BODY(BODY_PACKED, BODY_PACKED, axes.row))                                           \
    X(points, OF_BODY(BODY_BLUESTEIN, BODY_BLUESTEIN, points))                                    \
    X(role, s->role) X(twiddled, s->twiddled) X(arithmetic, s->arithmetic)                        \
    X(scale_exponent, s->scale_exponent) X(loops, s->loops) X(ragged, s->ragged)                  \
    X(sectioned, s->sectioned) X(wide, s->wide) X(length, s->length) X(width, s->width)           \
    X(items, s->items) X(pitch, s->pitch) X(gap, s->gap) X(words, s->words)                       \
    X(registers, s->registers) X(prefetch, s->prefetch)                                           \
    X(radix0, s->radix0) X(radix1, s->radix1) X(radix2, s->radix2) X(radix3, s->radix3)           \
    X(radix4, s->radix4) X(radix5, s->radix5)
/* clang-format on */

/* Each has the name shape_NAME: a function of the shape, but in a GPU kernel a build constant. */
#define SHAPE_READER(name, value)                          \
    static inline __attribute__((always_inline, unused))   \
    nest_int shape_##name(SHAPE_QUALIFIER struct shape *s) \
    {                                                      \
        return (value);                                    \
    }
#if !defined __OPENCL_VERSION__ && !defined __CUDACC_RTC__
#define SHAPE_QUALIFIER const
SHAPE_FIELDS(SHAPE_READER)
#endif

#define SHAPE_RADICES(field)                                                                     \
    {                                                                                            \
        field(radix0), field(radix1), field(radix2), field(radix3), field(radix4), field(radix5) \
    }

/* For a pass that transposes squares in place. Its nest runs over their first rows. */
struct squares {
    nest_int side;
    nest_int row[FORM_COUNT]; /* what the next row adds to each form */
};

struct nest {
    nest_int lines; /* the product of the counts; a pointwise pass's last loops count its fields
                       instead */
    nest_int first[MAX_LOOPS], count[MAX_LOOPS]; /* of each loop, fastest first */
    nest_int origin[FORM_COUNT];                 /* of each form */

    /* Ranks and slices differ in the above, the head. The rest may be built into a kernel. */
    struct shape shape;
    struct form form[FORM_COUNT];
    nest_int section;       /* in lines */
    nest_int edge;          /* elements with FORM_EDGE at or past this do not exist */
    nest_int minor_stride;  /* in memory; the forms' `line` is for the first axis of a plane */
    nest_int twiddle_order; /* the twiddle is exp(-2 pi i row column / twiddle_order) */
    nest_int twiddle_bits;  /* of the largest exponent */

    /* For a two-for-one FFT: the transform at t is symmetry_sign times the conjugate of that at -t
     * - symmetry_shift. For BODY_TYPE_IV, the sign is 1 for cosines and -1 for sines. */
    nest_int symmetry_sign, symmetry_shift;

    struct op_data load_op, store_op;
    struct numbering load_numbering, store_numbering;

    /* A scatter divides FORM_SPLIT by `divisor`. The quotient picks the target and the remainder
     * is the place within it, or the other way round if `cyclic`. One with STORE_SCATTER_UNEVENLY
     * looks among its `targets` instead, for a FORM_SPLIT below `divisor`. */
    nest_int divisor, cyclic, targets;

    struct squares squares;
};

#define NEST_HEAD_WORDS (1 + 2 * MAX_LOOPS + FORM_COUNT)

/* What of a pass, beside its shape, is built into its kernel: the nest but for its head; the counts
 * too; the signs, and whether there is a scale. */
#define FIXED_FORMS 1
#define FIXED_COUNTS 2
#define FIXED_SIGNS 4

/* Two passes in one launch. Each takes the same blocks of the array in the same order, and the
 * second follows the first so closely that it finds them in the cache. */
struct pairing {
    nest_int blocks, tiles[2]; /* of each pass in a block */
    nest_int lead;             /* tiles by which the first is ahead; at least those of a block */

    /* Between the passes, so many blocks lie in a ring. With 0, they lie where the second stores.
     */
    nest_int slots, slot_bytes;

    nest_int items, cells; /* of a work-group, and of its local memory */
};

/* What the pointwise pass of an operator needs beside its nest. These ops go by FORM_LOAD_POSITION.
 */
struct pointwise_ops {
    struct op_data there_op, back_op;
    struct numbering numbering; /* of FORM_POINT */
};

/* Where a launch's arrays start in their buffers, in bytes. */
struct offsets {
    nest_int in, in_imag, out, out_imag, ring, peer[MAX_DIRECT];
};

/* One destination of a scatter. It takes the part of FORM_STORE. */
struct target {
    nest_int slot;   /* 0 is the send buffer, and 1 to MAX_DIRECT are the direct peers' buffers */
    nest_int stride; /* for the place within the target */
    nest_int jump;   /* in place of address_jump */
    nest_int origin;
    nest_int start, end; /* of its FORM_SPLIT */
    struct form address;
};

/* In a table of targets, each ends with the last loop that its nest has. */
#define TARGET_WORDS(loops) (sizeof(struct target) / sizeof(nest_int) - MAX_LOOPS + (loops))

#endif
