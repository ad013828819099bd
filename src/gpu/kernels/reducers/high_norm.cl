/* The p-th root of the sum of magnitudes to a high power p, args.at[0]. Powers are of ratios to the
 * largest magnitude so far, so they stay in range, and their logarithms are small where they
 * matter. args.at[1] is added as one more element; args.at[2] is a floor. */

typedef struct {
    real top;
    real powers;
} state;

#define NEUTRAL 0

INLINE state identity(void) {
    state s = {0, 0};
    return s;
}

INLINE real OWN(larger)(real a, real b) {
    return as_real(GREATER(as_real_bits(a), as_real_bits(b))); /* keeps NaN */
}

/* (size / top)^p. What depends on `top` alone is computed once for a batch. */
INLINE real OWN(share)(real size, real top, real p) {
    real rescue = top < (real)1 ? REAL(0x1p60) : REAL(0x1p-60); /* keeps 1 / top normal */
    real ratio = size * rescue * quick_divide(1, top * rescue);
    return size < top ? quick_exp2(p * quick_log2(LESSER(ratio, (real)1))) : 1;
}

INLINE state OWN(single)(real x) {
    state s = {real_abs(x), 1};
    return s;
}

INLINE state combine(state a, state b, scalars args) {
    real top = OWN(larger)(a.top, b.top);
    state s = {top, a.powers * OWN(share)(a.top, top, args.at[0]) +
                        b.powers * OWN(share)(b.top, top, args.at[0])};
    return s;
}

#define HAS_FOLD
INLINE state fold(state s, const batch *b, scalars args) {
    real size[BATCH], top = s.top, part = 0;
    EACH (i, BATCH) {
        size[i] = b->live[i] ? real_abs((real)b->x[i]) : 0;
        top = OWN(larger)(top, size[i]);
    }
    /* While all are zero each counts as 1, and the first larger value scales that away. */
    EACH (i, BATCH)
        part += OWN(share)(size[i], top, args.at[0]);
    s.powers = s.powers * OWN(share)(s.top, top, args.at[0]) + part;
    s.top = top;
    return s;
}

INLINE void finish(state s, long count, scalars args, result *out) {
    s = combine(s, OWN(single)(args.at[1]), args);
    real norm = s.top * quick_root(s.powers, args.at[0]);
    *out = from_real(at_least(norm, args.at[2]));
}
