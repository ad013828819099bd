/* The index of the largest value or, with SMALLEST, of the smallest. Among ties the lowest `turn`
 * wins: the index or, with TIES_LAST, its complement. */

typedef struct __attribute__((packed, aligned(4))) {
    rank top;
    number turn;
} state;

INLINE state OWN(candidate)(value x, number index) {
#ifdef SMALLEST
    x = reversed(x);
#endif
    state s = {tied_rank_of(x), TIES_LAST ? ~index : index};
    return s;
}

INLINE state identity(void) {
#ifdef SMALLEST
#define NEUTRAL HIGHEST_STORED
    state s = OWN(candidate)(HIGHEST, 0);
#else
#define NEUTRAL LOWEST_STORED
    state s = OWN(candidate)(LOWEST, 0);
#endif
    s.turn = LAST_NUMBER;
    return s;
}

INLINE state lift(value x, long index, scalars args) {
    return OWN(candidate)(x, (number)index);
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
#define HAS_KEYS 1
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

#if ELEMENT_SIZE == 2
INLINE uint OWN(better_pair)(uint a, uint b) {
#ifdef SMALLEST
    return pair_min(a, b);
#else
    return pair_max(a, b);
#endif
}

/* A word with the best element at the batch's place, or at both. */
INLINE uint OWN(best_word)(const batch *b) {
    uint best = PAIR_UP(OWN(better_pair), b->words);
    if (is_packed(b))
        return OWN(better_pair)(best, best << 16 | best >> 16);
    EACH (k, QUADS - 1)
        best = OWN(better_pair)(best, PAIR_UP(OWN(better_pair), b->words + 4 * k + 4));
    return best;
}
#endif

INLINE rank OWN(top_of)(const batch *b) {
#if ELEMENT_SIZE == 2
    if (b->in_words)
        return OWN(candidate)(decode_packed(OWN(best_word)(b), GREATER(b->place, 0)), 0).top;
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
    EACH (k, is_packed(b) ? 4 : BATCH) {
        const uint word = b->words[k];
        hits |= (pair_equal(word, OWN(best_word)(b)) | ~pair_equal(word, word)) &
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
#ifdef HAS_KEYS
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
