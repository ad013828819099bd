/* A CPU keeps its states in arrays of words, one plane for each word, so that a loop over
 * neighbouring states becomes vector code. Loops run over whole sets of lanes, and the spare
 * lanes hold states that nobody reads. */

/* The spare lanes also keep the planes out of each other's cache sets. */
#define PITCH (COLUMNS + 2 * CPU_LANES)

typedef struct __attribute__((aligned(64))) accumulators {
    uint words[WORDS * PITCH];
} accumulators;

INLINE states get(const __private uint *row, long i) {
    return load_private(row + i, PITCH);
}

INLINE void put(__private uint *row, long i, states s) {
    store_private(row + i, PITCH, s);
}

INLINE void clear_row(__private uint *row, long count) {
    EACH_IN_LANES(i, count)
        put(row, i, no_elements());
}

INLINE void add_row(const context *c, __private uint *row, const __private uint *other, long count) {
    EACH_IN_LANES(i, count)
        put(row, i, combine_states(get(row, i), i < count ? get(other, i) : no_elements(), &c->args));
}

/* Halves the `copies` neighbours that each of `count` results has, for as long as their number is
 * even, and returns what is left of it. */
INLINE uint halve_neighbours(const context *c, __private uint *row, long count, uint copies) {
    for (; copies % 2 == 0; copies /= 2) {
        clear_row(row + count * copies, 2 * CPU_LANES);
        EACH_IN_LANES(i, count * copies / 2)
            put(row, i, combine_states(get(row, 2 * i), get(row, 2 * i + 1), &c->args));
    }
    return copies;
}

/* A dead lane reads nothing: with masked loads that costs nothing either. */
INLINE value read_element(const __global uchar *at, bool live) {
    return decode(live ? *(const __global element *)at : 0);
}
