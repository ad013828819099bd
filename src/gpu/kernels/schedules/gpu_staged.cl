/* Staged: the fastest blocks are too short for a vector to stay on one result or in its columns.
 * The group copies a box of the four fastest blocks into local memory with wide loads, and there
 * each lane picks out the elements of one result. A tile wider than the group has a single step,
 * and takes several passes over it.
 *
 * IN_PIECES: the box is not one contiguous piece. FLAT_RESULTS: its results lie in one kept block.
 * ONE_BATCH: a result's elements are exactly one batch. With a STRIP of several results, a lane
 * takes the same elements of each together. */

/* A lane's share of a step's copy: up to UNROLL vectors of one piece, `pitch` bytes apart. Vectors
 * are aligned, and pieces lie as far off alignment in local memory as they do in the source. */
typedef struct haul {
    number offset;
    uint place; /* in bytes of local memory */
    uint pitch;
    int left; /* bytes from the first vector's start to the piece's end */
} haul;

INLINE haul find_haul(const staging *layout, number origin, uint skew) {
    const uint piece = IN_PIECES ? divide(lane_number(), layout->piece_lanes) : 0;
    const uint in_piece = (lane_number() - piece * (uint)layout->piece_lanes.value) * VECTOR_SIZE;
    const uint far = IN_PIECES ? divide(piece, layout->grid_width) : 0;
    const uint near = piece - far * (uint)layout->grid_width.value;
    const uint start = skew + near * layout->grid_pitches[0] + far * layout->grid_pitches[1];
    const uint from_start = in_piece - (IN_PIECES ? start % VECTOR_SIZE : skew);
    haul own = {origin + near * (number)layout->grid_strides[0] +
                    far * (number)layout->grid_strides[1] + (int)from_start,
                start + from_start,
                (IN_PIECES ? (uint)layout->piece_lanes.value : GROUP_SIZE) * VECTOR_SIZE,
                !IN_PIECES || piece < layout->piece_count ? layout->piece_size - from_start : 0};
    return own;
}

INLINE void put_vector(__local uint4 *stage, uint place, vector v) {
    *(__local uint4 *)((__local uchar *)stage + place) =
        (uint4)(v.word[0], v.word[1], v.word[2], v.word[3]);
}

/* For a step that reaches an end of the source. */
INLINE void copy_with_care(const context *c, haul own, __local uint4 *stage) {
    const number size = (number)c->geometry->src_size;
#pragma nounroll
    for (int at = 0; at < own.left; at += own.pitch) {
        const number offset = own.offset + at;
        if (offset < size - LESSER(size, VECTOR_SIZE - 1))
            put_vector(stage, own.place + at, load_aligned(c->src + offset));
        else if (offset + VECTOR_SIZE < size + VECTOR_SIZE)
            put_vector(stage, own.place + at, gather(c, offset, ELEMENT_SIZE));
    }
}

/* Copies a step into local memory, and returns where its first element lands. */
INLINE const __local element *stage_step(const context *c, number origin, __local uint4 *stage) {
    const staging *layout = &c->geometry->staging;
    const uint skew = ((uint)origin + (uint)(size_t)c->src) % VECTOR_SIZE;
    const haul own = find_haul(layout, origin, skew);
    const bool at_edge =
        origin < skew || (number)c->geometry->src_size - origin < (number)layout->reach;
    const int left = at_edge ? 0 : own.left;
    const __global uchar *from = c->src + own.offset;
    vector v[UNROLL];
    EACH (u, UNROLL)
        v[u] = u * (int)own.pitch < left ? load_aligned(from + u * own.pitch) : vector_of(0);
    if (!ONE_STEP)
        barrier(CLK_LOCAL_MEM_FENCE);
    EACH (u, UNROLL) {
        if (u * (int)own.pitch < left)
            put_vector(stage, own.place + u * own.pitch, v[u]);
    }
    if (at_edge)
        copy_with_care(c, own, stage);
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
        AFRESH(elements, "l"); /* so that a batch's offsets from it are the same in every turn */
        batch b;
        EACH (i, BATCH) {
            const bool exists = whole || i * gap < length - along;
            set_element(&b, i, exists ? elements[i * gap * stride] : neutral_element());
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
