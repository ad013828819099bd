#include "driver/values.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

static_assert(LDBL_MANT_DIG >= 64, "long double must hold every 64-bit integer");

static const number_format formats[] = {
    [TENRED_F32] = {4, true, 24, -126, true, false, -FLT_MAX, FLT_MAX},
    [TENRED_F64] = {8, true, 53, -1022, true, false, -DBL_MAX, DBL_MAX},
    [TENRED_F16] = {2, true, 11, -14, true, false, -65504, 65504},
    [TENRED_BF16] = {2, true, 8, -126, true, false, -0x1.fep127, 0x1.fep127},
    [TENRED_F8_E4M3] = {1, true, 4, -6, false, true, -448, 448},
    [TENRED_F8_E5M2] = {1, true, 3, -14, true, true, -57344, 57344},
    [TENRED_S8] = {1, .precision = 7, .lowest = INT8_MIN, .highest = INT8_MAX},
    [TENRED_S16] = {2, .precision = 15, .lowest = INT16_MIN, .highest = INT16_MAX},
    [TENRED_S32] = {4, .precision = 31, .lowest = INT32_MIN, .highest = INT32_MAX},
    [TENRED_S64] = {8, .precision = 63, .lowest = INT64_MIN, .highest = INT64_MAX},
    [TENRED_U8] = {1, .precision = 8, .highest = UINT8_MAX},
    [TENRED_U16] = {2, .precision = 16, .highest = UINT16_MAX},
    [TENRED_U32] = {4, .precision = 32, .highest = UINT32_MAX},
    [TENRED_U64] = {8, .precision = 64, .highest = UINT64_MAX},
    [TENRED_BOOL] = {1, .precision = 1, .highest = 1},
};

const number_format *format_of(tenred_type type) {
    return &formats[type];
}

/* Devices and hosts are taken to be little-endian, as they all are today. */
static uint64_t load_bits(int size, const void *element) {
    uint64_t bits = 0;
    switch (size) {
    case 1: memcpy(&bits, element, 1); break;
    case 2: memcpy(&bits, element, 2); break;
    case 4: memcpy(&bits, element, 4); break;
    default: memcpy(&bits, element, 8); break;
    }
    return bits;
}

void store_bits(tenred_type type, uint64_t bits, void *element) {
    switch (formats[type].size) {
    case 1: memcpy(element, &bits, 1); break;
    case 2: memcpy(element, &bits, 2); break;
    case 4: memcpy(element, &bits, 4); break;
    default: memcpy(element, &bits, 8); break;
    }
}

static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* For the floats of one or two bytes. */
static double decode_narrow(const number_format *format, unsigned bits) {
    unsigned sign = 1U << (8 * format->size - 1), implied = 1U << (format->precision - 1);
    unsigned magnitude = bits & (sign - 1), infinity = sign - implied;
    int exponent = (int)(magnitude / implied);
    double x =
        (magnitude % implied + (exponent ? implied : 0)) *
        power_of_two(exponent - (exponent > 0) + format->min_exponent - format->precision + 1);
    if (format->has_infinity ? magnitude > infinity : magnitude == sign - 1)
        x = NAN;
    else if (format->has_infinity && magnitude == infinity)
        x = INFINITY;
    return bits & sign ? -x : x;
}

/* `x` is one of the format's values. */
static unsigned encode_narrow(const number_format *format, double x) {
    unsigned sign = 1U << (8 * format->size - 1), implied = 1U << (format->precision - 1);
    unsigned magnitude = isnan(x) ? sign - 1 : sign - implied;
    if (isfinite(x)) {
        int exponent =
            fabs(x) < power_of_two(format->min_exponent) ? format->min_exponent : ilogb(x);
        magnitude = (exponent - format->min_exponent) * implied +
                    (unsigned)(fabs(x) * power_of_two(format->precision - 1 - exponent));
    }
    return (signbit(x) ? sign : 0) | magnitude;
}

