/* Which elements of a vector were asked for, and what becomes of the others. */

/* The live elements of a vector are those from `begin` up to `end`; either may lie outside it. */
typedef struct range {
    signed_number begin;
    signed_number end;
} range;

/* Of a vector that starts at `position` in a stretch of `length` elements. */
INLINE range overlap(number position, number length) {
    range live = {-(signed_number)position, (signed_number)(length - position)};
    return live;
}

INLINE bool is_in(range live, int i) {
    if (!WINDOWS)
        return i < live.end;
    /* As bits, which are found once for the vector. */
    const uint begin = (uint)GREATER(live.begin, 0);
    const uint end = (uint)LESSER(GREATER(live.end, 0), VECTOR_LENGTH);
    return (~0u << begin & ~(~0u << end)) >> i & 1;
}

/* Makes all other elements neutral. At least one is live. */
INLINE vector keep_live(vector v, range live) {
    const vector neutral = neutral_vector();
#if PTX && ELEMENT_SIZE < 4 && !BLOCK_READS
    /* A hex digit for each byte. */
    const uint before = WINDOWS ? (uint)GREATER(live.begin, 0) * ELEMENT_SIZE * 4 : 0;
    const uint after = 64 - (uint)LESSER(live.end, VECTOR_LENGTH) * ELEMENT_SIZE * 4;
    const ulong choices = 0x7654765476547654 ^ (0x4444444444444444 << before & ~0ul >> after);
    EACH (w, VECTOR_WORDS)
        v.word[w] = permute(v.word[w], neutral.word[w], (uint)(choices >> 16 * w));
#else
    EACH (w, VECTOR_WORDS) {
        uint kept = 0;
        EACH (k, PER_WORD) {
            const uint bits = (uint)(element)~0ul << (k * ELEMENT_BITS % 32);
            kept |= is_in(live, place_in_team(4 * w / ELEMENT_SIZE + k)) ? bits : 0;
        }
        v.word[w] = (v.word[w] & kept) | (neutral.word[w] & ~kept);
    }
#endif
    return v;
}

/* Whether neighbours can all take the way for whole vectors. Where some cannot, it is faster for
 * none to. That changes roundings, which only windows may. */
INLINE bool are_whole(bool own) {
    return WINDOWS ? all_neighbours(own) : own;
}
