/* Combines the states of a work-group's lanes. They meet on a board in local memory, which holds
 * several copies of a row of `width` results, one after the other. */

/* A spare word after every 32 spreads strided writes over the banks. */
#define SKEWED(place) ((place) + (place) / 32)
#define BOARD_PITCH SKEWED(BOARD_PLACES)

INLINE void put(__local uint *board, uint place, states s) {
    store_local(board + SKEWED(place), BOARD_PITCH, s);
}

INLINE states get(const __local uint *board, uint place) {
    return load_local(board + SKEWED(place), BOARD_PITCH);
}

/* Gives each of `lanes` neighbours in a sub-group the states of all. */
INLINE states combine_neighbours(const context *c, states s, uint lanes) {
    _Pragma("nounroll") for (uint mask = 1; mask < lanes; mask *= 2) {
        packed_states other = pack_states(s);
        EACH(w, WORDS)
            other.word[w] = shuffle_xor(other.word[w], mask);
        s = combine_states(s, unpack_states(other), &c->args);
    }
    return s;
}

/* Folds the copies into the first, in a tree. All lanes must call it. */
INLINE void fold_board(const context *c, __local uint *board, uint width, uint copies) {
    barrier(CLK_LOCAL_MEM_FENCE);
    while (copies > 1) {
        uint kept = (copies + 1) / 2;
        _Pragma("nounroll") for (uint i = lane_number(); i < (copies - kept) * width; i += GROUP_SIZE)
            put(board, i, combine_states(get(board, i), get(board, i + kept * width), &c->args));
        copies = kept;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/* Neighbouring lanes deliver neighbouring results, whatever the schedule. */
INLINE void deliver_board(const context *c, const tile *t, __local uint *board, uint copies,
                          bool whole) {
    fold_board(c, board, t->count, copies);
    _Pragma("nounroll") for (uint i = lane_number(); i < t->count; i += GROUP_SIZE)
        deliver(c, whole, t->split, t->first + i, get(board, i));
}

#define MERGES_IN_FLIGHT (WORDS <= 2 ? 8 : WORDS <= 8 ? 4 : 1)

/* Puts on the board the states of `count` splits, `gap` apart from `first` on, and returns the
 * number of copies. The tile is no wider than the group. */
INLINE uint merge_splits(const context *c, const tile *t, __local uint *board, long pad,
                         number first, number gap, uint count) {
    /* By the full width, so that a result's order does not depend on its tile. */
    uint lanes = min(GROUP_SIZE / (uint)c->phase->width, count);
    uint lane = lane_number() / t->count;
    number result_number = t->first + (lane_number() - lane * t->count);
    if (lane < lanes) {
        states s = no_elements();
        _Pragma("nounroll") for (uint next = lane; next < count; next += MERGES_IN_FLIGHT * lanes) {
            states parts[MERGES_IN_FLIGHT];
            EACH(u, MERGES_IN_FLIGHT) {
                uint split = next + u * lanes;
                const __global uint *at = scratch_at(c, pad, first + split * gap, result_number);
                parts[u] = split < count ? load_global(at, c->geometry->result_count) : no_elements();
            }
            EACH(u, MERGES_IN_FLIGHT - 1)
                parts[0] = combine_states(parts[0], parts[u + 1], &c->args);
            s = combine_states(s, parts[0], &c->args);
        }
        put(board, lane_number(), s);
    }
    return lanes;
}

#if MERGES_ON_ARRIVAL
/* Runs the later phases inside this launch. Splits form a tree; the last child to arrive at a node
 * merges all of them, in a fixed order, and stores that over the first. Nobody waits. */
INLINE void merge_on_arrival(const context *c, tile t, __local uint *board, __local uint *is_last) {
    const number splits = (number)c->phase->splits;
    const uint shift = c->phase->arrival_shift; /* 0 if this launch is not to merge */
    for (uint level = 0; shift; level += shift) {
        number gap = (number)1 << level;
        t.split = t.split >> level >> shift << shift << level;
        uint children = (uint)LESSER(((splits - t.split - 1) >> level) + 1, 1u << shift);
        if (children == 1)
            continue;
        barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
        if (lane_number() == 0) {
            /* No two nodes have the same second child. */
            number counter = (t.split + gap) * (number)c->phase->tiles.value + t.id;
            *is_last = count_arrival(c->counters + counter, children);
        }
        barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
        if (!*is_last)
            return;
        uint copies = merge_splits(c, &t, board, c->phase->output, t.split, gap, children);
        bool at_root = (splits - 1) >> level >> shift == 0;
        deliver_board(c, &t, board, copies, at_root);
        if (at_root)
            return;
    }
}
#endif
