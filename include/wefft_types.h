/* The plain types of wefft. This header needs neither MPI nor OpenCL; programs include <wefft.h>.
 *
 * A zero field means the default, so start every struct from `= {0}` (in C++, `= {}`) or a
 * designated initialiser. Structs grow at their end only, and never embed one another. */
#ifndef WEFFT_TYPES_H
#define WEFFT_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEFFT_MAX_DIMS 8
#define WEFFT_MAX_OUTER 3   /* batch axes beyond the first */
#define WEFFT_MAX_FIELDS 32 /* on each side of an operator */
#define WEFFT_MAX_REPORTS 8 /* sums, and as many maxima, that its function can report */
#define WEFFT_MAX_TABLES 8  /* that its function can read */
#define WEFFT_MAX_VALUES 16 /* that an execution can bring for callbacks and functions, */
#define WEFFT_MAX_BUFFERS 8 /* and so many buffers */

typedef struct wefft_context wefft_context;
typedef struct wefft_plan wefft_plan;

typedef enum {
    WEFFT_OK = 0,
    WEFFT_INVALID,      /* an argument or a WEFFT_* variable is wrong */
    WEFFT_UNSUPPORTED,  /* the request makes sense, but wefft or the device cannot do it */
    WEFFT_NO_MEMORY,    /* on the host or on the device */
    WEFFT_NO_DEVICE,    /* no device matches the request, or its driver or compiler is missing */
    WEFFT_DEVICE_ERROR, /* a driver call or a kernel build failed */
    WEFFT_MPI_ERROR     /* an MPI call failed; other ranks may not have heard of it */
} wefft_status;

typedef enum { WEFFT_OPENCL, WEFFT_CUDA } wefft_runtime;
typedef enum { WEFFT_C2C, WEFFT_R2C, WEFFT_R2R, WEFFT_TRANSPOSE } wefft_kind;
typedef enum { WEFFT_F64, WEFFT_F32 } wefft_precision;
typedef enum { WEFFT_NATURAL, WEFFT_TRANSPOSED, WEFFT_CYCLIC } wefft_order;
typedef enum { WEFFT_FORWARD = -1, WEFFT_BACKWARD = 1 } wefft_direction;
typedef enum { WEFFT_INPUT, WEFFT_OUTPUT } wefft_side;

/* The real-to-real transform of one axis. Definitions and values are those of FFTW's kinds. */
typedef enum {
    WEFFT_R2HC,
    WEFFT_HC2R,
    WEFFT_DHT,
    WEFFT_DCT1, /* REDFT00 */
    WEFFT_DCT3, /* REDFT01 */
    WEFFT_DCT2, /* REDFT10 */
    WEFFT_DCT4, /* REDFT11 */
    WEFFT_DST1, /* RODFT00 */
    WEFFT_DST3, /* RODFT01 */
    WEFFT_DST2, /* RODFT10 */
    WEFFT_DST4  /* RODFT11 */
} wefft_r2r_kind;

/* What happens along one axis. The default is what the kind says. */
typedef enum { WEFFT_AXIS_DEFAULT, WEFFT_AXIS_FOURIER, WEFFT_AXIS_R2R, WEFFT_AXIS_SKIP } wefft_axis;

/* How the values of one side lie in memory. The real sides of WEFFT_R2C and WEFFT_R2R need no
 * choice. Otherwise only a transpose takes WEFFT_REALS, and a transpose or a reshape WEFFT_BYTES,
 * and then on both sides. */
typedef enum {
    WEFFT_INTERLEAVED, /* each real part is followed by its imaginary part */
    WEFFT_PLANAR,      /* all real parts, and all imaginary parts from wefft_box.bytes / 2 on */
    WEFFT_REALS,
    WEFFT_BYTES /* opaque; `tuple` is the size of an element */
} wefft_format;

/* How data travels between two ranks, fastest first. */
typedef enum { WEFFT_ROUTE_DIRECT, WEFFT_ROUTE_SHARED, WEFFT_ROUTE_MPI } wefft_route;

/* Local element (i0, i1, ...) has global index start[k] + ik * step[k] on axis k, and lies
 * offset + sum(ik * stride[k]) elements into the buffer. Elements are reals on a real side. */
typedef struct {
    int ndim;
    int64_t start[WEFFT_MAX_DIMS], count[WEFFT_MAX_DIMS], step[WEFFT_MAX_DIMS];
    int64_t stride[WEFFT_MAX_DIMS];
    int64_t batch_stride;
    size_t bytes; /* to allocate; never 0, and the same on both sides in place */
    int64_t outer_stride[WEFFT_MAX_OUTER];
    int64_t offset; /* 0 unless ghost cells come before the first element */
} wefft_box;

