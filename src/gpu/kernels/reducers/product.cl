/* A product in floating point; with OF_NONZEROS, of the non-zero values. */

typedef real state;

#define NEUTRAL ONE_STORED

INLINE state identity(void) {
    return 1;
}

INLINE state lift(value x, long index, scalars args) {
#if OF_NONZEROS
    return magnitude_of(x) ? (real)x : 1;
#else
    return (real)x;
#endif
}

INLINE state combine(state a, state b, scalars args) {
    return a * b;
}

INLINE void finish(state s, long count, scalars args, result *out) {
    *out = from_real(s);
}
