/* Staged: the fastest blocks are too short for a vector to stay on one result or in its columns.
 * The group copies a box of the four fastest blocks into local memory with wide loads, and there
 * each lane picks out the elements of one result. A tile wider than the group has a single step,
 * and takes several passes over it.
 *
 * IN_PIECES: the box is not one contiguous piece. FLAT_RESULTS: its results lie in one kept block.
 * ONE_BATCH: a result's elements are exactly one batch. With a STRIP of several results, a lane
 * takes the same elements of each together. */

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
        v[u] = wanted[u] ? load_aligned(c->src + offset) : no_vector();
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

/* Where the results of a lane's strip start in local memory, and what it has folded of them. */
typedef struct staged_strip {
    const __local element *elements[STRIP];
    states folded[STRIP];
} staged_strip;

/* Folds the elements `along`, `along + gap`... that lie below `length`, `beside` over. */
INLINE void fold_staged(const context *c, staged_strip *own, number index, uint along, uint beside,
                        uint gap, uint length, bool whole) {
    const staging *layout = &c->geometry->staging;
    const uint stride = UNIT_RUN_STRIDE ? 1 : layout->along.stride;
    const uint start = along * stride + beside * layout->beside.stride;
    index +=
        along * (number)layout->along.index_stride + beside * (number)layout->beside.index_stride;
    EACH (k, STRIP) {
        const __local element *elements = own->elements[k] + start;
        batch b;
        EACH (i, BATCH) {
            const bool exists = whole || i * gap < length - along;
            b.x[i] = decode(exists ? elements[i * gap * stride] : neutral_element());
            b.live[i] = exists || has_neutral();
            b.index[i] = index + i * gap * (number)layout->along.index_stride;
        }
        b.evenly_spaced = true;
        b.in_words = false;
        own->folded[k] = fold_states(own->folded[k], &b, &c->args);
    }
}

INLINE void fold_step(const context *c, staged_strip *own, segment covered, uint lane) {
    const staging *layout = &c->geometry->staging;
    const uint length = layout->along.length ? layout->along.length : covered.room;
    const uint breadth = layout->beside.length ? layout->beside.length : covered.room;
    EACH (k, STRIP)
        own->folded[k] = no_elements();
#if ONE_BATCH
    fold_staged(c, own, covered.index, 0, 0, 1, BATCH, true);
#elif ONE_STEP
#pragma nounroll
    for (uint beside = 0; beside < breadth; beside++) {
        uint along = 0;
#pragma nounroll
        for (; along + BATCH <= length; along += BATCH)
            fold_staged(c, own, covered.index, along, beside, 1, length, true);
        if (along < length)
            fold_staged(c, own, covered.index, along, beside, 1, length, false);
    }
#else
    /* A batch takes every n-th element, so that lanes which share a result read neighbours. */
    const uint gap = (uint)layout->batches_along.value;
#pragma nounroll
    for (uint n = lane; n < gap * breadth; n += (uint)c->phase->lanes.value) {
        uint beside = divide(n, layout->batches_along);
        uint along = n - beside * gap;
        if (along + (BATCH - 1) * gap < length)
            fold_staged(c, own, covered.index, along, beside, gap, length, true);
        else if (along < length)
            fold_staged(c, own, covered.index, along, beside, gap, length, false);
    }
#endif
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
    const uint first = lane_number() / STRIP_GAP * STRIP_GAP * STRIP + lane_number() % STRIP_GAP;
#pragma nounroll
    for (uint column = first; column < t->count; column += STRIP * GROUP_SIZE) {
        staged_strip own;
        EACH (k, STRIP)
            own.elements[k] = box + place_of(c, LESSER(column + k * STRIP_GAP, t->count - 1));
        fold_step(c, &own, covered, 0);
        uint words[WORDS * STRIP];
        EACH (k, STRIP)
            store_private(words + k, STRIP, own.folded[k]);
        const uint count = (t->count - column + STRIP_GAP - 1) / STRIP_GAP;
        finish_results(c, words, STRIP, t->first + column, LESSER(count, STRIP));
    }
#else
    const uint lane = divide(lane_number(), c->phase->across);
    const uint column = lane_number() - lane * (uint)c->phase->across.value;
    const bool active = lane < (uint)c->phase->lanes.value && column < t->count;
    const uint place = place_of(c, column);
    states s = no_elements();
    EACH_TURN (n, c, t) {
        const segment covered = find_segment(c, n, true);
        staged_strip own = {{stage_step(c, base + covered.offset, stage) + place}};
        /* A step on its own first, which keeps the chain of roundings short. */
        if (active) {
            fold_step(c, &own, covered, lane);
            s = combine_states(s, own.folded[0], &c->args);
        }
    }
    if (active)
        put(board, lane * t->count + column, s);
    deliver_board(c, *t, board, (uint)c->phase->lanes.value);
#endif
}
