/* A source element as the reducers see it, and exact ways to compare two. */

typedef JOIN(bits_, SRC) element;
#define ELEMENT_BITS (8 * ELEMENT_SIZE)

#if SRC_IS_FLOAT
#define SRC_MANTISSA JOIN(mantissa_of_, SRC)
typedef real value;
typedef real_bits value_bits;
#elif ELEMENT_SIZE == 8 && SRC_IS_SIGNED
typedef long value;
typedef ulong value_bits;
#elif ELEMENT_SIZE == 8
typedef ulong value;
typedef ulong value_bits;
#elif SRC_IS_SIGNED
typedef int value;
typedef uint value_bits;
#else
typedef uint value;
typedef uint value_bits;
#endif

INLINE value decode(element x) {
    value decoded = JOIN(decode_, SRC)(x);
#if ELEMENT_SIZE < 4 && !SRC_IS_FLOAT
    SEAL(decoded); /* one that is known to be narrow takes a slower way into a float */
#endif
    return decoded;
}

#if ELEMENT_SIZE < 4
/* The lowest and the highest bit of each element in a word. */
#define LOW_BITS (~0u / (element)~0u)
#define TOP_BITS (LOW_BITS << (ELEMENT_BITS - 1))

/* The top bit of each element that is not zero. */
INLINE uint nonzero_flags(uint word) {
    uint flags = (((word & ~TOP_BITS) + ~TOP_BITS) | (SRC_IS_FLOAT ? 0 : word)) & TOP_BITS;
    SEAL(flags);
    return flags;
}
#endif

/* A word of elements, with each bool as 0 or 1. */
INLINE uint plain_word(uint word) {
#ifdef SRC_IS_boolean
    return nonzero_flags(word) >> 7;
#else
    return word;
#endif
}

#if PTX
/* Each hex digit of `choice` picks a byte of a and b; adding 8 gives its sign instead. */
INLINE uint permute(uint a, uint b, uint choice) {
    uint picked;
    __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(a), "r"(b), "r"(choice));
    return picked;
}
#endif

/* Element `i` of a word of 8-bit or 16-bit elements. */
INLINE value decode_packed(uint word, int i) {
#if PTX >= 89 && defined(SRC_IS_f8_e4m3)
    uint halves = e4m3_pair_as_f16((ushort)(word >> (i / 2 * 16)));
    return decode_f16((ushort)(halves >> (i % 2 * 16)));
#elif defined(SRC_IS_f8_e5m2)
#if PTX
    uint halves = permute(word, 0, i % 2 ? 0x3414 : 0x2404);
#else
    uint halves = (i % 2 ? word : word << 8) & 0xff00ff00;
#endif
    return decode_f16((ushort)(halves >> (i / 2 * 16)));
#elif PTX && ELEMENT_SIZE == 1 && !SRC_IS_FLOAT
    /* One instruction, where a shift and an extension are two. */
    return (value)permute(plain_word(word), 0, SRC_IS_SIGNED ? 0x8880 + 0x1111 * i : 0x4440 + i);
#else
    return decode((element)(word >> (i * ELEMENT_BITS % 32)));
#endif
}

/* bits_of and with_bits are inverses. magnitude_of is zero only for zeros, even where the device
 * flushes subnormals. `reversed` turns the order round. */
#if SRC_IS_FLOAT
#define HIGHEST ((value)INFINITY)
#define LOWEST (-HIGHEST)
#define bits_of as_real_bits
#define with_bits as_real
#define from_value from_real

INLINE value_bits magnitude_of(value x) {
    return bits_of(x) & MAGNITUDE_MASK;
}

INLINE value reversed(value x) {
    return -x;
}
#else
#ifdef SRC_IS_boolean
#define HIGHEST ((value)1)
#else
#define HIGHEST ((value)(~0ul >> (64 - ELEMENT_BITS + SRC_IS_SIGNED)))
#endif
#define LOWEST (SRC_IS_SIGNED ? ~HIGHEST : 0)
#define bits_of (value_bits)
#define with_bits (value)

INLINE result from_value(value x) {
    if (ELEMENT_BITS - SRC_IS_SIGNED < 32)
        return from_int((int)x);
    return SRC_IS_SIGNED ? from_integer(x) : from_unsigned(x);
}

INLINE value_bits magnitude_of(value x) {
    return SRC_IS_SIGNED && x < 0 ? -(value_bits)x : (value_bits)x;
}

INLINE value reversed(value x) {
    return ~x;
}
#endif

/* Some elements as they are stored. LOWEST_STORED is not LOWEST in the type with no infinity. */
#if SRC_IS_FLOAT
#define SIGN_STORED ((element)1 << (ELEMENT_BITS - 1))
#define ONE_STORED ((SIGN_STORED / 2 - 1) >> SRC_MANTISSA << SRC_MANTISSA)
#ifdef SRC_IS_f8_e4m3
#define HIGHEST_STORED 0x7e
#else
#define HIGHEST_STORED (2 * ONE_STORED | ONE_STORED)
#endif
#define LOWEST_STORED (SIGN_STORED | HIGHEST_STORED)
#else
#define ONE_STORED 1
#define HIGHEST_STORED HIGHEST
#define LOWEST_STORED LOWEST
#endif

/* Ranks are in the order of their values, with NaN above everything and -0 below +0. Under
 * tied_rank_of, the zeros are equal and so are all NaNs. reaches(r, top) asks whether r, which is
 * not above `top`, ties with it. */
#define RANKS_ARE_FLOATS (SRC_IS_FLOAT && PTX >= 80 && !IN_F64)
#if RANKS_ARE_FLOATS
typedef float rank;
#define rank_of (rank)
#define tied_rank_of (rank)
#define value_at (value)

INLINE rank higher(rank a, rank b) {
    rank top;
    __asm__("max.NaN.f32 %0, %1, %2;" : "=f"(top) : "f"(a), "f"(b));
    return top;
}

INLINE bool reaches(rank r, rank top) {
    return (r == top) | (r != r);
}
#else
#if SRC_IS_FLOAT
typedef signed_bits rank;
#define NAN_PATTERNS (MAGNITUDE_MASK - EXPONENT_MASK)

INLINE real_bits flip_negatives(real_bits x) {
    return x ^ ((real_bits)((signed_bits)x >> (8 * sizeof x - 1)) & MAGNITUDE_MASK);
}

/* The subtraction wraps the negative NaNs round to the top. */
INLINE rank rank_of(value x) {
    return (rank)(flip_negatives(bits_of(x)) - NAN_PATTERNS);
}

INLINE value value_at(rank r) {
    return with_bits(flip_negatives((real_bits)r + NAN_PATTERNS));
}

INLINE rank tied_rank_of(value x) {
    rank size = (rank)magnitude_of(x);
    const rank nan = (rank)MAGNITUDE_MASK - 31; /* ends in zeros, as narrow types' ranks do */
    return size > (rank)EXPONENT_MASK ? nan : (rank)bits_of(x) < 0 ? -size : size;
}
#else
typedef value rank;
#define rank_of (rank)
#define tied_rank_of (rank)
#define value_at (value)
#endif

INLINE rank higher(rank a, rank b) {
    return GREATER(a, b);
}

INLINE bool reaches(rank r, rank top) {
    return r == top;
}
#endif
