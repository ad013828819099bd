/* Staged: the fastest blocks are too short for a vector to stay on one result or in its columns.
 * The group copies a box of the four fastest blocks into local memory with wide loads, and there
 * each lane picks out the elements of one result. A tile wider than the group has a single step,
 * and takes several passes over it. */

INLINE void stage_step(const context *c, number origin, __local uint4 *stage) {
    const staging *layout = &c->geometry->staging;
    number offset[UNROLL];
    bool wanted[UNROLL];
    vector v[UNROLL];
    EACH(u, UNROLL) {
        uint place = lane_number() + u * GROUP_SIZE;
        uint piece = IN_PIECES ? divide(place, layout->piece_pitch) : 0;
        uint in_piece = place - piece * (uint)layout->piece_pitch.value;
        uint far = IN_PIECES ? divide(piece, layout->grid_width) : 0;
        uint near = piece - far * (uint)layout->grid_width.value;
        offset[u] = origin + in_piece * VECTOR_SIZE + near * (number)layout->grid_strides[0] +
                    far * (number)layout->grid_strides[1];
        wanted[u] = place < layout->vector_count && in_piece < layout->piece_vectors &&
                    offset[u] < (number)c->geometry->src_size;
    }
    load_vectors(c, offset, wanted, v);
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(u, UNROLL)
        stage[lane_number() + u * GROUP_SIZE] =
            (uint4)(v[u].word[0], v[u].word[1], v[u].word[2], v[u].word[3]);
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* A batch takes every n-th element along its axis, so that neighbouring lanes read neighbours. */
INLINE states fold_staged(const context *c, states s, const __local element *first, number index,
                          uint left, bool whole) {
    const staging *layout = &c->geometry->staging;
    const uint gap = ONE_BATCH ? 1 : (uint)layout->batches_along.value;
    batch b;
    EACH(i, BATCH) {
        b.live[i] = whole || i * gap < left;
        b.x[i] = decode(b.live[i] ? first[i * gap * layout->along.stride] : 0);
        b.index[i] = index + i * gap * (number)layout->along.index_stride;
    }
    b.packed = false;
    return fold_states(s, &b, &c->args);
}

INLINE states fold_step(const context *c, states s, const __local element *elements,
                        segment covered, uint lane) {
    const staging *layout = &c->geometry->staging;
    if (ONE_BATCH)
        return fold_staged(c, s, elements, covered.index, BATCH, true);

    const uint gap = (uint)layout->batches_along.value;
    const uint length = layout->along.length ? layout->along.length : covered.room;
    const uint batches = gap * (layout->beside.length ? layout->beside.length : covered.room);
    _Pragma("nounroll") for (uint n = lane; n < batches; n += c->phase->lanes) {
        uint beside = divide(n, layout->batches_along);
        uint along = n - beside * gap;
        const __local element *first =
            elements + along * layout->along.stride + beside * layout->beside.stride;
        number index = covered.index + along * (number)layout->along.index_stride +
                       beside * (number)layout->beside.index_stride;
        if (along + (BATCH - 1) * gap < length)
            s = fold_staged(c, s, first, index, 0, true);
        else if (along < length)
            s = fold_staged(c, s, first, index, length - along, false);
    }
    return s;
}

INLINE const __local element *elements_of(const context *c, const __local uint4 *stage, uint column) {
    const staging *layout = &c->geometry->staging;
    uint far = divide(column, c->geometry->inner);
    uint near = column - far * (uint)c->geometry->inner.value;
    return (const __local element *)stage + near * layout->kept_strides[0] +
           far * layout->kept_strides[1];
}

INLINE void fold_tile(const context *c, const tile *t, __local uint *board, __local uint4 *stage) {
    const number base = walk_to(c, c->geometry->result_offset, t->first);
#if ONE_STEP
    const segment covered = find_segment(c, 0, true);
    stage_step(c, base + covered.offset, stage);
    _Pragma("nounroll") for (uint column = lane_number(); column < t->count; column += GROUP_SIZE) {
        states s = fold_step(c, no_elements(), elements_of(c, stage, column), covered, 0);
        deliver(c, true, 0, t->first + column, s);
    }
#else
    const uint lane = divide(lane_number(), c->phase->across);
    const uint column = lane_number() - lane * (uint)c->phase->across.value;
    const bool active = lane < c->phase->lanes && column < t->count;
    const __local element *elements = elements_of(c, stage, column);
    states s = no_elements();
    _Pragma("nounroll") for (number n = t->first_step; n < t->end_step; n++) {
        const segment covered = find_segment(c, n, true);
        stage_step(c, base + covered.offset, stage);
        /* A step on its own first, which keeps the chain of roundings short. */
        if (active)
            s = combine_states(s, fold_step(c, no_elements(), elements, covered, lane), &c->args);
    }
    if (active)
        put(board, lane * t->count + column, s);
    deliver_board(c, t, board, c->phase->lanes, is_whole(c));
#endif
}
