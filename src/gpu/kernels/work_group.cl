/* Combines the states of a work-group's lanes. They meet on a board in local memory, which holds
 * several copies of a row of `width` results, one after the other. */

/* A spare word after every 32 spreads strided writes over the banks. */
#define SKEWED(place) ((place) + (place) / 32)
#define BOARD_PITCH SKEWED(BOARD_PLACES)
#define BOARD_WORDS (WORDS * BOARD_PITCH + 1) /* and one for arrivals */

INLINE void put(__local uint *board, uint place, states s) {
    store_local(board + SKEWED(place), BOARD_PITCH, s);
}

INLINE states get(const __local uint *board, uint place) {
    return load_local(board + SKEWED(place), BOARD_PITCH);
}

/* Gives each of `lanes` neighbours in a sub-group the states of all. */
INLINE states combine_neighbours(const context *c, states s, uint lanes) {
#pragma nounroll
    for (uint mask = 1; mask < lanes; mask *= 2) {
        packed_states other = pack_states(s);
        EACH (w, WORDS)
            other.word[w] = shuffle_xor(other.word[w], mask);
        s = combine_states(s, unpack_states(other), &c->args);
    }
    return s;
}

/* States that a lane reads at once. The work ends with these trees, so their depth is all loss. */
#define FAN_IN (WORDS == 1 ? 8 : WORDS <= 4 ? 4 : 2)

INLINE states combine_all(const context *c, const states *parts) {
    /* A tree in an array: each sum goes on the end, behind the pairs still to come. */
    states all[2 * FAN_IN - 1];
    EACH (k, FAN_IN)
        all[k] = parts[k];
    EACH (k, FAN_IN - 1)
        all[FAN_IN + k] = combine_states(all[2 * k], all[2 * k + 1], &c->args);
    return all[2 * FAN_IN - 2];
}

/* Combines the states at `first`, `first + pitch`... up to `end`. */
INLINE states gather_board(const context *c, const __local uint *board, uint first, uint pitch,
                           uint end) {
    states parts[FAN_IN];
    EACH (k, FAN_IN)
        parts[k] =
            k == 0 || first + k * pitch < end ? get(board, first + k * pitch) : no_elements();
    return combine_all(c, parts);
}

/* Combines the states of every `lanes`-th of `count` splits, from `next` on. */
INLINE states gather_splits(const context *c, const __global uint *at, size_t pitch, uint next,
                            uint lanes, uint count) {
    const size_t plane = c->geometry->result_count;
    states s = load_global(at, plane);
#pragma nounroll
    for (next += lanes; next < count; next += FAN_IN * lanes) {
        AFRESH(next, "r");
        AFRESH(at, "l");
        states parts[FAN_IN];
        EACH (k, FAN_IN) {
            at += pitch;
            parts[k] = next + k * lanes < count ? load_global(at, plane) : no_elements();
        }
        s = combine_states(s, combine_all(c, parts), &c->args);
    }
    return s;
}

/* Puts on the board the states of `count` splits, `gap` apart from `first` on, and returns the
 * number of copies. */
INLINE uint merge_splits(const context *c, const tile *t, __local uint *board, long pad,
                         number first, number gap, uint count) {
    const uint lanes = LESSER((uint)c->phase->merge_lanes, (count + FAN_IN) / (FAN_IN + 1));
    const uint width = (uint)c->phase->width.value;
    const size_t pitch = gap * WORDS * c->geometry->result_count;
    const __global uint *words = scratch_at(c, pad, first, t->first);
#pragma nounroll
    for (uint i = lane_number(); i < lanes * width; i += GROUP_SIZE) {
        AFRESH(i, "r");
        const uint lane = divide(i, c->phase->width), column = i - lane * width;
        if (column < t->count)
            put(board, lane * t->count + column,
                gather_splits(c, words + lane * pitch + column, lanes * pitch, lane, lanes, count));
    }
    return lanes;
}

#if MERGES_ON_ARRIVAL
/* The later phases can run inside this launch. Splits form a tree, and the last child to arrive at
 * a node merges all of them, in a fixed order, and takes the place of the first. Nobody waits.
 *
 * Moves the tile up from `level`, and returns the node's children, or 0 if another is to go on. */
INLINE uint arrive(const context *c, tile *t, uint level, __local uint *is_last) {
    const uint shift = c->phase->arrival_shift;
    t->split = t->split >> level >> shift << shift << level;
    uint children =
        (uint)LESSER(((number)c->phase->splits - t->split - 1) >> level, (1u << shift) - 1) + 1;
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    if (lane_number() == 0) {
        /* No two nodes have the same second child. */
        number counter = (t->split + ((number)1 << level)) * (number)c->phase->tiles.value + t->id;
        *is_last = children == 1 || count_arrival(c->counters + counter, children);
    }
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    return *is_last ? children : 0;
}
#endif

/* Which result of its tile a lane delivers first, if any. */
INLINE uint first_to_deliver(const context *c) {
    const bool from_board = !IN_SUB_GROUP || FOLDS_PART;
    return from_board ? lane_number() : divide(lane_number(), c->phase->lanes);
}

/* Folds the copies in a tree, whose last level delivers: neighbouring results from neighbouring
 * lanes, whatever the schedule. Merges on arrival loop back through the same code, which by then is
 * in the instruction cache. All lanes must call it. */
INLINE void deliver_board(const context *c, tile t, __local uint *board, uint copies) {
    bool whole = is_whole(c);
    for (uint level = 0;; level += c->phase->arrival_shift) {
        do {
            const uint end = copies * t.count;
            const bool alone = copies == 1;
            copies = (copies + FAN_IN - 1) / FAN_IN;
            barrier(CLK_LOCAL_MEM_FENCE);
#pragma nounroll
            for (uint i = lane_number(); i < copies * t.count; i += GROUP_SIZE) {
                AFRESH(i, "r");
                states s = alone ? get(board, i) : gather_board(c, board, i, copies * t.count, end);
                if (copies == 1)
                    deliver(c, whole, t.split, t.first + i, s);
                else
                    put(board, i, s);
            }
        } while (copies > 1);
#if MERGES_ON_ARRIVAL
        if (whole || !c->phase->arrival_shift)
            return;
        uint children = arrive(c, &t, level, board + WORDS * BOARD_PITCH);
        if (!children)
            return;
        copies =
            merge_splits(c, &t, board, c->phase->output, t.split, (number)1 << level, children);
        whole = ((number)c->phase->splits - 1) >> level >> c->phase->arrival_shift == 0;
#else
        return;
#endif
    }
}
