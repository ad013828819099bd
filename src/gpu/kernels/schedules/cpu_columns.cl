/* Columns on a CPU: BATCH steps at a time stream into a row of accumulators. A column is
 *
 *  - by default, an element of a contiguous stretch. With PACKED a step is several places of the
 *    run, each of which is a copy of geometry.inner results. A tile is one such bundle of columns
 *    or, with phase.in_bundles, several side by side. With ROWS_INSIDE each result of each copy is
 *    a short row. The copies are folded at the end;
 *  - with SHORT_ROWS, a result whose run is one batch, which the compiler de-interleaves;
 *  - with STRIDED, a result anywhere, whose elements are gathered. */

#define PIECE COLUMNS

typedef struct columns {
    long count;
    number base;
    number next_base;
    number lead; /* steps between a prefetch and its use */
    number offset[STRIDED ? PITCH : 1];
    uint copy[PACKED ? PITCH : 1];                  /* the place in its step */
    number index[PACKED && USES_INDEX ? PITCH : 1]; /* from its step's */
} columns;

/* Columns are so few that floats divide them exactly, which is cheaper than divide(). */
INLINE int divide_column(int n, long by) {
    return (int)(((float)n + 0.5f) * (1.0f / (float)by));
}

INLINE void find_columns(const context *c, const tile *t, number next, columns *all) {
    const geometry *g = c->geometry;
    all->count = t->count * (PACKED ? g->step_length : 1) * row_length(c);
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
    const int row = row_length(c), copies = g->step_length;
    const long inner = g->inner.value;
    const number row_stride = g->row_index_stride, copy_stride = g->index_stride;
    EACH_IN_LANES (i, all->count) {
        const int result = ROWS_INSIDE ? divide_column(i, row) : i;
        const int place = divide_column(result, inner);
        all->copy[i] = place - divide_column(place, copies) * copies;
        if (USES_INDEX)
            all->index[USES_INDEX ? i : 0] =
                all->copy[i] * copy_stride + (number)(i - result * row) * row_stride;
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
    element copied[BATCH][CPU_LANES];
    EACH (u, is_copied ? BATCH : 0) {
        const number offset = all->base + covered[u].offset + first * ELEMENT_SIZE;
        copy_lanes(c, covered[u].room ? offset : 0, 1, copied[u]);
    }
    EACH_LANE (i, first) {
        const uint copy = PACKED ? all->copy[PACKED ? i : 0] : 0;
        const number index = PACKED && USES_INDEX ? all->index[PACKED && USES_INDEX ? i : 0] : 0;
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
                set_element(&b, u, copied[u][lane]);
            else
                read_element(&b, u, at);
            b.index[u] = covered[u].index + index;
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

/* Adds the upper half of a bundle's copies, each of `size` columns, to the lower. */
INLINE void halve_bundle(const context *c, __private uint *bundle, long size, uint copies) {
    add_row(c, bundle, bundle + (copies + 1) / 2 * size, copies / 2 * size);
}

/* Folds the copies of each bundle of `size` results, and returns the row that holds all `count`. */
INLINE const __private uint *fold_bundles(const context *c, __private uint *row,
                                          __private uint *spare, long count, int size,
                                          uint copies) {
    if (size == 1)
        copies = halve_neighbours(c, row, count, copies);
    if (copies == 1)
        return row;
    const int pitch = size * copies;
    const long end = count * copies;
    clear_row(row + end, CPU_LANES);
    /* Gathers are slow, and a long chain of them would be inexact too. */
    for (; copies > 1 && size * copies > CPU_LANES; copies = (copies + 1) / 2) {
#pragma nounroll
        for (int first = 0; first < end; first += pitch)
            halve_bundle(c, row + first, size, copies);
    }
    clear_row(spare, count);
#pragma nounroll
    for (uint copy = 0; copy < copies; copy++) {
        EACH_IN_LANES (i, count) {
            const int result = LESSER((int)i, (int)count - 1);
            const int column = result + divide_column(result, size) * (pitch - size) + copy * size;
            put(spare, i, combine_states(get(spare, i), get(row, column), &c->args));
        }
    }
    return spare;
}

/* Folds each result's columns into one, and returns the row that holds them. */
INLINE const __private uint *fold_copies(const context *c, __private uint *row,
                                         __private uint *spare, long count) {
    const geometry *g = c->geometry;
    uint copies = g->step_length;
    if (!c->phase->in_bundles) {
        const long size = count * row_length(c);
        clear_row(row + size * copies, CPU_LANES);
        for (; copies > 1; copies = (copies + 1) / 2)
            halve_bundle(c, row, size, copies);
    }
    return fold_bundles(c, row, spare, count, ROWS_INSIDE ? 1 : (int)g->inner.value,
                        ROWS_INSIDE ? row_length(c) : copies);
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
