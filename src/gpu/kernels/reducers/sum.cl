/* A sum in floating point: of the values, or of their magnitudes to the power 1, 1.5, 2, 3 or
 * args.at[0] (OF_MAGNITUDES, OF_THREE_HALVES, OF_SQUARES, OF_CUBES, OF_POWERS). Those get
 * args.at[1] added and a floor of args.at[2]. */

typedef real state;

#define NEUTRAL 0

INLINE state identity(void) {
    return 0;
}

INLINE state lift(value x, long index, scalars args) {
#if defined(OF_MAGNITUDES)
    return real_abs((real)x);
#elif defined(OF_THREE_HALVES)
    return real_abs((real)x) * quick_sqrt(real_abs((real)x));
#elif defined(OF_SQUARES)
    return (real)x * (real)x;
#elif defined(OF_CUBES)
    return (real)x * (real)x * real_abs((real)x);
#elif defined(OF_POWERS)
    return pow(real_abs((real)x), args.at[0]);
#else
    return (real)x;
#endif
}

INLINE state combine(state a, state b, scalars args) {
    return a + b;
}

#ifdef IN_HALF_PAIRS
#define HAS_PAIR
#if !PTX
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
INLINE uint pair(uint a, uint b) {
#if PTX
    uint both;
    __asm__("add.rn.f16x2 %0, %1, %2;" : "=r"(both) : "r"(a), "r"(b));
    return both;
#else
    return as_uint(as_half2(a) + as_half2(b));
#endif
}
#endif

INLINE void finish(state s, long count, scalars args, result *out) {
#if defined(OF_MAGNITUDES) || defined(OF_THREE_HALVES) || defined(OF_SQUARES) ||                   \
    defined(OF_CUBES) || defined(OF_POWERS)
    s = at_least(s + args.at[1], args.at[2]);
#endif
#if defined(AVERAGED)
    s = careful_divide(s, (real)count);
#elif defined(ROOTED) && defined(OF_SQUARES)
    s = real_sqrt(s);
#elif defined(ROOTED) && defined(OF_CUBES)
    s = quick_root(s, 3);
#elif defined(ROOTED)
    s = quick_root(s, REAL(1.5));
#endif
    *out = from_real(s);
}
