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
 *     state fold(state s, const batch *b, scalars args)     with #define HAS_FOLD
 *     uint pair(uint a, uint b)                             with #define HAS_PAIR
 *     #define NEUTRAL                                       the bits of an element
 *
 * `pair` combines two words of packed elements, place by place, into a third. A NEUTRAL element,
 * at any index, changes no result; it stands in for those that a load brought and nobody asked for.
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
INLINE real variance_from(real squares, long count, scalars args) {
    real freedom = (real)(count - (long)args.bits[1]) - args.at[0];
    return freedom > 0 && count > 0 ? careful_divide(squares, freedom) : NAN;
}

#define QUADS ((BATCH + 3) / 4)

/* Elements of one result, in registers. Where all are live the compiler knows it. */
typedef struct batch {
    value x[BATCH];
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

/* Whether the batch is four whole words. */
INLINE bool is_packed(const batch *b) {
    return b->in_words && b->place == EVERY_PLACE;
}

/* Combines four words into one. Slots and columns that do so alike share the work. */
#define PAIR_UP(how, words) how(how((words)[0], (words)[1]), how((words)[2], (words)[3]))

#if PTX && ELEMENT_SIZE == 1 && !SRC_IS_FLOAT
#define HAS_BYTE_DOT

/* Four of the batch's elements. Neighbouring columns share the first level of the transposition. */
INLINE uint own_bytes(const batch *b, int k) {
    if (b->place == EVERY_PLACE)
        return plain_bytes(b->words[k]);
    const uint *words = b->words + 4 * k;
    const uint halves = b->place < 2 ? 0x5140 : 0x7362;
    return plain_bytes(permute(permute(words[0], words[1], halves),
                               permute(words[2], words[3], halves),
                               b->place % 2 ? 0x7632 : 0x5410));
}

/* Adds the products of four pairs of bytes, which are signed if the source is. */
INLINE int add_byte_dot(int total, uint a, uint b) {
#if SRC_IS_SIGNED
    __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(total) : "r"(a), "r"(b));
#else
    __asm__("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(total) : "r"(a), "r"(b));
#endif
    return total;
}
#endif

#define OWN(name) JOIN(name##_, SLOT)
#define state OWN(state)
#define identity OWN(identity)
#define lift OWN(lift)
#define combine OWN(combine)
#define finish OWN(finish)
#define fold OWN(fold)
#define pair OWN(pair)
