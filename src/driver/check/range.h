/* The values that a right result may have. */
#ifndef TENRED_DRIVER_CHECK_RANGE_H
#define TENRED_DRIVER_CHECK_RANGE_H

#include "driver/values.h"

#include <math.h>

typedef struct range {
    long double low, high; /* no number at all if low > high */
    bool has_nan;
} range;

#define NOTHING ((range){INFINITY, -INFINITY, false})
#define ONLY_NAN ((range){INFINITY, -INFINITY, true})
#define ANYTHING ((range){-INFINITY, INFINITY, true})

static inline range exactly(long double x) {
    return isnan(x) ? ONLY_NAN : (range){x, x, false};
}

static inline range around(long double x, long double error) {
    return isfinite(x) ? (range){x - error, x + error, false} : exactly(x);
}

static inline range hull(range a, range b) {
    return (range){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high,
                   a.has_nan || b.has_nan};
}

static inline bool holds(range r, long double x) {
    return isnan(x) ? r.has_nan : r.low <= x && x <= r.high;
}

/* For a value that may or may not have passed through `type`, which is f32 or f64. */
static inline range maybe_rounded(range r, tenred_type type) {
    return hull(r, type == TENRED_F32 ? (range){(float)r.low, (float)r.high, false}
                                      : (range){(double)r.low, (double)r.high, false});
}

/* The spacing of the type's numbers next to 1, and its least normal number. */
static inline long double epsilon_of(tenred_type type) {
    return type == TENRED_F32 ? 0x1p-23L : 0x1p-52L;
}

static inline long double tiny_of(tenred_type type) {
    return type == TENRED_F32 ? 0x1p-126L : 0x1p-1022L;
}

/* What a post-op makes of any value in `x`, when it works in `type`. `operand` is a binary
 * post-op's right side, or what the destination held. */
range range_after(const tenred_post_op *op, tenred_type type, range x, long double operand,
                  bool condition);

#endif
