/* A later phase on a CPU: its steps are the splits of the phase before, and a lane is a result. */

#define PIECE COLUMNS

/* The first phase's chains use up most of the error bound, so splits meet in a tree. `stack` holds
 * a set of lanes for each 1 among the bits of the number seen; its first set ends up with all. */
INLINE void merge_set(const context *c, const tile *t, long first, __private uint *stack) {
    __private uint *top = stack;
#pragma nounroll
    for (number split = t->first_step; split < t->end_step; split++, top += CPU_LANES) {
        const __global uint *in = scratch_at(c, c->phase->input, split, t->first) + first;
        EACH_LANE (i, 0)
            put(top, i,
                is_below(lane, t->count - first) ? load_global(in + i, c->geometry->result_count)
                                                 : no_elements());
        /* After the last split, all that is left is combined. */
        number seen = split + 1 < t->end_step ? split + 1 - t->first_step : 0;
#pragma nounroll
        for (; top > stack && seen % 2 == 0; seen /= 2, top -= CPU_LANES)
            add_row(c, top - CPU_LANES, top, CPU_LANES);
    }
}

INLINE const __private uint *fold_results(const context *c, const tile *t, number next,
                                          __private uint *total, __private uint *spare) {
#pragma nounroll
    for (long first = 0; first < t->count; first += CPU_LANES) {
        merge_set(c, t, first, spare);
        EACH (w, WORDS)
            *(lane_words *)(total + w * PITCH + first) = *(const lane_words *)(spare + w * PITCH);
    }
    return total;
}
