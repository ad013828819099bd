/* Columns on a CPU: BATCH steps at a time stream into a row of accumulators. A column is
 *
 *  - by default, an element of a contiguous stretch. With PACKED a result has several columns:
 *    rows of a narrow inner block follow one another, or else a short reduced block lies inside
 *    each result (rows_are_inner). The copies are folded at the end;
 *  - with SHORT_ROWS, a result whose run is one batch, which the compiler de-interleaves;
 *  - with STRIDED, a result anywhere, whose elements are gathered. */

#define PIECE COLUMNS

typedef struct columns {
    long count;
    number base;
    number next_base;
    number lead; /* steps between a prefetch and its use */
    number offset[STRIDED ? PITCH : 1];
    uint copy[PACKED ? PITCH : 1]; /* the place in its step */
} columns;

INLINE void find_columns(const context *c, const tile *t, number next, columns *all) {
    const geometry *g = c->geometry;
    all->count = t->count * (PACKED ? g->step_length : 1);
    all->base = STRIDED ? 0 : walk_to(c, g->result_offset, t->first);
    all->lead = (STREAM_LEAD / ((uint)all->count * ELEMENT_SIZE * BATCH) + 1) * BATCH;
    all->lead = ONE_STEP ? BATCH : all->lead;
    all->next_base = STRIDED ? 0 : walk_to(c, g->result_offset, next);
#if STRIDED
    EACH_IN_LANES (i, t->count)
        all->offset[i] = walk_start(g->result_offset, t->first + (number)i);
    EACH_LISTED (k, g->result_offset.further) {
        walk_term term = LISTED(walk_term, c, g->result_offset.further)[k];
        EACH_IN_LANES (i, t->count)
            all->offset[i] += walk_term_at(term, t->first + (number)i);
    }
#elif PACKED
    const bool rows_are_inner = c->phase->rows_are_inner;
    const divisor inner = g->inner;
    EACH_IN_LANES (i, all->count) {
        uint outer = divide((uint)i, inner);
        all->copy[i] = rows_are_inner ? (uint)i - outer * (uint)inner.value : outer;
    }
#endif
}

INLINE void fold_lanes(const context *c, __private uint *row, const columns *all, long first,
                       const segment *covered, long ahead, bool whole) {
    const __global uchar *starts[BATCH];
    EACH (u, BATCH)
        starts[u] = c->src + (number)(all->base + covered[u].offset);
#if SHORT_ROWS
    fetch_ahead(starts[0] + first * BATCH * ELEMENT_SIZE + STREAM_LEAD, BATCH * LANES_SIZE);
#elif !STRIDED
    if (first * ELEMENT_SIZE % CACHE_LINE == 0) {
        EACH (u, BATCH)
            fetch_ahead(starts[u] + first * ELEMENT_SIZE + ahead, LANES_SIZE);
    }
#endif
    const bool is_copied = COPIES_LANES && !whole;
    element copies[BATCH][CPU_LANES];
    EACH (u, is_copied ? BATCH : 0) {
        const number offset = all->base + covered[u].offset + first * ELEMENT_SIZE;
        copy_lanes(c, covered[u].room ? offset : 0, 1, copies[u]);
    }
    EACH_LANE (i, first) {
        const uint copy = PACKED ? all->copy[PACKED ? i : 0] : 0;
        batch b;
        EACH (u, BATCH) {
#if STRIDED
            const __global uchar *at = c->src + (signed_number)(all->offset[i] + covered[u].offset);
#elif SHORT_ROWS
            const __global uchar *at = starts[0] + (i * BATCH + u) * ELEMENT_SIZE;
#else
            const __global uchar *at = starts[u] + i * ELEMENT_SIZE;
#endif
            b.live[u] = whole || is_below(lane, all->count - first) & (copy < covered[u].room);
            if (is_copied)
                set_element(&b, u, copies[u][lane]);
            else
                read_element(&b, u, at);
            b.index[u] = covered[u].index + copy * (number)c->geometry->index_stride;
        }
        b.evenly_spaced = RUNS == ONE_RUN || SHORT_ROWS;
        b.in_words = false;
        put(row, i, fold_states(ONE_STEP ? no_elements() : get(row, i), &b, &c->args));
    }
}

INLINE void fold_steps(const context *c, const tile *t, __private uint *row, const columns *all,
                       number first, number end) {
    if (!ONE_STEP)
        clear_row(row, all->count);
#pragma nounroll
    for (number n = first; n < end; n += BATCH) {
        segment covered[BATCH];
        bool whole = true;
        EACH (u, BATCH) {
            covered[u] = find_segment(c, n + u, n + u < end);
            whole &= covered[u].room == step_length(c);
        }
        /* A later batch's steps, which may be the next tile's. */
        const number later = n + all->lead;
        const bool in_next_tile = later >= t->end_step && t->first_step == 0;
        const number next =
            find_segment(c, in_next_tile ? later - t->end_step : later, true).offset +
            (in_next_tile ? all->next_base - all->base : 0);
        const long ahead = (signed_number)(next - covered[0].offset);
        long i = 0;
#pragma nounroll
        for (; i < (whole ? all->count / CPU_LANES * CPU_LANES : 0); i += CPU_LANES)
            fold_lanes(c, row, all, i, covered, ahead, true);
#pragma nounroll
        for (; i < all->count; i += CPU_LANES)
            fold_lanes(c, row, all, i, covered, ahead, false);
    }
}

/* Folds each result's columns into one, and returns the row that holds them. */
INLINE const __private uint *fold_copies(const context *c, __private uint *row,
                                         __private uint *spare, long count) {
    uint copies = c->geometry->step_length;
    if (!c->phase->rows_are_inner) {
        clear_row(row + count * copies, CPU_LANES);
        while (copies > 1) {
            uint kept = (copies + 1) / 2;
            add_row(c, row, row + kept * count, (copies - kept) * count);
            copies = kept;
        }
        return row;
    }
    copies = halve_neighbours(c, row, count, copies);
    if (copies == 1)
        return row;
    clear_row(spare, count);
#pragma nounroll
    for (uint copy = 0; copy < copies; copy++) {
        EACH_IN_LANES (i, count) {
            int column = (int)LESSER(i, count - 1) * copies + copy;
            put(spare, i, combine_states(get(spare, i), get(row, column), &c->args));
        }
    }
    return spare;
}

INLINE const __private uint *fold_results(const context *c, const tile *t, number next,
                                          __private uint *total, __private uint *spare) {
    columns all;
    find_columns(c, t, next, &all);
    __private uint *row = total;
    number n = t->first_step;
    do {
        const number end = LESSER(n + CHAIN_STEPS * BATCH, t->end_step);
        fold_steps(c, t, row, &all, n, end);
        if (row == spare)
            add_row(c, total, spare, all.count);
        row = spare;
        n = end;
    } while (!ONE_STEP && n < t->end_step);
    fetch_operands(c, t);
    return PACKED ? fold_copies(c, total, spare, t->count) : total;
}
