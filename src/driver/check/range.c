/* Carries a range through a post-op. Each function is monotonic between a few known points, so its
 * values there and at the range's ends, each widened by the device's error, span the result. */
#include "driver/check/range.h"

#include "driver/words.h"

/* Errors in units of the type's epsilon. OpenCL allows its built-in functions up to 16. */
constexpr int ARITHMETIC = 3;
constexpr int BUILT_IN = 24;
/* A step on the way, such as x^b in a * x^b, may overflow while the result is this far off. */
constexpr int HEADROOM = 64;

typedef struct estimate {
    long double value, error;
} estimate;

static long double clamp(long double x, long double low, long double high) {
    return x < low ? low : x > high ? high : x;
}

static long double logistic(long double x) {
    return 1 / (1 + expl(-x));
}

static long double softplus(long double x) {
    return (x > 0 ? x : 0) + log1pl(expl(-fabsl(x)));
}

static estimate relative(long double value, long double error) {
    return (estimate){value, error * fabsl(value)};
}

/* For a value that is the difference of terms of size `terms`, and so inherits their error. */
static estimate cancelling(long double value, long double terms, long double error) {
    return (estimate){value, error * (fabsl(value) + fabsl(terms))};
}

static estimate eltwise(tenred_post_op_kind kind, long double x, long double a, long double b) {
    long double line = a * x + b, line_terms = fabsl(a * x) + fabsl(b);
    switch (kind) {
    case TENRED_POST_ABS: return relative(fabsl(x), 0);
    case TENRED_POST_ROUND: return relative(rintl(x), 0);
    case TENRED_POST_CLIP:
    case TENRED_POST_CLIP_V2: return relative(clamp(x, a, b), 0);
    case TENRED_POST_RELU: return x > 0 ? relative(x, 0) : relative(a * x, ARITHMETIC);
    case TENRED_POST_SQUARE: return relative(x * x, ARITHMETIC);
    case TENRED_POST_SQRT: return relative(sqrtl(x), BUILT_IN);
    case TENRED_POST_LINEAR: return cancelling(line, line_terms, ARITHMETIC);
    case TENRED_POST_EXP: return relative(expl(x), BUILT_IN + fabsl(x));
    case TENRED_POST_LOG: return relative(logl(x), BUILT_IN);
    case TENRED_POST_TANH: return relative(tanhl(x), BUILT_IN);
    case TENRED_POST_LOGISTIC: return relative(logistic(x), BUILT_IN + (x < 0 ? -x : 0));
    case TENRED_POST_ELU: return x > 0 ? relative(x, 0) : cancelling(a * expm1l(x), a, BUILT_IN);
    case TENRED_POST_POW: return relative(a * powl(x, b), BUILT_IN + fabsl(b * logl(fabsl(x))));
    case TENRED_POST_SWISH: return cancelling(x * logistic(a * x), x, BUILT_IN);
    case TENRED_POST_HARDSIGMOID: return cancelling(clamp(line, 0, 1), 1 + fabsl(b), ARITHMETIC);
    case TENRED_POST_HARDSWISH:
        return cancelling(x * clamp(line, 0, 1), x * (1 + fabsl(b)), ARITHMETIC);
    case TENRED_POST_SOFT_RELU: return cancelling(softplus(a * x) / a, 1 / a, BUILT_IN);
    case TENRED_POST_MISH: return cancelling(x * tanhl(softplus(x)), x, BUILT_IN);
    case TENRED_POST_GELU_ERF: return cancelling(x / 2 * erfcl(-x / sqrtl(2)), x, BUILT_IN);
    case TENRED_POST_GELU_TANH:
        return cancelling(x * logistic(sqrtl(8 / acosl(-1)) * (x + 0.044715L * x * x * x)), x,
                          BUILT_IN);
    default: return relative(NAN, 0);
    }
}

