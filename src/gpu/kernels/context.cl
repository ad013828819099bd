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
    t.first_step = t.split * (number)p->split_pitch;
    t.end_step = LESSER(t.first_step + (number)p->split_span, (number)p->steps);
    return t;
}

#define EACH_TURN(n, c, t)                                                                         \
    _Pragma("nounroll") for (number n = (t)->first_step; n < (t)->end_step;                        \
                             n += (number)(c)->phase->turn_pitch)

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

INLINE uint step_length(const context *c) {
    return STEP_LENGTH ? STEP_LENGTH : (uint)c->geometry->step_length;
}

/* A GPU finds the steps of a turn together, so that it reads each entry of the table once. */
#if ON_CPU
#define TOGETHER 1
#else
#define TOGETHER UNROLL
#endif

INLINE void walk_together(const context *c, int runs, walk w, const number *n, number *values) {
    EACH (u, TOGETHER)
        values[u] = runs == ONE_RUN ? (number)w.base : walk_start(w, n[u]);
    if (runs != ANY_RUNS)
        return;
    EACH_LISTED (i, w.further) {
        const walk_term term = LISTED(walk_term, c, w.further)[i];
        EACH (u, TOGETHER)
            values[u] += walk_term_at(term, n[u]);
    }
}

/* Cuts the lengths of runs short where padding starts. */
INLINE void leave_out_padding(const context *c, const number *run, number *length) {
    EACH_LISTED (i, c->geometry->run_bounds) {
        const bound b = LISTED(bound, c, c->geometry->run_bounds)[i];
        number at[TOGETHER];
        walk_together(c, ANY_RUNS, b.coordinate, run, at);
        EACH (u, TOGETHER) {
            if (at[u] >= (number)b.extent)
                length[u] = 0;
            else if (b.weight.value)
                length[u] = LESSER(length[u], divide((number)b.extent - at[u] - 1, b.weight) + 1);
        }
    }
}

/* Finds steps first, first + pitch... Those from `end` on have no room. */
INLINE void find_segments_by(const context *c, int runs, number first, uint pitch, number end,
                             segment *found) {
    const geometry *g = c->geometry;
    number run[TOGETHER], length[TOGETHER], offset[TOGETHER], index[TOGETHER];
    EACH (u, TOGETHER) {
        run[u] = runs == ONE_RUN ? 0 : divide(first + u * pitch, g->steps_per_run);
        length[u] = (number)g->run_length;
    }
    if (runs == ANY_RUNS)
        leave_out_padding(c, run, length);
    walk_together(c, runs, g->run_offset, run, offset);
    walk_together(c, USES_INDEX ? runs : ONE_RUN, g->run_index, run, index);
    EACH (u, TOGETHER) {
        const number n = first + u * pitch;
        const number start = (n - run[u] * (number)g->steps_per_run.value) * step_length(c);
        const bool wanted = n < end && (runs != ANY_RUNS || !RAGGED || start < length[u]);
        const uint room = RAGGED ? (uint)LESSER(length[u] - start, step_length(c)) : step_length(c);
        found[u].start = start;
        found[u].offset = (runs == ONE_RUN ? 0 : offset[u]) +
                          start * (UNIT_RUN_STRIDE ? ELEMENT_SIZE : (number)g->run_stride);
        found[u].index = index[u] + start * (number)g->index_stride;
        found[u].room = wanted ? room : 0;
    }
}

/* A step that is not `wanted` has no room. */
INLINE segment find_segment(const context *c, number n, bool wanted) {
    segment found[TOGETHER];
    find_segments_by(c, RUNS, n, 0, wanted ? LAST_NUMBER : 0, found);
    return found[0];
}

/* Scratch holds, for each split, an array of every result's states. */
INLINE __global uint *scratch_at(const context *c, long pad, number split, number result_number) {
    return c->scratch + pad + (ulong)split * WORDS * c->geometry->result_count + result_number;
}
