/* Calls the caller's functions. Build constants:
 *   WEFFT_FORWARD_LOAD, WEFFT_FORWARD_STORE, WEFFT_BACKWARD_LOAD, WEFFT_BACKWARD_STORE
 *       their names, for those that there are
 *   WEFFT_REAL_INPUT, WEFFT_REAL_OUTPUT    1 if that side is real */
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
