/* The variance of 8-bit integers or, with ROOTED, its root, from exact sums of the values and of
 * their squares. */

#if SLOT_WORDS == 2
typedef int OWN(total);
#else
typedef long OWN(total);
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

INLINE state lift(value x, long index, scalars args) {
    state s = {(int)x, (int)(x * x)};
    return s;
}

INLINE state combine(state a, state b, scalars args) {
    state s = {a.sum + b.sum, a.squares + b.squares};
    return s;
}

#define HAS_FOLD
INLINE state fold(state s, const batch *b, scalars args) {
    int sum = 0, squares = 0;
#ifdef HAS_BYTE_DOT
    if (b->in_words) {
        EACH (k, QUADS) {
            sum = add_byte_dot(sum, own_bytes(b, k), 0x01010101);
            squares = add_byte_dot(squares, own_bytes(b, k), own_bytes(b, k));
        }
        state part = {sum, squares};
        return combine(s, part, args);
    }
#endif
    EACH (i, BATCH) {
        int x = b->live[i] ? (int)b->x[i] : 0;
        sum += x;
        squares += x * x;
    }
    state part = {sum, squares};
    return combine(s, part, args);
}

/* The sums are first moved to a whole number near the mean, after which little can cancel. */
INLINE void finish(state s, long count, scalars args, result *out) {
    const long pivot = (long)real_rint((real)s.sum / (real)GREATER(count, 1));
    const long sum = s.sum - pivot * count;
    const long squares = s.squares - pivot * (s.sum + sum);
    real variance =
        variance_from((real)squares - (real)sum * ((real)sum / (real)count), count, args);
#ifdef ROOTED
    variance = real_sqrt(variance);
#endif
    *out = from_real(variance);
}
