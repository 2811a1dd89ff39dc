/* Calls the caller's functions. Build constants:
 *   WEFFT_FORWARD_LOAD, WEFFT_FORWARD_STORE, WEFFT_BACKWARD_LOAD, WEFFT_BACKWARD_STORE
 *       their names, for those that there are
 *   WEFFT_REAL_INPUT, WEFFT_REAL_OUTPUT    1 if that side is real
 * and for the pointwise pass of an operator:
 *   WEFFT_INPUTS, WEFFT_OUTPUTS            its fields
 *   WEFFT_REAL_POINTWISE                   1 if they are real
 *   WEFFT_FUNCTION                         the name; a plan that is only timed has none */
#define WEFFT_LOAD_0(function) function(wefft_at)
#define WEFFT_LOAD_1(function) WEFFT_COMPLEX(function(wefft_at), 0)
#define WEFFT_STORE_0(function) function(wefft_at, wefft_z)
#define WEFFT_STORE_1(function) function(wefft_at, wefft_z.x)
#define WEFFT_JOIN(verb, is_real, function) WEFFT_##verb##_##is_real(function)
#define WEFFT_CALL(verb, is_real, function) WEFFT_JOIN(verb, is_real, function)

static inline __attribute__((always_inline)) wefft_complex
wefft_call_load(bool wefft_forward, const wefft_access *wefft_at)
{
#ifdef WEFFT_FORWARD_LOAD
    if (wefft_forward) return WEFFT_CALL(LOAD, WEFFT_REAL_INPUT, WEFFT_FORWARD_LOAD);
#endif
#ifdef WEFFT_BACKWARD_LOAD
    if (!wefft_forward) return WEFFT_CALL(LOAD, WEFFT_REAL_OUTPUT, WEFFT_BACKWARD_LOAD);
#endif
    return WEFFT_COMPLEX(0, 0);
}

static inline __attribute__((always_inline)) void
wefft_call_store(bool wefft_forward, const wefft_access *wefft_at, wefft_complex wefft_z)
{
#ifdef WEFFT_FORWARD_STORE
    if (wefft_forward) WEFFT_CALL(STORE, WEFFT_REAL_OUTPUT, WEFFT_FORWARD_STORE);
#endif
#ifdef WEFFT_BACKWARD_STORE
    if (!wefft_forward) WEFFT_CALL(STORE, WEFFT_REAL_INPUT, WEFFT_BACKWARD_STORE);
#endif
}

#ifdef WEFFT_REAL_POINTWISE
#if WEFFT_REAL_POINTWISE
typedef wefft_real wefft_field;
#define WEFFT_TO_FIELD(z) (z).x
#define WEFFT_FROM_FIELD(x) WEFFT_COMPLEX(x, 0)
#else
typedef wefft_complex wefft_field;
#define WEFFT_TO_FIELD(z) (z)
#define WEFFT_FROM_FIELD(z) (z)
#endif
#define WEFFT_EACH(count) _Pragma("unroll") for (int wefft_f = 0; wefft_f < (count); wefft_f++)
#define WEFFT_READ_TABLE(number, type, components) \
    type wefft_entries##number[components];        \
    WEFFT_EACH(components)                         \
    wefft_entries##number[wefft_f] =               \
        wefft_given->wefft_table##number[wefft_at->offset + wefft_f * wefft_given->wefft_stride];
#define WEFFT_TABLE_ARGUMENT(number, type, components) , wefft_entries##number

#ifdef WEFFT_FUNCTION
/* Only a call can check the function's type: drivers differ in the address space that they give a
 * parameter such as `out[3]`. Returning its result refuses a function that has one. */
#ifndef __CUDACC_RTC__
#pragma clang diagnostic error "-Wincompatible-pointer-types"
#pragma clang diagnostic ignored "-Wincompatible-pointer-types-discards-qualifiers"
#pragma clang diagnostic error "-Wreturn-type"
#endif
static inline __attribute__((always_inline)) void
wefft_call_checked(const wefft_access *wefft_at, const wefft_tables *wefft_given,
                   const wefft_field wefft_in[], wefft_field wefft_out[])
{
    WEFFT_TABLES(WEFFT_READ_TABLE)
    return WEFFT_FUNCTION(wefft_at, wefft_in, wefft_out WEFFT_TABLES(WEFFT_TABLE_ARGUMENT));
}
#endif

static inline __attribute__((always_inline)) void
wefft_call_function(const wefft_access *wefft_at, const wefft_tables *wefft_given,
                    const wefft_complex *wefft_from, wefft_complex *wefft_to)
{
    wefft_field wefft_in[WEFFT_INPUTS], wefft_out[WEFFT_OUTPUTS];
    WEFFT_EACH(WEFFT_INPUTS) wefft_in[wefft_f] = WEFFT_TO_FIELD(wefft_from[wefft_f]);
    WEFFT_EACH(WEFFT_OUTPUTS) wefft_out[wefft_f] = WEFFT_TO_FIELD(WEFFT_COMPLEX(0, 0));
#ifdef WEFFT_FUNCTION
    wefft_call_checked(wefft_at, wefft_given, wefft_in, wefft_out);
#else
    WEFFT_EACH(WEFFT_INPUTS + WEFFT_OUTPUTS)
    wefft_out[wefft_f % WEFFT_OUTPUTS] += wefft_in[wefft_f % WEFFT_INPUTS];
#endif
    WEFFT_EACH(WEFFT_OUTPUTS) wefft_to[wefft_f] = WEFFT_FROM_FIELD(wefft_out[wefft_f]);
}
#endif

/* ---- The callbacks' types. This follows the calls, which report a name that is missing. ---- */

#define WEFFT_LOAD_TYPE_0(f) WEFFT_CHECK_TYPE(wefft_complex, f, (const wefft_access *))
#define WEFFT_LOAD_TYPE_1(f) WEFFT_CHECK_TYPE(wefft_real, f, (const wefft_access *))
#define WEFFT_STORE_TYPE_0(f) WEFFT_CHECK_TYPE(void, f, (const wefft_access *, wefft_complex))
#define WEFFT_STORE_TYPE_1(f) WEFFT_CHECK_TYPE(void, f, (const wefft_access *, wefft_real))

#ifdef WEFFT_FORWARD_LOAD
WEFFT_CALL(LOAD_TYPE, WEFFT_REAL_INPUT, WEFFT_FORWARD_LOAD)
#endif
#ifdef WEFFT_BACKWARD_LOAD
WEFFT_CALL(LOAD_TYPE, WEFFT_REAL_OUTPUT, WEFFT_BACKWARD_LOAD)
#endif
#ifdef WEFFT_FORWARD_STORE
WEFFT_CALL(STORE_TYPE, WEFFT_REAL_OUTPUT, WEFFT_FORWARD_STORE)
#endif
#ifdef WEFFT_BACKWARD_STORE
WEFFT_CALL(STORE_TYPE, WEFFT_REAL_INPUT, WEFFT_BACKWARD_STORE)
#endif
