/* An exact product of integers; with OF_NONZEROS, of the non-zero ones. Its low bits are kept, as
 * many as the destination has, beside a float that tells its sign and whether it has wrapped. At
 * most 64 factors of a product that fits are other than 1 or -1, so that float is close enough. */

#if SLOT_WORDS == 2
typedef uint OWN(low_bits);
#else
typedef ulong OWN(low_bits);
#endif

typedef struct __attribute__((packed, aligned(4))) {
    OWN(low_bits) low;
    float rough;
} state;

#define NEUTRAL ONE_STORED

INLINE state identity(void) {
    state s = {1, 1.0f};
    return s;
}

INLINE value OWN(factor)(const batch *b, int i) {
#if OF_NONZEROS && ELEMENT_SIZE < 4
    if (b->in_words) {
        const uint word = word_holding(b, i);
        const uint zeros = (nonzero_flags(word) ^ TOP_BITS) >> (ELEMENT_BITS - 1);
        return decode_packed(word + zeros, place_in_word(b, i));
    }
#endif
#if OF_NONZEROS
    return b->live[i] && b->x[i] ? b->x[i] : 1;
#else
    return b->live[i] ? b->x[i] : 1;
#endif
}

INLINE state combine(state a, state b, scalars args) {
    a.low *= b.low;
    a.rough *= b.rough;
    return a;
}

#define HAS_FOLD
/* Multiplies as many elements in one word as cannot overflow it. */
INLINE state fold(state s, const batch *b, scalars args) {
    const int together = GREATER(4 / ELEMENT_SIZE, 1);
    value part = 1;
    EACH (i, BATCH) {
        part *= OWN(factor)(b, i);
        if (i % together == together - 1 || i == BATCH - 1) {
            s.low *= (OWN(low_bits))part;
            s.rough *= (float)part;
            part = 1;
        }
    }
    return s;
}

INLINE void finish(state s, long count, scalars args, result *out) {
    /* A zero among the factors makes `rough` 0 or, after an overflow, NaN: neither test holds. */
    bool negative = s.rough < 0;
    OWN(low_bits) size = negative ? -s.low : s.low;
    float excess = (negative ? -s.rough : s.rough) - (float)size;
    long wraps = excess > (SLOT_WORDS == 2 ? 0x1p31f : 0x1p63f);
    long high = negative ? -1 - wraps : wraps;
    *out = SLOT_WORDS == 2 ? from_integer(high * 0x100000000 + s.low) : from_wide(s.low, high);
}
