/* The largest value or, with SMALLEST, the smallest. */

typedef rank state;

INLINE value OWN(oriented)(value x) {
#ifdef SMALLEST
    return reversed(x);
#else
    return x;
#endif
}

INLINE state lift(value x, long index, scalars args) {
    return rank_of(OWN(oriented)(x));
}

INLINE state identity(void) {
#ifdef SMALLEST
#define NEUTRAL HIGHEST_STORED
    return rank_of(reversed(HIGHEST));
#else
#define NEUTRAL LOWEST_STORED
    return rank_of(LOWEST);
#endif
}

INLINE state combine(state a, state b, scalars args) {
    return higher(a, b);
}

#if ELEMENT_SIZE == 2
#define HAS_PAIR
#ifdef SMALLEST
INLINE uint pair(uint a, uint b) {
    return pair_min(a, b);
}
#else
INLINE uint pair(uint a, uint b) {
    return pair_max(a, b);
}
#endif
#endif

INLINE void finish(state s, long count, scalars args, result *out) {
    value x = OWN(oriented)(value_at(s));
#if SKIPS_NAN
    x = count == 0 && args.had_elements ? NAN : x;
#endif
    *out = from_value(x);
}
