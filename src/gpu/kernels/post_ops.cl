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

INLINE reals logistic(reals x) {
    reals small = exp(-fabs(x));
    return (x < 0 ? small : (reals)1) / (1 + small);
}

INLINE reals softplus(reals x) {
    return (x < 0 ? (reals)0 : x) + log1p(exp(-fabs(x)));
}

ELTWISE_OP(abs, fabs(x))
ELTWISE_OP(clip, between(x, a, b))
ELTWISE_OP(clip_v2, between(x, a, b))
ELTWISE_OP(elu, x > 0 ? x : a * expm1(x))
ELTWISE_OP(exp, exp(x))
ELTWISE_OP(gelu_erf, REAL(0.5) * x * erfc(x * REAL(-0.70710678118654752)))
ELTWISE_OP(gelu_tanh, logistic(REAL(1.5957691216057308) * x * (1 + REAL(0.044715) * x * x)) * x)
ELTWISE_OP(hardsigmoid, between(fma(a, x, b), 0, 1))
ELTWISE_OP(hardswish, between(fma(a, x, b), 0, 1) * x)
ELTWISE_OP(linear, fma(a, x, b))
ELTWISE_OP(log, log(x))
ELTWISE_OP(logistic, logistic(x))
ELTWISE_OP(mish, tanh(softplus(x)) * x)
ELTWISE_OP(pow, pow(x, b) * a)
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
