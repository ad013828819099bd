/* The first half of the reference: what it notes about the elements of one output. */
#include "driver/check/reference.h"

/* Products stop here, far outside any destination's range and still inside a long double's. */
constexpr long double PRODUCT_LIMIT = 1e2000L;

static bool wants_least(const rules *r) {
    return r->alg == TENRED_MIN || r->alg == TENRED_ARGMIN;
}

static bool wins_tie(const rules *r, int64_t index, int64_t other) {
    return r->takes_last_tie ? index > other : index < other;
}

static void note_nans(tally *t, const rules *r, int64_t count, int64_t index) {
    if (count > 0 && (t->nans == 0 || wins_tie(r, index, t->nan_index)))
        t->nan_index = index;
    t->nans += count;
}

/* Loads the finite values, and only counts the others. */
static int load_finite(tally *t, const rules *r, const chunk *c, long double *x) {
    load_reals(r->src, c->origin, c->offsets, c->count, x);
    int finite = 0;
    while (finite < c->count && isfinite(x[finite]))
        finite++;
    for (int i = finite; i < c->count; i++) {
        if (isfinite(x[i]))
            x[finite++] = x[i];
        else if (isnan(x[i]))
            t->nans++;
        else if (x[i] > 0)
            t->plus_infinities++;
        else
            t->minus_infinities++;
    }
    t->count = c->count - t->nans;
    return finite;
}

static int64_t finite_count(const tally *t) {
    return t->count - t->plus_infinities - t->minus_infinities;
}

static void offer(tally *t, const rules *r, long double x, int64_t index) {
    bool wins = wants_least(r) ? x < t->best : x > t->best;
    if (x == t->best && (r->alg == TENRED_ARGMIN || r->alg == TENRED_ARGMAX))
        wins = wins_tie(r, index, t->best_index);
    else if (x == t->best)
        wins = wants_least(r) == (signbit(x) != 0);
    if (wins || t->count == 0) {
        t->best = x;
        t->best_index = index;
    }
}

static void tally_extreme(tally *t, const rules *r, const chunk *c) {
    long double x[MAX_CHUNK];
    load_reals(r->src, c->origin, c->offsets, c->count, x);
    for (int i = 0; i < c->count; i++) {
        int64_t index = c->indices ? c->indices[i] : 0;
        if (isnan(x[i])) {
            note_nans(t, r, 1, index);
        } else {
            offer(t, r, r->alg == TENRED_ABSMAX ? fabsl(x[i]) : x[i], index);
            t->count++;
        }
    }
}

static void tally_zeros(tally *t, const rules *r, const chunk *c) {
    long double x[MAX_CHUNK];
    int count = load_finite(t, r, c, x);
    for (int i = 0; i < count; i++)
        t->zeros += x[i] == 0;
}

static void tally_sum(tally *t, const rules *r, const chunk *c) {
    long double x[MAX_CHUNK], sum = 0, magnitude = 0;
    int count = load_finite(t, r, c, x);
    for (int i = 0; i < count; i++) {
        sum += x[i];
        magnitude += fabsl(x[i]);
    }
    t->sum = sum;
    t->magnitude = magnitude;
    for (int i = 0; r->adds_pairs && i < count; i++)
        t->best = fmaxl(t->best, fabsl(x[i]));
}

static long double power(long double magnitude, double p) {
    if (p == 1 || p == 2)
        return p == 1 ? magnitude : magnitude * magnitude;
    double quick = pow((double)magnitude, p);
    return isnormal(quick) || magnitude == 0 ? quick : powl(magnitude, p);
}

