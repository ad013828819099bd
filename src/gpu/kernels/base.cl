/* What every other file uses. The host's defines come before it. */

/* PoCL compiles for the host's own ABI, and vectorises before it links the built-ins. */
#if ON_CPU && defined(POCL_DEVICE_ADDRESS_BITS)
#define ON_POCL 1
#else
#define ON_POCL 0
#endif

/* x86's usual convention packs small structs into 64 bits, which survives inlining and spoils
 * vector code. */
#if ON_POCL && defined(__x86_64__)
#define INLINE static inline __attribute__((always_inline, regcall))
#else
#define INLINE static inline __attribute__((always_inline))
#endif

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)

/* A loop of constant length that must vanish, so that the arrays it indexes stay in registers. */
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < (n); i++)

/* These hide what a variable holds from NVIDIA's compiler. AFRESH keeps it from preparing for many
 * turns of a loop; SEAL, from working the value out in some other way for each of its uses. */
#if PTX
#define AFRESH(variable, kind) __asm__ volatile("" : "+" kind(variable))
#define SEAL(word) __asm__("" : "+r"(word))
#else
#define AFRESH(variable, kind)
#define SEAL(word)
#endif

/* A CPU's lanes are the turns of a loop that the compiler makes into one vector operation. It is
 * not told to assume that this is safe: lanes would then share a reducer's own arrays. */
#define CPU_LANES 16
#if ON_CPU
#define EACH_LANE(i, first)                                                                        \
    _Pragma("clang loop vectorize(enable) vectorize_width(16) interleave_count(1)")                \
        _Pragma("clang loop unroll(disable)") for (long lane = 0, i = (first); lane < CPU_LANES;   \
                                                   lane++, i++)
/* From a table, which keeps the comparison in 32 bits. */
__constant int lane_numbers[CPU_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
INLINE bool is_below(long lane, long count) {
    return lane_numbers[lane] < (int)count;
}
/* Visits 0 to n - 1, and what follows up to a whole number of lanes. */
#define EACH_IN_LANES(i, n)                                                                        \
    _Pragma("nounroll") for (long first_lane = 0; first_lane < (n); first_lane += CPU_LANES)       \
        EACH_LANE (i, first_lane)
#endif

/* Counts, indices and offsets. Arithmetic on them wraps, which is how negative strides work. */
#if WIDE
typedef ulong number;
typedef long signed_number;
#define NUMBER_KIND "l"
#else
typedef uint number;
typedef int signed_number;
#define NUMBER_KIND "r"
#endif
#define LAST_NUMBER (~(number)0)

/* The type in which fractions are computed. */
#if IN_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef ulong real_bits;
typedef long signed_bits;
#define as_real as_double
#define as_real_bits as_ulong
#define REAL(literal) literal
#define REAL_MAX DBL_MAX
#define REAL_MIN DBL_MIN
#define MANTISSA_BITS 52
#else
typedef float real;
typedef uint real_bits;
typedef int signed_bits;
#define as_real as_float
#define as_real_bits as_uint
#define REAL(literal) literal##f
#define REAL_MAX FLT_MAX
#define REAL_MIN FLT_MIN
#define MANTISSA_BITS 23
#endif
#define MAGNITUDE_MASK (~(real_bits)0 >> 1)
#define EXPONENT_MASK (MAGNITUDE_MASK >> MANTISSA_BITS << MANTISSA_BITS)

#if ON_POCL
/* By its bits: a known fabs of an f16 is narrowed to half precision, and then scalar. */
#define real_abs(x) as_real(as_real_bits(x) & MAGNITUDE_MASK)
#define real_fma REAL(__builtin_fma)
#define real_rint REAL(__builtin_rint)
#define real_sqrt REAL(__builtin_sqrt)
#else
#define real_abs fabs
#define real_fma fma
#define real_rint rint
#define real_sqrt sqrt
#endif

/* Unlike the built-ins, these take mixed types, and no compiler keeps them from its vectoriser. */
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
