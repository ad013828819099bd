/* The largest value or, with SMALLEST, the smallest. */

typedef rank state;

INLINE value OWN(oriented)(value x) {
    return SMALLEST ? reversed(x) : x;
}

INLINE state lift(value x, long index, scalars args) {
    return rank_of(OWN(oriented)(x));
}

#define NEUTRAL (SMALLEST ? HIGHEST_STORED : LOWEST_STORED)

INLINE state identity(void) {
    return rank_of(OWN(oriented)(SMALLEST ? HIGHEST : LOWEST));
}

INLINE state combine(state a, state b, scalars args) {
    return higher(a, b);
}

#ifdef HAS_PAIR_ORDER
#define HAS_WORD_FOLD
INLINE state fold_words(state s, const batch *b, scalars args) {
    return combine(s, lift(best_in_words(b, SMALLEST), 0, args), args);
}
#endif

INLINE void finish(state s, long count, scalars args, result *out) {
    value x = OWN(oriented)(value_at(s));
#if SKIPS_NAN
    x = count == 0 && args.had_elements ? NAN : x;
#endif
    *out = from_value(x);
}