/* What to compute. Every rank passes the same problem. */
typedef struct {
    wefft_kind kind;
    wefft_precision precision;
    int ndim;
    int64_t n[WEFFT_MAX_DIMS]; /* global lengths, slowest axis first */
    int64_t batch;             /* arrays transformed at once; default 1 */
    wefft_order order;
    bool in_place;
    bool low_memory; /* in place, with next to no workspace */
    bool twiddle;    /* WEFFT_TRANSPOSE: multiply (j, k) by exp(direction 2 pi i jk / (n0 n1)) */
    int grid[2];     /* ranks along the first two axes; default: slabs, unless many would idle */

    bool flip_sign;     /* forward takes exp(+...) and backward exp(-...); the boxes stay */
    bool destroy_input; /* out of place, `src` may serve as scratch */
    bool single_wire;   /* WEFFT_F64: round to single precision for each exchange */
    double forward_scale, backward_scale; /* multiply the result; default 1 */

    wefft_r2r_kind r2r[WEFFT_MAX_DIMS]; /* of r2r axes, forward; backward takes the inverse kinds */
    wefft_format input_format, output_format;
    int64_t tuple; /* values side by side in an element, each transformed alike; default 1 */
    int64_t outer_batch[WEFFT_MAX_OUTER]; /* further batch axes, ever slower; default 1 each */

    /* This rank's own share and strides, on all ranks or on none. Together the boxes must tile the
     * array. A step of 0 means 1, strides that are all 0 mean C order, and `bytes` and `offset` are
     * ignored. */
    const wefft_box *input_box, *output_box;

    /* OpenCL C or CUDA C++, and the names of its functions that stand in for loads and stores. */
    const char *callback_source;
    const char *forward_load, *forward_store, *backward_load, *backward_store;
    size_t callback_local_bytes;                  /* of local memory for each work-item */
    size_t input_value_bytes, output_value_bytes; /* if callbacks keep a side in a type of theirs */

    bool caller_workspace; /* each execution brings the workspace */
    bool measure;          /* time several tunings, keep the fastest, and add it to the wisdom */
    char unused[6];        /* must be zero; keeps later fields out of padding */

    /* WEFFT_R2C halves the last Fourier axis. On complex values, an r2r axis acts on both parts. */
    wefft_axis axis[WEFFT_MAX_DIMS];

    /* Kept in the output; default n. With fewer, a Fourier axis looks like that of a transform of
     * so many points, with 0 for its Nyquist mode. An r2r axis keeps its first. */
    int64_t modes[WEFFT_MAX_DIMS];
    int64_t points[WEFFT_MAX_DIMS]; /* held by the input, the rest being zeros; default n */

    /* The most bytes of workspace for any rank, at some cost in speed. The default is three times
     * the largest box, and 32 MiB. */
    int64_t workspace_limit;

    int64_t halo[WEFFT_MAX_DIMS]; /* ghost cells at both ends of each axis of the input box */
    bool wall[WEFFT_MAX_DIMS]; /* the axis is not periodic: those beyond its ends are left alone */

    bool adjoint;  /* each direction is the adjoint of the other direction of the plain plan */
    char spare[7]; /* must be zero, like `unused` */
} wefft_problem;

/* The type of the entries of an operator's table. They have the plan's precision. */
typedef enum { WEFFT_TABLE_NONE, WEFFT_TABLE_REAL, WEFFT_TABLE_COMPLEX } wefft_table;

/* The caller's function between the transforms of an operator. In `source`, which is OpenCL C or
 * CUDA C++: void function(const wefft_access *at, const wefft_complex *in, wefft_complex *out) with
 * wefft_real on a real side. Each table adds a parameter at the end, `const wefft_real *` or `const
 * wefft_complex *`, which points to the table's components at the function's point. */
typedef struct {
    wefft_side side;     /* WEFFT_INPUT: it runs on the grid. WEFFT_OUTPUT: in the spectrum. */
    int inputs, outputs; /* fields; default 1 */
    const char *source, *function;

    int sums, maxima; /* that it reports, for wefft_operator_results */

    /* Held by `src` and `dst`; default `inputs` and `outputs`. With a callback, any number. */
    int src_fields, dst_fields;

    /* The tables that each execution must bring; see wefft_operator_box for their layout. */
    wefft_table tables[WEFFT_MAX_TABLES];
    int components[WEFFT_MAX_TABLES]; /* entries of each table for one point; default 1 */
} wefft_pointwise;

/* Device memory that a problem needs on one rank, in bytes. */
typedef struct {
    size_t input_bytes, output_bytes; /* wefft_box.bytes of each side */
    size_t workspace_bytes;
    size_t table_bytes; /* all else that the plan keeps on the device */
} wefft_memory;

/* Totals over all executions of a plan so far. */
typedef struct {
    int64_t executions;
    double seconds;          /* until the device had finished; the sum of passes and waiting */
    double pass_seconds;     /* in which the device had work */
    double transfer_seconds; /* in which packed data was on its way; may overlap the passes */
    double wait_seconds;     /* in which the device had no work */
    int64_t bytes_sent;      /* to other ranks */
} wefft_profile;

/* A machine to plan for without running on it. Rates are in bytes per second. */
typedef struct {
    int ranks;           /* default 1 */
    int rank;            /* whose schedule to show */
    int ranks_per_node;  /* default 1 */
    wefft_route route;   /* between the ranks of one node */
    bool cpu;            /* plan for CPU devices instead of GPUs */
    double device_rate;  /* of a device copy, read plus written; default 3e12, or 1.6e10 on a CPU */
    double node_rate;    /* from one rank to the others of its node; default 3.7e11 on `direct` */
    double network_rate; /* out of one node, shared by its ranks; default 2.5e10 for each of them */
    double latency;      /* seconds that each message costs; default 1e-6 */

    int64_t packet_bytes; /* the largest message between nodes; default: no limit but wefft's own */
    bool gpu_aware;       /* MPI takes a GPU's buffers as they lie; a CPU's it always does */
    bool peer_copies;     /* `direct` takes copy engines, as between GPUs under OpenCL */
    bool one_gpu;         /* the ranks of a node share one GPU */

    /* The device's limits, which decide the steps. The defaults are an H100's, or AVX-512's. */
    bool no_pairs;        /* a GPU cannot run two passes in one launch */
    char unused[4];       /* must be zero */
    int64_t local_bytes;  /* of local memory for a work-group */
    int64_t max_items;    /* in a work-group */
    int64_t wavefront;    /* work-items in lockstep */
    int64_t vector_bytes; /* of a CPU's registers */
} wefft_machine;

#endif
