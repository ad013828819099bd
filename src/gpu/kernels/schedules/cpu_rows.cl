/* Rows on a CPU: each row streams through one set of lanes. The lanes of all the tile's rows are
 * then folded together, by shuffles, which costs about one vector operation for each row. */

/* The memory works through a short epilogue on the prefetches in flight, and idles through a long
 * one. Short rows and large states wait for arithmetic instead, which is cheaper in bulk; bytes
 * lie between. */
#define PIECE (BATCH * CPU_LANES < 128 || WORDS > 1 ? COLUMNS : ELEMENT_SIZE > 1 ? 32 : 64)

INLINE void fold_segment(const context *c, __private uint *lanes, number base, segment covered,
                         bool whole, bool afresh) {
    const long stride = STRIDED ? c->geometry->element_stride : ELEMENT_SIZE;
    const __global uchar *first = c->src + (number)(base + covered.offset);
    const bool is_copied = COPIES_LANES && !whole;
    element copied[BATCH * CPU_LANES];
    if (is_copied)
        copy_lanes(c, base + covered.offset, BATCH, copied);
    EACH_LANE (i, 0) {
        batch b;
        EACH (u, BATCH) {
            long place = u * CPU_LANES + i;
            b.live[u] = whole || is_below(lane, (long)covered.room - u * CPU_LANES);
            if (is_copied)
                set_element(&b, u, copied[place]);
            else
                read_element(&b, u, first + place * stride);
            b.index[u] = covered.index + (number)place * (number)c->geometry->index_stride;
        }
        b.evenly_spaced = true;
        b.in_words = false;
        put(lanes, i, fold_states(afresh ? no_elements() : get(lanes, i), &b, &c->args));
    }
}

INLINE segment next_segment(const context *c, number base, number n) {
    const segment covered = find_segment(c, n, true);
    const number later = n + STREAM_LEAD / (BATCH * LANES_SIZE);
    /* Short results go on in the next row, as a single run does. */
    const bool in_line = RUNS == ONE_RUN || later >= (number)c->phase->steps;
    const number ahead =
        in_line ? covered.offset + STREAM_LEAD : find_segment(c, later, true).offset;
    /* Stretches that overlap are quicker, most of all for short rows, as if some requests were
     * dropped. */
    if (!STRIDED)
        fetch_ahead(c->src + (number)(base + ahead), BATCH * LANES_SIZE * 3 / 2);
    return covered;
}

INLINE void fold_row(const context *c, const tile *t, __private uint *total, __private uint *recent,
                     number base) {
    if (ONE_STEP) {
        fold_segment(c, total, base, next_segment(c, base, 0), !RAGGED, true);
        return;
    }
    __private uint *lanes = total;
    number n = t->first_step;
    do {
        clear_row(lanes, CPU_LANES);
        const number end = LESSER(n + CHAIN_STEPS, t->end_step);
#pragma nounroll
        for (; n < end; n++) {
            segment covered = next_segment(c, base, n);
            if (covered.room == BATCH * CPU_LANES)
                fold_segment(c, lanes, base, covered, true, false);
            else if (RAGGED)
                fold_segment(c, lanes, base, covered, false, false);
        }
        if (lanes == recent)
            add_row(c, total, recent, CPU_LANES);
        lanes = recent;
    } while (n < t->end_step);
}

INLINE const __private uint *fold_results(const context *c, const tile *t, number next,
                                          __private uint *total, __private uint *spare) {
    __private uint *recent = total + COLUMNS;
    fetch_operands(c, t);
#pragma nounroll
    for (uint row = 0; row < t->count; row++) {
        number base = walk_to(c, c->geometry->result_offset, t->first + row);
        fold_row(c, t, total + row * CPU_LANES, recent, base);
    }
    halve_neighbours(c, total, t->count, CPU_LANES);
    return total;
}
