/* Staged: the fastest blocks are too short for a vector to stay on one result or in its columns.
 * The group copies a box of the four fastest blocks into local memory with wide loads, and there
 * each lane picks out the elements of one result. A tile wider than the group has a single step,
 * and takes several passes over it.
 *
 * IN_PIECES: the box is not one contiguous piece. FLAT_RESULTS: its results lie in one kept block.
 * ONE_BATCH: a result's elements are exactly one batch. */

/* Results that a lane works on together, where each is too little to cover local memory's latency.
 */
#define AT_ONCE (ONE_BATCH && DENSE ? 4 : 1)

INLINE uint4 words_of(vector v) {
    return (uint4)(v.word[0], v.word[1], v.word[2], v.word[3]);
}

/* Where vector `n` of a step comes from and goes to; false if there is none. Vectors are aligned,
 * and pieces lie as far off alignment in local memory as they do in the source. */
INLINE bool find_vector(const staging *layout, uint n, number origin, uint skew, number *offset,
                        uint *place) {
    uint piece = IN_PIECES ? divide(n, layout->piece_vectors) : 0;
    uint in_piece = (n - piece * (uint)layout->piece_vectors.value) * VECTOR_SIZE;
    uint far = IN_PIECES ? divide(piece, layout->grid_width) : 0;
    uint near = piece - far * (uint)layout->grid_width.value;
    uint start = skew + near * layout->grid_pitches[0] + far * layout->grid_pitches[1];
    *place = IN_PIECES ? (start + in_piece) / VECTOR_SIZE : n;
    *offset = origin + near * (number)layout->grid_strides[0] +
              far * (number)layout->grid_strides[1] + in_piece - start % VECTOR_SIZE;
    return (!IN_PIECES || n < layout->vector_count) &&
           in_piece < start % VECTOR_SIZE + layout->piece_size;
}

