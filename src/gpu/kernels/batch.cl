/* What a reducer is. Each is one file of scalar code that defines
 *
 *     state                                      any struct or scalar
 *     state identity(void)
 *     state lift(value x, long index, scalars args)
 *     state combine(state a, state b, scalars args)     associative and commutative
 *     void finish(state s, long count, scalars args, result *out)
 *
 * and perhaps, for speed,
 *
 *     state fold(state s, const batch *b, scalars args)     with #define HAS_FOLD, in place of lift
 *     state fold_words(state s, const batch *b, scalars args)     with #define HAS_WORD_FOLD
 *     uint pair(uint a, uint b)                             with #define HAS_PAIR
 *     #define NEUTRAL                                       the bits of an element
 *
 * `fold_words` takes the batches that are `in_words`. `pair` is a short way to write one: it
 * combines two words, place by place, into a third. A NEUTRAL element, at any index, changes no
 * result; it stands in for those that a load brought and nobody asked for.
 * A program holds one copy of the file for each slot, and the defines below give each copy its own
 * names. */

/* A reducer's parameters. */
typedef struct scalars {
    real at[8];
    ulong bits[8];     /* the same, for those that are integers */
    bool had_elements; /* before any NaNs were skipped */
} scalars;

/* From the squared deviations. The correction comes as a whole part, args.bits[1], and the rest,
 * args.at[0], so nothing cancels. */
INLINE result variance_from(real squares, long count, scalars args, bool rooted) {
    real freedom = (real)(count - (long)args.bits[1]) - args.at[0];
    real variance = freedom > 0 && count > 0 ? careful_divide(squares, freedom) : NAN;
    return from_real(rooted ? real_sqrt(variance) : variance);
}

#define QUADS ((BATCH + 3) / 4)

/* Elements of one result, in registers. Where all are live the compiler knows it. */
typedef struct batch {
    value x[BATCH];
    element stored[BATCH];
    number index[BATCH];
    bool live[BATCH];
    bool evenly_spaced; /* their indices are */
    /* All are live, and these words hold them too. Either each word has one, at `place`, and
     * neutral words fill the last quad; or four words have one at EVERY_PLACE. */
    bool in_words;
    uint words[4 * QUADS];
    int place;
} batch;

#define EVERY_PLACE (-1)

INLINE void set_element(batch *b, int i, element stored) {
    b->stored[i] = stored;
    b->x[i] = decode(stored);
}

#define OWN(name) JOIN(name##_, SLOT)
#define state OWN(state)
#define identity OWN(identity)
#define lift OWN(lift)
#define combine OWN(combine)
#define finish OWN(finish)
#define fold OWN(fold)
#define fold_words OWN(fold_words)
#define pair OWN(pair)
