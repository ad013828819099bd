/* The index of the largest value or, with SMALLEST, of the smallest. Among ties the lowest `turn`
 * wins: the index or, with TIES_LAST, its complement. */

typedef struct __attribute__((packed, aligned(4))) {
    rank top;
    number turn;
} state;

INLINE state OWN(candidate)(value x, number index) {
    state s = {tied_rank_of(SMALLEST ? reversed(x) : x), TIES_LAST ? ~index : index};
    return s;
}

#define NEUTRAL (SMALLEST ? HIGHEST_STORED : LOWEST_STORED)

INLINE state identity(void) {
    state s = OWN(candidate)(SMALLEST ? HIGHEST : LOWEST, 0);
    s.turn = LAST_NUMBER;
    return s;
}

INLINE state combine(state a, state b, scalars args) {
    rank top = higher(a.top, b.top);
    number turn = reaches(a.top, top) ? a.turn : LAST_NUMBER;
    state s = {top, reaches(b.top, top) ? LESSER(turn, b.turn) : turn};
    return s;
}

/* Of an evenly spaced batch. */
INLINE number OWN(spacing)(const batch *b) {
    return b->index[BATCH > 1] - b->index[0];
}

INLINE bool OWN(first_wins)(const batch *b) {
    return ((signed_number)OWN(spacing)(b) < 0) == TIES_LAST;
}

#define HAS_FOLD
#if ELEMENT_SIZE < 4 && !(SRC_IS_FLOAT && (RANKS_ARE_FLOATS || IN_F64))
/* A narrow value's rank leaves room for its place in the batch, so one maximum finds both. */
INLINE state OWN(best_by_keys)(const batch *b) {
    const int shift = SRC_IS_FLOAT ? 0 : 5;
    const int flip = OWN(first_wins)(b) ? 31 : 0;
    int best = INT_MIN;
    EACH (i, BATCH) {
        int key = (int)OWN(candidate)(b->x[i], 0).top * (1 << shift) + (i ^ flip);
        best = GREATER(best, b->live[i] ? key : INT_MIN);
    }
    state s = OWN(candidate)(0, b->index[0] + (number)((best & 31) ^ flip) * OWN(spacing)(b));
    s.top = (rank)((best & ~31) >> shift);
    return best == INT_MIN ? identity() : s;
}
#endif

INLINE rank OWN(top_of)(const batch *b) {
#ifdef HAS_PAIR_ORDER
    if (b->in_words)
        return OWN(candidate)(best_in_words(b, SMALLEST), 0).top;
#endif
    rank top = identity().top;
    EACH (i, BATCH) {
        rank next = b->live[i] ? OWN(candidate)(b->x[i], 0).top : identity().top;
        top = i ? higher(top, next) : next;
    }
    return top;
}

#ifdef HAS_PAIR_EQUAL
INLINE number OWN(first_in_words)(const batch *b) {
    uint hits = 0; /* a bit for each element that is the best, or NaN */
    EACH_WORD (k, b) {
        const uint word = b->words[k];
        hits |= (pair_equal(word, best_word(b, SMALLEST)) | ~pair_equal(word, word)) &
                (is_packed(b) ? 0x20001 << 2 * k : 0x10001 << k);
    }
    hits = (ushort)(is_packed(b) ? hits | hits >> 16 : hits >> 16 * b->place);
    const uint winner = 31 - clz(OWN(first_wins)(b) ? hits & -hits : hits);
    return OWN(candidate)(0, b->index[0] + winner * OWN(spacing)(b)).turn;
}
#endif

INLINE number OWN(first_at)(rank top, const batch *b, bool is_nan) {
    number turn = LAST_NUMBER;
    EACH (i, BATCH) {
        state next = OWN(candidate)(b->x[i], b->index[i]);
        bool hit = b->live[i] & (is_nan ? next.top != next.top : next.top == top);
        turn = LESSER(turn, hit ? next.turn : LAST_NUMBER);
    }
    return turn;
}

/* Finds the batch's top first, and then who reaches it. */
INLINE state fold(state s, const batch *b, scalars args) {
#if ELEMENT_SIZE < 4 && !(SRC_IS_FLOAT && (RANKS_ARE_FLOATS || IN_F64))
    if (b->evenly_spaced)
        return combine(s, OWN(best_by_keys)(b), args);
#endif
    state best;
    best.top = OWN(top_of)(b);
#ifdef HAS_PAIR_EQUAL
    if (b->in_words && b->evenly_spaced) {
        best.turn = OWN(first_in_words)(b);
        return combine(s, best, args);
    }
#endif
    if (__builtin_expect(best.top != best.top, 0)) /* only where ranks are floats */
        best.turn = OWN(first_at)(best.top, b, true);
    else
        best.turn = OWN(first_at)(best.top, b, false);
    return combine(s, best, args);
}

INLINE void finish(state s, long count, scalars args, result *out) {
    /* A neutral element can win only where all tie with it. */
    if (!SKIPS_NAN && s.top == OWN(candidate)(decode((element)(NEUTRAL)), 0).top)
        s.turn = TIES_LAST ? ~(number)(count - 1) : 0;
    *out = from_unsigned(s.turn == LAST_NUMBER ? 0 : TIES_LAST ? ~s.turn : s.turn);
}
