/* log(sum(e^x)), as a shift and the sum of e^(x - shift). The shift is the largest value so far,
 * but always finite: infinities and NaN then show in the sum, and need no cases of their own. */

typedef struct {
    real shift;
    real sum;
} state;

#if SRC_IS_FLOAT && !defined(SRC_IS_f8_e4m3)
#define NEUTRAL LOWEST_STORED
#endif

INLINE state identity(void) {
    state s = {-REAL_MAX, 0};
    return s;
}

INLINE real OWN(weight)(real x, real shift) {
    return quick_exp2((x - shift) * REAL(1.4426950408889634));
}

INLINE state OWN(reshift)(state s, real top) {
    real shift = LESSER(top, REAL_MAX);
    s.sum *= OWN(weight)(s.shift, shift);
    s.shift = shift;
    return s;
}

INLINE state combine(state a, state b, scalars args) {
    a = OWN(reshift)(a, quick_max(a.shift, b.shift));
    a.sum += b.sum * OWN(weight)(b.shift, a.shift);
    return a;
}

#define HAS_FOLD
INLINE state fold(state s, const batch *b, scalars args) {
    real x[BATCH], top = s.shift, part = 0;
    EACH (i, BATCH) {
        x[i] = b->live[i] ? (real)b->x[i] : -INFINITY;
        top = quick_max(x[i], top);
    }
#if defined(HAS_PAIR_ORDER) && PTX
    if (b->in_words && (ELEMENT_SIZE == 2 || is_packed(b)))
        top = quick_max((real)best_in_words(b, false), s.shift);
#endif
    /* An exponential of doubles is dear enough for a GPU to let the shift lag a little. */
    if (ON_CPU || !IN_F64 || top > s.shift + 8)
        s = OWN(reshift)(s, top);
    EACH (i, BATCH)
        part += OWN(weight)(x[i], s.shift);
    s.sum += part;
    return s;
}

INLINE void finish(state s, long count, scalars args, result *out) {
    *out =
        from_real(s.sum == 0 ? -INFINITY : s.shift + quick_log2(s.sum) * REAL(0.6931471805599453));
}
