/* The bits of the values under BY_AND, BY_XOR or else `or`. With AS_COPY there is one value,
 * of any type, and it converts as a number. */

typedef value_bits state;

INLINE state identity(void) {
#if BY_AND
#define NEUTRAL (LOWEST | HIGHEST)
    return NEUTRAL;
#else
#define NEUTRAL 0
    return 0;
#endif
}

INLINE state lift(value x, long index, scalars args) {
    return bits_of(x);
}

INLINE state combine(state a, state b, scalars args) {
#if BY_AND
    return a & b;
#elif BY_XOR
    return a ^ b;
#else
    return a | b;
#endif
}

#if defined(SRC_IS_boolean) && BY_XOR
/* Any non-zero byte is true. The host gives `and` of bools to `truth`. */
#define HAS_WORD_FOLD
INLINE state fold_words(state s, const batch *b, scalars args) {
    return s ^ (count_nonzeros(b) & 1);
}
#else
#define HAS_PAIR
INLINE uint pair(uint a, uint b) {
    scalars unused = {{0}};
    return (uint)combine(a, b, unused);
}
#endif

INLINE void finish(state s, long count, scalars args, result *out) {
    *out = from_value(with_bits(s));
#if !AS_COPY
    out->wraps = true;
#endif
}
