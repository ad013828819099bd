/* Conversions. A type T is stored as bits_T; decode_T reads one exactly, and encode_T rounds a
 * result to one. None needs an extension, but for f64. */

/* What a reducer finishes with. `exact` and `is_int` are constants wherever they are read. */
typedef struct result {
    bool exact;
    bool wraps;
    real rounded;
    ulong low; /* with `high`, a 128-bit integer */
    long high;
    bool is_int; /* which not every compiler would see */
} result;

INLINE result from_real(real x) {
    result r = {false, false, x, 0, 0};
    return r;
}

INLINE result from_integer(long x) {
    result r = {true, WRAPS, (real)x, (ulong)x, x >> 63};
    return r;
}

INLINE result from_int(int x) {
    result r = {true, WRAPS, (real)x, (ulong)x, x >> 31, true};
    return r;
}

INLINE result from_unsigned(ulong x) {
    result r = {true, WRAPS, (real)x, x, 0};
    return r;
}

INLINE result from_wide(ulong low, long high) {
    bool negative = high < 0;
    ulong size_low = negative ? -low : low;
    ulong size_high = negative ? ~high + (low == 0) : high;
    /* The top 64 bits, with the rest as a sticky bit, round as the whole would. */
    uint excess = 64 - (uint)clz(size_high);
    ulong top = size_high << (64 - excess) | size_low >> excess | (size_low << (64 - excess) != 0);
    real size = size_high ? (real)top * (real)(1ul << excess) : (real)size_low;
    result r = {true, WRAPS, negative ? -size : size, low, high};
    return r;
}

/* ---- Integers ---- */

INLINE ulong saturate(result r, long lowest, ulong highest) {
    if (r.is_int && !r.wraps)
        return GREATER(LESSER((int)r.low, (int)LESSER(highest, INT_MAX)),
                       (int)GREATER(lowest, INT_MIN));
    bool in_range = r.high < 0 ? r.high == -1 && (long)r.low < 0 && (long)r.low >= lowest
                               : r.high == 0 && r.low <= highest;
    return r.wraps || in_range ? r.low : r.high < 0 ? (ulong)lowest : highest;
}

#define INTEGER_TYPE(name, type, bits, lowest, highest)                                            \
    typedef bits bits_##name;                                                                      \
    INLINE type decode_##name(bits x) {                                                            \
        return (type)x;                                                                            \
    }                                                                                              \
    INLINE bits encode_##name(result r) {                                                          \
        if (r.exact)                                                                               \
            return (bits)saturate(r, lowest, highest);                                             \
        real x = r.rounded != r.rounded ? 0 : TRUNCATES ? r.rounded : real_rint(r.rounded);        \
        return x >= (real)highest ? highest : x <= (real)lowest ? lowest : (type)x;                \
    }

INTEGER_TYPE(s8, char, uchar, CHAR_MIN, CHAR_MAX)
INTEGER_TYPE(s16, short, ushort, SHRT_MIN, SHRT_MAX)
INTEGER_TYPE(s32, int, uint, INT_MIN, INT_MAX)
INTEGER_TYPE(s64, long, ulong, LONG_MIN, LONG_MAX)
INTEGER_TYPE(u8, uchar, uchar, 0, UCHAR_MAX)
INTEGER_TYPE(u16, ushort, ushort, 0, USHRT_MAX)
INTEGER_TYPE(u32, uint, uint, 0, UINT_MAX)
INTEGER_TYPE(u64, ulong, ulong, 0, ULONG_MAX)

typedef uchar bits_boolean;

INLINE uchar decode_boolean(uchar x) {
    return x != 0;
}

INLINE uchar encode_boolean(result r) {
    return r.exact ? (r.low | r.high) != 0 : (as_real_bits(r.rounded) & MAGNITUDE_MASK) != 0;
}

/* ---- Floats ---- */

typedef ulong bits_f64;
typedef uint bits_f32;
typedef ushort bits_f16;
typedef ushort bits_bf16;
typedef uchar bits_f8_e4m3;
typedef uchar bits_f8_e5m2;

enum {
    mantissa_of_f64 = 52,
    mantissa_of_f32 = 23,
    mantissa_of_f16 = 10,
    mantissa_of_bf16 = 7,
    mantissa_of_f8_e4m3 = 3,
    mantissa_of_f8_e5m2 = 2
};

