/* The arithmetic of post-ops. An eltwise takes its parameters as a and b; a binary takes its
 * operand as a. Each is written so that it overflows only where its value does. */

#define POST_OP(name, formula)                                                                     \
    INLINE real post_##name(real x, real a, real b) {                                              \
        return formula;                                                                            \
    }

INLINE real between(real x, real lowest, real highest) {
    return x < lowest ? lowest : x > highest ? highest : x;
}

INLINE real logistic(real x) {
    real small = exp(-real_abs(x));
    return (x < 0 ? small : 1) / (1 + small);
}

INLINE real softplus(real x) {
    return at_least(x, 0) + log1p(exp(-real_abs(x)));
}

POST_OP(abs, real_abs(x))
POST_OP(clip, between(x, a, b))
POST_OP(clip_v2, between(x, a, b))
POST_OP(elu, x > 0 ? x : a * expm1(x))
POST_OP(exp, exp(x))
POST_OP(gelu_erf, REAL(0.5) * x * erfc(x * REAL(-0.70710678118654752)))
POST_OP(gelu_tanh, logistic(REAL(1.5957691216057308) * x * (1 + REAL(0.044715) * x * x)) * x)
POST_OP(hardsigmoid, between(real_fma(a, x, b), 0, 1))
POST_OP(hardswish, between(real_fma(a, x, b), 0, 1) * x)
POST_OP(linear, real_fma(a, x, b))
POST_OP(log, log(x))
POST_OP(logistic, logistic(x))
POST_OP(mish, tanh(softplus(x)) * x)
POST_OP(pow, pow(x, b) * a)
POST_OP(relu, x > 0 ? x : a * x)
POST_OP(round, real_rint(x))
POST_OP(soft_relu, (a * x > 40 ? x : softplus(a * x) / a))
POST_OP(sqrt, real_sqrt(x))
POST_OP(square, (x * x))
POST_OP(swish, logistic(a *x) * x)
POST_OP(tanh, tanh(x))

POST_OP(add, x + a)
POST_OP(sub, x - a)
POST_OP(mul, (x * a))
POST_OP(div, careful_divide(x, a))
POST_OP(max, x > a || x != x ? x : a)
POST_OP(min, x < a || x != x ? x : a)
POST_OP(ge, x >= a)
POST_OP(gt, x > a)
POST_OP(le, x <= a)
POST_OP(lt, x < a)
POST_OP(eq, x == a)
POST_OP(ne, x != a)
