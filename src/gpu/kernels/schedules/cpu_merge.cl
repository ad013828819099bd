/* A later phase on a CPU: its steps are the splits of the phase before, and a lane is a result. */

#define PIECE COLUMNS

INLINE const __private uint *fold_results(const context *c, const tile *t, number next,
                                          __private uint *total, __private uint *spare) {
    clear_row(total, t->count);
#pragma nounroll
    for (number split = t->first_step; split < t->end_step; split++) {
        const __global uint *in = scratch_at(c, c->phase->input, split, t->first);
        EACH_IN_LANES (i, t->count) {
            states part =
                i < t->count ? load_global(in + i, c->geometry->result_count) : no_elements();
            put(total, i, combine_states(get(total, i), part, &c->args));
        }
    }
    return total;
}
