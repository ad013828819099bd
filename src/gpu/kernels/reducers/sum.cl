/* A sum in floating point: of the values or, with OF_POWERS, of their magnitudes to the power
 * args.at[0]. Those get args.at[1] added and a floor of args.at[2]. */

typedef real state;

#define NEUTRAL 0

INLINE state identity(void) {
    return 0;
}

INLINE state lift(value x, long index, scalars args) {
#if !OF_POWERS || defined(SRC_IS_boolean)
    return (real)x;
#elif HIGH_POWER
    return pow(real_abs((real)x), args.at[0]);
#else
    return quick_power((real)x, POWER_HALVES, args.at[0]);
#endif
}

INLINE state combine(state a, state b, scalars args) {
    return a + b;
}

#if IN_HALF_PAIRS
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
#if OF_POWERS
    s = at_least(s + args.at[1], args.at[2]);
#endif
#if AVERAGED
    s = careful_divide(s, (real)count);
#elif ROOTED && POWER_HALVES == 4
    s = real_sqrt(s);
#elif ROOTED
    s = quick_root(s, POWER_HALVES ? POWER_HALVES / (real)2 : args.at[0]);
#endif
    *out = from_real(s);
}
