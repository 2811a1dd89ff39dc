/* Elements in memory, in each format. `imag` is the second plane of FORMAT_PLANAR. Build constant:
 *   UNALIGNED   1 if complex elements may be aligned only as their parts are */
#if UNALIGNED
#define READ_COMPLEX(buffer, address) vload2(address, (__global const real *)(buffer))
#define WRITE_COMPLEX(buffer, address, z) vstore2(z, address, (__global real *)(buffer))
#else
#define READ_COMPLEX(buffer, address) ((__global const cplx *)(buffer))[address]
#define WRITE_COMPLEX(buffer, address, z) ((__global cplx *)(buffer))[address] = (z)
#endif

INLINE cplx read_element(__global const char *buffer, __global const char *imag, long address,
                         long format)
{
    switch (format) {
    case FORMAT_COMPLEX: return READ_COMPLEX(buffer, address);
    case FORMAT_NARROW: {
        const float2 narrow = ((__global const float2 *)buffer)[address];
        return CPLX(narrow.x, narrow.y);
    }
    case FORMAT_PLANAR:
        return CPLX(((__global const real *)buffer)[address],
                    ((__global const real *)imag)[address]);
    case FORMAT_REAL: return CPLX(((__global const real *)buffer)[address], 0);
    case FORMAT_NARROW_REAL: return CPLX(((__global const float *)buffer)[address], 0);
    case FORMAT_BYTE: return CPLX(buffer[address], 0);
    default: return CPLX(1, 0);
    }
}

INLINE void write_element(__global char *buffer, __global char *imag, long address, long format,
                          cplx z)
{
    switch (format) {
    case FORMAT_COMPLEX: WRITE_COMPLEX(buffer, address, z); break;
    case FORMAT_NARROW:
        ((__global float2 *)buffer)[address] = PAIR(float2, (float)z.x, (float)z.y);
        break;
    case FORMAT_PLANAR: ((__global real *)imag)[address] = z.y; /* fall through */
    case FORMAT_REAL: ((__global real *)buffer)[address] = z.x; break;
    case FORMAT_NARROW_REAL: ((__global float *)buffer)[address] = (float)z.x; break;
    case FORMAT_BYTE: buffer[address] = (char)z.x; break;
    }
}

/* The same for an element that will not be needed again, so that the cache may drop it first. */
#if DOUBLE
#define PTX_REAL ".f64 "
#define IN_REGISTER "d"
#else
#define PTX_REAL ".f32 "
#define IN_REGISTER "f"
#endif

INLINE cplx read_once(__global const char *buffer, __global const char *imag, long address,
                      long format)
{
#if HAS_PTX && !UNALIGNED
    real re, im = 0;
    if (format == FORMAT_COMPLEX)
        asm volatile("ld.global.cs.v2" PTX_REAL "{%0, %1}, [%2];"
                     : "=" IN_REGISTER(re), "=" IN_REGISTER(im)
                     : "l"((__global const cplx *)buffer + address));
    if (format == FORMAT_REAL)
        asm volatile("ld.global.cs" PTX_REAL "%0, [%1];"
                     : "=" IN_REGISTER(re)
                     : "l"((__global const real *)buffer + address));
    if (format == FORMAT_COMPLEX || format == FORMAT_REAL) return CPLX(re, im);
#endif
    return read_element(buffer, imag, address, format);
}

INLINE void write_once(__global char *buffer, __global char *imag, long address, long format,
                       cplx z)
{
#if HAS_PTX && !UNALIGNED
    const real re = z.x, im = z.y;
    if (format == FORMAT_COMPLEX)
        asm volatile("st.global.cs.v2" PTX_REAL "[%0], {%1, %2};"
                     :
                     : "l"((__global cplx *)buffer + address), IN_REGISTER(re), IN_REGISTER(im));
    if (format == FORMAT_REAL)
        asm volatile("st.global.cs" PTX_REAL "[%0], %1;"
                     :
                     : "l"((__global real *)buffer + address), IN_REGISTER(re));
    if (format == FORMAT_COMPLEX || format == FORMAT_REAL) return;
#endif
    write_element(buffer, imag, address, format, z);
}

/* Brings a complex element into the L2 cache, without waiting for it. */
INLINE void read_ahead(__global const char *buffer, long address)
{
#if HAS_PTX
    asm volatile("prefetch.global.L2 [%0];" : : "l"((__global const cplx *)buffer + address));
#endif
}

/* ---- What callbacks see ---- */

typedef real wefft_real;
typedef cplx wefft_complex;

typedef struct {
    long index[8];              /* global, on each axis of the problem */
    long wavenumber[8];         /* signed, with the Nyquist mode positive */
    long batch, member;         /* the batch counts through all batch axes, the first fastest */
    __global void *data, *imag; /* the buffer, from its offset on, and its second plane */
    long offset;                /* of the value in them, in values */
    __global void *user;        /* wefft_execution.callback_data */
    __local void *scratch;      /* callback_local_bytes, for this work-item alone */
    const wefft_real *values;   /* these two are those of the wefft_execution */
    __global void *const *buffers;
    long field, field_stride; /* at the ends of an operator */

    int format;
    wefft_real *totals; /* this work-item's sums, and then its maxima */
    int sums, maxima;
} wefft_access;

/* The load and the store that wefft would have made. A real is the real part. */
INLINE wefft_complex wefft_load(const wefft_access *at)
{
    return read_element((__global char *)at->data, (__global char *)at->imag, at->offset,
                        at->format);
}

INLINE wefft_real wefft_load_real(const wefft_access *at)
{
    return wefft_load(at).x;
}

INLINE void wefft_store(const wefft_access *at, wefft_complex z)
{
    write_element((__global char *)at->data, (__global char *)at->imag, at->offset, at->format, z);
}

INLINE void wefft_store_real(const wefft_access *at, wefft_real x)
{
    wefft_store(at, CPLX(x, 0));
}

/* The same element of another field. */
INLINE wefft_complex wefft_load_field(const wefft_access *at, long field)
{
    return read_element((__global char *)at->data, (__global char *)at->imag,
                        at->offset + (field - at->field) * at->field_stride, at->format);
}

INLINE void wefft_store_field(const wefft_access *at, long field, wefft_complex z)
{
    write_element((__global char *)at->data, (__global char *)at->imag,
                  at->offset + (field - at->field) * at->field_stride, at->format, z);
}

/* For an operator's function. */
INLINE void wefft_report_sum(const wefft_access *at, int which, wefft_real x)
{
    if (which >= 0 && which < at->sums) at->totals[which] += x;
}

INLINE void wefft_report_max(const wefft_access *at, int which, wefft_real x)
{
    if (which >= 0 && which < at->maxima)
        at->totals[at->sums + which] = larger_or_nan(at->totals[at->sums + which], x);
}

/* In callbacks.cl, which follows the caller's source. */
INLINE cplx wefft_call_load(bool forward, const wefft_access *at);
INLINE void wefft_call_store(bool forward, const wefft_access *at, cplx z);