#if IN_F64
INLINE double decode_f64(ulong x) {
    return as_double(x);
}

INLINE ulong encode_f64(result r) {
    return as_ulong(r.rounded);
}
#endif

INLINE float decode_f32(uint x) {
    return as_float(x);
}

INLINE uint encode_f32(result r) {
    return as_uint((float)r.rounded);
}

INLINE float decode_bf16(ushort x) {
    return as_float((uint)x << 16);
}

INLINE float decode_f16(ushort x) {
#if PTX
    float wide;
    __asm__("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x));
    return wide;
#elif ON_POCL
    return __builtin_load_halff((const half *)&x); /* PoCL's vload_half stays scalar */
#else
    return vload_half(0, (const __private half *)&x);
#endif
}

INLINE float decode_f8_e5m2(uchar x) {
    return decode_f16((ushort)(x << 8));
}

#if PTX >= 89
INLINE uint e4m3_pair_as_f16(ushort pair) {
    uint halves;
    __asm__("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(pair));
    return halves;
}
#endif

INLINE float decode_f8_e4m3(uchar x) {
#if PTX >= 89
    return decode_f16((ushort)e4m3_pair_as_f16(x));
#else
    /* As f16 with a clear top exponent bit; the carry out of the one NaN pattern sets that bit. */
    ushort moved = (ushort)((char)x * 128) & 0xbf80;
    return decode_f16(moved | ((moved + 0x80) & 0x4000)) * 256.0f;
#endif
}

/* The bits of a float from which a narrower format rounds as it would from `x` itself. */
INLINE uint round_to_odd(real x) {
    float nearest = (float)x;
    uint bits = as_uint(nearest);
    return IN_F64 && nearest != x && x == x ? (bits - (real_abs((real)nearest) > real_abs(x))) | 1
                                            : bits;
}

/* Rounds to nearest even in a format of `width` bits. Anything above `highest` becomes that. */
INLINE uint encode_narrow(real x, int width, int mantissa, uint highest, uint nan) {
    const int dropped = 23 - mantissa;
    const int bias = (1 << (width - mantissa - 2)) - 1;
    uint bits = round_to_odd(x);
    uint size = bits & 0x7fffffff;
    uint rounded = size + (1u << (dropped - 1)) - 1 + (size >> dropped & 1);
    uint normal = (rounded - ((127 - bias) << 23)) >> dropped;
    /* Adding a number whose last place is the smallest subnormal lets the hardware round. */
    uint shifter = (128 - bias + dropped) << 23;
    uint subnormal = as_uint(as_float(size) + as_float(shifter)) - shifter;
    uint narrow = bias < 127 && size < (uint)(128 - bias) << 23 ? subnormal : normal;
    return size > 0x7f800000 ? nan : bits >> 31 << (width - 1) | LESSER(narrow, highest);
}

/* NVIDIA does the same in one instruction. */
#define CONVERTED(instruction, x)                                                                  \
    ushort narrow;                                                                                 \
    __asm__(instruction : "=h"(narrow) : "f"(as_float(round_to_odd(x))));                          \
    return narrow

INLINE ushort encode_f16(result r) {
#if PTX
    CONVERTED("cvt.rn.f16.f32 %0, %1;", r.rounded);
#elif ON_POCL && defined(__F16C__)
    ushort narrow;
    __builtin_store_halff(as_float(round_to_odd(r.rounded)), (half *)&narrow);
    return narrow;
#else
    return encode_narrow(r.rounded, 16, mantissa_of_f16, 0x7c00, 0x7e00);
#endif
}

INLINE ushort encode_bf16(result r) {
#if PTX >= 80
    CONVERTED("cvt.rn.bf16.f32 %0, %1;", r.rounded);
#else
    return encode_narrow(r.rounded, 16, mantissa_of_bf16, 0x7f80, 0x7fc0);
#endif
}

INLINE uchar encode_f8_e4m3(result r) {
#if PTX >= 89
    CONVERTED("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;", r.rounded);
#else
    return encode_narrow(r.rounded, 8, mantissa_of_f8_e4m3, 0x7e, 0x7f);
#endif
}

INLINE uchar encode_f8_e5m2(result r) {
#if PTX >= 89
    CONVERTED("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;", r.rounded);
#else
    return encode_narrow(r.rounded, 8, mantissa_of_f8_e5m2, 0x7b, 0x7e);
#endif
}
