/* An exact product of integers; with OF_NONZEROS, of the non-zero ones. It is kept modulo 2^64,
 * beside a float that tells its sign and whether it has wrapped. At most 64 factors of a product
 * that fits are other than 1 or -1, so that float is close enough. */

typedef struct __attribute__((packed, aligned(4))) {
    ulong low;
    float rough;
} state;

#define NEUTRAL ONE_STORED

INLINE state identity(void) {
    state s = {1, 1.0f};
    return s;
}

INLINE value OWN(factor)(value x) {
#ifdef OF_NONZEROS
    return x ? x : 1;
#else
    return x;
#endif
}

INLINE state OWN(times)(state s, value x) {
    s.low *= (ulong)x;
    s.rough *= (float)x;
    return s;
}

INLINE state lift(value x, long index, scalars args) {
    return OWN(times)(identity(), OWN(factor)(x));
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
        part *= b->live[i] ? OWN(factor)(b->x[i]) : 1;
        if (i % together == together - 1 || i == BATCH - 1) {
            s = OWN(times)(s, part);
            part = 1;
        }
    }
    return s;
}

INLINE void finish(state s, long count, scalars args, result *out) {
    /* A zero among the factors makes `rough` 0 or, after an overflow, NaN: neither test holds. */
    bool negative = s.rough < 0;
    ulong size = negative ? -s.low : s.low;
    bool wrapped = (negative ? -s.rough : s.rough) - (float)size > 0x1p63f;
    *out = from_wide(s.low, negative ? -1 - (long)wrapped : (long)wrapped);
}