int128 load_integer(tenred_type type, const void *element) {
    uint64_t bits = load_bits(formats[type].size, element);
    switch (type) {
    case TENRED_S8: return (int8_t)bits;
    case TENRED_S16: return (int16_t)bits;
    case TENRED_S32: return (int32_t)bits;
    case TENRED_S64: return (int64_t)bits;
    case TENRED_BOOL: return bits != 0;
    default: return bits;
    }
}

long double load_real(tenred_type type, const void *element) {
    const number_format *format = &formats[type];
    float single;
    double twice;
    switch (type) {
    case TENRED_F32: memcpy(&single, element, sizeof single); return single;
    case TENRED_F64: memcpy(&twice, element, sizeof twice); return twice;
    case TENRED_U64: return (uint64_t)load_integer(type, element);
    default:
        if (!format->is_float)
            return (int64_t)load_integer(type, element);
        return decode_narrow(format, (unsigned)load_bits(format->size, element));
    }
}

/* Every value of each type of one or two bytes, since looking up is quicker than decoding. */
static float narrow_values[TENRED_BOOL + 1][1 << 16];

static void list_narrow_values() {
    for (tenred_type type = TENRED_F32; type <= TENRED_BOOL; type++)
        for (uint64_t bits = 0; formats[type].size <= 2 && bits >> 8 * formats[type].size == 0;
             bits++)
            narrow_values[type][bits] = (float)load_real(type, &bits);
}

void load_reals(tenred_type type, const void *origin, const int64_t *offsets, int count,
                long double *values) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *bytes = origin;
    int size = formats[type].size;
    if (size <= 2) {
        pthread_once(&once, list_narrow_values);
        for (int i = 0; i < count; i++)
            values[i] = narrow_values[type][load_bits(size, bytes + offsets[i] * size)];
    } else if (type == TENRED_F32) {
        for (int i = 0; i < count; i++)
            values[i] = load_real(TENRED_F32, bytes + offsets[i] * size);
    } else {
        for (int i = 0; i < count; i++)
            values[i] = load_real(type, bytes + offsets[i] * size);
    }
}

void load_integers(tenred_type type, const void *origin, const int64_t *offsets, int count,
                   int128 *values) {
    for (int i = 0; i < count; i++)
        values[i] = load_integer(type, (const char *)origin + offsets[i] * formats[type].size);
}

static long double round_narrow(const number_format *format, long double x) {
    long double magnitude = fabsl(x);
    if (magnitude <= 2 * format->highest) {
        /* Adding a number whose last place is the format's rounds to that place. */
        int exponent = magnitude < power_of_two(format->min_exponent) ? format->min_exponent
                                                                      : ilogb((double)magnitude);
        long double shift = power_of_two(exponent - format->precision + LDBL_MANT_DIG);
        magnitude = (magnitude + shift) - shift;
    }
    if (magnitude > format->highest)
        magnitude = format->saturates ? format->highest : INFINITY;
    return signbit(x) ? -magnitude : magnitude;
}

long double round_to(tenred_type type, long double x) {
    const number_format *format = &formats[type];
    switch (type) {
    case TENRED_F32: return (float)x;
    case TENRED_F64: return (double)x;
    case TENRED_BOOL: return x != 0;
    default:
        if (format->is_float)
            return round_narrow(format, x);
        if (isnan(x))
            return 0;
        return x < format->lowest    ? format->lowest
               : x > format->highest ? format->highest
                                     : rintl(x) + 0;
    }
}

void store_real(tenred_type type, long double x, void *element) {
    x = round_to(type, x);
    float single = (float)x;
    double twice = (double)x;
    if (type == TENRED_F32)
        memcpy(element, &single, sizeof single);
    else if (type == TENRED_F64)
        memcpy(element, &twice, sizeof twice);
    else if (formats[type].is_float)
        store_bits(type, encode_narrow(&formats[type], twice), element);
    else
        store_bits(type, x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x, element);
}
