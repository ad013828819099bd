/* Integer arithmetic for planning. Arguments are not negative, and divisors are positive. */
#ifndef TENRED_COMMON_INTEGERS_H
#define TENRED_COMMON_INTEGERS_H

#include <stdint.h>

static inline int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t greater(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* `highest` wins over `lowest`. */
static inline int64_t clamp(int64_t n, int64_t lowest, int64_t highest) {
    return lesser(greater(n, lowest), highest);
}

static inline int64_t divide_up(int64_t n, int64_t part) {
    return (n + part - 1) / part;
}

static inline int64_t round_up(int64_t n, int64_t multiple) {
    return divide_up(n, multiple) * multiple;
}

/* The size of equal parts of `total`, as few as parts of `most` would be. */
static inline int64_t even_part(int64_t total, int64_t most) {
    return divide_up(total, greater(divide_up(total, most), 1));
}

/* The lowest k with 2^k >= n. */
static inline int log2_up(int64_t n) {
    int k = 0;
    while ((INT64_C(1) << k) < n)
        k++;
    return k;
}

static inline int64_t power_of_two_up(int64_t n) {
    return INT64_C(1) << log2_up(n);
}

/* At least 1. */
static inline int64_t power_of_two_down(int64_t n) {
    return greater(power_of_two_up(n + 1) / 2, 1);
}

/* How many things of `size` make a multiple of `alignment`, which is a power of two. */
static inline int64_t aligning_count(int64_t size, int64_t alignment) {
    return size % alignment ? alignment / (size & -size) : 1;
}

#endif
