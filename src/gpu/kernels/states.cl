/* The product of all slots' states, which is all that a schedule sees of the algorithms. */

#undef state
#undef identity
#undef lift
#undef combine
#undef finish
#undef fold
#undef fold_words
#undef pair

#define SLOT_MEMBER(k) state_##k slot_##k;
typedef struct states {
    EACH_SLOT(SLOT_MEMBER)
#if SKIPS_NAN
    number count;
#endif
} states;

typedef struct slot_scalars {
    scalars of[MAX_SLOTS];
} slot_scalars;

INLINE states no_elements(void) {
    states s;
#define SLOT_IDENTITY(k) s.slot_##k = identity_##k();
    EACH_SLOT(SLOT_IDENTITY)
#if SKIPS_NAN
    s.count = 0;
#endif
    return s;
}

INLINE element neutral_element(void) {
    element bits = 0;
#define SLOT_NEUTRAL(k) find_neutral_##k(&bits);
    EACH_SLOT(SLOT_NEUTRAL)
    return bits;
}

/* Whether that is neutral in every slot, and for the count. A constant. */
INLINE bool has_neutral(void) {
    element bits = 0;
#define SLOT_AGREES(k) &&find_neutral_##k(&bits) && bits == neutral_element()
    return !SKIPS_NAN EACH_SLOT(SLOT_AGREES);
}

INLINE states combine_states(states a, states b, const slot_scalars *args) {
#define SLOT_COMBINE(k) a.slot_##k = combine_##k(a.slot_##k, b.slot_##k, args->of[k]);
    EACH_SLOT(SLOT_COMBINE)
#if SKIPS_NAN
    a.count += b.count;
#endif
    return a;
}

INLINE states fold_states(states s, const batch *b, const slot_scalars *args) {
#if SKIPS_NAN
    batch numbers = *b;
    numbers.in_words = false;
    EACH (i, BATCH) {
        numbers.live[i] &= b->x[i] == b->x[i];
        s.count += numbers.live[i];
    }
#define SEEN_BY(k) (keeps_nan_##k ? b : &numbers)
#else
#define SEEN_BY(k) b
#endif
#define SLOT_FOLD(k) s.slot_##k = fold_batch_##k(s.slot_##k, SEEN_BY(k), args->of[k]);
    EACH_SLOT(SLOT_FOLD)
    return s;
}

/* Shuffles, local memory and scratch move states as words. */
#define SLOT_WORD_COUNT(k) words_##k +
enum {
    COUNT_WORDS = SKIPS_NAN * sizeof(number) / 4,
    WORDS = EACH_SLOT(SLOT_WORD_COUNT) COUNT_WORDS
};

typedef struct packed_states {
    uint word[WORDS];
} packed_states;

INLINE packed_states pack_states(states s) {
    packed_states p;
    int at = COUNT_WORDS;
#if SKIPS_NAN
    EACH (w, COUNT_WORDS)
        p.word[w] = (uint)((ulong)s.count >> (32 * w));
#endif
#define SLOT_PACK(k)                                                                               \
    state_words_##k both_##k;                                                                      \
    both_##k.whole = s.slot_##k;                                                                   \
    EACH (w, words_##k)                                                                            \
        p.word[at + w] = both_##k.words[w];                                                        \
    at += words_##k;
    EACH_SLOT(SLOT_PACK)
    return p;
}

INLINE states unpack_states(packed_states p) {
    states s;
    int at = COUNT_WORDS;
#if SKIPS_NAN
    s.count = 0;
    EACH (w, COUNT_WORDS)
        s.count |= (number)((ulong)p.word[w] << (32 * w));
#endif
#define SLOT_UNPACK(k)                                                                             \
    state_words_##k both_##k;                                                                      \
    EACH (w, words_##k)                                                                            \
        both_##k.words[w] = p.word[at + w];                                                        \
    s.slot_##k = both_##k.whole;                                                                   \
    at += words_##k;
    EACH_SLOT(SLOT_UNPACK)
    return s;
}

/* An array of states is stored word by word, each in a plane of its own, `pitch` apart. */
#define STATE_ACCESS(space, qualifier)                                                             \
    INLINE states load_##space(const qualifier uint *at, size_t pitch) {                           \
        packed_states p;                                                                           \
        EACH (w, WORDS)                                                                            \
            p.word[w] = at[w * pitch];                                                             \
        return unpack_states(p);                                                                   \
    }                                                                                              \
    INLINE void store_##space(qualifier uint *at, size_t pitch, states s) {                        \
        packed_states p = pack_states(s);                                                          \
        EACH (w, WORDS)                                                                            \
            at[w * pitch] = p.word[w];                                                             \
    }

STATE_ACCESS(private, __private)
STATE_ACCESS(local, __local)
STATE_ACCESS(global, __global)
