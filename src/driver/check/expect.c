/* The second half of the reference: the rules and error bounds, applied to a finished tally. */
#include "driver/check/reference.h"

/* The documented bounds for f32 accumulators. */
constexpr long double SUM_BOUND = 1e-5L;
constexpr long double NORM_BOUND = 1e-5L;
constexpr long double VARIANCE_BOUND = 1e-4L;
constexpr long double LOGSUMEXP_BOUND = 1e-5L;
constexpr long double FACTOR_BOUND = 0x1p-23L;
constexpr long double F64_SHARE = 1e-8L;
/* Variance is held to its bound while the mean is within this many standard deviations. Farther
 * out, the error may be what it would be at that distance. */
constexpr long double MEAN_DISTANCE = 1e4L;

/* In epsilons: the rounding of a sum and of a count, and OpenCL's error in dividing them. */
constexpr int DIVISION_ERROR = 4;
/* Under acc-mode=f16, at most this many elements are added before they are widened. */
constexpr int PAIR_RUN = 8;

static long double bound(const rules *r, long double in_f32) {
    return r->accumulator == TENRED_F64 ? in_f32 * F64_SHARE : in_f32;
}

static bool is_spoiled(const tally *t, const rules *r) {
    return t->nans > 0 && !r->skips_nan;
}

static bool has_infinity(const tally *t) {
    return t->plus_infinities + t->minus_infinities > 0;
}

static bool overflows(const rules *r, long double magnitude) {
    return magnitude * (1 + SUM_BOUND) > format_of(r->accumulator)->highest;
}

/* What may be lost where a number falls below the accumulator's normal ones. */
static long double underflow(const rules *r) {
    return tiny_of(r->accumulator) * (r->flushes ? 1 : epsilon_of(r->accumulator));
}

/* Whether nothing but the destination's own limits stands between an integer and its result. */
static bool stays_integer(const rules *r) {
    return !format_of(r->src)->is_float && !format_of(r->dst)->is_float && r->post_op_count == 0;
}

/* Whether whole numbers whose partial sums stay within `magnitude` add up exactly. */
static bool adds_exactly(const rules *r, long double magnitude) {
    return r->whole_numbers && magnitude <= 2 / epsilon_of(r->accumulator);
}

static expectation real(range value) {
    return (expectation){.value = value};
}

static expectation integer(const rules *r, long double value, uint64_t bits) {
    return (expectation){exactly(value), .is_integer = true, .keeps_bits = r->wraps, .bits = bits};
}

static expectation whole(const rules *r, int128 value) {
    return integer(r, value == (int64_t)value ? (int64_t)value : (long double)value,
                   (uint64_t)value);
}

static range float_sum(const tally *t, const rules *r) {
    bool of_magnitudes = r->alg == TENRED_L1;
    const number_format *src = format_of(r->src);
    if (is_spoiled(t, r) || (t->plus_infinities && t->minus_infinities && !of_magnitudes))
        return ONLY_NAN;
    long double sum = of_magnitudes ? t->magnitude : t->sum;
    long double farthest = (t->magnitude + fabsl(sum)) / 2; /* that any partial sum gets */
    if (overflows(r, farthest) || (r->adds_pairs && t->best * PAIR_RUN > src->highest))
        return ANYTHING;
    if (has_infinity(t))
        return exactly(t->plus_infinities || of_magnitudes ? INFINITY : -INFINITY);
    if (adds_exactly(r, farthest))
        return exactly(sum);
    long double share = bound(r, SUM_BOUND);
    if (r->adds_pairs)
        share += ldexpl(PAIR_RUN / 2.0L, -src->precision);
    return around(sum, share * t->magnitude + (r->flushes ? t->count * underflow(r) : 0));
}

static int128 integer_mean(const tally *t, const rules *r) {
    int128 quotient = t->integer_sum / t->count, remainder = t->integer_sum % t->count;
    int128 excess = 2 * (remainder < 0 ? -remainder : remainder) - t->count;
    if (!r->truncates && (excess > 0 || (excess == 0 && quotient % 2 != 0)))
        quotient += remainder < 0 ? -1 : 1;
    return quotient;
}

