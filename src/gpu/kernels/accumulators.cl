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
    EACH_IN_LANES (i, count)
        put(row, i, no_elements());
}

/* States that are about to be combined into the same array are copied here first, since the
 * compiler cannot tell that the lanes do not meet. */
typedef uint16 lane_words __attribute__((aligned(4), may_alias));
typedef struct staged_states {
    uint words[WORDS * 2 * CPU_LANES];
} staged_states;

INLINE void stage_states(staged_states *to, const __private uint *from, int count) {
    EACH (w, WORDS) {
        EACH (k, 2) {
            if (k * CPU_LANES < count)
                ((lane_words *)to->words)[2 * w + k] =
                    ((const __private lane_words *)(from + w * PITCH))[k];
        }
    }
}

INLINE states get_staged(const staged_states *from, long i) {
    return load_private(from->words + i, 2 * CPU_LANES);
}

INLINE void add_row(const context *c, __private uint *row, const __private uint *other,
                    long count) {
#pragma nounroll
    for (long first = 0; first < count; first += CPU_LANES) {
        staged_states added;
        stage_states(&added, other + first, CPU_LANES);
        EACH_LANE (i, first) {
            states part = is_below(lane, count - first) ? get_staged(&added, lane) : no_elements();
            put(row, i, combine_states(get(row, i), part, &c->args));
        }
    }
}

/* Halves the `copies` neighbours that each of `count` results has, for as long as their number is
 * even, and returns what is left of it. */
INLINE uint halve_neighbours(const context *c, __private uint *row, long count, uint copies) {
    for (; copies % 2 == 0; copies /= 2) {
        clear_row(row + count * copies, 2 * CPU_LANES);
#pragma nounroll
        for (long first = 0; first < count * copies / 2; first += CPU_LANES) {
            staged_states pairs;
            stage_states(&pairs, row + 2 * first, 2 * CPU_LANES);
            EACH_LANE (i, first)
                put(row, i,
                    combine_states(get_staged(&pairs, 2 * lane), get_staged(&pairs, 2 * lane + 1),
                                   &c->args));
        }
    }
    return copies;
}

#define CACHE_LINE 64
#define LANES_SIZE (CPU_LANES * ELEMENT_SIZE)
/* How far ahead of a contiguous stream its bytes are asked for. */
#define STREAM_LEAD 4096

/* Hardware prefetchers stop at each page, and some take no notice of masked loads. A prefetch
 * never faults, so the address may lie outside the source. */
INLINE void fetch_ahead(const __global uchar *at, int size) {
    EACH (line, (size + CACHE_LINE - 1) / CACHE_LINE)
        fetch_early(at + line * CACHE_LINE);
}

/* A dead lane reads nothing. With masked loads that costs nothing either. */
INLINE void read_element(batch *b, int i, const __global uchar *at) {
    set_element(b, i, b->live[i] ? *(const __global element *)at : 0);
}

/* Without them each lane would branch, so a set of lanes that is live in part reads from a copy. */
#if defined(__AVX512BW__) || (defined(__AVX2__) && ELEMENT_SIZE >= 4)
#define COPIES_LANES 0
#else
#define COPIES_LANES (!STRIDED && !SHORT_ROWS)
#endif

typedef element lane_elements
    __attribute__((ext_vector_type(CPU_LANES), aligned(ELEMENT_SIZE), may_alias));

/* Copies some sets of lanes from `offset` on, as far as the source goes. */
INLINE void copy_lanes(const context *c, number offset, int sets, element *to) {
    const number size = (number)c->geometry->src_size;
    const number left = size - LESSER(offset, size);
    const __global element *from = (const __global element *)(c->src + offset);
    if (__builtin_expect(left >= sets * LANES_SIZE, 1)) {
        EACH (k, sets)
            ((lane_elements *)to)[k] = ((const __global lane_elements *)from)[k];
        return;
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (int i = 0; i < sets * CPU_LANES; i++)
        to[i] = i * ELEMENT_SIZE < left ? from[i] : 0;
}

#if FOLDS_WHOLE
INLINE void fetch_operand(const context *c, const tile *t, int tensor, int size) {
    strip all;
    all.first = t->first;
    all.count = t->count;
    signed_number first;
    if (!steps_by(c, &all, tensor, 1, &first))
        return;
#pragma nounroll
    for (int at = 0; at < all.count * size; at += CACHE_LINE)
        fetch_early(c->tensors[tensor] + (long)first * size + at);
}
#endif

/* Asks for the stretches that a tile's post-ops read, for which each strip would else wait. */
INLINE void fetch_operands(const context *c, const tile *t) {
#if FOLDS_WHOLE && !BANDED
#define FETCH_OPERAND(tensor, type) fetch_operand(c, t, tensor, sizeof(JOIN(bits_, type)));
    EACH_READ(FETCH_OPERAND)
#endif
}
