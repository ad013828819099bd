/* Rows: the fastest block is reduced. A power of two of neighbouring lanes share each result, and
 * take its vectors in turn. A vector is a batch. With IN_SUB_GROUP, shuffles reach all of a
 * result's lanes, so the board is not needed. */

INLINE states fold_vector(const context *c, states s, vector v, number index, range live,
                          bool whole) {
    batch b;
    EACH (i, BATCH) {
        take_element(&b, i, v, i);
        b.index[i] = index + place_in_team(i) * (number)c->geometry->index_stride;
        b.live[i] = whole || is_in(live, place_in_team(i));
    }
    b.evenly_spaced = !BLOCK_READS;
    b.in_words = whole && VECTOR_WORDS == 4;
    b.place = EVERY_PLACE;
    EACH (w, VECTOR_WORDS)
        b.words[w] = v.word[w];
    return fold_states(s, &b, &c->args);
}

INLINE states fold_steps(const context *c, states s, number base, const segment *covered) {
    const number length = (number)c->geometry->run_length;
    number offset[UNROLL], index[UNROLL], position[UNROLL];
    bool wanted[UNROLL];
    EACH (u, UNROLL) {
        const uint lead = window_lead(c, base + (RUNS == ONE_RUN ? 0 : covered[u].offset));
        offset[u] = base + covered[u].offset - lead * ELEMENT_SIZE;
        index[u] = covered[u].index - lead * (number)c->geometry->index_stride;
        position[u] = covered[u].start - lead;
        /* A run that starts aligned leaves its last window empty. */
        wanted[u] = covered[u].room != 0 && (!WINDOWS || overlap(position[u], length).end > 0);
    }
    vector v[UNROLL];
    load_vectors(c, offset, wanted, v);
    EACH (u, UNROLL) {
        /* A run that is read in windows is longer than a vector. */
        const bool whole = WINDOWS ? wanted[u] && position[u] <= length - VECTOR_LENGTH
                                   : covered[u].room == TEAM * VECTOR_LENGTH;
        const range live = WINDOWS ? overlap(position[u], length) : overlap(0, covered[u].room);
        const bool in_part = (RAGGED || WINDOWS) && !whole && wanted[u];
        if (has_neutral() && in_part)
            v[u] = keep_live(v[u], live);
        const bool as_whole = has_neutral() || are_whole(!in_part);
        if (as_whole && (whole || in_part))
            s = fold_vector(c, s, v[u], index[u], live, true);
        else if (!as_whole && (whole || in_part))
            s = fold_vector(c, s, v[u], index[u], live, false);
    }
    return s;
}

INLINE void fold_tile(const context *c, const tile *t, __local uint *board, __local uint4 *stage) {
    const uint lanes = (uint)c->phase->lanes.value;
    const uint row = lane_number() >> (31 - clz(lanes));
    const uint lane = lane_number() & (lanes - 1);
    const number base = walk_to(c, c->geometry->result_offset, t->first + row);

    states s = no_elements();
    EACH_LANE_TURN (n, c, t, row < t->count ? t->first_step + lane / TEAM : t->end_step) {
        segment covered[UNROLL];
        find_segments(c, n, t->end_step, covered);
        s = fold_steps(c, s, base, covered);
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
