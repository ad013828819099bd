/* Columns: the fastest block is kept. Lanes lie across it, with a state for each element of their
 * vector, and the rest of the group goes down the steps. A batch is one column of UNROLL steps.
 *
 * With PACKED, inner is narrow and a step is several whole rows, which makes its vectors aligned.
 * Each register still stays on one column; the copies of a column meet on the board. */

INLINE void fold_columns(const context *c, states *s, const vector *v, const segment *covered,
                         const uint *copy, bool whole) {
    EACH (column, VECTOR_LENGTH) {
        batch b;
        EACH (u, BATCH) {
            b.x[u] = element_of(v[u], column);
            b.index[u] = covered[u].index + copy[column] * (number)c->geometry->index_stride;
            b.live[u] = whole || copy[column] < covered[u].room;
        }
        b.evenly_spaced = RUNS == ONE_RUN;
        b.packed = false;
        s[column] = fold_states(s[column], &b, &c->args);
    }
}

INLINE void fold_tile(const context *c, const tile *t, __local uint *board, __local uint4 *stage) {
    const geometry *g = c->geometry;
    const uint lanes = c->phase->lanes;
    const uint copies = step_length(c);
    const uint width = t->count * copies;
    const uint lane = divide(lane_number(), c->phase->across);
    const uint left =
        (lane_number() - lane * (uint)c->phase->across.value) / TEAM * TEAM * VECTOR_LENGTH;
    const number base = walk_to(c, g->result_offset, t->first) + left * element_stride(c);
    const bool active = lane < lanes && left < width;

    states s[VECTOR_LENGTH];
    uint copy[VECTOR_LENGTH];
    EACH (column, VECTOR_LENGTH) {
        s[column] = no_elements();
        copy[column] = PACKED ? divide(left + place_in_team(column), g->inner) : 0;
    }

#pragma nounroll
    for (number n = t->first_step; n < t->end_step; n += UNROLL * lanes) {
        segment covered[UNROLL];
        vector v[UNROLL];
        load_steps(c, base, n + lane, lanes, active ? t->end_step : 0, covered, v);
        bool whole = true, any = false;
        EACH (u, UNROLL) {
            whole &= covered[u].room == copies;
            any |= covered[u].room != 0;
        }
        if (whole)
            fold_columns(c, s, v, covered, copy, true);
        else if (any)
            fold_columns(c, s, v, covered, copy, false);
    }

    EACH (column, VECTOR_LENGTH) {
        uint place = left + place_in_team(column);
        if (active && place < width)
            put(board, lane * width + place, s[column]);
    }
    deliver_board(c, *t, board, lanes * copies);
}
