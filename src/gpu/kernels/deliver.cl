/* Where the states of results go: through the epilogue, or into scratch for the next phase. */

#if FINISHES
/* `words` holds the states of `count` results, no more than a strip. */
INLINE void finish_results(const context *c, const __private uint *words, size_t pitch,
                           number first, int count) {
    strip s;
    s.words = words;
    s.pitch = pitch;
    s.first = first;
    s.count = count;
    mark_live(c, &s);
#define WRITE_OUTPUT(k) write_output_##k(c, &s);
    EACH_OUTPUT(WRITE_OUTPUT)
}

INLINE void zero_padding(const context *c) {
#define ZERO_PADDING(k) zero_padding_##k(c);
    EACH_OUTPUT(ZERO_PADDING)
}
#endif

/* Whether a work-group's states are complete. A program for both roles learns that only when it
 * runs. */
INLINE bool is_whole(const context *c) {
    return FOLDS_WHOLE && FOLDS_PART ? c->phase->splits == 1 : FOLDS_WHOLE;
}

#if ON_CPU
INLINE void deliver_tile(const context *c, const tile *t, const __private uint *words,
                         size_t pitch) {
#if FOLDS_WHOLE
    if (is_whole(c)) {
#pragma nounroll
        for (uint i = 0; i < t->count; i += STRIP)
            finish_results(c, words + i, pitch, t->first + i, LESSER(t->count - i, STRIP));
        return;
    }
#endif
    __global uint *out = scratch_at(c, c->phase->output, t->split, t->first);
    EACH (w, WORDS) {
        for (size_t i = 0; i < t->count; i++)
            out[w * c->geometry->result_count + i] = words[w * pitch + i];
    }
}
#else
#if FINISHES
/* Reads what the epilogue of result `i` of a tile needs, whose latency would else end every
 * work-group. */
INLINE void read_operands_early(context *c, const tile *t, uint i) {
    strip s = {.first = t->first + i, .count = 1};
    number offset[STRIP];
    c->early_result = s.first;
    EACH (k, TENSOR_COUNT)
        c->early[k] = 0;
    if (i >= t->count)
        return;
    mark_live(c, &s);
#define READ_EARLY(tensor, type)                                                                   \
    if (IS_READ_EARLY(tensor) && s.live[0]) {                                                      \
        place_strip(c, &s, tensor, offset);                                                        \
        c->early[tensor] = TENSOR(type, c, tensor)[(signed_number)offset[0]];                      \
    }
    EACH_READ(READ_EARLY)
}
#endif

INLINE void deliver(const context *c, bool whole, number split, number result_number, states s) {
#if FINISHES
    if (whole) {
        packed_states p = pack_states(s);
        finish_results(c, p.word, 1, result_number, 1);
        return;
    }
#endif
    __global uint *out = scratch_at(c, c->phase->output, split, result_number);
    store_global(out, c->geometry->result_count, s);
}
#endif
