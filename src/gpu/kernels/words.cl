/* Work on a batch of narrow elements that is `in_words`. Slots and neighbouring columns that do
 * the same to a word share it. */

#if ELEMENT_SIZE < 4

/* Whether the batch is four whole words. */
INLINE bool is_packed(const batch *b) {
    return b->place == EVERY_PLACE;
}

#define EACH_WORD(k, b) EACH (k, is_packed(b) ? 4 : BATCH)

/* Where element `i` lies. */
INLINE uint word_holding(const batch *b, int i) {
    return b->words[is_packed(b) ? i * ELEMENT_SIZE / 4 : i];
}

INLINE int place_in_word(const batch *b, int i) {
    return is_packed(b) ? i % (4 / ELEMENT_SIZE) : b->place;
}

/* The bits of a word that are the batch's. */
INLINE uint own_bits(const batch *b) {
    return is_packed(b) ? ~0u : (uint)(element)~0u << b->place * ELEMENT_BITS;
}

INLINE int count_nonzeros(const batch *b) {
    uint counts = 0;
    EACH_WORD (k, b)
        counts += nonzero_flags(b->words[k]) >> (ELEMENT_BITS - 1);
    SEAL(counts);
    return is_packed(b) ? counts * LOW_BITS >> (32 - ELEMENT_BITS)
                        : (element)(counts >> b->place * ELEMENT_BITS);
}

#if SRC_IS_FLOAT
/* All ones in each element whose top bit is set. */
INLINE uint spread_top_bits(uint word) {
#if PTX
    return permute(word, 0, ELEMENT_SIZE == 1 ? 0xba98 : 0xbb99);
#else
    return ((word & TOP_BITS) >> (ELEMENT_BITS - 1)) * (element)~0u;
#endif
}

/* Each element as an unsigned number in the order of tied_rank_of(). */
INLINE uint tied_ranks_in(uint word) {
#if ON_CPU /* whose words hold one element */
    const int raised = word << (32 - ELEMENT_BITS), size = raised & INT_MAX;
    const int rank = raised < 0 ? -size : size;
    const uint ranks = size > HIGHEST_STORED << (32 - ELEMENT_BITS) ? INT_MAX : rank;
    return (ranks ^ INT_MIN) >> (32 - ELEMENT_BITS);
#elif ELEMENT_SIZE == 2 && PTX >= 90
    /* This leaves one zero and one NaN, both positive. */
    __asm__("add.rn." PAIR_TYPE " %0, %0, %1;" : "+r"(word) : "r"(0));
    return word ^ (spread_top_bits(word) | TOP_BITS);
#else
    const uint negative = spread_top_bits(word);
    const uint nan = spread_top_bits((word & ~TOP_BITS) + ~TOP_BITS - HIGHEST_STORED * LOW_BITS);
    return ((word ^ (negative | TOP_BITS)) + (negative & LOW_BITS)) | nan;
#endif
}
#endif

#ifdef HAS_PAIR_ORDER
INLINE uint better_pair(uint a, uint b, bool smallest) {
    return smallest ? pair_min(a, b) : pair_max(a, b);
}

/* The best of the words' halves, after moving them up by `shift` bits. */
INLINE uint best_halves(const batch *b, int shift, bool smallest) {
    uint best = 0;
    EACH_WORD (k, b)
        best = k ? better_pair(best, b->words[k] << shift, smallest) : b->words[k] << shift;
    return best;
}

/* A word whose half at the batch's place, or either half, starts with the best element. */
INLINE uint best_word(const batch *b, bool smallest) {
    if (!is_packed(b))
        return best_halves(b, ELEMENT_SIZE == 1 && b->place % 2 == 0 ? 8 : 0, smallest);
    uint best = best_halves(b, 0, smallest);
    if (ELEMENT_SIZE == 1)
        best = better_pair(best, best_halves(b, 8, smallest), smallest);
    return better_pair(best, best << 16 | best >> 16, smallest);
}

/* The largest or the smallest element. */
INLINE value best_in_words(const batch *b, bool smallest) {
    return decode_packed(best_word(b, smallest), GREATER(b->place, 0) | (ELEMENT_SIZE == 1));
}
#endif

#if PTX && ELEMENT_SIZE == 1 && !SRC_IS_FLOAT
#define HAS_BYTE_DOT

/* Four of the batch's elements. Neighbouring columns share the first level of the transposition. */
INLINE uint own_bytes(const batch *b, int k) {
    if (is_packed(b))
        return plain_word(b->words[k]);
    const uint *words = b->words + 4 * k;
    const uint halves = b->place < 2 ? 0x5140 : 0x7362;
    return plain_word(permute(permute(words[0], words[1], halves),
                              permute(words[2], words[3], halves), b->place % 2 ? 0x7632 : 0x5410));
}

/* Adds the products of four pairs of bytes, which are signed if the source is. */
INLINE int add_byte_dot(int total, uint a, uint b) {
#if SRC_IS_SIGNED
    __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(total) : "r"(a), "r"(b));
#else
    __asm__("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(total) : "r"(a), "r"(b));
#endif
    return total;
}
#endif

#endif
