/* The variance of narrow elements or, with ROOTED, its root, from the sums of the values and of
 * their squares. Those of integers are exact. Those of floats are doubles, whose 30 spare bits
 * outlast any cancellation within the error bound.
 *
 * A batch of 8-bit elements is summed in one word. For floats that rounds only where they differ
 * widely, and then little cancels. */

#if SRC_IS_FLOAT
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double OWN(total);
#elif SLOT_WORDS == 2
typedef int OWN(total);
#else
typedef long OWN(total);
#endif

#if ELEMENT_SIZE == 1
typedef value OWN(partial);
#else
typedef OWN(total) OWN(partial);
#endif

typedef struct {
    OWN(total) sum;
    OWN(total) squares;
} state;

#define NEUTRAL 0

INLINE state identity(void) {
    state s = {0, 0};
    return s;
}

INLINE state combine(state a, state b, scalars args) {
    state s = {a.sum + b.sum, a.squares + b.squares};
    return s;
}

#define HAS_FOLD
INLINE state fold(state s, const batch *b, scalars args) {
    OWN(partial) sum = 0, squares = 0;
    EACH (i, BATCH) {
        const OWN(partial) x = b->live[i] ? b->x[i] : 0;
        sum = i ? sum + x : x;
        squares += x * x;
    }
    state part = {sum, squares};
    return combine(s, part, args);
}

#ifdef HAS_BYTE_DOT
#define HAS_WORD_FOLD
INLINE state fold_words(state s, const batch *b, scalars args) {
    int sum = 0, squares = 0;
    EACH (k, QUADS) {
        sum = add_byte_dot(sum, own_bytes(b, k), LOW_BITS);
        squares = add_byte_dot(squares, own_bytes(b, k), own_bytes(b, k));
    }
    state part = {sum, squares};
    return combine(s, part, args);
}
#endif

/* The sums are first moved to a short number near the mean, after which little can cancel. */
INLINE void finish(state s, long count, scalars args, result *out) {
#if SRC_IS_FLOAT
    const double pivot = (float)(s.sum * (1 / (double)count));
    const double sum = s.sum - pivot * count;
    const real deviations = at_least((real)(s.squares - pivot * (s.sum + sum)), 0);
#else
    const long pivot = (long)real_rint((real)s.sum / (real)GREATER(count, 1));
    const long sum = s.sum - pivot * count;
    const long squares = s.squares - pivot * (s.sum + sum);
    const real deviations = (real)squares - (real)sum * ((real)sum / (real)count);
#endif
    *out = variance_from(deviations, count, args, ROOTED);
}
