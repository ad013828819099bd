/* What a work-item knows, how it walks from a number to a place, and which tile is its own. */

typedef struct context {
    const geometry *geometry;
    const phase *phase;
    const __global uchar *table;
    const __global uchar *src; /* its lowest element */
    __global uint *counters;
    __global uint *scratch;
    __global uchar *tensors[TENSOR_COUNT];
    slot_scalars args;
    number early_result;       /* GPU: the one whose operands this lane has read ahead */
    ulong early[TENSOR_COUNT]; /* their bits */
} context;

#define LISTED(type, c, array) ((const __global type *)((c)->table + (array).offset))
/* Lists are short and mostly empty, so their loops are not worth any code. */
#define EACH_LISTED(i, array) _Pragma("nounroll") for (int i = 0; i < (array).count; i++)

INLINE number divide(number n, divisor d) {
#if WIDE
    if ((n | d.value) >> 31)
        return n / d.value;
#endif
#if PTX
    /* Else a multiplier that is used twice is widened first. */
    ulong quotient;
    __asm__("mul.wide.u32 %0, %1, %2; shr.u64 %0, %0, %3;"
            : "=&l"(quotient)
            : "r"((uint)n), "r"(d.multiplier), "r"(d.shift));
    return (uint)quotient;
#else
    return (uint)((ulong)(uint)n * d.multiplier >> d.shift);
#endif
}

INLINE number remainder_of(number n, divisor d) {
    return n - divide(n, d) * (number)d.value;
}

INLINE number walk_term_at(walk_term term, number n) {
    return divide(n, term.below) * (number)term.factor;
}

INLINE number walk_start(walk w, number n) {
    return (number)w.base + n * (number)w.factor + walk_term_at(w.second, n);
}

INLINE number walk_to(const context *c, walk w, number n) {
    number sum = walk_start(w, n);
    EACH_LISTED (i, w.further)
        sum += walk_term_at(LISTED(walk_term, c, w.further)[i], n);
    return sum;
}

/* Starts bringing an address into the caches, without a register to wait in. */
INLINE void fetch_early(const __global uchar *at) {
#if ON_POCL
    __builtin_prefetch(at, 0, 3);
#elif PTX
    __asm__ volatile("prefetch.global.L1 [%0];" : : "l"(at));
#endif
}

typedef struct tile {
    number id;
    number first; /* result */
    uint count;
    number split;
    number first_step;
    number end_step;
} tile;

INLINE tile find_tile(const context *c, number group) {
    const phase *p = c->phase;
    tile t;
    t.split = divide(group, p->tiles);
    t.id = group - t.split * (number)p->tiles.value;
    number line = divide(t.id, p->tiles_per_line);
    number in_line = (t.id - line * (number)p->tiles_per_line.value) * (number)p->width.value;
    t.first = line * (number)p->line + in_line;
    t.count = (uint)LESSER((number)p->width.value, (number)p->line - in_line);
    t.first_step = t.split * (number)p->split_pitch;
    t.end_step = LESSER(t.first_step + (number)p->split_span, (number)p->steps);
    return t;
}

/* Scratch holds, for each split, an array of every result's states. */
INLINE __global uint *scratch_at(const context *c, long pad, number split, number result_number) {
    return c->scratch + pad + (ulong)split * WORDS * c->geometry->result_count + result_number;
}
