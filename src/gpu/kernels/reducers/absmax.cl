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

#if defined(HAS_PAIR_ORDER) && SRC_IS_FLOAT
#define HAS_PAIR
INLINE uint pair(uint a, uint b) {
    return pair_max(a & ~TOP_BITS, b & ~TOP_BITS);
}
#elif defined(HAS_PAIR_ORDER)
#define HAS_WORD_FOLD
INLINE state fold_words(state s, const batch *b, scalars args) {
    const value highest = best_in_words(b, false);
    const value negated = SRC_IS_SIGNED ? -best_in_words(b, true) : 0;
    return max(max((value)s, highest), negated);
}
#endif

INLINE void finish(state s, long count, scalars args, result *out) {
    *out = SRC_IS_FLOAT || ELEMENT_SIZE < 4 ? from_value(with_bits(s)) : from_unsigned(s);
}
