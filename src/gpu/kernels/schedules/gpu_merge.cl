/* A later phase as a launch of its own: its steps are the splits of the phase before. */

INLINE void fold_tile(const context *c, const tile *t, __local uint *board, __local uint4 *stage) {
    uint count = (uint)(t->end_step - t->first_step);
    uint copies = merge_splits(c, t, board, c->phase->input, t->first_step, 1, count);
    deliver_board(c, *t, board, copies);
}
