/* The arithmetic of post-ops. An eltwise takes its parameters as a and b; a binary takes its
 * operand as a. Each is written so that it overflows only where its value does. */

/* An eltwise works on a CPU's lanes at once, since a library function called for each would not be
 * vectorised. */
#if ON_CPU && IN_F64
typedef double16 reals;
#elif ON_CPU
typedef float16 reals;
#else
typedef real reals;
#endif

#define POST_OP(type, function, formula)                                                           \
    INLINE type function(type x, type a, type b) {                                                 \
        return formula;                                                                            \
    }
#define ELTWISE_OP(name, formula) POST_OP(reals, post_##name, formula)
#define BINARY_OP(name, formula) POST_OP(real, post_##name, formula)

INLINE reals between(reals x, reals lowest, reals highest) {
    return x < lowest ? lowest : x > highest ? highest : x;
}

#if ON_POCL && !IN_F64
/* PoCL's own versions of these three take several times as long as its exp. */

/* Within 1e-6 for x up to 3; beyond that, the rounding of its square counts too. The series is a
 * minimax fit. */
INLINE reals reals_erfc(reals x) {
    reals t = 1 / (1 + 0.4375f * fabs(x));
    reals series = 0.071972847f * t - 0.286355913f;
    series = series * t + 0.318164945f;
    series = series * t - 0.0357223637f;
    series = series * t + 0.222988546f;
    series = series * t + 0.214445829f;
    series = series * t + 0.247709289f;
    series = series * t + 0.246796966f;
    reals tail = series * t * exp(-x * x);
    return x < 0 ? 2 - tail : tail;
}

/* For x up to 0. */
INLINE reals reals_expm1(reals x) {
    reals t = tanh(0.5f * x);
    return 2 * t / (1 - t);
}

/* For x from 0 to 1, as 2 atanh(x / (2 + x)). */
INLINE reals reals_log1p(reals x) {
    reals t = x / (1 + 0.5f * x);
    reals series = 0;
    EACH (k, 7)
        series = series * (0.25f * t * t) + 1.0f / (13 - 2 * k);
    return series * t;
}
#else
#define reals_erfc erfc
#define reals_expm1 expm1
#define reals_log1p log1p
#endif

#if ON_POCL && !IN_F64 && defined(cl_khr_fp64)
/* All lanes have the same power. In doubles this is as accurate as pow, and much quicker. */
INLINE reals reals_pow(reals x, reals power) {
    const float p = power.s0;
    if (p == 0 || !(real_abs(p) < INFINITY))
        return pow(x, power);
    reals size = convert_float16(exp(p * log(convert_double16(fabs(x)))));
    if (p != real_rint(p))
        return x < 0 && x > -INFINITY ? NAN : size;
    return p == 2 * real_rint(p / 2) ? size : copysign(size, x);
}
#elif ON_POCL && IN_F64
/* In PoCL 3.1's pow of a vector of doubles, a lane of 0, infinity or NaN spoils the others. */
INLINE reals reals_pow(reals x, reals power) {
#pragma nounroll
    for (int i = 0; i < CPU_LANES; i++)
        x[i] = pow(x[i], power[i]);
    return x;
}
#else
#define reals_pow pow
#endif

INLINE reals logistic(reals x) {
    reals small = exp(-fabs(x));
    return (x < 0 ? small : (reals)1) / (1 + small);
}

INLINE reals softplus(reals x) {
    return (x < 0 ? (reals)0 : x) + reals_log1p(exp(-fabs(x)));
}

/* With one exponential. Above 20 it rounds to 1. */
INLINE reals tanh_of_softplus(reals x) {
    reals power = exp(x > 20 ? (reals)20 : x);
    reals excess = power * (power + 2);
    return excess / (excess + 2);
}

ELTWISE_OP(abs, fabs(x))
ELTWISE_OP(clip, between(x, a, b))
ELTWISE_OP(clip_v2, between(x, a, b))
ELTWISE_OP(elu, x > 0 ? x : a * reals_expm1(x))
ELTWISE_OP(exp, exp(x))
ELTWISE_OP(gelu_erf, REAL(0.5) * x * reals_erfc(x * REAL(-0.70710678118654752)))
ELTWISE_OP(gelu_tanh, logistic(REAL(1.5957691216057308) * x * (1 + REAL(0.044715) * x * x)) * x)
ELTWISE_OP(hardsigmoid, between(fma(a, x, b), 0, 1))
ELTWISE_OP(hardswish, between(fma(a, x, b), 0, 1) * x)
ELTWISE_OP(linear, fma(a, x, b))
ELTWISE_OP(log, log(x))
ELTWISE_OP(logistic, logistic(x))
ELTWISE_OP(mish, tanh_of_softplus(x) * x)
ELTWISE_OP(pow, reals_pow(x, b) * a)
ELTWISE_OP(relu, x > 0 ? x : a * x)
ELTWISE_OP(round, rint(x))
ELTWISE_OP(soft_relu, (a * x > 40 ? x : softplus(a * x) / a))
ELTWISE_OP(sqrt, sqrt(x))
ELTWISE_OP(square, (x * x))
ELTWISE_OP(swish, logistic((a * x)) * x)
ELTWISE_OP(tanh, tanh(x))

BINARY_OP(add, x + a)
BINARY_OP(sub, x - a)
BINARY_OP(mul, (x * a))
BINARY_OP(div, careful_divide(x, a))
BINARY_OP(max, x > a || x != x ? x : a)
BINARY_OP(min, x < a || x != x ? x : a)
BINARY_OP(ge, x >= a)
BINARY_OP(gt, x > a)
BINARY_OP(le, x <= a)
BINARY_OP(lt, x < a)
BINARY_OP(eq, x == a)
BINARY_OP(ne, x != a)