/* As `sum` times `best` to the power p, so that no p takes it out of range. */
static void tally_powers(tally *t, const rules *r, const chunk *c) {
    long double x[MAX_CHUNK], sum = 0, largest = 0;
    int count = load_finite(t, r, c, x);
    if (r->p <= 2) {
        largest = 1;
    } else {
        for (int i = 0; i < count; i++)
            largest = fabsl(x[i]) > largest ? fabsl(x[i]) : largest;
    }
    long double scale = largest > 0 ? 1 / largest : 0;
    for (int i = 0; i < count; i++)
        sum += power(fabsl(x[i]) * scale, r->p);
    t->sum = sum;
    t->best = largest;
}

/* As `sum` times e to the power `best`. */
static void tally_exponentials(tally *t, const rules *r, const chunk *c) {
    long double x[MAX_CHUNK], sum = 0, largest = -INFINITY;
    int count = load_finite(t, r, c, x);
    for (int i = 0; i < count; i++)
        largest = x[i] > largest ? x[i] : largest;
    for (int i = 0; i < count; i++)
        sum += exp((double)(x[i] - largest));
    t->sum = sum;
    t->best = largest;
}

static void tally_moments(tally *t, const rules *r, const chunk *c) {
    long double x[MAX_CHUNK], sum = 0, deviation = 0;
    int count = load_finite(t, r, c, x);
    for (int i = 0; i < count; i++)
        sum += x[i];
    long double mean = count ? sum / count : 0;
    for (int i = 0; i < count; i++)
        deviation += (x[i] - mean) * (x[i] - mean);
    t->mean = mean;
    t->deviation = deviation;
}

static long double limited(long double product) {
    return product > PRODUCT_LIMIT       ? PRODUCT_LIMIT
           : product < 1 / PRODUCT_LIMIT ? 1 / PRODUCT_LIMIT
                                         : product;
}

static void tally_product(tally *t, const rules *r, const chunk *c) {
    long double x[MAX_CHUNK];
    int count = load_finite(t, r, c, x), exponent;
    t->growth = t->decay = 1;
    for (int i = 0; i < count; i++) {
        long double magnitude = fabsl(x[i]);
        t->zeros += magnitude == 0;
        t->negatives += x[i] < 0;
        if (magnitude == 0 || magnitude == 1)
            continue;
        t->roundings += frexpl(magnitude, &exponent) != 0.5L;
        long double *product = magnitude > 1 ? &t->growth : &t->decay;
        *product = limited(*product * magnitude);
    }
}

/* The exact sum, and the low bits of what may outgrow even 128. */
static void tally_integers(tally *t, const rules *r, const chunk *c) {
    int128 x[MAX_CHUNK], sum = 0;
    load_integers(r->src, c->origin, c->offsets, c->count, x);
    uint64_t bits = r->alg == TENRED_MUL || r->alg == TENRED_PRODNZ;
    for (int i = 0; i < c->count; i++) {
        uint64_t low = (uint64_t)x[i];
        switch (r->alg) {
        case TENRED_AND: bits |= ~low; break;
        case TENRED_OR: bits |= low; break;
        case TENRED_XOR: bits ^= low; break;
        case TENRED_SUMSQUARE: bits += low * low; break;
        case TENRED_MUL:
        case TENRED_PRODNZ: bits *= low ? low : 1; break;
        case TENRED_L1: sum += x[i] < 0 ? -x[i] : x[i]; break;
        default: sum += x[i]; break;
        }
    }
    t->count = c->count;
    t->bits = bits;
    t->integer_sum = sum;
}

/* Shifts both sums to the larger `best`. `ratio` is what that multiplies the other one by. */
static void merge_scaled(tally *t, const rules *r, const tally *other) {
    const tally *big = t->best >= other->best ? t : other, *small = big == t ? other : t;
    long double ratio = 1;
    if (small->best != big->best)
        ratio = r->alg == TENRED_LOGSUMEXP ? expl(small->best - big->best)
                                           : power(small->best / big->best, r->p);
    t->sum = big->sum + small->sum * ratio;
    t->best = big->best;
}

