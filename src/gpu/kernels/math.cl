/* Arithmetic for inner loops, where the built-ins cost up to twenty times as much. */

/* The larger number; `b` if `a` is NaN. */
INLINE real quick_max(real a, real b) {
#if ON_CPU
    return GREATER(a, b);
#else
    return fmax(a, b);
#endif
}

/* Good to a few units in the last place, for a divisor of moderate size. */
INLINE real quick_divide(real a, real b) {
#if PTX && !IN_F64
    return native_divide(a, b);
#else
    return a / b;
#endif
}

/* Exact whenever the quotient is representable, which OpenCL's division need not be. */
INLINE real careful_divide(real a, real b) {
    real rough = a / b;
    real refined = rough + real_fma(-rough, b, a) / b;
    return refined == refined ? refined : rough;
}

/* Within 2 units in the last place. That of a subnormal may be 0. */
INLINE real quick_sqrt(real x) {
#if PTX && !IN_F64
    float root;
    __asm__("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
    return root;
#else
    return real_sqrt(x);
#endif
}

/* 2^x within 3e-7, and exactly 1 at 0. Results below 2^-126 may be 0. */
INLINE real quick_exp2(real x) {
#if IN_F64
    return exp2(x);
#elif PTX
    float power;
    __asm__("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
    return power;
#else
    const float to_exponent = 0x1.8p23f + 127; /* leaves round(x) + 127 in the low bits */
    x = GREATER(-127.0f, x);
    x = LESSER(128.0f, x);
    float shifted = x + to_exponent;
    float f = x - (shifted - to_exponent);
    float series = 1.54035304e-4f * f + 1.33335581e-3f;
    series = series * f + 9.61812911e-3f;
    series = series * f + 5.55041087e-2f;
    series = series * f + 2.40226507e-1f;
    series = series * f + 6.93147181e-1f;
    return (series * f + 1.0f) * as_float(as_uint(shifted) << 23);
#endif
}

/* log2(x) within 3e-7, or a unit in its last place. Below 2^-126 it may be as high as -126. */
INLINE real quick_log2(real x) {
#if IN_F64
    return log2(x);
#elif PTX
    float logarithm;
    __asm__("lg2.approx.ftz.f32 %0, %1;" : "=f"(logarithm) : "f"(x));
    return logarithm;
#else
    int exponent = (as_int(x) - as_int(M_SQRT1_2_F)) >> 23;
    float mantissa = as_float(as_int(x) - exponent * (1 << 23));
    float s = (mantissa - 1.0f) / (mantissa + 1.0f);
    float square = s * s;
    float series = 0.412198583f * square + 0.577078016f;
    series = series * square + 0.961796694f;
    float logarithm = (series * square + 2.88539008f) * s + (float)exponent;
    return x < INFINITY ? logarithm : x;
#endif
}

/* |x|^p. `halves` is 2 p if that is known to be 2, 3, 4 or 6, and else 0. */
INLINE real quick_power(real x, int halves, real p) {
    const real size = real_abs(x);
    return halves == 2   ? size
           : halves == 3 ? size * quick_sqrt(size)
           : halves == 4 ? x * x
           : halves == 6 ? x * x * size
                         : quick_exp2(p * quick_log2(size));
}

/* The p-th root within 3e-6, for p of at least 1. The exponent is divided apart from the mantissa,
 * so that its size costs no accuracy. */
INLINE real quick_root(real x, real p) {
#if IN_F64
    return pow(x, 1 / p);
#else
    float exponent = (float)((as_int(x) >> 23) - 127);
    float mantissa = as_float((as_uint(x) & 0x7fffff) | 0x3f800000);
    float whole = real_rint(quick_divide(exponent, p));
    float rest = quick_divide(real_fma(-whole, p, exponent) + quick_log2(mantissa), p);
    return x >= FLT_MIN && x < INFINITY ? quick_exp2(rest) * quick_exp2(whole) : x;
#endif
}

/* The larger of a result and a floor; NaN stays NaN. */
INLINE real at_least(real x, real lowest) {
    return x < lowest ? lowest : x;
}
