/* From a tile to its turns, and from a step to its elements. */

#define EACH_TURN(n, c, t)                                                                         \
    _Pragma("nounroll") for (number n = (t)->first_step; n < (t)->end_step;                        \
                             n += (number)(c)->phase->turn_pitch)

/* All lanes take all turns, and `n` is a lane's own first step in each. */
#define EACH_LANE_TURN(n, c, t, first)                                                             \
    _Pragma("nounroll") for (number turn = (t)->first_step, n = (first); turn < (t)->end_step;     \
                             turn += (number)(c)->phase->turn_pitch, n = next_turn(c, n))

INLINE number next_turn(const context *c, number n) {
    AFRESH(n, NUMBER_KIND);
    return n + (number)c->phase->turn_pitch;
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

INLINE uint step_length(const context *c) {
    return STEP_LENGTH ? STEP_LENGTH : (uint)c->geometry->step_length;
}

INLINE uint row_length(const context *c) {
    return ROWS_INSIDE ? (uint)c->geometry->row_length.value : 1;
}

#if ON_CPU
#define MAX_TEETH 1
#else
#define MAX_TEETH UNROLL
#endif

INLINE number walk_to_run(const context *c, int runs, walk w, number run) {
    return runs == ONE_RUN        ? (number)w.base
           : runs == GRID_OF_RUNS ? walk_start(w, run)
                                  : walk_to(c, w, run);
}

/* Cuts the lengths of a comb's runs short where padding starts. */
INLINE void leave_out_padding(const context *c, number run, number *length) {
    EACH_LISTED (i, c->geometry->run_bounds) {
        const run_bound b = LISTED(run_bound, c, c->geometry->run_bounds)[i];
        const number first = walk_to(c, b.coordinate, run);
        EACH (u, MAX_TEETH) {
            const signed_number left = (number)b.extent - 1 - first - u * (number)b.tooth_weight;
            const number cut = (number)b.weight.value ? divide(left, b.weight) + 1 : LAST_NUMBER;
            length[u] = left < 0 ? 0 : LESSER(length[u], cut);
        }
    }
}

/* How far the teeth of comb `n` may reach, by the measure of their pitch. */
INLINE signed_number comb_reach(const context *c, int runs, number n, number end) {
    const comb *k = &c->geometry->comb;
    if (runs == ONE_RUN)
        return end - n;
    const number digit = remainder_of(divide(n, k->below), k->pitch);
    return n < end ? (number)k->extent - digit : 0;
}

/* Finds the teeth of comb `n`. The first is step `n` itself; those past `end` have no room. */
INLINE void find_segments_by(const context *c, int runs, number n, number end, segment *found) {
    const geometry *g = c->geometry;
    const number run = runs == ONE_RUN ? 0 : divide(n, g->steps_per_run);
    const number start = (n - run * (number)g->steps_per_run.value) * step_length(c);
    const number offset = (runs == ONE_RUN ? 0 : walk_to_run(c, runs, g->run_offset, run)) +
                          start * (UNIT_RUN_STRIDE ? ELEMENT_SIZE : (number)g->run_stride);
    const number index = walk_to_run(c, USES_INDEX ? runs : ONE_RUN, g->run_index, run) +
                         start * (number)g->index_stride;
    const signed_number reach = comb_reach(c, runs, n, end);
    number length[MAX_TEETH];
    EACH (u, MAX_TEETH)
        length[u] = (number)g->run_length;
    if (runs == ANY_RUNS)
        leave_out_padding(c, run, length);
    EACH (u, MAX_TEETH) {
        found[u].start = start + u * (number)g->comb.start;
        found[u].offset = offset + u * (number)g->comb.offset;
        found[u].index = index + u * (number)g->comb.index;
        const bool wanted = (u ? u * (signed_number)g->comb.pitch.value < reach : n < end) &&
                            (runs != ANY_RUNS || !RAGGED || found[u].start < length[u]);
        const number room = LESSER(length[u] - found[u].start, step_length(c));
        found[u].room = !wanted ? 0 : RAGGED ? (uint)room : step_length(c);
    }
}

/* A step that is not `wanted` has no room. */
INLINE segment find_segment(const context *c, number n, bool wanted) {
    segment found[MAX_TEETH];
    find_segments_by(c, RUNS, n, wanted ? LAST_NUMBER : 0, found);
    return found[0];
}
