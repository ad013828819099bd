/* The variance or, with ROOTED, its root. States merge by Chan's rule. A state's mean is one of its
 * elements, the pivot, plus an offset: differences from the pivot are exact, or nearly, however far
 * from zero the data lies. */

typedef struct __attribute__((packed, aligned(4))) {
    value pivot;
    real count;
    real offset;
    real squares; /* of the deviations from the mean */
} state;

INLINE state identity(void) {
    state s = {0, 0, 0, 0};
    return s;
}

INLINE real OWN(difference)(value a, value b) {
#if SRC_IS_FLOAT
    return a - b;
#elif ELEMENT_SIZE < 4
    return (real)(int)(a - b);
#else
    real size = (real)(a < b ? bits_of(b) - bits_of(a) : bits_of(a) - bits_of(b));
    return a < b ? -size : size;
#endif
}

/* Adds a part whose offset is from the same pivot. An empty part must have a finite one. */
INLINE state OWN(merge)(state s, real count, real offset, real squares) {
    real total = s.count + count;
    real gap = offset - s.offset;
    real move = gap * quick_divide(count, GREATER(total, (real)1));
    s.squares += squares + move * s.count * gap;
    s.offset += move;
    s.count = total;
    return s;
}

INLINE state combine(state a, state b, scalars args) {
    a.pivot = a.count > 0 ? a.pivot : b.pivot;
    real offset = b.count > 0 ? OWN(difference)(b.pivot, a.pivot) + b.offset : 0;
    return OWN(merge)(a, b.count, offset, b.squares);
}

#define HAS_FOLD
INLINE state fold(state s, const batch *b, scalars args) {
    /* A GPU skips the search after a lane's first batch; a CPU's lanes cannot part ways. */
    if (ON_CPU || s.count == 0) {
        value first = 0;
        EACH (i, BATCH)
            first = b->live[BATCH - 1 - i] ? b->x[BATCH - 1 - i] : first;
        s.pivot = s.count > 0 ? s.pivot : first;
    }

    real d[BATCH], weight[BATCH], count = 0, sum = 0, squares = 0;
    EACH (i, BATCH) {
        d[i] = b->live[i] ? OWN(difference)(b->x[i], s.pivot) : 0;
        weight[i] = b->live[i] ? 1 : 0;
        count += weight[i];
        sum = i ? sum + d[i] : d[i];
    }
    real mean =
        count == BATCH ? sum * ((real)1 / BATCH) : quick_divide(sum, GREATER(count, (real)1));
    EACH (i, BATCH) {
        real deviation = d[i] - weight[i] * mean;
        squares += deviation * deviation;
    }
    return OWN(merge)(s, count, mean, squares);
}

INLINE void finish(state s, long count, scalars args, result *out) {
    *out = variance_from(s.squares, count, args, ROOTED);
}
