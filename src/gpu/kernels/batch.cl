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
 *
 * `pair` combines two words of packed elements, place by place, into a third. A program holds one
 * copy of the file for each slot, and the defines below give each copy its own names. */

/* A reducer's parameters. */
typedef struct scalars {
    real at[8];
    ulong bits[8];     /* the same, for those that are integers */
    bool had_elements; /* before any NaNs were skipped */
} scalars;

/* Elements of one result, in registers. Where all are live the compiler knows it. */
typedef struct batch {
    value x[BATCH];
    number index[BATCH];
    bool live[BATCH];
    bool evenly_spaced; /* their indices are */
    bool packed;        /* all are live, and `words` holds them too */
    uint words[4];
} batch;

/* Combines the words of a packed batch into one. Slots that do so alike share the work. */
#define PAIR_UP(how, b) how(how((b)->words[0], (b)->words[1]), how((b)->words[2], (b)->words[3]))

#define OWN(name) JOIN(name##_, SLOT)
#define state OWN(state)
#define identity OWN(identity)
#define lift OWN(lift)
#define combine OWN(combine)
#define finish OWN(finish)
#define fold OWN(fold)
#define pair OWN(pair)