/* Copies a step into local memory, and returns where its first element lands. */
INLINE const __local element *stage_step(const context *c, number origin, __local uint4 *stage) {
    const staging *layout = &c->geometry->staging;
    const number size = (number)c->geometry->src_size;
    const uint skew = ((uint)origin + (uint)(size_t)c->src) % VECTOR_SIZE;
    const bool at_edge = origin < skew || size - origin < (number)layout->reach;
    number offset;
    uint place[UNROLL];
    bool wanted[UNROLL];
    vector v[UNROLL];
    EACH (u, UNROLL) {
        uint n = lane_number() + u * GROUP_SIZE;
        wanted[u] = find_vector(layout, n, origin, skew, &offset, &place[u]) && !at_edge;
        v[u] = wanted[u] ? load_once(c->src + offset) : no_vector();
    }
    if (!ONE_STEP)
        barrier(CLK_LOCAL_MEM_FENCE);
    EACH (u, UNROLL) {
        if (wanted[u])
            stage[place[u]] = words_of(v[u]);
    }
#pragma nounroll
    for (uint n = lane_number(); at_edge && n < layout->vector_count; n += GROUP_SIZE) {
        uint to;
        if (!find_vector(layout, n, origin, skew, &offset, &to))
            continue;
        if (offset < size - LESSER(size, VECTOR_SIZE - 1))
            stage[to] = words_of(load_aligned(c->src + offset));
        else if (offset + VECTOR_SIZE < size + VECTOR_SIZE)
            stage[to] = words_of(gather(c, offset, ELEMENT_SIZE));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return (const __local element *)stage + skew / ELEMENT_SIZE;
}

/* Folds the elements `along`, `along + gap`... that lie below `length`, `beside` over. */
INLINE states fold_staged(const context *c, states s, const __local element *elements, number index,
                          uint along, uint beside, uint gap, uint length, bool whole) {
    const staging *layout = &c->geometry->staging;
    const uint stride = UNIT_RUN_STRIDE ? 1 : layout->along.stride;
    elements += along * stride + beside * layout->beside.stride;
    index +=
        along * (number)layout->along.index_stride + beside * (number)layout->beside.index_stride;
    batch b;
    EACH (i, BATCH) {
        const bool exists = whole || i * gap < length - along;
        b.x[i] = decode(exists ? elements[i * gap * stride] : neutral_element());
        b.live[i] = exists || has_neutral();
        b.index[i] = index + i * gap * (number)layout->along.index_stride;
    }
    b.evenly_spaced = true;
    b.in_words = false;
    return fold_states(s, &b, &c->args);
}

INLINE states fold_step(const context *c, const __local element *elements, segment covered,
                        uint lane) {
    const staging *layout = &c->geometry->staging;
    const uint length = layout->along.length ? layout->along.length : covered.room;
    const uint breadth = layout->beside.length ? layout->beside.length : covered.room;
    states s = no_elements();
#if ONE_BATCH
    s = fold_staged(c, s, elements, covered.index, 0, 0, 1, BATCH, true);
#elif ONE_STEP
#pragma nounroll
    for (uint beside = 0; beside < breadth; beside++) {
        uint along = 0;
#pragma nounroll
        for (; along + BATCH <= length; along += BATCH)
            s = fold_staged(c, s, elements, covered.index, along, beside, 1, length, true);
        if (along < length)
            s = fold_staged(c, s, elements, covered.index, along, beside, 1, length, false);
    }
#else
    /* A batch takes every n-th element, so that lanes which share a result read neighbours. */
    const uint gap = (uint)layout->batches_along.value;
#pragma nounroll
    for (uint n = lane; n < gap * breadth; n += (uint)c->phase->lanes.value) {
        uint beside = divide(n, layout->batches_along);
        uint along = n - beside * gap;
        if (along + (BATCH - 1) * gap < length)
            s = fold_staged(c, s, elements, covered.index, along, beside, gap, length, true);
        else if (along < length)
            s = fold_staged(c, s, elements, covered.index, along, beside, gap, length, false);
    }
#endif
    return s;
}

INLINE uint place_of(const context *c, uint column) {
    const staging *layout = &c->geometry->staging;
    uint far = FLAT_RESULTS ? 0 : divide(column, c->geometry->inner);
    uint near = column - far * (uint)c->geometry->inner.value;
    return near * layout->kept_strides[0] + far * layout->kept_strides[1];
}

INLINE void fold_tile(const context *c, const tile *t, __local uint *board, __local uint4 *stage) {
    const number base = walk_to(c, c->geometry->result_offset, t->first);
#if ONE_STEP
    const segment covered = find_segment(c, 0, true);
    const __local element *box = stage_step(c, base + covered.offset, stage);
    uint column = lane_number();
#pragma nounroll
    for (; AT_ONCE > 1 && column + (AT_ONCE - 1) * GROUP_SIZE < t->count;
         column += AT_ONCE * GROUP_SIZE) {
        states s[AT_ONCE];
        EACH (k, AT_ONCE)
            s[k] = fold_step(c, box + place_of(c, column + k * GROUP_SIZE), covered, 0);
        EACH (k, AT_ONCE)
            deliver(c, true, 0, t->first + column + k * GROUP_SIZE, s[k]);
    }
#pragma nounroll
    for (; column < t->count; column += GROUP_SIZE) {
        states s = fold_step(c, box + place_of(c, column), covered, 0);
        deliver(c, true, 0, t->first + column, s);
    }
#else
    const uint lane = divide(lane_number(), c->phase->across);
    const uint column = lane_number() - lane * (uint)c->phase->across.value;
    const bool active = lane < (uint)c->phase->lanes.value && column < t->count;
    const uint place = place_of(c, column);
    states s = no_elements();
    EACH_TURN (n, c, t) {
        const segment covered = find_segment(c, n, true);
        const __local element *elements = stage_step(c, base + covered.offset, stage) + place;
        /* A step on its own first, which keeps the chain of roundings short. */
        if (active)
            s = combine_states(s, fold_step(c, elements, covered, lane), &c->args);
    }
    if (active)
        put(board, lane * t->count + column, s);
    deliver_board(c, *t, board, (uint)c->phase->lanes.value);
#endif
}
