/* Exact comparisons of two 16-bit elements at once, by the rules of values.cl. Bytes compare as
 * the upper halves of such elements. */

#if ELEMENT_SIZE == 2 || (ELEMENT_SIZE == 1 && !SRC_IS_FLOAT && PTX >= 90)
#define HAS_PAIR_ORDER

#if PTX >= (SRC_IS_FLOAT ? 80 : 90)
#if defined(SRC_IS_f16)
#define PAIR_TYPE "f16x2"
#elif defined(SRC_IS_bf16)
#define PAIR_TYPE "bf16x2"
#elif SRC_IS_SIGNED
#define PAIR_TYPE "s16x2"
#else
#define PAIR_TYPE "u16x2"
#endif
#if SRC_IS_FLOAT
#define PAIR_ORDER "NaN." PAIR_TYPE
#else
#define PAIR_ORDER PAIR_TYPE
#endif

INLINE uint pair_max(uint a, uint b) {
    uint both;
    __asm__("max." PAIR_ORDER " %0, %1, %2;" : "=r"(both) : "r"(a), "r"(b));
    return both;
}

INLINE uint pair_min(uint a, uint b) {
    uint both;
    __asm__("min." PAIR_ORDER " %0, %1, %2;" : "=r"(both) : "r"(a), "r"(b));
    return both;
}

#if PTX >= 90 && SRC_IS_FLOAT && !IN_F64
#define HAS_PAIR_EQUAL
/* All ones in each half where it is. */
INLINE uint pair_equal(uint a, uint b) {
    uint both;
    __asm__("set.eq.u32." PAIR_TYPE " %0, %1, %2;" : "=r"(both) : "r"(a), "r"(b));
    return both;
}
#endif

#elif SRC_IS_FLOAT
#ifdef SRC_IS_f16
#define PAIR_NAN_PATTERNS ((ushort)0x3ff)
#else
#define PAIR_NAN_PATTERNS ((ushort)0x7f)
#endif

INLINE ushort2 flip_negative_pair(ushort2 x) {
    return x ^ as_ushort2(as_short2(x) >> (short)15) >> (ushort)1;
}

INLINE uint pair_max(uint a, uint b) {
    short2 rank_a = as_short2(flip_negative_pair(as_ushort2(a)) - PAIR_NAN_PATTERNS);
    short2 rank_b = as_short2(flip_negative_pair(as_ushort2(b)) - PAIR_NAN_PATTERNS);
    return as_uint(flip_negative_pair(as_ushort2(max(rank_a, rank_b)) + PAIR_NAN_PATTERNS));
}

INLINE uint pair_min(uint a, uint b) {
    return pair_max(a ^ 0x80008000, b ^ 0x80008000) ^ 0x80008000;
}

#else
#if SRC_IS_SIGNED
#define as_pair as_short2
#else
#define as_pair as_ushort2
#endif

INLINE uint pair_max(uint a, uint b) {
    return as_uint(max(as_pair(a), as_pair(b)));
}

INLINE uint pair_min(uint a, uint b) {
    return as_uint(min(as_pair(a), as_pair(b)));
}
#endif

#endif