static expectation expect_mean(const tally *t, const rules *r) {
    if (t->count == 0)
        return real(ONLY_NAN);
    if (stays_integer(r) && r->dst != TENRED_BOOL) {
        expectation mean = whole(r, integer_mean(t, r));
        mean.keeps_bits = false;
        return mean;
    }
    range sum = format_of(r->src)->is_float ? float_sum(t, r) : whole(r, t->integer_sum).value;
    if (!isfinite(sum.low) || (sum.low == 0 && sum.high == 0))
        return real(sum);
    long double low = sum.low / t->count, high = sum.high / t->count;
    long double error = DIVISION_ERROR * epsilon_of(r->accumulator);
    return real((range){low - error * fabsl(low) - underflow(r),
                        high + error * fabsl(high) + underflow(r), false});
}

static expectation expect_product(const tally *t, const rules *r) {
    bool has_zero = t->zeros > 0 && r->alg == TENRED_MUL;
    long double sign = (t->negatives + t->minus_infinities) % 2 ? -1 : 1;
    long double product = has_zero ? 0 : t->count ? sign * t->growth * t->decay : 1;
    if (stays_integer(r))
        return integer(r, product, has_zero ? 0 : t->count ? t->bits : 1);
    if (is_spoiled(t, r) || (has_zero && has_infinity(t)))
        return real(ONLY_NAN);
    if (t->count && (overflows(r, t->growth) || t->decay < 2 * tiny_of(r->accumulator)))
        return real(ANYTHING);
    if (has_infinity(t))
        return real(exactly(sign * INFINITY));
    /* Multiplying by a power of two is exact, so only the other factors count. */
    return real(
        around(product, fabsl(product) * expm1(t->roundings * (double)bound(r, FACTOR_BOUND))));
}

static expectation expect_extreme(const tally *t, const rules *r) {
    const number_format *src = format_of(r->src);
    long double best = t->best;
    if (t->count == 0 && r->alg == TENRED_MIN)
        best = src->is_float ? INFINITY : src->highest;
    if (t->count == 0 && r->alg == TENRED_MAX)
        best = src->is_float ? -INFINITY : src->lowest;
    if (!src->is_float)
        return integer(r, best,
                       !r->wraps  ? 0
                       : best < 0 ? (uint64_t)(int64_t)best
                                  : (uint64_t)best);
    if (is_spoiled(t, r) || (t->nans > 0 && t->count == 0 && r->alg != TENRED_ABSMAX))
        return real(ONLY_NAN);
    return (expectation){exactly(best), .has_signed_zero = true};
}

static expectation expect_bits(const tally *t, const rules *r) {
    uint64_t bits = r->alg == TENRED_AND ? ~t->bits : t->bits;
    expectation result = whole(r, load_integer(r->src, &bits));
    result.keeps_bits = true;
    return result;
}

static expectation expect_truth(const tally *t, const rules *r) {
    int64_t non_zeros = t->count - t->zeros + (r->skips_nan ? 0 : t->nans);
    return whole(r, r->alg == TENRED_ALL   ? t->zeros == 0
                    : r->alg == TENRED_ANY ? non_zeros > 0
                                           : non_zeros);
}

static long double sum_of_powers(const tally *t, const rules *r) {
    return r->p <= 2 ? t->sum : t->sum * powl(t->best, r->p);
}

static long double with_eps(const rules *r, long double sum, long double eps) {
    if (r->alg == TENRED_NORM_LP_MAX || r->alg == TENRED_NORM_LP_POWER_P_MAX)
        return sum > eps ? sum : eps;
    return sum + eps;
}

static long double root(long double x, double p) {
    return p == 1 ? x : p == 2 ? sqrtl(x) : powl(x, 1 / (long double)p);
}

static long double rooted_norm(const tally *t, const rules *r) {
    if (r->p <= 2)
        return root(with_eps(r, t->sum, r->eps), r->p);
    long double scale = fmaxl(t->best, root(r->eps, r->p));
    if (scale == 0)
        return 0;
    long double sum = t->sum * powl(t->best / scale, r->p);
    return scale * root(with_eps(r, sum, r->eps == 0 ? 0 : r->eps / powl(scale, r->p)), r->p);
}

