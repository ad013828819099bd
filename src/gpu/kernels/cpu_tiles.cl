/* Follows each CPU schedule, whose fold_results returns the states of up to PIECE results. It gets
 * two rows of accumulators, and the result with which the next piece is likely to start. */

#if BANDED
/* Where neighbours in the destination are phase.across results apart, each store of a tile would
 * fetch a cache line of its own. So results are seen as lines of that length, and one work-group
 * does a band: tiles that lie below one another, in 16 lines or a multiple. It holds their states,
 * and then finishes them down the lines. */
#define BAND_PITCH (CPU_LANES * (COLUMNS / 2 + 1))

/* A piece has at most phase.lanes results. Whole lines follow one another, and so share pieces. */
INLINE void fold_band(const context *c, const tile *t, uint lines, __private uint *band) {
    accumulators total, spare;
    const phase *p = c->phase;
    const number gap = (number)p->across.value - t->count;
    tile piece = *t;
#pragma nounroll
    for (uint done = 0; done < lines * t->count; done += piece.count) {
        const uint left = gap ? t->count - done % t->count : lines * t->count - done;
        const number in_line = (number)p->line - piece.first % (number)p->line;
        piece.count = LESSER(LESSER(left, LESSER((uint)p->lanes.value, PIECE)), in_line);
        const number next = piece.first + piece.count + (piece.count == left ? gap : 0);
        const __private uint *words = fold_results(c, &piece, next, total.words, spare.words);
        EACH (w, WORDS) {
#pragma nounroll
            for (uint i = 0; i < piece.count; i += CPU_LANES)
                *(lane_words *)(band + w * BAND_PITCH + done + i) =
                    *(const lane_words *)(words + w * PITCH + i);
        }
        piece.first = next;
    }
}

/* Lines past the last repeat it. Each round moves one bit from the lane's number to the line's. */
INLINE void transpose(__private uint *to, const __private uint *from, uint pitch, uint lines) {
    uint16 sets[CPU_LANES], dealt[CPU_LANES];
    EACH (k, CPU_LANES)
        sets[k] = *(const lane_words *)(from + LESSER(k, lines - 1) * pitch);
#pragma nounroll /* or the compiler merges the rounds into many more, narrower shuffles */
    for (int round = 0; round < 4; round++) {
        EACH (k, CPU_LANES / 2) {
            dealt[k] = (uint16)(sets[2 * k].even, sets[2 * k + 1].even);
            dealt[k + CPU_LANES / 2] = (uint16)(sets[2 * k].odd, sets[2 * k + 1].odd);
        }
        EACH (k, CPU_LANES)
            sets[k] = dealt[k];
    }
    EACH (k, CPU_LANES)
        ((lane_words *)to)[k] = sets[k];
}

INLINE void finish_band(const context *c, const tile *t, uint lines, const __private uint *band) {
    uint turned[WORDS * STRIP] __attribute__((aligned(64)));
#pragma nounroll
    for (uint line = 0; line < lines; line += CPU_LANES) {
#pragma nounroll
        for (uint i = 0; i < t->count; i += CPU_LANES) {
#pragma nounroll
            for (int w = 0; w < WORDS; w++)
                transpose(turned + w * STRIP, band + w * BAND_PITCH + line * t->count + i, t->count,
                          lines - line);
            finish_results(c, turned, STRIP, t->first + line * (number)c->phase->across.value + i,
                           LESSER(t->count - i, CPU_LANES) * CPU_LANES);
        }
    }
}

/* Returns the lines of a work-group's band, if it has one, and leaves its top line in `t`. */
INLINE uint find_band(const context *c, tile *t) {
    const phase *p = c->phase;
    if (p->width.value > p->across.value) { /* a tile of whole lines is a band by itself */
        const uint lines = divide(t->count, p->across);
        t->count = (uint)p->across.value;
        return lines;
    }
    const number all_lines = divide((number)c->geometry->result_count, p->across);
    const number first_line = divide(t->first, p->across) / CPU_LANES * CPU_LANES;
    const uint lines = LESSER(all_lines - first_line, CPU_LANES);
    /* Each tile has a work-group. Those that work are evenly spread, as drivers hand them out in
     * runs. */
    const number first_id = first_line * ((number)p->tiles.value / all_lines);
    const number place = (t->id - first_id) / lines;
    /* With %, LLVM would emit a `freeze`, which Oclgrind lacks. */
    if (first_id + place * lines != t->id)
        return 0;
    *t = find_tile(c, first_id + place);
    return lines;
}

INLINE void fold_tile(const context *c, const tile *own) {
    tile top = *own;
    const uint lines = find_band(c, &top);
    if (lines == 0)
        return;
    uint band[WORDS * BAND_PITCH] __attribute__((aligned(64)));
    fold_band(c, &top, lines, band);
    finish_band(c, &top, lines, band);
}
#else
INLINE void fold_tile(const context *c, const tile *t) {
    accumulators total, spare;
    tile piece = *t;
    const bool in_pieces = PIECE < COLUMNS; /* else the loop would only take registers */
    const number end = t->first + t->count;
#pragma nounroll
    do {
        piece.count = in_pieces ? LESSER(end - piece.first, PIECE) : t->count;
        const number next = piece.first + piece.count;
        deliver_tile(c, &piece, fold_results(c, &piece, next, total.words, spare.words), PITCH);
        piece.first = next;
    } while (in_pieces && piece.first < end);
}
#endif
