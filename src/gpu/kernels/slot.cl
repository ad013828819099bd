/* Follows each reducer, and completes it with what the layers above need. */

enum {
    OWN(words) = (sizeof(state) + 3) / 4
};
typedef char OWN(state_is_larger_than_state_size)[OWN(words) <= SLOT_WORDS ? 1 : -1];

#if AS_COPY
enum {
    OWN(keeps_nan) = true
};
#else
enum {
    OWN(keeps_nan) = false
};
#endif

INLINE bool OWN(find_neutral)(element *bits) {
#ifdef NEUTRAL
    *bits = (element)(NEUTRAL);
    return true;
#else
    return false;
#endif
}

typedef union {
    state whole;
    uint words[OWN(words)];
} OWN(state_words);

#ifndef HAS_FOLD
INLINE state OWN(lift_if_live)(const batch *b, int i, scalars args) {
#if PTX && SLOT != CUSTOM_SLOT
    /* With no branch. CUDA 13.0's assembler makes one into a predicated product, and may then read
     * the identity's register before it is written. A user's lift may index with its value, and so
     * must not see padding. */
    OWN(state_words) lifted = {lift(b->x[i], b->index[i], args)}, none = {identity()};
    const uint kept = -(uint)b->live[i];
    EACH (w, OWN(words))
        lifted.words[w] = (lifted.words[w] & kept) | (none.words[w] & ~kept);
    return lifted.whole;
#else
    return b->live[i] ? lift(b->x[i], b->index[i], args) : identity();
#endif
}
#endif

#if defined(HAS_PAIR) && ELEMENT_SIZE < 4
#define HAS_WORD_FOLD
INLINE state fold_words(state s, const batch *b, scalars args) {
    EACH (k, is_packed(b) ? 1 : QUADS) {
        const uint *words = b->words + 4 * k;
        const uint word = pair(pair(words[0], words[1]), pair(words[2], words[3]));
        state part = lift(decode_packed(word, GREATER(b->place, 0)), 0, args);
        EACH (i, is_packed(b) ? 4 / ELEMENT_SIZE - 1 : 0)
            part = combine(part, lift(decode_packed(word, i + 1), 0, args), args);
        s = combine(s, part, args);
    }
    return s;
}
#endif

INLINE state OWN(fold_batch)(state s, const batch *b, scalars args) {
#ifdef HAS_WORD_FOLD
    if (b->in_words)
        return fold_words(s, b, args);
#endif
#ifdef HAS_FOLD
    return fold(s, b, args);
#else
    /* The batch first, so that the running state takes one rounding for all of it. */
    state part = OWN(lift_if_live)(b, 0, args);
    EACH (i, BATCH - 1)
        part = combine(part, OWN(lift_if_live)(b, i + 1, args), args);
    return combine(s, part, args);
#endif
}

#undef HAS_FOLD
#undef HAS_WORD_FOLD
#undef HAS_PAIR
#undef NEUTRAL
