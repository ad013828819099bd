/* As `argument`, where a narrow element and its index fit one word together, with the element on
 * top. The best is then the lowest word or, with TIES_LAST, the highest. */

typedef uint state;

#define NEUTRAL (SMALLEST ? HIGHEST_STORED : LOWEST_STORED)
#define INDEX_BITS (32 - ELEMENT_BITS)
#define INDEX_MASK (~0u >> ELEMENT_BITS)

INLINE state identity(void) {
    return TIES_LAST ? 0 : ~0u;
}

INLINE state combine(state a, state b, scalars args) {
    return TIES_LAST ? GREATER(a, b) : LESSER(a, b);
}

/* Each of a word's elements as an unsigned number that orders as its state must. */
INLINE uint OWN(ranks_of)(uint word) {
#if SRC_IS_FLOAT
    const uint ranks = tied_ranks_in(SMALLEST ? word ^ TOP_BITS : word);
#else
    const uint ranks = plain_word(word) ^ (SRC_IS_SIGNED ? TOP_BITS : 0) ^ (SMALLEST ? ~0u : 0);
#endif
    return TIES_LAST ? ranks : ~ranks;
}

INLINE state OWN(join)(uint ranks, int place, uint index) {
#if PTX
    return permute(index, ranks,
                   ELEMENT_SIZE == 1 ? 0x4210 + 0x1000 * place : 0x5410 + 0x2200 * place);
#else
    return (ranks << (INDEX_BITS - place * ELEMENT_BITS) & ~INDEX_MASK) | (index & INDEX_MASK);
#endif
}

#define HAS_FOLD
INLINE state fold(state s, const batch *b, scalars args) {
    EACH (i, BATCH) {
        const uint ranks = OWN(ranks_of)(b->in_words ? word_holding(b, i) : b->stored[i]);
        const state next = OWN(join)(ranks, b->in_words ? place_in_word(b, i) : 0, b->index[i]);
        s = combine(s, b->live[i] ? next : identity(), args);
    }
    return s;
}

INLINE void finish(state s, long count, scalars args, result *out) {
    /* A neutral element can win only where all tie with it. */
    if (!SKIPS_NAN && s >> INDEX_BITS == (element)OWN(ranks_of)((element)NEUTRAL))
        s = TIES_LAST ? count - 1 : 0;
    *out = from_int(SKIPS_NAN && count == 0 ? 0 : s & INDEX_MASK);
}
