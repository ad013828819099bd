/* The sum of magnitudes to a low power, and with ROOTED its root. The power is args.at[0]. To stay
 * in range, magnitudes are taken in a unit, a power of two near the largest so far. args.at[1] is
 * added, under ROOTED as one more element; args.at[2] is a floor.
 */

typedef struct {
    real unit;
    real powers;
} state;

#define NEUTRAL 0

INLINE state identity(void) {
    state s = {REAL_MIN, 0};
    return s;
}

INLINE real OWN(power)(real x, scalars args) {
    return quick_power(x, POWER_HALVES, args.at[0]);
}

/* One unit over a larger one; 0 before its powers could be subnormal, which CPUs are slow at. */
INLINE real OWN(unit_ratio)(real_bits smaller, real_bits larger) {
    const real_bits negligible = (real_bits)(IN_F64 ? 500 : 62) << MANTISSA_BITS;
    return larger - smaller > negligible ? 0 : as_real(as_real_bits((real)1) - (larger - smaller));
}

INLINE real OWN(inverse_of)(real_bits unit) {
    return as_real(2 * as_real_bits((real)1) - unit);
}

/* The same sum in a unit that suits `size` too; `inverse` receives 1 / unit. */
INLINE state OWN(rescale)(state s, real size, real *inverse, scalars args) {
    const real_bits one = as_real_bits((real)1);
    const real_bits highest = 2 * one - as_real_bits(REAL_MIN);
    real_bits unit = as_real_bits(quick_max(size, s.unit)) & EXPONENT_MASK;
    unit = LESSER(unit, highest);
    *inverse = OWN(inverse_of)(unit);
    s.powers *= OWN(power)(OWN(unit_ratio)(as_real_bits(s.unit), unit), args);
    s.unit = as_real(unit);
    return s;
}

INLINE state OWN(include)(state s, real x, scalars args) {
    real inverse;
    s = OWN(rescale)(s, real_abs(x), &inverse, args);
    s.powers += OWN(power)(x * inverse, args);
    return s;
}

INLINE state combine(state a, state b, scalars args) {
    real inverse;
    a = OWN(rescale)(a, b.unit, &inverse, args);
    a.powers +=
        b.powers * OWN(power)(OWN(unit_ratio)(as_real_bits(b.unit), as_real_bits(a.unit)), args);
    return a;
}

#define HAS_FOLD
INLINE state fold(state s, const batch *b, scalars args) {
    real x[BATCH], size = s.unit, inverse, part = 0;
    EACH (i, BATCH) {
        x[i] = b->live[i] ? (real)b->x[i] : 0;
        size = quick_max(real_abs(x[i]), size);
    }
#if !ON_CPU && (POWER_HALVES == 0 || POWER_HALVES == 3)
    /* The unit seldom changes, and its power costs as much as an element's. */
    inverse = OWN(inverse_of)(as_real_bits(s.unit));
    if (size >= 2 * s.unit)
#endif
        s = OWN(rescale)(s, size, &inverse, args);
    EACH (i, BATCH)
        part += OWN(power)(x[i] * inverse, args);
    s.powers += part;
    return s;
}

INLINE void finish(state s, long count, scalars args, result *out) {
#if ROOTED && WITH_EPS
    s = OWN(include)(s, args.at[1], args);
#endif
#if ROOTED && POWER_HALVES == 4
    real norm = real_sqrt(s.powers) * s.unit;
#elif ROOTED
    real norm = quick_root(s.powers, args.at[0]) * s.unit;
#else
    real norm = pow(s.unit, args.at[0]) * s.powers + args.at[1];
#endif
    *out = from_real(at_least(norm, args.at[2]));
}
