/* Follows each reducer, and completes it with what the layers above need. */

enum {
    OWN(words) = (sizeof(state) + 3) / 4
};
typedef char OWN(state_is_larger_than_state_size)[OWN(words) <= SLOT_WORDS ? 1 : -1];

#ifdef AS_COPY
enum {
    OWN(keeps_nan) = true
};
#else
enum {
    OWN(keeps_nan) = false
};
#endif

typedef union {
    state whole;
    uint words[OWN(words)];
} OWN(state_words);

INLINE state OWN(fold_batch)(state s, const batch *b, scalars args) {
#if defined(HAS_PAIR) && ELEMENT_SIZE < 4
    if (b->packed) {
        uint word = PAIR_UP(pair, b);
        state part = lift(decode_packed(word, 0), 0, args);
        EACH (i, 4 / ELEMENT_SIZE - 1)
            part = combine(part, lift(decode_packed(word, i + 1), 0, args), args);
        return combine(s, part, args);
    }
#endif
#ifdef HAS_FOLD
    return fold(s, b, args);
#else
    /* The batch first, so that the running state takes one rounding for all of it. */
    state part = b->live[0] ? lift(b->x[0], b->index[0], args) : identity();
    EACH (i, BATCH - 1) {
        state next = b->live[i + 1] ? lift(b->x[i + 1], b->index[i + 1], args) : identity();
        part = combine(part, next, args);
    }
    return combine(s, part, args);
#endif
}

#undef HAS_FOLD
#undef HAS_PAIR