static range not_negative(range value) {
    value.low = value.low < 0 ? 0 : value.low;
    return value;
}

static expectation expect_norm(const tally *t, const rules *r, bool is_rooted) {
    if (r->alg == TENRED_SUMSQUARE && stays_integer(r))
        return integer(r, t->sum, t->bits);
    if (is_spoiled(t, r) || has_infinity(t))
        return real(is_spoiled(t, r) ? ONLY_NAN : exactly(INFINITY));
    long double norm = is_rooted ? rooted_norm(t, r) : with_eps(r, sum_of_powers(t, r), r->eps);
    if (norm == 0 || (r->alg == TENRED_SUMSQUARE && adds_exactly(r, norm)))
        return real(exactly(norm));
    if (!is_rooted && overflows(r, norm))
        return real(ANYTHING);
    long double lost =
        is_rooted && !r->flushes ? underflow(r) : (t->count + 1) * tiny_of(r->accumulator);
    return real(not_negative(around(norm, norm * bound(r, NORM_BOUND) + lost)));
}

static range expect_logsumexp(const tally *t, const rules *r) {
    if (is_spoiled(t, r))
        return ONLY_NAN;
    if (t->plus_infinities || t->count == t->minus_infinities)
        return exactly(t->plus_infinities ? INFINITY : -INFINITY);
    long double result = t->best + log((double)t->sum);
    return around(result, bound(r, LOGSUMEXP_BOUND) * (fabsl(result) > 1 ? fabsl(result) : 1));
}

static range expect_variance(const tally *t, const rules *r) {
    long double n = t->count, divisor = n - r->correction;
    if (is_spoiled(t, r) || has_infinity(t) || t->count == 0 || divisor <= 0)
        return ONLY_NAN;
    if (overflows(r, 4 * n * (t->deviation + n * t->mean * t->mean)))
        return not_negative(ANYTHING);
    long double least = n * (t->mean / MEAN_DISTANCE) * (t->mean / MEAN_DISTANCE);
    long double error = bound(r, VARIANCE_BOUND) * (t->deviation > least ? t->deviation : least);
    /* A root halves a relative error, and std has the bound of var. */
    if (r->alg == TENRED_STD)
        error *= 2;
    error += n * tiny_of(r->accumulator);
    range v = not_negative(around(t->deviation / divisor, error / divisor));
    return r->alg == TENRED_STD ? (range){sqrtl(v.low), sqrtl(v.high), false} : v;
}

expectation expect(const tally *t, const rules *r) {
    switch (r->alg) {
    case TENRED_SUM:
    case TENRED_L1:
        return format_of(r->src)->is_float ? real(float_sum(t, r)) : whole(r, t->integer_sum);
    case TENRED_MEAN: return expect_mean(t, r);
    case TENRED_MUL:
    case TENRED_PRODNZ: return expect_product(t, r);
    case TENRED_MIN:
    case TENRED_MAX:
    case TENRED_ABSMAX:
    case TENRED_COPY: return expect_extreme(t, r);
    case TENRED_ARGMIN:
    case TENRED_ARGMAX: return whole(r, is_spoiled(t, r) ? t->nan_index : t->best_index);
    case TENRED_AND:
    case TENRED_OR:
    case TENRED_XOR: return expect_bits(t, r);
    case TENRED_ALL:
    case TENRED_ANY:
    case TENRED_COUNT_NONZERO: return expect_truth(t, r);
    case TENRED_L2:
    case TENRED_NORM_LP_MAX:
    case TENRED_NORM_LP_SUM: return expect_norm(t, r, true);
    case TENRED_SUMSQUARE:
    case TENRED_NORM_LP_POWER_P_MAX:
    case TENRED_NORM_LP_POWER_P_SUM: return expect_norm(t, r, false);
    case TENRED_LOGSUMEXP: return real(expect_logsumexp(t, r));
    case TENRED_VAR:
    case TENRED_STD: return real(expect_variance(t, r));
    case TENRED_CUSTOM: break;
    }
    return real(ANYTHING);
}
