/* What a work-item knows, and how it finds its way: from a work-group to its tile, and from a
 * step to its elements. */

typedef struct context {
    const geometry *geometry;
    const phase *phase;
    const __global uchar *table;
    const __global uchar *src; /* its lowest element */
    __global uint *counters;
    __global uint *scratch;
    __global uchar *tensors[TENSOR_COUNT];
    slot_scalars args;
} context;

#define LISTED(type, c, array) ((const __global type *)((c)->table + (array).offset))
/* Lists are short and mostly empty, so their loops are not worth any code. */
#define EACH_LISTED(i, array) _Pragma("nounroll") for (int i = 0; i < (array).count; i++)

INLINE number divide(number n, divisor d) {
#if WIDE
    if ((n | d.value) >> 31)
        return n / d.value;
#endif
    return ((uint)((ulong)(uint)n * d.multiplier >> 32) + (uint)n) >> d.shift;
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
    t.first_step = t.split * (number)p->steps_per_split;
    t.end_step = LESSER(t.first_step + (number)p->steps_per_split, (number)p->steps);
    return t;
}

/* The values of RUNS: how much work it is to find one. */
enum {
    ANY_RUNS,
    GRID_OF_RUNS,
    ONE_RUN
};

/* The stretch of a run that one step covers. */
typedef struct segment {
    number offset; /* from the result's own */
    number index;
    number start; /* its place in the run */
    uint room;    /* elements that are neither padding nor past the run's end */
} segment;

INLINE number live_length(const context *c, number run) {
    number length = (number)c->geometry->run_length;
    EACH_LISTED (i, c->geometry->run_bounds) {
        bound b = LISTED(bound, c, c->geometry->run_bounds)[i];
        number at = walk_to(c, b.coordinate, run);
        if (at >= (number)b.extent)
            length = 0;
        else if (b.weight.value)
            length = LESSER(length, divide((number)b.extent - at - 1, b.weight) + 1);
    }
    return length;
}

INLINE uint step_length(const context *c) {
    return STEP_LENGTH ? STEP_LENGTH : (uint)c->geometry->step_length;
}

/* A step that is not `wanted` has no room. */
INLINE segment find_segment_by(const context *c, int runs, number n, bool wanted) {
    const geometry *g = c->geometry;
    number run = runs == ONE_RUN ? 0 : divide(n, g->steps_per_run);
    number start = (n - run * (number)g->steps_per_run.value) * step_length(c);
    number length = runs == ANY_RUNS ? live_length(c, run) : (number)g->run_length;
    segment s;
    s.start = start;
    s.offset = start * (UNIT_RUN_STRIDE ? ELEMENT_SIZE : (number)g->run_stride);
    s.index = start * (number)g->index_stride;
    if (runs == ONE_RUN) {
        s.index += (number)g->run_index.base;
    } else if (runs == GRID_OF_RUNS) {
        s.offset += walk_start(g->run_offset, run);
        s.index += walk_start(g->run_index, run);
    } else {
        s.offset += walk_to(c, g->run_offset, run);
        s.index += USES_INDEX ? walk_to(c, g->run_index, run) : 0;
    }
    wanted &= runs != ANY_RUNS || !RAGGED || start < length;
    s.room = !wanted ? 0 : RAGGED ? (uint)LESSER(length - start, step_length(c)) : step_length(c);
    return s;
}

INLINE segment find_segment(const context *c, number n, bool wanted) {
    return find_segment_by(c, RUNS, n, wanted);
}

/* Scratch holds, for each split, an array of every result's states. */
INLINE __global uint *scratch_at(const context *c, long pad, number split, number result_number) {
    return c->scratch + pad + (ulong)split * WORDS * c->geometry->result_count + result_number;
}