static estimate evaluate(const tenred_post_op *op, long double x, long double y) {
    switch (op->kind) {
    case TENRED_POST_SUM: return cancelling(x + op->alpha * y, op->alpha * y, ARITHMETIC);
    case TENRED_POST_ADD: return relative(x + y, 1);
    case TENRED_POST_SUB: return relative(x - y, 1);
    case TENRED_POST_MUL: return relative(x * y, 1);
    case TENRED_POST_DIV: return relative(x / y, ARITHMETIC);
    case TENRED_POST_MAX: return relative(x < y ? y : x, 0);
    case TENRED_POST_MIN: return relative(x > y ? y : x, 0);
    case TENRED_POST_GE: return relative(x >= y, 0);
    case TENRED_POST_GT: return relative(x > y, 0);
    case TENRED_POST_LE: return relative(x <= y, 0);
    case TENRED_POST_LT: return relative(x < y, 0);
    case TENRED_POST_EQ: return relative(x == y, 0);
    case TENRED_POST_NE: return relative(x != y, 0);
    default: return eltwise(op->kind, x, op->alpha, op->beta);
    }
}

/* Where a smooth function has its minimum, or an equality holds. */
static long double turning_point(const tenred_post_op *op, long double y) {
    switch (op->kind) {
    case TENRED_POST_GELU_ERF: return -0.7517915246935645L;
    case TENRED_POST_GELU_TANH: return -0.7524614220710163L;
    case TENRED_POST_MISH: return -1.1924312145154952L;
    case TENRED_POST_SWISH: return -1.2784645427610738L / op->alpha;
    case TENRED_POST_HARDSWISH: return -op->beta / (2 * op->alpha);
    default: return y;
    }
}

/* No rule says what a clamp makes of NaN. */
static bool may_drop_nan(tenred_post_op_kind kind) {
    return kind == TENRED_POST_CLIP || kind == TENRED_POST_CLIP_V2 || kind == TENRED_POST_MAX ||
           kind == TENRED_POST_MIN || kind == TENRED_POST_HARDSIGMOID;
}

static range value_at(const tenred_post_op *op, tenred_type type, long double x, long double y) {
    estimate f = evaluate(op, x, y);
    if (isnan(x) && may_drop_nan(op->kind))
        return ANYTHING;
    /* The formula's infinity times zero: a limit would be as right. */
    if (isnan(f.value) && isinf(x))
        return ANYTHING;
    if (!isfinite(f.error) || f.error == 0)
        f.error = f.error == 0 || isinf(x) ? 0 : BUILT_IN * fabsl(f.value);
    if (f.error == 0)
        return exactly(f.value);
    range r = around(f.value, f.error * epsilon_of(type) + tiny_of(type));
    if (fabsl(f.value) > format_of(type)->highest / HEADROOM)
        r = hull(r, exactly(f.value * INFINITY));
    return r;
}

static range spanned(const tenred_post_op *op, tenred_type type, range x, long double y) {
    range result = x.has_nan ? value_at(op, type, NAN, y) : NOTHING;
    if (x.low > x.high)
        return result;
    result = hull(result, value_at(op, type, x.low, y));
    if (x.low == x.high && x.low != 0)
        return result;
    long double a = op->alpha, b = op->beta;
    bool has_kinks = op->kind == TENRED_POST_HARDSWISH;
    long double points[] = {
        x.high,
        0.0L,
        -0.0L,
        turning_point(op, y),
        has_kinks ? -b / a : x.high,
        has_kinks ? (1 - b) / a : x.high,
    };
    for (size_t i = 0; i < COUNT_OF(points); i++)
        if (x.low <= points[i] && points[i] <= x.high &&
            (i == 0 || points[i] != x.high || x.high == 0))
            result = hull(result, value_at(op, type, points[i], y));
    /* Between the ends lie negative numbers, of which a fractional power is NaN. */
    result.has_nan |= op->kind == TENRED_POST_POW && x.low < 0 && b != rintl(b);
    return result;
}

range range_after(const tenred_post_op *op, tenred_type type, range x, long double operand,
                  bool condition) {
    range y = maybe_rounded(exactly(operand), type);
    x = maybe_rounded(x, type);
    if (op->kind == TENRED_POST_SELECT)
        return condition ? x : y;
    range result = spanned(op, type, x, y.low);
    if (y.high != y.low)
        result = hull(result, spanned(op, type, x, y.high));
    return maybe_rounded(result, type);
}
