/* A later phase on a CPU: its steps are the splits of the phase before, and a lane is a result. */

INLINE void fold_tile(const context *c, const tile *t) {
    accumulators total;
    clear_row(total.words, t->count);
#pragma nounroll
    for (number split = t->first_step; split < t->end_step; split++) {
        const __global uint *in = scratch_at(c, c->phase->input, split, t->first);
        EACH_IN_LANES (i, t->count) {
            states part =
                i < t->count ? load_global(in + i, c->geometry->result_count) : no_elements();
            put(total.words, i, combine_states(get(total.words, i), part, &c->args));
        }
    }
    deliver_tile(c, t, total.words, PITCH);
}
