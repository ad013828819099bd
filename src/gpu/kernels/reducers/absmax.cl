/* The largest magnitude. The bits of magnitudes order as they do, with NaN on top. */

typedef value_bits state;

#define NEUTRAL 0

INLINE state identity(void) {
    return 0;
}

INLINE state lift(value x, long index, scalars args) {
    return magnitude_of(x);
}

INLINE state combine(state a, state b, scalars args) {
    return GREATER(a, b);
}

#if ELEMENT_SIZE == 2
#define HAS_PAIR
INLINE uint pair(uint a, uint b) {
    return pair_absmax(a, b);
}
#endif

INLINE void finish(state s, long count, scalars args, result *out) {
    *out = SRC_IS_FLOAT || ELEMENT_SIZE < 4 ? from_value(with_bits(s)) : from_unsigned(s);
}
