/* The Euclidean norm of values whose squares may leave the range. They are summed in a unit, a
 * power of two near the largest so far, so changing it rounds nothing. args.at[1] is one more
 * element and args.at[2] a floor: that is how eps comes in. */

typedef struct {
    real unit;
    real squares;
} state;

INLINE state identity(void) {
    state s = {REAL_MIN, 0};
    return s;
}

/* The same sum in a unit that suits `size` too; `inverse` receives 1 / unit. */
INLINE state OWN(rescale)(state s, real size, real *inverse) {
    const real_bits one = as_real_bits((real)1);
    const real_bits highest = 2 * one - as_real_bits(REAL_MIN);
    real_bits unit = as_real_bits(quick_max(size, s.unit)) & EXPONENT_MASK;
    unit = LESSER(unit, highest);
    *inverse = as_real(2 * one - unit);
    real ratio = s.unit * *inverse;
    s.squares = s.squares * ratio * ratio;
    s.unit = as_real(unit);
    return s;
}

INLINE state OWN(include)(state s, real x) {
    real inverse;
    s = OWN(rescale)(s, fabs(x), &inverse);
    s.squares += (x * inverse) * (x * inverse);
    return s;
}

INLINE state lift(value x, long index, scalars args) {
    return OWN(include)(identity(), (real)x);
}

INLINE state combine(state a, state b, scalars args) {
    real inverse;
    a = OWN(rescale)(a, b.unit, &inverse);
    real ratio = b.unit * inverse;
    a.squares += b.squares * ratio * ratio;
    return a;
}

#define HAS_FOLD
INLINE state fold(state s, const batch *b, scalars args) {
    real x[BATCH], size = 0, inverse, part = 0;
    EACH(i, BATCH) {
        x[i] = b->live[i] ? (real)b->x[i] : 0;
        size = quick_max(fabs(x[i]), size);
    }
    s = OWN(rescale)(s, size, &inverse);
    EACH(i, BATCH)
        part += (x[i] * inverse) * (x[i] * inverse);
    s.squares += part;
    return s;
}

INLINE void finish(state s, long count, scalars args, result *out) {
#ifdef WITH_EPS
    s = OWN(include)(s, args.at[1]);
    *out = from_real(at_least(sqrt(s.squares) * s.unit, args.at[2]));
#else
    *out = from_real(sqrt(s.squares) * s.unit);
#endif
}
