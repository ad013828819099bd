/* Columns: lanes lie across the fastest kept block, with a state for each element of their vector,
 * and the rest of the group goes down the steps, or on to further lines of results. A batch is one
 * column of UNROLL steps. The copies of a result meet on the board.
 *
 * PACKED: a step is several places of the run, one after the other in memory, which makes it whole
 * vectors. ROWS_INSIDE: each result has a short row of neighbouring columns.
 *
 * With WINDOWS, all the steps of a lane are equally far from alignment, so its registers still stay
 * on their columns. A packed window that starts early holds the end of the step before. */

/* A lane's part of the tile. */
typedef struct share {
    uint lane;   /* down the steps */
    uint first;  /* the result in the tile at which its line starts */
    uint span;   /* the line's elements at one place of the run */
    int left;    /* where in a step its vector starts */
    number base; /* of that vector, from the step's offset */
    bool active;
} share;

/* What an element of a step belongs to. */
typedef struct column {
    uint element; /* of its step, which for a window that wraps round is the one before */
    uint row;
    uint place; /* in the run, from that step's start */
    bool wraps;
} column;

INLINE share find_share(const context *c, const tile *t) {
    const phase *p = c->phase;
    const uint results = (uint)LESSER((number)t->count, (number)c->geometry->inner.value);
    const uint team = divide(lane_number(), p->across);
    const uint line = divide(team, p->lanes);
    share own;
    own.lane = team - line * (uint)p->lanes.value;
    own.first = line * results;
    own.span = results * row_length(c);
    own.left = (lane_number() - team * (uint)p->across.value) / TEAM * TEAM * VECTOR_LENGTH;
    own.base = walk_to(c, c->geometry->result_offset, t->first + own.first);
    own.left -= window_lead(c, own.base + find_segment(c, t->first_step + own.lane, true).offset);
    own.base += (number)own.left * element_stride(c);
    own.active = own.first < t->count && own.left < (int)(own.span * step_length(c));
    return own;
}

INLINE column find_column(const context *c, const share *own, int i) {
    column at;
    at.wraps = PACKED && WINDOWS && own->left + i < 0;
    at.element = own->left + place_in_team(i) + (at.wraps ? own->span * step_length(c) : 0);
    at.row = ROWS_INSIDE ? divide(at.element, c->geometry->row_length) : at.element;
    at.place = PACKED ? divide(at.row, c->geometry->inner) : 0;
    return at;
}

/* For packed steps; no others can end within a vector. */
INLINE range find_live(const context *c, const share *own, segment covered) {
    if (!WINDOWS)
        return overlap(0, covered.room * own->span - (number)own->left);
    range live = overlap(covered.start * own->span + (number)own->left,
                         (number)c->geometry->run_length * own->span);
    live.end = covered.room ? live.end : 0;
    return live;
}

INLINE void fold_columns(const context *c, const share *own, states *s, const vector *v,
                         const segment *covered, const range *live, bool whole) {
    EACH (i, VECTOR_LENGTH) {
        const column at = find_column(c, own, i);
        const number index =
            ((number)at.place - (at.wraps ? step_length(c) : 0)) *
                (number)c->geometry->index_stride +
            (at.element - at.row * row_length(c)) * (number)c->geometry->row_index_stride;
        batch b;
        EACH (u, BATCH) {
            take_element(&b, u, v[u], i);
            b.index[u] = covered[u].index + index;
            b.live[u] = whole || (PACKED ? is_in(live[u], i) : covered[u].room != 0);
            b.words[u] = v[u].word[i / PER_WORD];
        }
        EACH (u, 4 * QUADS - BATCH)
            b.words[BATCH + u] = neutral_vector().word[0];
        b.evenly_spaced = true;
        b.in_words = whole && (BATCH % 4 == 0 || (BATCH > 2 && has_neutral()));
        b.place = i % PER_WORD;
        s[i] = fold_states(s[i], &b, &c->args);
    }
}

INLINE void fold_steps(const context *c, const share *own, states *s, const segment *covered) {
    number offset[UNROLL];
    range live[UNROLL];
    bool wanted[UNROLL], whole = true, any = false;
    EACH (u, UNROLL) {
        offset[u] = own->base + covered[u].offset;
        live[u] = find_live(c, own, covered[u]);
        wanted[u] = PACKED ? live[u].end > 0 : covered[u].room != 0;
        whole &= PACKED && WINDOWS ? live[u].begin <= 0 && live[u].end >= VECTOR_LENGTH
                                   : covered[u].room == step_length(c);
        /* Only padding leaves a gap between the teeth. */
        any |= wanted[u] && (u == 0 || RUNS == ANY_RUNS);
    }
    vector v[UNROLL];
    load_vectors(c, offset, wanted, v);
    if (PACKED && has_neutral() && !whole) {
        EACH (u, UNROLL) {
            if (wanted[u])
                v[u] = keep_live(v[u], live[u]);
        }
    }
    const bool as_whole = has_neutral() || are_whole(whole || !any);
    if (any && as_whole)
        fold_columns(c, own, s, v, covered, live, true);
    else if (any)
        fold_columns(c, own, s, v, covered, live, false);
}

/* Each element of a row, at each place of a step, is a copy of its result. As in a walk, each
 * factor takes back what the one before overshot. The memory idles meanwhile, so this is kept
 * short. */
INLINE void put_columns(const context *c, const tile *t, const share *own, const states *s,
                        __local uint *board) {
    const uint per_place = row_length(c) * t->count;
    const uint first = own->lane * step_length(c) * per_place + own->first;
    uint end = own->active ? own->span * step_length(c) : 0;
    SEAL(end);
    AFRESH(board, "l");
    EACH (i, VECTOR_LENGTH) {
        const column at = find_column(c, own, i);
        const uint in_line =
            ROWS_INSIDE ? at.element * t->count + at.row * (1 - per_place) : at.row;
        if (at.element < end)
            put(board, first + in_line + at.place * (per_place - (uint)c->geometry->inner.value),
                s[i]);
    }
}

INLINE void fold_tile(const context *c, const tile *t, __local uint *board, __local uint4 *stage) {
    const uint lanes = (uint)c->phase->lanes.value;
    const share own = find_share(c, t);
    states s[VECTOR_LENGTH];
    EACH (i, VECTOR_LENGTH)
        s[i] = no_elements();

    EACH_LANE_TURN (n, c, t, own.active ? t->first_step + own.lane : t->end_step) {
        segment covered[UNROLL];
        find_segments(c, n, t->end_step, covered);
        fold_steps(c, &own, s, covered);
    }

    put_columns(c, t, &own, s, board);
    deliver_board(c, *t, board, lanes * step_length(c) * row_length(c));
}
