/* Whether any value is non-zero or, with OF_ALL, every one. */

typedef value_bits state;

INLINE state identity(void) {
#if OF_ALL
#define NEUTRAL ONE_STORED
    return 1;
#else
#define NEUTRAL 0
    return 0;
#endif
}

INLINE state lift(value x, long index, scalars args) {
    return SRC_IS_FLOAT ? magnitude_of(x) : bits_of(x);
}

INLINE state combine(state a, state b, scalars args) {
#if OF_ALL
    return LESSER(a, b);
#else
    return a | b;
#endif
}

#if !OF_ALL
#define HAS_PAIR
INLINE uint pair(uint a, uint b) {
    return a | b;
}
#elif ELEMENT_SIZE < 4
#define HAS_WORD_FOLD
INLINE state fold_words(state s, const batch *b, scalars args) {
    uint flags = TOP_BITS;
    EACH_WORD (k, b)
        flags &= nonzero_flags(b->words[k]);
    SEAL(flags);
    return ~flags & TOP_BITS & own_bits(b) ? 0 : s;
}
#endif

INLINE void finish(state s, long count, scalars args, result *out) {
    *out = from_int(s != 0);
}
