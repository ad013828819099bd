/* The reference: plain code in long double and 128-bit integers, which shares nothing with the
 * library. It tallies an output's elements, and then says what the result may be. */
#ifndef TENRED_DRIVER_CHECK_REFERENCE_H
#define TENRED_DRIVER_CHECK_REFERENCE_H

#include "driver/check/range.h"
#include "driver/check/rules.h"

constexpr int MAX_CHUNK = 512;

/* Some of one output's elements. */
typedef struct chunk {
    const void *origin;
    const int64_t *offsets;
    const int64_t *indices; /* logical; only for the arg algorithms */
    int count;
} chunk;

/* All zero for no elements. Each algorithm uses the few members that it needs. */
typedef struct tally {
    int64_t count; /* of elements that are not NaN */
    int64_t nans, nan_index;
    int64_t plus_infinities, minus_infinities;
    /* The rest is of finite elements only, except that `best` may be infinite. */
    int64_t zeros, negatives;
    int64_t roundings; /* factors that are not powers of two */
    int64_t best_index;
    uint64_t bits; /* the low bits of an integer result; those of `and` inverted */
    int128 integer_sum;
    long double sum, magnitude, best;
    long double mean, deviation; /* the sum of squares about the mean */
    long double growth, decay;   /* products of the magnitudes above 1, and of those below */
} tally;

void tally_add(tally *t, const rules *r, const chunk *elements);
/* The order of the elements makes no difference. */
void tally_merge(tally *t, const rules *r, const tally *other);

typedef struct expectation {
    range value;     /* before post-ops and the conversion to the destination */
    bool is_integer; /* exact, and not by way of a float */
    bool keeps_bits; /* an integer destination gets the low `bits`, and does not saturate */
    bool has_signed_zero;
    uint64_t bits;
} expectation;

expectation expect(const tally *t, const rules *r);

#endif
