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
    state s = OWN(candidate)(HIGHEST, 0);
#else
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

#define HAS_FOLD
/* Finds the top first, and then who reaches it. */
INLINE state fold(state s, const batch *b, scalars args) {
    rank top = s.top;
    EACH(i, BATCH)
        top = higher(top, b->live[i] ? OWN(candidate)(b->x[i], 0).top : identity().top);
    number turn = reaches(s.top, top) ? s.turn : LAST_NUMBER;
    EACH(i, BATCH) {
        state next = OWN(candidate)(b->x[i], b->index[i]);
        turn = b->live[i] & reaches(next.top, top) ? LESSER(turn, next.turn) : turn;
    }
    s.top = top;
    s.turn = turn;
    return s;
}

INLINE void finish(state s, long count, scalars args, result *out) {
    *out = from_unsigned(s.turn == LAST_NUMBER ? 0 : TIES_LAST ? ~s.turn : s.turn);
}
