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
    OP_JOIN = 64,     /* the reverse */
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

enum callback { CALLBACK_FORWARD = 1, CALLBACK_BACKWARD };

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

enum { SCATTERED_EVENLY = 1, SCATTERED_UNEVENLY };

/* A GPU can take two lines for one, as its real and its imaginary part, if their inputs are real or
 * if only the real parts of their results are kept. */
enum { TWINS_BY_INPUT = 1, TWINS_BY_RESULT };

/* Where the partners lie that a GPU's split or join loads: in the element's own line, or so far off
 * that tiles are taken from both ends of a section in turn, to find them in the cache. */
#define PARTNERS_IN_LINE 1
#define PARTNERS_OPPOSITE 2

/* The side of a pass whose elements the cache should not keep. */
enum { STREAMS_LOADS = 1, STREAMS_STORES };

/* What shapes the code. A GPU kernel is built for one shape; the CPU kernel reads it as it runs.
 *   length, width   a tile is `width` lines of `length` elements
 *   items           work-items that share a line
 *   pitch, gap      in local memory, lines are `pitch` apart, and skip a cell every `gap` elements
 *   radix0...       of the on-chip stages, 0 after the last; a copy has stages of radix 1
 *   *_along         whether neighbours in memory are neighbours on a line, or on adjacent lines
 *   *_ops         a set of enum op
 *   *_callback      0 for none, or the enum callback of the direction
 *   arithmetic      0 if elements are only moved, so that every bit survives
 *   ragged          0, RAGGED_ALONG or RAGGED_ACROSS
 *   sectioned       whether tiles start afresh with each `section` of lines
 *   minor           if not 0, the line has several axes, and so many elements on all but the first
 *   row             if not 0, those axes are packed in memory, and the last is this long
 *   filtered        transform, multiply by a table, and transform back
 *   convolved       if not 0, the line has only so many elements, and Bluestein's method pads them
 *   twins           0, TWINS_BY_INPUT or TWINS_BY_RESULT; the twins follow the tile's other lines
 *   registers       if not 0, the most for a work-item, so that enough work-groups are resident
 *   partners        0, PARTNERS_IN_LINE or PARTNERS_OPPOSITE
 *   streams         0, STREAMS_LOADS or STREAMS_STORES
 *   wide            whether indices need 64 bits
 *   scale_exponent  0, or a power of two that is split off a scale beyond single precision
 * The rest are 0 but for the pointwise pass of an operator, which transforms, calls a function, and
 * transforms back. Its tile has `width` lines of each field.
 *   inputs, outputs   fields; if a complex field's two parts have lines of their own, they count
 *   there_ops, back_ops   that come before the function, and after it
 *   pairs           whether an element is two neighbouring reals there
 *   reductions      the sums and maxima that the function reports */
/* clang-format off */
#define SHAPE_FIELDS(X)                                                                        \
    X(length) X(width) X(items) X(pitch) X(gap) X(loops)                                        \
    X(radix0) X(radix1) X(radix2) X(radix3) X(radix4) X(radix5)                                \
    X(load_along) X(load_format) X(load_ops) X(load_callback)                                \
    X(store_along) X(store_format) X(store_ops) X(store_callback)                            \
    X(arithmetic) X(twiddled) X(ragged) X(scattered) X(wide) X(minor) X(filtered)              \
    X(sectioned) X(row) X(convolved) X(twins) X(streams) X(partners) X(registers)                           \
    X(scale_exponent) X(inputs) X(outputs) X(there_ops) X(back_ops) X(half_length) X(reductions)
/* clang-format on */

#define SHAPE_MEMBER(name) nest_int name;
struct shape {
    SHAPE_FIELDS(SHAPE_MEMBER)
};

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

    /* The transform of a twin at t is symmetry_sign times the conjugate of that at -t -
     * symmetry_shift. */
    nest_int symmetry_sign, symmetry_shift;

    struct op_data load_op, store_op;
    struct numbering load_numbering, store_numbering;

    /* A scatter divides FORM_SPLIT by `divisor`. The quotient picks the target and the remainder
     * is the place within it, or the other way round if `cyclic`. One with SCATTERED_UNEVENLY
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
