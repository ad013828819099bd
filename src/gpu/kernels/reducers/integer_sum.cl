/* An exact sum in SLOT_WORDS words: of integers, of their magnitudes to the power 1, 2 or
 * args.bits[0], or of ones for the non-zero values of any type. A power that passes 2^64 keeps
 * its low bits and counts as one carry, which serves both wrapping and saturation.
 *
 * Only squares are ROOTED. With EXACT the result is rounded here, in integers: a mean by its
 * remainder, and a norm's eps as a whole part, args.bits[1], with args.bits[3] halves, and a floor
 * of args.bits[2]. */

#if SLOT_WORDS == 4
typedef struct {
    ulong low;
    long high;
} state;

INLINE state OWN(widen)(ulong low, long high) {
    state s = {low, high};
    return s;
}

INLINE state combine(state a, state b, scalars args) {
    ulong low = a.low + b.low;
    return OWN(widen)(low, a.high + b.high + (low < a.low));
}

INLINE result OWN(total)(state s) {
    return from_wide(s.low, s.high);
}
#else
#if SLOT_WORDS == 2
typedef long state;
#else
typedef int state;
#endif

INLINE state OWN(widen)(ulong low, long high) {
    return (state)low;
}

INLINE state combine(state a, state b, scalars args) {
    return a + b;
}

INLINE result OWN(total)(state s) {
    return SLOT_WORDS == 1 ? from_int((int)s) : from_integer(s);
}
#endif

#define NEUTRAL 0

INLINE state identity(void) {
    return OWN(widen)(0, 0);
}

INLINE state lift(value x, long index, scalars args) {
    ulong size = magnitude_of(x);
#if OF_NONZEROS
    return OWN(widen)(size != 0, 0);
#elif OF_MAGNITUDES
    return OWN(widen)(size, 0);
#elif OF_SQUARES
    return OWN(widen)(ELEMENT_SIZE <= 2 ? (uint)x * (uint)x : size * size, size >> 32 != 0);
#elif OF_POWERS
    ulong power = 1;
    bool carried = false;
    for (int bit = 63 - (int)clz(args.bits[0]); bit >= 0; bit--) {
        ulong factor = args.bits[0] >> bit & 1 ? size : 1;
        carried |= power >> 32 != 0 || mul_hi(power * power, factor) != 0;
        power *= power * factor;
    }
    return OWN(widen)(power, carried);
#else
    return OWN(widen)(x, SRC_IS_SIGNED && x < 0 ? -1 : 0);
#endif
}

#if ELEMENT_SIZE < 4 && (OF_NONZEROS || defined(SRC_IS_boolean))
#define HAS_WORD_FOLD
INLINE state fold_words(state s, const batch *b, scalars args) {
    return combine(s, OWN(widen)(count_nonzeros(b), 0), args);
}
#elif defined(HAS_BYTE_DOT) && SLOT_WORDS <= 2
#define HAS_WORD_FOLD
/* The terms of four elements are their dot product with themselves, signs or ones. */
INLINE state fold_words(state s, const batch *b, scalars args) {
    int part = 0;
    EACH (k, QUADS) {
        const uint word = own_bytes(b, k);
        uint factors = LOW_BITS;
#if OF_SQUARES
        factors = word;
#elif OF_MAGNITUDES && SRC_IS_SIGNED
        factors |= permute(word, 0, 0xba98);
#endif
        part = add_byte_dot(part, word, factors);
    }
    return s + part;
}
#endif

#if SLOT_WORDS <= 2 && TERM_BITS <= 16
#define HAS_FOLD
/* A batch of small terms fits one word. */
INLINE state fold(state s, const batch *b, scalars args) {
    int part = 0;
    EACH (i, BATCH)
        part += b->live[i] ? (int)lift(b->x[i], 0, args) : 0;
#if ON_CPU && SLOT_WORDS == 2
    /* Word by word, or the compiler widens each term. */
    const uint low = (uint)s + part;
    const uint high = (uint)(s >> 32) + (part >> 31) + (low < (uint)part);
    return (long)((ulong)high << 32 | low);
#else
    return s + part;
#endif
}
#endif

#if EXACT && AVERAGED
INLINE result OWN(rounded_mean)(result total, ulong count) {
    bool negative = total.high < 0;
    ulong quotient = negative ? -total.low : total.low;
    ulong rest = negative ? ~total.high + (total.low == 0) : total.high;
    if (SLOT_WORDS == 1) {
        rest = (uint)quotient % (uint)count;
        quotient = (uint)quotient / (uint)count;
    } else if (SLOT_WORDS == 2) {
        rest = quotient % count;
        quotient /= count;
    } else {
        /* Long division: a count has at most 47 bits, which leaves room for 16 more. */
        for (int digit = 0; digit < 4; digit++) {
            rest = rest << 16 | quotient >> 48;
            quotient = quotient << 16 | rest / count;
            rest %= count;
        }
    }
    quotient += !TRUNCATES && 2 * rest + (quotient & 1) > count;
    return from_wide(negative ? -quotient : quotient, negative && quotient ? -1 : 0);
}
#endif

INLINE void finish(state s, long count, scalars args, result *out) {
    result total = OWN(total)(s);
#if EXACT && AVERAGED
    total = OWN(rounded_mean)(total, GREATER(count, 1));
    total.wraps = false;
#elif AVERAGED
    total = from_real(careful_divide(total.rounded, (real)count));
#elif EXACT && WITH_EPS
    ulong low = total.low + args.bits[1];
    ulong rounded = low + (args.bits[3] + (low & 1) > 1);
    bool carried = total.high != 0 || low < total.low || rounded < low;
    total = from_unsigned(carried ? ULONG_MAX : GREATER(rounded, args.bits[2]));
    total.wraps = false;
#elif WITH_EPS
    total = from_real(at_least(total.rounded + args.at[1], args.at[2]));
#endif
#if ROOTED
    total = from_real(real_sqrt(total.rounded));
#endif
    *out = total;
}