static void merge_moments(tally *t, const tally *other) {
    long double n = finite_count(t), m = finite_count(other), gap = other->mean - t->mean;
    if (m == 0)
        return;
    t->deviation += other->deviation + gap * gap * (n * m / (n + m));
    t->mean += gap * (m / (n + m));
}

static void merge_numbers(tally *t, const rules *r, const tally *other) {
    switch (r->alg) {
    case TENRED_SUM:
    case TENRED_MEAN:
    case TENRED_L1:
        t->sum += other->sum;
        t->magnitude += other->magnitude;
        t->integer_sum += other->integer_sum;
        t->best = t->best > other->best ? t->best : other->best;
        break;
    case TENRED_MUL:
    case TENRED_PRODNZ:
        t->growth = limited(t->growth * other->growth);
        t->decay = limited(t->decay * other->decay);
        t->bits *= other->bits;
        break;
    case TENRED_MIN:
    case TENRED_MAX:
    case TENRED_ABSMAX:
    case TENRED_ARGMIN:
    case TENRED_ARGMAX: offer(t, r, other->best, other->best_index); break;
    case TENRED_AND:
    case TENRED_OR: t->bits |= other->bits; break;
    case TENRED_XOR: t->bits ^= other->bits; break;
    case TENRED_VAR:
    case TENRED_STD: merge_moments(t, other); break;
    default:
        merge_scaled(t, r, other);
        t->bits += other->bits;
        break;
    }
}

void tally_merge(tally *t, const rules *r, const tally *other) {
    if (t->count == 0) {
        tally nans = *t;
        *t = *other;
        note_nans(t, r, nans.nans, nans.nan_index);
        return;
    }
    note_nans(t, r, other->nans, other->nan_index);
    if (other->count == 0)
        return;
    merge_numbers(t, r, other);
    t->count += other->count;
    t->plus_infinities += other->plus_infinities;
    t->minus_infinities += other->minus_infinities;
    t->zeros += other->zeros;
    t->negatives += other->negatives;
    t->roundings += other->roundings;
}

static void tally_chunk(tally *t, const rules *r, const chunk *c) {
    bool of_integers = !format_of(r->src)->is_float;
    switch (r->alg) {
    case TENRED_SUM:
    case TENRED_MEAN:
    case TENRED_L1: (of_integers ? tally_integers : tally_sum)(t, r, c); break;
    case TENRED_MUL:
    case TENRED_PRODNZ:
    case TENRED_SUMSQUARE:
        (r->alg == TENRED_SUMSQUARE ? tally_powers : tally_product)(t, r, c);
        if (of_integers && r->wraps)
            tally_integers(t, r, c);
        break;
    case TENRED_MIN:
    case TENRED_MAX:
    case TENRED_ABSMAX:
    case TENRED_ARGMIN:
    case TENRED_ARGMAX:
    case TENRED_COPY: tally_extreme(t, r, c); break;
    case TENRED_AND:
    case TENRED_OR:
    case TENRED_XOR: tally_integers(t, r, c); break;
    case TENRED_ALL:
    case TENRED_ANY:
    case TENRED_COUNT_NONZERO: tally_zeros(t, r, c); break;
    case TENRED_L2:
    case TENRED_NORM_LP_MAX:
    case TENRED_NORM_LP_SUM:
    case TENRED_NORM_LP_POWER_P_MAX:
    case TENRED_NORM_LP_POWER_P_SUM: tally_powers(t, r, c); break;
    case TENRED_LOGSUMEXP: tally_exponentials(t, r, c); break;
    case TENRED_VAR:
    case TENRED_STD: tally_moments(t, r, c); break;
    case TENRED_CUSTOM: break;
    }
}

void tally_add(tally *t, const rules *r, const chunk *elements) {
    if (t->count == 0 && t->nans == 0) {
        tally_chunk(t, r, elements);
        return;
    }
    tally part = {};
    tally_chunk(&part, r, elements);
    tally_merge(t, r, &part);
}
