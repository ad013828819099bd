/* Rows: the fastest block is reduced. A power of two of neighbouring lanes share each result, and
 * take its vectors in turn. A vector is a batch. With IN_SUB_GROUP, shuffles reach all of a
 * result's lanes, so the board is not needed. */

INLINE states fold_vector(const context *c, states s, vector v, segment covered, bool whole) {
    batch b;
    EACH (i, BATCH) {
        b.x[i] = element_of(v, i);
        b.index[i] = covered.index + place_in_team(i) * (number)c->geometry->index_stride;
        b.live[i] = whole || place_in_team(i) < covered.room;
    }
    b.evenly_spaced = !BLOCK_READS;
    b.packed = whole;
    EACH (w, VECTOR_WORDS)
        b.words[w] = v.word[w];
    return fold_states(s, &b, &c->args);
}

INLINE void fold_tile(const context *c, const tile *t, __local uint *board, __local uint4 *stage) {
    const uint lanes = c->phase->lanes;
    const uint teams = lanes / TEAM;
    const uint row = lane_number() >> (31 - clz(lanes));
    const uint lane = lane_number() & (lanes - 1);
    const number base = walk_to(c, c->geometry->result_offset, t->first + row);
    const number end = row < t->count ? t->end_step : 0;

    states s = no_elements();
#pragma nounroll
    for (number n = t->first_step; n < t->end_step; n += UNROLL * teams) {
        segment covered[UNROLL];
        vector v[UNROLL];
        load_steps(c, base, n + lane / TEAM, teams, end, covered, v);
        EACH (u, UNROLL) {
            if (covered[u].room == TEAM * VECTOR_LENGTH)
                s = fold_vector(c, s, v[u], covered[u], true);
            else if (RAGGED && covered[u].room)
                s = fold_vector(c, s, v[u], covered[u], false);
        }
    }

    const uint neighbours = LESSER(lanes, SHUFFLE_WIDTH);
    const uint shift = 31 - clz(neighbours);
    s = combine_neighbours(c, s, neighbours);
    const bool leads = (lane & (neighbours - 1)) == 0 && row < t->count;
    if (IN_SUB_GROUP && !FOLDS_PART) {
        if (leads)
            deliver(c, true, 0, t->first + row, s);
        return;
    }
    if (leads)
        put(board, (lane >> shift) * t->count + row, s);
    deliver_board(c, *t, board, lanes >> shift);
}
